"""Texts to the words that the keyword arm matches.

Case and accents are folded, and words are stemmed. Scripts that use no spaces give each character
and each pair. A compound such as a path or `ERR_CONN_42` gives its parts and their runs of two and
three, so that any stretch of it can be found.
"""

import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import regex
import Stemmer

from recalld.model.memos import memo

DEFAULT_LANGUAGE = "english"
LANGUAGES = (*(name for name in Stemmer.algorithms() if "porter" not in name), "none")

_AUTHOR, _WHOLE_MARK, _HASH_MARK = "@=#"  # No word starts with one.
_SHORT_HASH = 7
_WORD_LENGTH = 128
_RUN = 3

_UNSPACED = (
    r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
)
_LETTER = r"[\p{L}\p{M}\p{N}]"
_PART = rf"[{_LETTER}--[[{_UNSPACED}]--\p{{Latin}}--\p{{Inherited}}]]+"
_TOKEN = regex.compile(
    rf"(?V1)(?P<compound>{_PART}(?:(?:[-_./\\:@]+|['\u2019]){_PART})*)"
    rf"|(?P<unspaced>[{_LETTER}&&[{_UNSPACED}]]+)|(?P<symbol>\p{{So}})"
)
_BARE_WORD = regex.compile(rf"{_LETTER}+")
_JOINT = regex.compile(r"[-_./\\:@]+")
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_CHARACTER = regex.compile(r".\p{M}*")
# The marks that writers leave out at will. In Indic scripts and Thai, marks are the vowels.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]")
_COLOUR = regex.compile(r"\x1b\[[0-9;]*[A-Za-z]")  # Agents store terminal output as it comes.
_INVISIBLE = regex.compile(r"[\u00ad\u200c-\u200f\u2060\ufeff]")
_PLAIN_LETTERS = str.maketrans("\u00f8\u0142\u0111\u0131\u2019", "oldi'")  # They do not decompose.
_HASH = regex.compile(r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}")
# They are shaped like identifiers, but name a subject or an amount: Node.js, 100000.
_ORDINARY = regex.compile(r"\p{Lu}\p{Ll}+\.(?:js|io|ai)|\d{1,3}(?:000)+")
# What is no part of an identifier: PROJ-123's, v1.2.3.
_TRIMMINGS = regex.compile(r"['\u2019]s\b|\b[vV](?=\d+\.\d)")
_IDENTIFIER = regex.compile(
    r"""(?x)
    \w_+\w | \w::\w | \w@\w | \\\w | /\w.*/\w      # snake_case, scopes, addresses, paths
    | \p{L}{2}\.\p{Ll}[\p{Ll}\d]* $                # file.py, example.com
    | \d\.\d+\.\d | \d{6}                          # versions, addresses, long numbers
    | ^(?=.{5})(?=.*\d)\p{L}[^\p{Ll}]*$            # ABC-123, E1234
    | ^(?=.{7})(?=.*\d\p{L}.*\d|.*\p{L}\d.*\p{L})  # hashes, UUIDs
    | ^(?=.{12}).*\p{Ll}\p{Lu}                     # ValidationError, but not YouTube
    | \p{Ll}\p{Lu}\p{Ll}+\p{Lu}                    # getUserById
    """
)


class QueryWords(NamedTuple):
    words: list[str]  # To score by, each once.
    identifiers: list[list[str]]  # For each, the words that a memory must have to hold it.
    authors: list[str]  # The author words that the query could be naming.


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def share_not_latin(text: str) -> float:
    letters = regex.findall(r"\p{L}", text)
    return len(regex.findall(r"\P{Latin}", "".join(letters))) / max(len(letters), 1)


def author_word(name: str) -> str:
    return _AUTHOR + " ".join(_bare_words(name)[:_RUN])[:_WORD_LENGTH]


def _bare_words(text: str) -> list[str]:
    return _BARE_WORD.findall(fold(_normal(text)))


def _normal(text: str) -> str:
    text = _TRIMMINGS.sub("", _COLOUR.sub(" ", text) if "\x1b" in text else text)
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


