"""What a text says, apart from what changes when the same thing is read again.

Where a number or a time might be a value, it is kept: a wrong merge hides a memory.
"""

import re
from itertools import groupby

from xxhash import xxh3_128_intdigest

_MIN_LINES = 3  # Fewer show no pattern, and a number or a time in them may be their point.
_LONG_RUN = 10  # A shorter count beside prose may be of years, rooms or status codes.
_MIN_WORDS_BESIDE_HEADER = 20
_MIN_WORDS_BESIDE_STAMP = 12

_GUTTER = re.compile(r"\s*(\d{1,7})(?::|\t| ?[|│→]|  |\s*$)")
_SOURCE_LINE = re.compile(
    r'^(\s*File "[^"]+", line |\s*[\w./\\-]+\.'
    r"(?:py|pyi|[cm]?[jt]sx?|go|rs|[ch](?:pp)?|java|kt|rb|php|md|txt|toml|ya?ml|json):)"
    r"\d+(?=[:,])"
)

# A timestamp has seconds. Its names have three letters at most: `duplicates` relies on that.
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = rf"\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[ /]{_MONTH}[ /]\d{{4}}|{_MONTH}  ?\d\d?"
_STAMP = (
    rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:(?P<date>{_DATE})[T :])?"
    r"\d\d:\d\d:(?P<seconds>\d\d(?:[.,]\d{1,9})?)(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?"
)
_LOG_STAMP = re.compile(rf"\s*\[?{_STAMP}\]?(?=\s|$)")
_CUE = "(?i:date|timestamp|(?:fetched|generated|retrieved|read|captured)(?:[ _](?:at|on))?)"
_HEADER_STAMP = re.compile(
    rf"\W{{0,12}}(?:{_CUE}\W{{1,4}})?(?P<stamp>{_STAMP}(?: \d{{4}})?)\W{{0,4}}"
)
_LEADING_STAMP = re.compile(rf"^\s*[\[(]?(?P<stamp>{_STAMP})(?=[\]):,]*\s)")
_TRAILING_STAMP = re.compile(rf"(?<![^\s\[(])(?P<stamp>{_STAMP})[\]).]*$")
_LONGEST_STAMP = 80
# After these words a time is what the text tells, and not when it was read.
_TELLS_A_TIME = re.compile(
    r"(?i)\b(?:expir\w*|due|deadline|until|till|by|before|after|since|from|to|for|is|was|"
    r"(?:starts?|ends?|begins?|scheduled)(?: at| on)?|(?:expir\w*|due|is|was) (?:at|on))\W*$"
)

_CODE = re.compile(r"=|\w[(\[]|[:{;]$|^(?:[-*+] |[\w-]+: |return\b)")
_COMMENT = re.compile(r"#|//|-- ")
_QUOTED = re.compile(r""""[^"]*"|(?<!\w)'[^']*'""")


