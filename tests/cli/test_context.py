X = ("--vector", "[1, 0]")


def test_the_text_alone_goes_to_standard_output(cli, team):
    team.remember("Never deploy on a Friday", vector=[0, 1], kind="constraint", user="ada")
    team.remember("word " * 200, vector=[1, 0])
    done = cli("context", *X, "--user", "ada", "--budget", 80)
    assert done.out == team.context(vector=[1, 0], user="ada", budget=80).text + "\n"
    assert "Never deploy" in done.out
    assert (done.status, done.err) == (0, "Left out of hits: 1 (budget).\n")


def test_json_has_the_whole_pack(cli, team):
    team.remember("Staging runs Postgres 16", id="db", vector=[1, 0])
    team.remember(id="bare", vector=[1, 0])
    pack = cli("context", *X, "--json").json
    assert [hit["id"] for hit in pack["hits"]] == ["db"]
    assert [(each["id"], each["reason"]) for each in pack["omitted"]] == [("bare", "no_text")]
    assert "Postgres 16" in pack["text"]
