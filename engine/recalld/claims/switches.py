"""Switching memory off for one agent or task."""

from recalld.model import limits
from recalld.model.errors import ConflictError
from recalld.v1.storage_pb2 import TeamState


def switch(state: TeamState, agent: str, task: str, on: bool) -> None:
    off, name = (state.agents_off, agent) if agent else (state.tasks_off, task)
    off[:] = sorted({*off} - {name} if on else {*off, name})
    limits.check_range("the number that are switched off", len(off), 0, limits.SWITCHED_OFF)


def is_off(state: TeamState, agent: str, task: str) -> bool:
    return bool((agent and agent in state.agents_off) or (task and task in state.tasks_off))


def check_on(state: TeamState, agent: str, task: str) -> None:
    if is_off(state, agent, task):
        whom = f'agent "{agent}"' if agent in state.agents_off else f'task "{task}"'
        raise ConflictError(f"memory is switched off for {whom}, so nothing was written.")
