import pytest

from recalld_bench.errors import BadFileError
from recalld_bench.load import commands
from recalld_bench.load.spec import preset_names, read_spec


@pytest.mark.parametrize("name", preset_names())
def test_each_preset_reads_needs_no_file_and_is_named_in_the_help(name):
    spec = read_spec(name)
    assert (spec.name, spec.corpus) == (name, "builtin")
    assert name in commands.Workload.__metadata__[0].help


def test_a_file_from_windows_finds_its_corpus_beside_it_and_settings_win(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes('corpus = "rows.parquet"\r\nteams = 2\r\nwrites = 1\r\n'.encode("utf-8-sig"))
    spec = read_spec(
        str(path), ["teams=3", "memories=1e6", "send=both", "cache = false", "name=2030"]
    )
    assert (spec.corpus, spec.writes) == (str(tmp_path / "rows.parquet"), 1)
    assert spec.memories == 1_000_000
    assert (spec.teams, spec.send, spec.cache, spec.name) == (3, "both", False, "2030")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"write = 0.1", 'no key "write". Did you mean "writes"'),
        (b"[zoo]\nteams = 1", 'no key "zoo". The keys are name, '),
        (b"writes = 10", '"writes" is 10, but should be less than or equal to 1'),
        (b"", "is empty"),
        (b"writes = nan", '"writes" is nan'),
        (b'teams = "2"', "should be a valid integer"),
        (b"teams = true", "should be a valid integer"),
        (b'send = "words"', "'vector', 'text' or 'both'"),
        (b"teams = two", "is not TOML.*column 9"),
        ("teams = 1".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_workload_is_refused_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(BadFileError, match=f"bad.toml.*{cause}"):
        read_spec(str(path))


@pytest.mark.parametrize(
    ("workload", "settings", "cause"),
    [
        ("teem", [], "nor a preset: many-teams, "),
        ("team", ["teams"], "KEY=VALUE"),
        ("team", ["teams=0"], '--set: "teams" is 0'),
    ],
)
def test_a_bad_name_or_setting_is_refused(workload, settings, cause):
    with pytest.raises(BadFileError, match=cause):
        read_spec(workload, settings)
