import hashlib

import pytest
from tokenizers import Tokenizer

from recalld.embedding import DEFAULT_MODEL, embedder
from recalld.packs.tokens import estimate_tokens

TEXTS = [
    "The migration failed twice on staging, so we rolled it back before lunch.",
    "rows = {key: value[0] for key, value in found.items() if value}",
    hashlib.sha256(b"recalld").hexdigest(),
    "预发布环境使用的是哪个数据库",
    "शुक्रवार को कोई भी बदलाव लागू न करें।",
    "🎉🚀👍🏽",
]


@pytest.mark.parametrize("text", TEXTS)
def test_the_estimate_is_no_lower_than_a_real_count(text):
    tokenizer = Tokenizer.from_file(str(embedder._fetch(DEFAULT_MODEL).path / "tokenizer.json"))
    tokenizer.padding = None
    real = tokenizer.compile().encode(text, add_special_tokens=False).ids
    assert len(real) <= estimate_tokens(text) <= len(text.encode())
