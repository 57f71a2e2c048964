"""What a `where` filter means: MongoDB's reading of it, one memory at a time.

Each departure from MongoDB is intended, and is marked where it is made.
"""

import operator

ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def matches(memory, where):
    return all(_clause_holds(memory, name, operand) for name, operand in where.items())


def _clause_holds(memory, name, operand):
    if name == "$and":
        return all(matches(memory, where) for where in operand)
    if name == "$or":
        return any(matches(memory, where) for where in operand)
    if name == "$not":
        return not matches(memory, operand)
    field, *path = name.split(".")
    if memory[field] in ("", []):  # Departure: an empty fixed field is missing.
        return _holds([], operand)
    # Departure: a path gives positions for all of its lists, or for none.
    return _holds([*_through(memory[field], path), *_by_position(memory[field], path)], operand)


def _through(value, path):
    """The values at a path that looks inside each list that it meets, one level deep."""
    if not path:
        yield value
        yield from value if isinstance(value, list) else ()
        return
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and path[0] in item:
            yield from _through(item[path[0]], path[1:])


def _by_position(value, path):
    for step in path:
        if isinstance(value, list):
            value = {str(position): item for position, item in enumerate(value)}
        if not (isinstance(value, dict) and step in value):
            return []
        value = value[step]
    return [value]


def _holds(values, condition):
    if not (isinstance(condition, dict) and any(name.startswith("$") for name in condition)):
        condition = {"$eq": condition}
    return all(_passes(values, name, operand) for name, operand in condition.items())


def _passes(values, name, operand):
    match name:
        case "$exists":
            return bool(values) == operand
        case "$not":
            return not _holds(values, operand)
        case "$ne":
            return not _passes(values, "$eq", operand)
        case "$nin":
            return not _passes(values, "$in", operand)
        case "$in":
            return any(_passes(values, "$eq", each) for each in operand)
        case "$eq":
            # Departure: a path reads as null only if it is missing from every element of a list.
            return any(_typed(value) == _typed(operand) for value in values or [None])
    if operand is None:
        return name in ("$gte", "$lte") and _passes(values, "$eq", None)
    comparable = [value for value in values if _typed(value)[0] is _typed(operand)[0]]
    return any(ORDERINGS[name](value, operand) for value in comparable)


def _typed(value):
    """(type, value), where 1 and 1.0 are of one type and True is of another."""
    if isinstance(value, dict):  # Departure: the order of keys does not count.
        return dict, {name: _typed(item) for name, item in value.items()}
    if isinstance(value, list):
        return list, [_typed(item) for item in value]
    return float if type(value) is int else type(value), value
