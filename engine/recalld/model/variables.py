"""The environment variables that are not options.

Every user of the machine could read an option in the list of processes, so no key is one.
"""

import os

from recalld.model.errors import InvalidArgumentError

PREFIX = "RECALLD_"
SECRETS = EMBED_API_KEY, REEMBED_API_KEY, LLM_API_KEY = (
    "RECALLD_EMBED_API_KEY",
    "RECALLD_REEMBED_API_KEY",
    "RECALLD_LLM_API_KEY",
)
INSECURE = "RECALLD_INSECURE"  # Lets a secret cross the network without TLS.
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def is_set(variable: str) -> bool:
    if (truth := _TRUTHS.get((os.environ.get(variable) or "false").lower())) is None:
        raise InvalidArgumentError(f"{variable} must be true or false.")
    return truth
