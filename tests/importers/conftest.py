import json
from typing import NamedTuple

import pytest

from recalld.importers.job import Job
from recalld.importers.options import Options
from recalld.importers.report import Report
from recalld.model.errors import InvalidArgumentError


class Read(NamedTuple):
    memories: list
    report: Report

    def column(self, field):
        return [memory.get(field) for memory in self.memories]

    def noted(self, words):
        (rows,) = (rows for note, rows in self.report.notes.items() if words in note)
        return rows.places


@pytest.fixture
def saved(tmp_path):
    """Write a file from text or bytes, or else as JSON. None keeps the file that is there."""

    def saved(name, content):
        if content is not None:
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return saved


@pytest.fixture
def bad_rows():
    return []


@pytest.fixture
def read(saved, bad_rows):
    def read(name, content=None, *, into=None, **options):
        with Job(saved(name, content), Options(**options), bad_rows.append) as job:
            job.read()
            if into:
                job.load(into)
            return Read([] if into else list(job.preview()), job.report)

    return read


@pytest.fixture
def refusal(read, bad_rows):
    """All that is said of a file that is not imported."""

    def refusal(name, content=None, **options):
        bad_rows.clear()
        with pytest.raises(InvalidArgumentError) as raised:
            read(name, content, **options)
        return "\n".join([*bad_rows, str(raised.value)])

    return refusal
