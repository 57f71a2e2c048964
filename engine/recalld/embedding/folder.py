"""What a model's folder holds, in the layouts of sentence-transformers and Transformers.js."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from recalld.model.errors import InvalidArgumentError

# In order of preference: int8 is several times faster than float32.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_TOKENIZER_CONFIG = "tokenizer_config.json"
_MODEL_CONFIG = "config.json"
_SENTENCE_CONFIG = "sentence_bert_config.json"
_POOLING_CONFIG = "1_Pooling/config.json"
_CONFIGS = (_TOKENIZER_CONFIG, _MODEL_CONFIG, _SENTENCE_CONFIG, _POOLING_CONFIG)

# The default model's ONNX export left out the file that gives its original's window.
_WINDOW_OF_ORIGINAL = {"sentence-transformers/all-MiniLM-L6-v2": 256}
# Transformers writes 1e30 as the length of a tokenizer that states none.
_LONGEST_REAL_WINDOW = 1_000_000
_BERT_WINDOW = 512


def needed_files(model: str, available: Collection[str]) -> list[str]:
    """Of a model's files, those that decide its vectors, with the ONNX graph first."""
    graph = next((name for name in _GRAPHS if name in available), None)
    if graph is None:
        raise InvalidArgumentError(
            f'model "{model}" has no ONNX file (looked for {", ".join(_GRAPHS)}). '
            "Use an ONNX export of it, or serve it from an OpenAI-compatible endpoint."
        )
    if _TOKENIZER not in available:
        raise InvalidArgumentError(
            f'model "{model}" has no {_TOKENIZER}. Export it again, with its tokenizer.'
        )
    # A graph over 2 GB keeps its weights in files beside it.
    weights = sorted(n for n in available if n.startswith((f"{graph}_data", f"{graph}.data")))
    return [graph, *weights, _TOKENIZER, *(name for name in _CONFIGS if name in available)]


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    files: list[str]  # As `needed_files` returns them.

    @classmethod
    def open(cls, path: Path) -> Self:
        found = (file for pattern in ("*", "*/*") for file in path.glob(pattern) if file.is_file())
        names = {file.relative_to(path).as_posix() for file in found}
        return cls(path, needed_files(str(path), names))

    @property
    def graph(self) -> Path:
        return self.path / self.files[0]

    @property
    def tokenizer(self) -> Path:
        return self.path / _TOKENIZER

    def fingerprint(self) -> str:
        """A hash of the files' contents. Stores record it, so its recipe must not change."""
        digest = hashlib.sha256()
        try:
            for name in self.files:
                with (self.path / name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise self.unusable(error) from error
        return digest.hexdigest()[:16]

    def window(self) -> int:
        """The most tokens that the model reads at once, special tokens included."""
        config = self._read(_MODEL_CONFIG)
        for stated in (
            self._read(_SENTENCE_CONFIG).get("max_seq_length"),
            _WINDOW_OF_ORIGINAL.get(config.get("_name_or_path", "")),
            self._read(_TOKENIZER_CONFIG).get("model_max_length"),
        ):
            if stated and stated <= _LONGEST_REAL_WINDOW:
                return int(stated)
        return min(_BERT_WINDOW, int(config.get("max_position_embeddings", _BERT_WINDOW)))

    def pools_first_token(self) -> bool:
        """Whether a text's vector is its CLS token's, and not the mean of all its tokens'."""
        config = self._read(_POOLING_CONFIG)
        # sentence-transformers has written both one flag for each mode and a single named mode.
        flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
        mode = config.get("pooling_mode") or " and ".join(flags) or "mean"
        if mode in ("cls", "pooling_mode_cls_token"):
            return True
        if mode in ("mean", "pooling_mode_mean_tokens"):
            return False
        raise ValueError(f"it pools by {mode}, and only CLS and mean pooling are supported")

    def unusable(self, cause: Exception) -> InvalidArgumentError:
        return InvalidArgumentError(
            f'the model in "{self.path}" cannot be used: {str(cause).rstrip(".")}. '
            "Replace its files with a good export, or choose another model."
        )

    def _read(self, name: str) -> dict[str, Any]:
        if name not in self.files:
            return {}
        try:
            return dict(json.loads((self.path / name).read_bytes()))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} is not a JSON object") from error
