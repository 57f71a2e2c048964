"""What the demo remembers, and what it then asks."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple


class Scene(NamedTuple):
    title: str
    question: str
    sides: dict[str, dict[str, Any]]  # Each column's heading, and its arguments to `recall`.
    moral: str


SCENES = [
    Scene(
        "Age",
        "Which database does staging use?",
        {"Ignoring age": {"k": 2, "decay": False}, "By default": {"k": 2}},
        "The old answer is the closer match. Freshness puts the new one first.",
    ),
    Scene(
        "Scope",
        "How should I be told about a failed job?",
        {"For oncall": {"k": 2, "user": "oncall"}, "For analyst": {"k": 2, "user": "analyst"}},
        "Each user recalls their own memories and the team's, never another's.",
    ),
    Scene(
        "Diversity",
        "Does restarting the worker clear a stuck queue?",
        {"By score alone": {"k": 3}, "With diversity": {"k": 3, "diversity": True}},
        "Successes crowd out the one failure, until a place is kept for dissent.",
    ),
]

# (days ago, text)
_SHARED = [
    (900, "The database that staging uses is MySQL."),
    (3, "Staging now uses a Postgres 16 database."),
    (200, "The production database is backed up at 02:00."),
    (90, "Failed jobs are listed on the scheduler's dashboard."),
    (300, "Releases go out on Tuesdays and Thursdays."),
    (12, "The checkout service times out after 30 seconds."),
    (45, "Feature flags live in the config repository."),
    (150, "TLS certificates renew 30 days before they expire."),
    (8, "The search index is rebuilt every Sunday."),
    (60, "Logs are kept for 14 days, and metrics for a year."),
    (25, "The mobile app still calls version 2 of the API."),
    (400, "Invoices are generated on the first of the month."),
    (5, "The load balancer drains connections for a minute."),
    (75, "Thumbnails are cached at the edge for a week."),
    (18, "A pull request needs one approval and a green build."),
    (110, "The public API allows 600 requests a minute."),
    (33, "Secrets are rotated every quarter."),
    (2, "The upload test is flaky on slow runners."),
]
_PRIVATE = {
    "oncall": [
        (20, "Page me about a failed job, even at night."),
        (40, "Put the runbook link first in every alert."),
        (9, "My shift ends on Friday at noon."),
    ],
    "analyst": [
        (15, "Tell me about failed jobs in one morning email."),
        (70, "Give revenue in euros, without tax."),
        (6, "I want exports as Parquet files."),
    ],
}
_EPISODES = {
    "success": [
        (4, "Restarting the worker cleared the stuck queue."),
        (7, "The queue was stuck; a worker restart cleared it."),
        (11, "Restarted the worker and the stuck queue drained."),
        (16, "A worker restart got the stuck queue moving again."),
        (21, "Stuck queue cleared after restarting the worker."),
    ],
    "failure": [(13, "Restarting the worker mid-batch charged 40 orders twice.")],
}


def memories(now: datetime) -> Iterator[dict[str, Any]]:
    """The arguments of each call to `remember`."""
    groups: list[tuple[list[tuple[int, str]], dict[str, str]]] = [(_SHARED, {})]
    groups += [(rows, {"user": user}) for user, rows in _PRIVATE.items()]
    groups += [(rows, {"outcome": label}) for label, rows in _EPISODES.items()]
    for rows, fields in groups:
        for days, text in rows:
            yield {"text": text, "observed_at": now - timedelta(days), **fields}
