from tests.data import scattered, table
from tests.endpoint import Endpoint


def test_a_team_is_resharded_split_and_audited(cli, team):
    team.load(table(scattered(100), agent=["ci", "docs"] * 50))
    team.optimize()
    assert "100 rows" in cli("team", "reshard", "--shards", 4, "--dry-run").out
    assert cli("team", "reshard", "--shards", 4).out == "It has 4 shards.\n"
    assert cli("team", "reshard", "--cancel").status == cli("team", "reshard").status == 2
    split = ("team", "split", "--into", f"{team.name}-ci", "--where", '{"agent": "ci"}', "--json")
    assert (cli(*split, "--dry-run").json, cli(*split).json["memories"], team.count()) == (
        50,
        50,
        50,
    )
    team.recall(vector=scattered(1)[0])
    assert "1 recent query was 1.000" in cli("team", "audit").out


def test_a_team_is_reembedded_step_by_step(run, tmp_path, serve_http):
    url = serve_http(Endpoint)
    at = ["--data", str(tmp_path / "data"), "--model", "old", "--embed-url", url]
    for number in range(15):
        run("remember", f"note {number}", at=at)
    started = run("team", "reembed", "--to", "new", "--to-url", url, at=at).out
    assert "On 15 queries" in started
    assert '"new" is ready' in started
    assert run("team", "reembed", "commit", at=at).status == 2
    assert run("team", "reembed", "switch", "--json", at=at).json["model"] == "new"
    assert "not being reembedded" in run("team", "reembed", "commit", at=at).out


def test_data_goes_out_and_comes_back(run, cli, team, address, tmp_path):
    team.load(table(scattered(3)))
    assert cli("export", tmp_path / "team.jsonl").out == "Exported 3 memories.\n"
    assert run("backup", tmp_path / "backup", "--server", address).status == 0
    team.forget("m0")
    assert run("erasures", tmp_path / "ledger", "--server", address).status == 0
    new = ["--data", str(tmp_path / "new")]
    restored = run("restore", tmp_path / "backup", "--erasures", tmp_path / "ledger", at=new)
    assert "1 memory and 0 teams" in restored.out
    report = run("import", tmp_path / "team.jsonl", "--team", team.name, "--json", at=new).json
    assert (report["imported"], report["known"]) == (1, 2)
    assert run("doctor", at=new).out.endswith("The store is sound.\n")
