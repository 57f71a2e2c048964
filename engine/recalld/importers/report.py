"""What an import did, in a size that does not grow with the file."""

from dataclasses import dataclass, field

_PLACES = 5


@dataclass
class Rows:
    count: int = 0
    places: list[str] = field(default_factory=list)  # The first few.


@dataclass
class Report:
    rows: int = 0  # That are fit to import.
    imported: int = 0
    known: int = 0  # That the team already had.
    bad: int = 0
    shared: int = 0
    columns: dict[str, str] = field(default_factory=dict)  # Those read as a field of another name.
    notes: dict[str, Rows] = field(default_factory=dict)

    def note(self, place: str, what: str) -> None:
        rows = self.notes.setdefault(what, Rows())
        rows.count += 1
        if len(rows.places) < _PLACES and place not in rows.places:
            rows.places.append(place)
