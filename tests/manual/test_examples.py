"""Each page's examples run in order, as a reader would paste them. None needs to be listed."""

import os
import re
import shutil
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

from tests.harness import lacking
from tests.manual.reader import Reader, parse, words_of

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]

# These are checked as far as they can be without running them.
PAGES_NOT_RUN = {
    "cluster.md": "it needs several machines. tests/cluster/ runs its commands",
    "langgraph.md": "tests/integrations/langgraph/test_graphs.py runs it, and checks its output",
}
LINES_NOT_RUN = {
    r"recalld bench ": "it takes minutes. tests/bench/ has short runs",
    r"recalld demo": "it starts a process of its own. tests/cli/test_demo.py runs it",
    r"recalld mcp ": "it serves until it is stopped. tests/integrations/mcp/ runs it",
    r"recalld team reembed ": "it downloads a second model",
    r"recalld serve .*--tls-cert": "it needs the reader's certificates",
    r".*recalld serve .*--llm-url": "it needs an LLM",
    r"(docker|grpcurl) ": "the tests do not have this program",
    r"(make|pipx?|python3\.\d+|\.) ": "it sets up or uses an environment of its own",
    r".*\.venv/bin/": "it is a run of the tests or of their tools",
}
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+Z")


class Example(NamedTuple):
    """A block of Python, or one command."""

    line: int  # Where its block starts.
    text: str
    is_python: bool = False
    output: str | None = None  # What the page shows it printing.

    @property
    def is_run(self):
        return self.is_python or not any(re.match(start, self.text) for start in LINES_NOT_RUN)


def examples_of(page):
    for block in MarkdownIt().parse(page.read_text()):
        if block.type != "fence":
            continue
        line, language, text = block.map[0] + 1, block.info, block.content
        assert language in ("python", "sh", "console", "json", "toml", ""), f"{page.name}:{line}"
        if language == "python":
            yield Example(line, text, is_python=True)
        elif language == "sh":
            commands = text.replace("\\\n", " ").splitlines()
            yield from (Example(line, command) for command in commands if words_of(command))
        elif language == "console":
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                yield Example(line, command, output=output)


def compiled(page, example):
    """A traceback then gives the page's own lines."""
    return compile("\n" * example.line + example.text, page, "exec")


def name_of(page):
    return page.name


def has_examples_to_run(page):
    return any(example.is_run for example in examples_of(page))


def clear_settings(monkeypatch):
    for variable in [name for name in os.environ if name.startswith("RECALLD_")]:
        monkeypatch.delenv(variable)


@pytest.mark.parametrize("page", [*filter(has_examples_to_run, PAGES)], ids=name_of)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch, capsys):
    if reason := PAGES_NOT_RUN.get(page.name):
        pytest.skip(reason)
    examples = [example for example in examples_of(page) if example.is_run]
    if any(example.text.startswith("curl ") for example in examples) and not shutil.which("curl"):
        lacking("its examples need curl")
    clear_settings(monkeypatch)
    monkeypatch.chdir(tmp_path)
    with Reader(monkeypatch) as reader:
        for example in examples:
            print(f"{page.name}:{example.line}: {example.text}")  # For a failure's report.
            if example.is_python:
                reader.run_python(compiled(page, example))
            elif example.output is None:
                reader.run_line(example.text)
            else:
                capsys.readouterr()
                shown = reader.run_line(example.text) + capsys.readouterr().err
                assert _TIME.sub("TIME", shown) == _TIME.sub("TIME", example.output)


def test_the_examples_that_are_not_run_name_only_what_exists(subtests, monkeypatch):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    python = "python" + (ROOT / ".python-version").read_text().strip()
    for page in PAGES:
        clear_settings(monkeypatch)
        for example in examples_of(page):
            if example.is_run and page.name not in PAGES_NOT_RUN:
                continue
            with subtests.test(f"{page.name}:{example.line}"):
                if example.is_python:
                    compiled(page, example)
                    continue
                words = words_of(example.text)
                while words and re.match(r"[A-Z_]+=", words[0]):
                    del words[0]
                match words:
                    case ["recalld", *arguments]:  # A synopsis has brackets around its options.
                        parse([argument.strip("[]") for argument in arguments])
                    case ["export", *assignments]:
                        for assignment in assignments:
                            monkeypatch.setenv(*assignment.split("=", 1))
                    case ["docker", "run", *rest] if "--entrypoint" in rest:
                        parse(rest[rest.index("--entrypoint") + 3 :])
                    case ["make", target, *_]:
                        assert target in targets
                    case ["pip", "install", wanted] if wanted.startswith(".["):
                        assert set(wanted.strip(".[]").split(",")) <= set(extras)
                    case [program, *_] if program.startswith("python"):
                        assert program == python


def test_every_excuse_is_still_needed():
    lines = [e.text for page in PAGES for e in examples_of(page) if not e.is_python]
    assert [start for start in LINES_NOT_RUN if not any(re.match(start, x) for x in lines)] == []
    assert set(PAGES_NOT_RUN) <= set(map(name_of, PAGES))


def test_the_readme_lists_each_page_once():
    listed = re.findall(r"^\| \[docs/(.+?)\]", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(map(name_of, ROOT.glob("docs/*.md")))
