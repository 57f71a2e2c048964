import json
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console

from recalld_bench import report
from recalld_bench.aging.checkpoints import run_checkpoints
from recalld_bench.aging.drift import run_drift
from recalld_bench.aging.exams import compare
from recalld_bench.aging.life import Write, draw_life
from recalld_bench.aging.results import DEFAULTS, WHOLE_RUN, AgingResult, Milestone, Standing
from recalld_bench.aging.run import run_aging
from recalld_bench.errors import BadFileError, MissingRequirementError
from recalld_bench.targets import aging_targets


def test_an_exam_does_not_change_the_life(corpus):
    days = draw_life(corpus, [9], 6, 5, seed=1).days
    assert draw_life(corpus, [3, 9], 6, 20, seed=1).days == days
    assert draw_life(corpus, [9], 6, 5, seed=2).days != days


def test_an_exam_holds_only_what_is_true_on_its_day(corpus):
    life = draw_life(corpus, [7, 12], 20, 50, seed=1)
    steps = [step for day in life.days[:7] for own in day.sessions.values() for step in own]
    written = [step.note for step in steps if isinstance(step, Write)]
    current, exam = set({note.id: note for note in written}.values()), life.exams[7]
    assert len(current) < len(set(written)) < len(written)  # There are updates and repeats.
    assert exam.later_asked
    assert {*exam.later_asked, *(probe.answer for probe in exam.probes)} <= current


def test_pruners_are_compared_at_a_third_and_the_defaults_lose_nothing(corpus):
    life = draw_life(corpus, [4], 12, 5, seed=1)
    milestone = compare(life, [DEFAULTS, "utility"], lambda _: None)[4]
    defaults, utility = milestone.policies.values()
    assert (defaults.live, defaults.kept) == (milestone.memories, 100)
    assert utility.live == milestone.memories // 3


def test_a_life_longer_than_the_corpus_is_refused(corpus):
    with pytest.raises(MissingRequirementError, match="--per-day"):
        run_aging(corpus, [365], 30, 0, None, print)


def test_elastic_topics_lie_between_fixed_ones_and_a_running_mean(corpus):
    fixed, mean, elastic = run_drift(corpus.vectors, 0).values()
    assert fixed.anchored >= elastic.anchored > mean.anchored
    assert fixed.new < elastic.new < mean.new


def test_deltas_save_what_checkpoints_share(tmp_path):
    steps = [{"observation": np.random.default_rng(n).bytes(400).hex()} for n in range(6)]
    (path := tmp_path / "run.traj").write_text(json.dumps({"trajectory": steps}))
    sizes = run_checkpoints(path)
    whole, single = sizes[WHOLE_RUN], sizes["the last step"]
    assert whole.checkpoints == 6
    assert whole.saved_against(whole.zstd_alone) > 50
    assert single.saved_against(single.zstd_alone) < 20


@pytest.mark.parametrize("text", ["", "[]", '{"trajectory": []}', '{"trajectory": [1]}'])
def test_a_bad_run_is_named(tmp_path, text):
    (path := tmp_path / "run.traj").write_text(text)
    with pytest.raises(BadFileError, match=r"run\.traj"):
        run_checkpoints(path)


def test_targets_set_day_90_beside_day_7(capsys):
    young = Standing(live=10, recall=99, kept=90, vital_kept=None, p95_ms=1)
    days = {
        day: Milestone(10, 5, 0, 100, {DEFAULTS: standing, "utility": standing})
        for day, standing in ((7, young), (90, replace(young, recall=98, p95_ms=1.5)))
    }
    targets = aging_targets(result := AgingResult(30, 0, days, {}, {}))
    assert [(target.measured, target.verdict) for target in targets] == [
        (1.5, "missed"),
        (1, "met"),
        (90, "met"),
        (None, "not measured"),
    ]
    report.print_aging(Console(), result, targets)
    assert "Day 90" in capsys.readouterr().out
    assert json.loads(report.as_json(result, targets))["days"]["90"]["memories"] == 10
