import pytest

NOTE = """\
---
author: Ada
date: 2024-03-15
id: 17
tags: [ops]
---
Before any heading.

# Staging

- Runs Postgres
  - version 16
- Has two nodes

## Deploy

To deploy:

1. build
2. push

See [the guide].

```sh
# not a heading
```

[the guide]: https://example.com/guide

***

## Buy milk

# 2024-04-01

| a | b |
|---|---|
| 1 | 2 |
"""


def test_each_block_is_a_memory_under_its_headings(read):
    assert read("ops.md", NOTE).column("text") == [
        "Before any heading.",
        "Staging: Runs Postgres\n  - version 16",
        "Staging: Has two nodes",
        "Staging > Deploy: To deploy:\n1. build\n2. push",
        "Staging > Deploy: See [the guide].\n```sh\n# not a heading\n```\n"
        "[the guide]: https://example.com/guide",
        "Staging > Buy milk",
        "2024-04-01: | a | b |\n|---|---|\n| 1 | 2 |",
    ]


def test_front_matter_describes_every_memory(read):
    found = read("2020-01-01 ops.md", NOTE)
    assert found.column("agent") == ["Ada"] * 7
    assert [day.month for day in found.column("observed_at")] == [3] * 6 + [4]
    assert found.memories[1]["metadata"] == {
        "note_id": 17,
        "tags": ["ops"],
        "note_name": "2020-01-01 ops",
        "heading": "Staging",
    }


def test_a_journal_is_dated_by_its_name(read):
    assert read("2024-05-06.md", "# Race on 2030-01-09\n- Ran").column("observed_at")[0].day == 6


def test_a_note_saved_on_windows_gives_the_same_memories(read):
    saved_there = "\ufeff" + NOTE.replace("\n", " \r\n")
    assert read("ops.md", saved_there).memories == read("ops.md", NOTE).memories


def test_editing_a_note_keeps_the_ids_of_its_other_blocks(read):
    before = read("ops.md", NOTE).column("id")
    assert read("ops.md", NOTE.replace("Before", "New.\n\nBefore")).column("id")[1:] == before


@pytest.mark.parametrize(
    ("front", "words"),
    [("a: [1\nb: 2", "line 3: the front matter is not YAML"), ("a: &x [1]\nb: *x", "alias")],
)
def test_bad_front_matter_is_refused(refusal, front, words):
    assert words in refusal("n.md", f"---\n{front}\n---\nText\n")
