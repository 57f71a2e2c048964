"""The environment variables that hold endpoints' keys.

They are not options, which every user of the machine could read in the list of processes.
"""

PREFIX = "RECALLD_"
SECRETS = EMBED_API_KEY, REEMBED_API_KEY, LLM_API_KEY = (
    "RECALLD_EMBED_API_KEY",
    "RECALLD_REEMBED_API_KEY",
    "RECALLD_LLM_API_KEY",
)