def substance_digest(text: str) -> int:
    """Equal for texts that differ only in white space, line numbers or the time of reading."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if len(lines) >= _MIN_LINES:
        # Tools wrap each other's output, so a gutter can be on either side of a log's times.
        for strip in (_without_gutters, _without_log_stamps, _without_gutters):
            lines = strip(lines)
        lines = [_SOURCE_LINE.sub(r"\g<1>0", line) for line in _without_header_stamp(lines)]
    elif lines:
        lines = _without_edge_stamps(lines)
    words = " ".join(" ".join(lines).split())
    return xxh3_128_intdigest(f"{words}\n{_layout(lines)}".encode(errors="surrogatepass"))


def _without_gutters(lines: list[str]) -> list[str]:
    matches = list(map(_GUTTER.match, lines))

    def offset(index: int) -> int | None:
        """Constant along lines whose numbers count up by one."""
        return int(match[1]) - index if (match := matches[index]) else None

    kept = []
    for shift, indices in groupby(range(len(lines)), offset):
        run = list(indices)
        rests = [lines[index][match.end() :] for index in run if (match := matches[index])]
        if shift is not None and _is_listing(run[0] + shift, rests):
            kept += _dedented(rests)
        else:
            kept += lines[run[0] : run[-1] + 1]
    return kept


def _is_listing(first_number: int, rests: list[str]) -> bool:
    # Numbers that stand mostly alone are the content.
    if len(rests) < _MIN_LINES or 3 * sum(map(bool, rests)) < len(rests):
        return False
    return first_number == 1 or len(rests) >= _LONG_RUN or any(map(_CODE.search, rests))


def _without_log_stamps(lines: list[str]) -> list[str]:
    matches = list(map(_LOG_STAMP.match, lines))
    stamps = [match for match in matches if match]
    rests = [stamp.string[stamp.end() :] for stamp in stamps]
    # Times without words beside them are measurements, and round ones are a timetable.
    worded = sum(any(map(str.isalpha, rest)) for rest in rests)
    if worded < _MIN_LINES or all(map(_is_round, stamps)):
        return lines
    stripped = iter(_dedented(rests, keep_blank=True))
    kept = (next(stripped) if match else line for match, line in zip(matches, lines, strict=True))
    return [line for line in kept if line]


def _without_header_stamp(lines: list[str]) -> list[str]:
    """Blank out a first or last line's time, if the line only says when the rest was made."""
    kept = list(lines)
    for index in (0, -1) if len(lines) >= _MIN_LINES else ():
        line = lines[index].strip()
        match = _HEADER_STAMP.fullmatch(line)
        if match and match["date"] and not _is_round(match):
            words = len(" ".join(lines).split()) - len(line.split())
            if words >= _MIN_WORDS_BESIDE_HEADER:
                kept[index] = lines[index].replace(match["stamp"], "\0")
    return kept


def _without_edge_stamps(lines: list[str]) -> list[str]:
    """Blank out a dated time at the very start or end of a short output that has more to say."""
    text = "\n".join(lines)
    edges = (
        _TRAILING_STAMP.search(text, max(len(text) - _LONGEST_STAMP, 0)),
        _LEADING_STAMP.match(text),
    )
    rest = text
    for match in edges:
        if match and match["date"] and not _is_round(match):
            start, end = match.span("stamp")
            if not _TELLS_A_TIME.search(text[max(start - _LONGEST_STAMP, 0) : start]):
                rest = f"{rest[:start]}\0{rest[end:]}"
    words = sum("\0" not in word for word in rest.split())
    return rest.split("\n") if words >= _MIN_WORDS_BESIDE_STAMP else lines


def _is_round(stamp: re.Match[str]) -> bool:
    return not stamp["seconds"].strip("0.,")


def _dedented(lines: list[str], *, keep_blank: bool = False) -> list[str]:
    # A gutter's own padding must go before tabs are measured.
    if all(line.startswith(" ") for line in lines if line):
        lines = [line[1:] for line in lines]
    margin = min((_indent(line) for line in lines if line), default=0)
    return [
        line and " " * (_indent(line) - margin) + line.lstrip()
        for line in lines
        if line or keep_blank
    ]


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _layout(lines: list[str]) -> list[tuple[int, int | str]]:
    """The white space that has a meaning in code: nesting, a comment's end, and within quotes."""
    if not any(_CODE.search(line.lstrip()) for line in lines):
        return []
    indents = list(map(_indent, lines))
    depths = {indent: depth for depth, indent in enumerate(sorted(set(indents)))}
    marks: list[tuple[int, int | str]] = []
    words = depth = 0
    for line, indent in zip(lines, indents, strict=True):
        if depths[indent] != depth:
            depth = depths[indent]
            marks.append((words, depth))
        words += len(line.split())
        if _COMMENT.search(line):
            marks.append((words, "#"))
        marks += [(words, part) for part in _QUOTED.findall(line) if "  " in part or "\t" in part]
    # Where the text ends, so does any comment.
    return [mark for mark in marks if mark != (words, "#")]
