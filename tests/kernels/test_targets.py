"""The other kernel tests again, compiled for processors with narrower vectors than the host's."""

import os
import platform
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numba
import pytest
from llvmlite import binding

from recalld_kernels import simd
from tests.harness import at_once

HASWELL = "+sse2,+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt,+avx,+avx2,+fma,+bmi,+bmi2,+lzcnt"
# Its features, its widest register, and the tests to run. SSSE3 differs in one instruction.
TARGETS = {
    "generic": ("", "xmm", ""),
    "core2": ("+sse2,+sse3,+ssse3", "xmm", "test_simd.py"),
    "haswell": (HASWELL, "ymm", ""),
}


def run_kernel_tests(name, config):
    environment = os.environ | {
        "NUMBA_CPU_NAME": name,
        "NUMBA_CPU_FEATURES": TARGETS[name][0],  # Unset, it would be the host's.
        "NUMBA_CACHE_DIR": str(config.cache.mkdir(f"kernels-{name}")),
    }
    command = [sys.executable, "-m", "tests.kernels.test_targets", TARGETS[name][2]]
    return subprocess.run(
        command, cwd=config.rootpath, env=environment, capture_output=True, text=True, timeout=600
    )


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the targets are x86-64")
def test_kernels_are_right_on_avx2_only_and_generic_targets(pytestconfig):
    names = list(TARGETS) if binding.get_host_cpu_features().get("avx2") else ["generic"]
    runs = at_once(*(partial(run_kernel_tests, name, pytestconfig) for name in names))
    for name, run in zip(names, runs, strict=True):
        assert run.returncode == 0, run.stdout + run.stderr
        assert run.stdout.splitlines()[0] == TARGETS[name][1]


def widest_register():
    """Among those in the machine code of a small function over the kernels' vectors."""
    probe = numba.njit("float32(float32[::1])")(lambda values: simd.total(simd.load(values, 0, 64)))
    return max(re.findall(r"%([xyz]mm)\d", probe.inspect_asm(probe.signatures[0])))


if __name__ == "__main__":
    print(widest_register())
    options = ["-q", "--noconftest", "-p", "no:cacheprovider", f"--ignore={__file__}"]
    options.append("--hypothesis-profile=ci")  # Seeded, and with no deadline.
    sys.exit(pytest.main([str(Path(__file__).parent / sys.argv[1]), *options]))
