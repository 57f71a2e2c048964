import asyncio
import re
import runpy
from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph

from recalld.integrations.langgraph import RecalldStore
from tests.integrations.embeddings import INDEX

MANUAL = Path(__file__).parents[3] / "docs/langgraph.md"


def test_the_manuals_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(code)
    runpy.run_path("example.py")
    assert capsys.readouterr().out == "I love pasta\n"


class Visit(TypedDict):
    guest: str
    earlier: int


def test_the_blocking_and_the_async_nodes_of_a_graph_share_a_store(each_team):
    async def look(state, *, store):
        return {"earlier": len(await store.asearch(("visits", state["guest"])))}

    def note(state, *, store):
        store.put(("visits", state["guest"]), str(state["earlier"]), {"text": "came by"})

    builder = StateGraph(Visit).add_sequence([look, note]).add_edge(START, "look")
    graph = builder.compile(store=RecalldStore(each_team, index=INDEX))
    guests = ["kim-lee", "kim", "kim", "kim-lee", "kim"]
    visits = [asyncio.run(graph.ainvoke({"guest": guest})) for guest in guests]
    assert [visit["earlier"] for visit in visits] == [0, 0, 1, 1, 2]
