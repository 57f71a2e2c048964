import pytest

TEA = {"text": "Tea"}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ([TEA, TEA | {"user_id": "bob"}], {}),
        ([TEA | {"user_id": None}], {}),
        ([TEA | {"who": ""}], {"mapping": ["user=who"]}),
        ([TEA | {"Owner": "bob"}], {}),
        ([TEA | {"private": True}], {}),
        ([TEA | {"metadata": {"user_id": "bob"}}], {}),
        ([TEA | {"user_id": "bob"}], {"drop": ["user_id"]}),
        ({"memories": [TEA], "user_id": "bob"}, {}),
    ],
)
def test_a_row_that_may_be_private_is_shared_only_if_asked(read, refusal, content, options):
    assert "the whole team would see it" in refusal("t.json", content, skip_bad=True, **options)
    assert read("t.json", content, shared=True, **options).column("user")[0] is None
    assert read("t.json", content, user="ada", **options).column("user")[0] == "ada"


def test_a_blank_under_user_means_shared_and_is_counted(read):
    found = read("t.csv", "text,user,private\na,ada,yes\nb,,no\n")
    assert (found.column("user"), found.report.shared) == (["ada", None], 1)


def test_defaults_never_replace_what_a_row_says(read):
    found = read("t.csv", "text,user,agent\na,bob,ci\nb,,\n", user="ada", agent="me")
    assert (found.column("user"), found.column("agent")) == (["bob", "ada"], ["ci", "me"])


def test_users_who_are_spelled_alike_are_kept_apart_and_named(read):
    found = read("t.csv", "text,user\na,ada\nb,ADA\nc,ada\nd,ada.\n")
    assert found.column("user") == ["ada", "ADA", "ada", "ada."]
    assert found.noted("spelled nearly") == ["line 3", "line 5"]


def test_an_empty_user_option_is_refused(refusal):
    assert "--user is empty" in refusal("t.json", [TEA], user="")
