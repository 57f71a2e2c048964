import subprocess
import sys

from tests.harness import PATIENCE

PROGRAM = """
import signal, threading
from recalld.cli.stopping import Stop

stop = Stop()
threading.Timer(0.1, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGTERM)).start()
stop.wait()
print("stopped")
"""


def test_a_signal_that_lands_on_another_thread_is_heeded():
    command = [sys.executable, "-c", PROGRAM]
    assert subprocess.check_output(command, text=True, timeout=PATIENCE) == "stopped\n"
