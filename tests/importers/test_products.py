import json


def node(parent, role, *parts, at=None, **more):
    content = {"content_type": "text", "parts": list(parts)}
    message = {"author": {"role": role}, "create_time": at, "content": content} | more
    return {"parent": parent, "message": message}


def chat(**changes):
    mapping = {
        "answer": node("tool", "assistant", "Mild.", metadata={"model_slug": "m"}),
        "root": {"parent": None, "message": None},
        "system": node("root", "system", ""),
        "typo": node("system", "user", "Wether?"),
        "question": node("system", "user", {"asset_pointer": "x"}, "Weather?", at=1710495000.5),
        "call": node("question", "assistant", "search()", recipient="browser"),
        "tool": node("call", "tool", "12 degrees"),
    }
    return {"title": "Seoul", "id": "c", "current_node": "answer", "mapping": mapping} | changes


def test_a_chat_gives_the_messages_that_were_shown_and_counts_the_rest(read):
    found = read("conversations.json", [chat()], user="ada")
    assert [(m["id"], m["agent"], m["text"], m["session"], m["user"]) for m in found.memories] == [
        ("c/question", "user", "Weather?", "c", "ada"),
        ("c/answer", "assistant", "Mild.", "c", "ada"),
    ]
    assert [at.timestamp() for at in found.column("observed_at")] == [1710495000.5] * 2
    assert found.memories[1]["metadata"] == {"title": "Seoul", "model": "m"}
    assert sorted(rows.count for rows in found.report.notes.values()) == [1, 1, 2]


def test_chats_are_not_shared_unasked(refusal):
    assert "--user NAME" in refusal("conversations.json", [chat()])


def test_a_broken_chat_is_a_bad_row(refusal):
    looped = chat(mapping={"answer": node("answer", "user", "Again")})
    for broken in (looped, chat(current_node="gone"), chat(mapping={"answer": 5})):
        assert "line 2: it looks like a ChatGPT conversation" in refusal("c.json", [broken])


ENTITIES = [
    {"name": "Ada", "entityType": "person", "observations": ["Likes tea", "Lives in Bath"]},
    {"name": "Acme", "entityType": "company", "observations": []},
]
RELATION = {"from": "Ada", "to": "Acme", "relationType": "works at"}


def test_a_graph_gives_a_memory_for_each_observation_and_relation(read):
    rows = [{"type": "entity"} | entity for entity in ENTITIES] + [{"type": "relation"} | RELATION]
    lines = "\n".join(map(json.dumps, rows))
    found = read("memory.jsonl", lines)
    assert [(m["text"], m["entities"]) for m in found.memories] == [
        ("Ada: Likes tea", ["Ada"]),
        ("Ada: Lives in Bath", ["Ada"]),
        ("Acme: company", ["Acme"]),
        ("Ada works at Acme", ["Ada", "Acme"]),
    ]
    assert read("memory.json", lines).memories == found.memories
    assert (
        read("g.json", {"entities": ENTITIES, "relations": [RELATION]}).memories == found.memories
    )


def test_a_broken_relation_is_a_bad_row(refusal):
    assert "line 1: it looks like a part of a graph" in refusal("g.json", RELATION | {"to": None})


def test_the_relations_of_mem0_need_a_user(read, refusal):
    export = {"relations": [{"source": "ada", "relationship": "likes", "target": "tea"}]}
    assert "--user NAME" in refusal("m.json", export)
    assert read("m.json", export, user="ada").column("text") == ["ada likes tea"]
