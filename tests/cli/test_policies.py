from dataclasses import fields

from recalld.cli.policies import LifecycleOptions
from recalld.client.upkeep import Settings


def printed(text):
    return dict(line.split() for line in text.splitlines())


def test_every_setting_is_an_option():
    assert [field.name for field in fields(LifecycleOptions)] == list(Settings.__annotations__)


def test_settings_are_laid_over_a_preset_and_turned_off_again(cli):
    shown = printed(cli("team", "policy", "--preset", "ephemeral", "--dedupe").out)
    assert (shown["delete_after"], shown["dedupe"], shown["keep"]) == ("30d", "on", "off")
    cli("team", "policy", "--no-dedupe", "--delete-after", "0")
    shown = printed(cli("team", "policy").out)
    assert (shown["archive_after"], shown["delete_after"], shown["dedupe"]) == ("7d", "off", "off")


def test_an_agent_is_shown_by_what_differs(cli):
    assert printed(cli("team", "policy", "--agent", "ci", "--keep", 5).out)["keep"] == "5"
    assert cli("team", "policy").out.endswith('\nAgent "ci" differs:\nkeep  5\n')
    assert cli("team", "policy", "--json").json["team"]["keep"] == 0


def test_a_missing_team_and_a_bad_setting_have_their_statuses(cli):
    assert cli("team", "policy").status == 1
    status, _, err = cli("team", "policy", "--delete-after", "30d")
    assert status == 2
    assert "archive_after" in err
