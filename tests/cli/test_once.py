def test_only_the_first_call_for_each_user_succeeds(cli):
    assert cli("once", "mail") == (0, "", "")
    assert cli("once", "mail") == (1, "", 'The guard "mail" is already taken.\n')
    assert cli("once", "mail", "--user", "oncall", "--json") == (0, "true\n", "")
    assert cli("once", "mail", "--user", "oncall", "--json") == (1, "false\n", "")


def test_an_error_cannot_pass_for_a_taken_guard(cli):
    assert cli("once", "").status == 2
