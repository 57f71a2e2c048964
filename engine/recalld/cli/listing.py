"""Memories as people read them: the text, then its facts, its flags and its rivals."""

from collections.abc import Iterable, Iterator

from recalld.cli.output import fields_of, inert, note, print_each, print_labelled, print_result
from recalld.cli.values import typed_time
from recalld.client.records import Explanation, Hit, Memory, Written

SCOPE_HINT = "Those of a user need --user or --all-users."

_WHAT_HAPPENED = {
    "superseded": "it is now version {0.version}, and the one before is in its history.",
    "corroborated": "a memory says this already, and now has more support.",
    "repeated": "a memory says this already, so none was added.",
    "disputed": "it is version {0.version}, and too close to call. See `recalld conflicts`.",
    "outweighed": "another agent's claim is stronger, so this went to history.",
    "late": "a newer observation was there first, so this went to history.",
}


def print_written(written: Written, as_json: bool) -> None:
    print_result(fields_of(written), [written.id], as_json)
    if as_json or written.action == "created":
        return
    note(f"{written.action.title()}: {_WHAT_HAPPENED[written.action].format(written)}")
    if current := written.current:
        note(f"Version {current.version} stays current: {text_of(current)}")


def print_memories(
    memories: Iterable[Memory], as_json: bool, if_none: str = f"No memories match. {SCOPE_HINT}"
) -> None:
    print_each(memories, print_memory, as_json, if_none)


def print_memory(memory: Memory, label: str = "- ") -> None:
    facts = [memory.id, f"{memory.observed_at:%Y-%m-%d}", memory.kind, _placed(memory)]
    facts += named(memory, "user", "task", "key")
    facts += [f"duplicates={len(memory.duplicates)}"] if memory.duplicates else []
    if isinstance(memory, Hit):
        label = f"{memory.score:.3f}  "
        facts += named(memory, "via", "link")
    print_entry(label, text_of(memory), facts, flags_of(memory))
    if isinstance(memory, Hit) and (explanation := memory.explanation):
        print_labelled(" " * len(label), _explained(explanation), text_style="aside")
    for rival in memory.rivals:
        print_entry(" " * len(label) + "rival: ", text_of(rival), claim_facts(rival))


def print_entry(label: str, text: str, facts: Iterable[str], flags: Iterable[str] = ()) -> None:
    print_labelled(label, text, label_style="heading")
    margin = " " * len(label)
    print_labelled(margin, inert("  ".join(facts)), text_style="aside")
    for flag in flags:
        print_labelled(f"{margin}! ", inert(flag), label_style="warning", text_style="warning")


def text_of(memory: Memory) -> str:
    return memory.text or "(a vector with no text)"


def named(record: object, *names: str) -> list[str]:
    return [f"{name}={value}" for name in names if (value := getattr(record, name))]


def claim_facts(memory: Memory) -> list[str]:
    """What a person weighs a claim by."""
    doubt = [f"confidence={memory.confidence:g}"] if memory.confidence < 1 else []
    facts = [typed_time(memory.observed_at), memory.source, *doubt]
    return facts + named(memory, "agent", "corroborations")


def flags_of(memory: Memory) -> Iterator[str]:
    if memory.status in ("wrong", "outdated"):
        yield with_reason(f"retracted as {memory.status}", memory.reason)
    elif memory.overdue and memory.due_at and memory.verify:
        since = typed_time(memory.due_at)
        yield with_reason(f"overdue for a check since {since}", memory.verify.how)
    if memory.stale:
        yield "stale"
    if memory.undermined_by:
        yield f"undermined by the retraction of {', '.join(memory.undermined_by)}"
    if memory.in_tension_with:
        yield f"in tension with {', '.join(memory.in_tension_with)}"
    if memory.rivals:
        yield f"disputed claim of {memory.agent or 'an unnamed agent'}"


def with_reason(statement: str, reason: str) -> str:
    return f"{statement}: {reason}" if reason else statement


def _placed(memory: Memory) -> str:
    if not (moved := memory.moved):
        return memory.tier
    why = f"duplicate of {moved.into}" if moved.into else moved.reason
    return f"{memory.tier} ({why}, {moved.at:%Y-%m-%d})"


def _explained(parts: Explanation) -> str:
    def figures(*names: str) -> list[str]:
        return [f"{n} {value:.3f}" for n in names if (value := getattr(parts, n)) is not None]

    inputs = figures("cosine", "keywords", "lift")
    inputs += [f"identifiers {parts.identifiers}"] if parts.identifiers else []
    bonus = figures("novelty") if parts.novelty != 1 else []
    product = " x ".join(figures("relevance", "freshness", "trust") + bonus)
    return f"= {product}\n  relevance from {', '.join(inputs)}"
