import errno
from unittest import mock

import numba

from recalld_kernels.caching import keep_in


def doubled(number):
    return 2 * number


def test_a_kernel_runs_though_the_disk_has_no_room_to_save_it(tmp_path):
    keep_in(tmp_path, kernel := numba.njit(doubled))
    with mock.patch("os.replace", side_effect=OSError(errno.ENOSPC, "full")) as saving:
        assert kernel(21) == 42
    assert saving.called
