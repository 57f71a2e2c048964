import os
from contextlib import nullcontext
from itertools import count

import pytest

from recalld_bench.contender import Answer, Job
from recalld_bench.crowd import gather


class EveryOther:
    def __init__(self, first):
        self.first = first

    def batches(self):
        return (([number], [number]) for number in count(self.first, 2))


def own_pid(connection, batch):
    return [Answer([os.getpid()]) for _ in batch]


def refuse(connection, batch):
    raise ValueError("refused")


def test_each_client_is_a_process_that_goes_on_from_where_it_stopped():
    with gather({"job": Job("", nullcontext, own_pid)}, [EveryOther(0), EveryOther(1)]) as crowd:
        first, second = crowd.run("job", 0), crowd.run("job", 0.01)

    assert first.answers.keys() == {0, 1}
    assert len({answer.ids[0] for answer in first.answers.values()} - {os.getpid()}) == 2
    assert min(second.answers) == 2
    assert second.items == len(second.answers)


def test_a_client_that_fails_stops_the_run_and_shows_why(capfd):
    with (
        pytest.raises(ChildProcessError),
        gather({"job": Job("", nullcontext, refuse)}, [EveryOther(0)]) as crowd,
    ):
        crowd.run("job", 0)
    assert "ValueError: refused" in capfd.readouterr().err
