"""`where` filters, read as MongoDB reads them, and scopes: from requests to programs."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from recalld.index import programs, terms
from recalld.index.programs import Program, all_of, any_of, just, negated, within
from recalld.model import limits
from recalld.model.clock import since_epoch
from recalld.model.documents import parse_object
from recalld.model.errors import InvalidArgumentError
from recalld.model.memory import KINDS, LIST_FIELDS, TIERS, TRUST_OF_SOURCE
from recalld.model.memos import memo
from recalld.v1.recalld_pb2 import Scope

_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(terms.STRING_FIELDS, (str,)),
    **dict.fromkeys(LIST_FIELDS, (str, list)),
    **dict.fromkeys(terms.NUMBER_FIELDS, (int, float)),
    **dict.fromkeys(terms.TIME_FIELDS, (str,)),
    "pinned": (bool,),
}
_CHOICES = {"kind": KINDS, "source": tuple(TRUST_OF_SOURCE), "tier": TIERS}
_ORDERINGS = ("$gt", "$gte", "$lt", "$lte")
_OPERATORS = ("$eq", "$ne", *_ORDERINGS, "$in", "$nin", "$exists", "$not")
_DATE = "$date"  # How MongoDB's JSON marks a time. The time fields take a bare string too.
_CACHED_LENGTH = 1024


def scope_program(
    scope: Scope, reach: Callable[[str, bool, str], Program] = programs.readable
) -> Program:
    where = scope.where
    compile_scope = _cached_scope if len(where) <= _CACHED_LENGTH else _scope
    program = compile_scope(reach, scope.user, scope.all_users, scope.task, where)
    if not (tiers := scope.tiers):
        return program
    for tier in tiers:
        limits.check_choice("a tier", tier, TIERS)
    return all_of([program, programs.named("tier", *sorted({*tiers}))])


def _scope(
    reach: Callable[[str, bool, str], Program], user: str, all_users: bool, task: str, where: str
) -> Program:
    limits.check_length("user", user, limits.NAME_LENGTH)
    limits.check_length("task", task, limits.NAME_LENGTH)
    if user and all_users:
        raise InvalidArgumentError("give either a user or all_users, not both.")
    return all_of([reach(user, all_users, task), filter_program(where)])


_cached_scope = memo(4096)(_scope)


def filter_program(where: str) -> Program:
    document = parse_object("the filter", where, limits.FILTER_LENGTH) if where else {}
    return _document(document) if document else programs.EVERYTHING


def strings_of(name: str) -> programs.Range:
    """The terms of the strings that a field or a metadata path holds."""
    start = _field(name).prefix + terms.STRING
    return start, start + terms.END


def _bad(problem: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"bad filter: {problem}.")


def _show(value: Any) -> str:
    return json.dumps(value)[:80]


def _document(document: Any) -> Program:
    if not isinstance(document, dict) or not document:
        raise _bad(f"expected an object of conditions, not {_show(document)}")
    return all_of(_clause(name, value) for name, value in document.items())


def _clause(name: str, value: Any) -> Program:
    if name == "$not":
        return negated(_document(value))
    if name in ("$and", "$or"):
        if not isinstance(value, list) or not value:
            raise _bad(f"{name} takes a list of one or more filters, not {_show(value)}")
        return (all_of if name == "$and" else any_of)(map(_document, value))
    return _field(name).matching(value)


def _field(name: str) -> _Field:
    root, _, path = name.partition(".")
    if root == "metadata" and path:
        return _Field(name, terms.path_prefix(path))
    if name in _TYPES:
        return _Field(name, terms.PREFIXES[name])
    if name.startswith("$"):
        raise _bad(f"{_show(name)} cannot stand here; use a field, $and, $or or $not")
    raise _bad(f"{_show(name)} is no field to filter on. Use metadata.<path>, {', '.join(_TYPES)}")


@dataclass(frozen=True)
class _Field:
    name: str
    prefix: bytes

    def matching(self, condition: Any) -> Program:
        names = condition if isinstance(condition, dict) else ()
        if any(name.startswith("$") and name != _DATE for name in names):
            return all_of(self._operation(name, value) for name, value in condition.items())
        return self._among([condition])

    def _operation(self, operator: str, operand: Any) -> Program:
        if operator in ("$eq", "$ne"):
            return self._among([operand]) if operator == "$eq" else negated(self._among([operand]))
        if operator in ("$in", "$nin"):
            if not isinstance(operand, list):
                raise _bad(f"{operator} takes a list, not {_show(operand)}")
            return self._among(operand) if operator == "$in" else negated(self._among(operand))
        if operator == "$exists":
            if operand not in (True, False):
                raise _bad(f"$exists takes true or false, not {_show(operand)}")
            return negated(self._missing()) if operand else self._missing()
        if operator == "$not":
            return negated(self.matching(operand))
        if operator in _ORDERINGS:
            return self._ordered(operator, operand)
        raise _bad(f"{_show(operator)} is no operator. Use {', '.join(_OPERATORS)}")

    def _missing(self) -> Program:
        if self.name in _TYPES:
            return within(just(self.prefix + terms.NULL))
        return negated(within((self.prefix, self.prefix + terms.END)))

    def _among(self, values: list[Any]) -> Program:
        for value in values:
            if self.name in _CHOICES and isinstance(value, str):
                limits.check_choice(f"{self.name} in a filter", value, _CHOICES[self.name])
        keys = dict.fromkeys(map(self._key, values))
        found = within(*(just(self.prefix + key) for key in keys))
        return any_of([found, self._missing()]) if terms.NULL in keys else found

    def _ordered(self, operator: str, operand: Any) -> Program:
        if operand is None:
            return self._among([None]) if operator.endswith("e") else programs.NOTHING
        key = terms.STRING if self._key(operand) == terms.NULL else self._key(operand)
        if (
            key.startswith(terms.CONTAINER)
            or operand == []
            or (key.startswith(terms.STRING) and len(key) > 1 + limits.ORDERED_BYTES)
        ):
            raise _bad(
                f"{operator} takes a number, a time or a string of up to {limits.ORDERED_BYTES} "
                f"bytes, not {_show(operand)}"
            )
        if isinstance(operand, int) and abs(operand) > sys.float_info.max:
            raise _bad(f"{operator} takes numbers of up to 308 digits")
        at, after = just(self.prefix + key)
        first, last = self.prefix + key[:1], self.prefix + bytes([key[0] + 1])
        ranges = {
            "$gt": (after, last),
            "$gte": (at, last),
            "$lt": (first, at),
            "$lte": (first, after),
        }
        return within(ranges[operator])

    def _key(self, value: Any) -> bytes:
        if isinstance(value, dict) and value.keys() == {_DATE}:
            if self.name not in terms.TIME_FIELDS:
                raise _bad(f"{self.name} cannot hold a time. Keep times in metadata as numbers")
            value = value[_DATE]
        if self.name not in _TYPES or value is None:
            return terms.value_key(value)
        if type(value) not in _TYPES[self.name]:
            raise _bad(f"{self.name} can never be {_show(value)}")
        if self.name in terms.TIME_FIELDS:
            try:
                moment = datetime.fromisoformat(value)
            except ValueError:
                raise _bad(f"{self.name} takes an RFC 3339 time, not {_show(value)}") from None
            return terms.time_key(since_epoch(moment, f"{self.name} in the filter"))
        return terms.NULL if value in ("", []) else terms.value_key(value)
