import numba

from recalld.cli.compiling import announce_compiling


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    first, second = numba.njit(lambda: 1), numba.njit(lambda: 2)
    for announcements in (1, 0):
        with announce_compiling():
            first(), second()
        assert capsys.readouterr().err.count("Compiling kernels") == announcements
