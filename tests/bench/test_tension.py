import gzip
import json

import pytest
from typer.testing import CliRunner

from recalld_bench.cli import app

SICK = """pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment
1\tZoë likes tea\tZoë does not like tea\t4.0\tCONTRADICTION
2\tThe door is open\tThe door is shut\t3.5\tCONTRADICTION
3\tThe light is on\tThe light is off\t3.5\tCONTRADICTION
4\tAda likes tea\tBob likes tea\t3.0\tNEUTRAL
5\t"Ada likes green tea\tAda likes tea\t4.5\tENTAILMENT
"""
PAWS = "id\tsentence1\tsentence2\tlabel\n1\tAda met Bob\tBob met Ada\t1\n"


@pytest.fixture
def bench(tmp_path):
    def bench(content, *options, name="pairs.tsv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(app, ["tension", str(tmp_path / name), *options])

    return bench


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (SICK, "pairs.tsv"),
        (gzip.compress(SICK.encode()), "pairs.tsv.GZ"),
        ("\ufeff" + SICK.replace("\n", "\r\n"), "windows.tsv"),
        ("My pairs\n\n" + SICK.replace("\n", "\t\n") + "\t\t\t\n", "spreadsheet.tsv"),
        (SICK.replace("sentence_A", "Sentence A").replace("NEUTRAL", " neutral"), "typed.tsv"),
    ],
)
def test_precision_and_recall_are_for_contradictions(bench, content, name):
    (result,) = json.loads(bench(content, "--json", name=name).stdout)
    assert (result["precision"], result["recall"]) == (1 / 2, 1 / 3)
    assert result["labels"] == {
        "contradiction": {"pairs": 3, "marked": 1},
        "neutral": {"pairs": 1, "marked": 1},
        "entailment": {"pairs": 1, "marked": 0},
    }


def test_the_table_ends_with_the_scores(bench):
    assert "For contradiction: precision 0.500, recall 0.333." in bench(SICK).stdout


def test_a_label_may_be_written_as_a_float(bench):
    (result,) = json.loads(bench(PAWS + "2\tport 1\tport 2\t0.0\n", "--json").stdout)
    assert result["labels"]["different meaning"] == {"pairs": 1, "marked": 1}


def test_a_share_of_nothing_is_not_given_as_zero(bench):
    assert "For different meaning: precision n/a, recall n/a." in bench(PAWS).stdout


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (None, "absent.tsv", "cannot be read"),
        (SICK, "plain.gz", "cannot be read"),
        (gzip.compress(SICK.encode())[:-20], "cut.gz", "cannot be read"),
        (SICK.encode("utf-16"), "wide.tsv", "is not UTF-8"),
        ("", "empty.tsv", "needs a header"),
        (SICK.replace("\t", ","), "commas.csv", "tab-separated"),
        (SICK.splitlines()[0], "header.tsv", "no pairs"),
        (PAWS + "2\tone\ttwo\n", "short.tsv", "line 3 has 3 cells"),
        (PAWS + "2\tone\ttwo\t1\t0\n", "long.tsv", "line 3 has 5 cells"),
        (PAWS + "2\tone\t\t1\n", "blank.tsv", "line 3: a sentence is blank"),
        (PAWS + "2\tone\ttwo\tyes\n", "label.tsv", 'line 3: the label "yes" is not one of 0, 1'),
    ],
)
def test_a_bad_file_is_refused_by_name_and_cause(bench, content, name, message):
    result = bench(content, name=name)
    assert result.exit_code == 2
    assert name in result.stderr
    assert message in result.stderr
