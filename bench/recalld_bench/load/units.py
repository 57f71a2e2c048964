"""Times, sizes and text, as people type and read them."""

import re

_SECONDS = {"us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}
_BYTES = {"mb": 1e6, "gb": 1e9, "tb": 1e12, "mib": 2.0**20, "gib": 2.0**30, "tib": 2.0**40}


def parse_duration(typed: str) -> float:
    """A bare number is seconds."""
    return _quantity(typed, _SECONDS | {"": 1}, "a time such as 30s or 2m")


def parse_seconds(typed: str) -> float:
    """The unit is required: a bare 5 could as well be milliseconds."""
    return _quantity(typed, _SECONDS, "a time such as 500us, 5ms or 1s")


def parse_bytes(typed: str) -> float:
    return _quantity(typed, _BYTES, "a size such as 512MB, 16GB or 16GiB")


def parse_share(typed: str) -> float:
    if (share := _quantity(typed, {"": 1, "%": 0.01}, "a share such as 0.95 or 95%")) > 1:
        raise ValueError(f'"{typed}" is more than all. For a percentage, add %.')
    return share


def show_ms(ms: float) -> str:
    return f"{ms:,.2f}" if ms < 10 else f"{ms:,.1f}" if ms < 100 else f"{ms:,.0f}"


def show_bytes(size: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size:.0f} B"


def show_text(text: str) -> str:
    """With whatever a terminal would act on spelled out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _quantity(typed: str, units: dict[str, float], example: str) -> float:
    match = re.fullmatch(r"(\d{1,12}(?:\.\d*)?|\.\d+)\s*(\D*)", typed.strip().lower())
    if not match or match[2] not in units:
        raise ValueError(f'"{typed}" is not {example}.')
    return float(match[1]) * units[match[2]]