class Analyzer:
    def __init__(self, language: str) -> None:
        self.language = language
        self._stemmer = None if language == "none" else Stemmer.Stemmer(language, 0)
        self._stemming = threading.Lock()  # A stemmer has state.
        self._cached_words = memo(1 << 17)(self._chunk_words)
        self._cached_query_chunk = memo(1 << 14)(self._query_chunk)

    def words(self, text: str) -> list[str]:
        """Every word of a stored text, repeats and stop words included."""
        chunks = text.split()
        is_spaced = len(text) < _WORD_LENGTH or max(map(len, chunks), default=0) < _WORD_LENGTH
        return list(
            chain.from_iterable(map(self._cached_words if is_spaced else self._chunk_words, chunks))
        )

    def query(self, text: str) -> QueryWords:
        """Stop words count only in a query that has no others."""
        chunks = self._query_chunks(text)
        words = [word for chunk in chunks for word in chunk.words]
        names = [name for chunk in chunks for name in chunk.authors]
        runs = (run for size in range(1, _RUN + 1) for run in _runs(names, size))
        return QueryWords(
            list(dict.fromkeys(words or self.words(text))),
            [identifier for chunk in chunks for identifier in chunk.identifiers],
            [_AUTHOR + run for run in runs],
        )

    def count_subjects(self, text: str) -> int:
        """How many of its words are not stop words."""
        return sum(bool(chunk.words) for chunk in self._query_chunks(text))

    def _query_chunks(self, text: str) -> list[QueryWords]:
        return [
            (self._cached_query_chunk if len(chunk) < _WORD_LENGTH else self._query_chunk)(chunk)
            for chunk in text.split()
        ]

    def _query_chunk(self, chunk: str) -> QueryWords:
        """Its `authors` are the bare words, of which a name may take several in a row."""
        found = QueryWords([], [], _bare_words(chunk))
        for token in _TOKEN.finditer(_normal(chunk)):
            own, folded = list(self._token_words(token)), fold(token[0])
            if token["compound"] and _is_identifier(token[0]):
                parts = _JOINT.split(folded)
                inner = _runs(parts, min(len(parts), _RUN)) if parts[1:] else own[:1]
                # Holding it whole counts twice, and so beats holding it inside a longer one.
                found.identifiers.extend([inner, *([mark] for mark in _marks(parts))])
                if len(folded) == _SHORT_HASH and folded.isdigit():  # It may start a hash.
                    found.identifiers.append([_HASH_MARK + folded])
            elif folded in self._stop_words:
                continue
            found.words.extend(own)
        return found

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        from bm25s import stopwords  # It imports much that only a text query should pay for.

        name = "EN_PLUS" if self.language == "english" else self.language.upper()
        return frozenset(map(fold, getattr(stopwords, f"STOPWORDS_{name}", ())))

    def _chunk_words(self, chunk: str) -> tuple[str, ...]:
        core = chunk.strip(".,:;!?\"'()")
        if core.isascii() and core.isalpha() and core[1:].islower():  # By far the commonest case.
            return (self._stem(core.lower()),)
        tokens = _TOKEN.finditer(_normal(chunk))
        return tuple(word for token in tokens for word in self._token_words(token))

    def _token_words(self, token: regex.Match[str]) -> Iterator[str]:
        if not token["compound"]:
            characters = _CHARACTER.findall(token[0])
            yield from characters
            yield from map("".join, pairwise(characters))
            return
        parts = _JOINT.split(token[0])
        folded = list(map(fold, parts))
        for part, whole in zip(parts, folded, strict=True):
            yield self._stem(whole)
            pieces = [piece for piece in _HUMP.split(part) if piece]
            if len(pieces) > 1:
                yield from (self._stem(fold(piece)) for piece in pieces)
            elif (tail := whole.rpartition("'")[2]) != whole and len(tail) > 2:  # l'homme, O'Brien
                yield self._stem(tail)
        for size in range(2, _RUN + 1):
            yield from _runs(folded, size)
        if _is_identifier(token[0]):
            yield from _marks(folded)

    def _stem(self, word: str) -> str:
        word = word[:_WORD_LENGTH]
        if self._stemmer is None or any(map(str.isdigit, word)):
            return word
        with self._stemming:
            return self._stemmer.stemWord(word) or word


def _is_identifier(token: str) -> bool:
    start = token[: 4 * _WORD_LENGTH]
    return bool(_IDENTIFIER.search(start) and not _ORDINARY.fullmatch(start))


def _marks(parts: list[str]) -> list[str]:
    """The words that stand for an identifier as a whole, and for each hash at any length."""
    whole = [_WHOLE_MARK + " ".join(parts)[-_WORD_LENGTH:]] if parts[1:] else []
    return whole + [_HASH_MARK + part[:_SHORT_HASH] for part in parts if _HASH.fullmatch(part)]


def _runs(parts: list[str], size: int) -> list[str]:
    runs = map(" ".join, zip(*[parts[shift:] for shift in range(size)], strict=False))
    return [run[:_WORD_LENGTH] for run in runs]


_analyzer = cache(Analyzer)


def analyzer_for(language: str) -> Analyzer:
    return _analyzer(language or DEFAULT_LANGUAGE)
