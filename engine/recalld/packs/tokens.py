"""Counting tokens, with the caller's tokenizer or without one."""

import re
from collections.abc import Callable

CountTokens = Callable[[str], int]

# Tokenizers know short words whole and break up long ones. A character that they do not know
# costs at most a token for each of its bytes. docs/context.md compares this with real ones.
_PIECE = re.compile(
    rb"""
      [ ]? \b [A-Za-z] [a-z]{0,3}  # The start of a word.
    | [a-z]{2}                     # More of it.
    | [:>] \n                      # The end of a heading or a tag.
    | [ ]? [!-~]                   # A digit, a sign, or a capital inside a word.
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_LONGEST_PIECE = 5


def estimate_tokens(text: str) -> int:
    """More than most tokenizers count, for most texts."""
    return _PIECE.subn(b"", text.encode())[1]


def estimate_within(budget: int, text: str) -> int:
    """As `estimate_tokens`, but a text that is too long to fit is not read."""
    return budget + 1 if len(text) > _LONGEST_PIECE * budget else estimate_tokens(text)
