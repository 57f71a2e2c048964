"""The server's log: one line for each event, on standard error."""

import logging
import os
import traceback
from typing import Any

from structlog import processors, stdlib

from recalld.model.errors import CorruptionError, MovedError, UnavailableError


def start_logging(form: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(formatter(form))
    logging.basicConfig(handlers=[handler])  # Libraries stay at warnings: they may log requests.
    logging.getLogger("recalld").setLevel(level.upper())
    logging.getLogger("psycopg").setLevel("ERROR")  # The lease reports an outage, once.
    logging.captureWarnings(True)
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # Or each failed handshake prints a line.


def formatter(form: str) -> logging.Formatter:
    first = ["time", "level", "logger", "event"]
    return stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            processors.TimeStamper("iso", key="time"),
            stdlib.add_log_level,
            stdlib.add_logger_name,
            stdlib.ExtraAdder(),
            processors.ExceptionRenderer(_described),
        ],
        processor=processors.JSONRenderer()
        if form == "json"
        else processors.KeyValueRenderer(key_order=first),
    )


def _described(exc_info: Any) -> str:
    kind, error, trace = exc_info
    # These speak of disks and files. The message of any other could quote a memory.
    is_safe = isinstance(error, OSError | CorruptionError | MovedError) or (
        isinstance(error, UnavailableError) and error.__cause__
    )
    message = f": {error}" if is_safe else ""
    return f"{''.join(traceback.format_tb(trace))}{kind.__name__}{message}"
