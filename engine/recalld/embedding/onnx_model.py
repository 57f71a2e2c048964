"""Run an ONNX embedding model in this process."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

# onnxruntime starts its uploader when it is imported, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from recalld.embedding.folder import ModelFolder
from recalld.embedding.parts import BLANK, group_by_text, normalize, windows
from recalld.model.errors import UnavailableError
from recalld.model.vectors import Vectors

# For a host program that imported onnxruntime before this module did.
onnxruntime.disable_telemetry_events()

_Ids = NDArray[np.int64]

# How to make each input that a graph may declare from the (1, tokens) array of ids.
_INPUTS: dict[str, Callable[[_Ids], _Ids]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(ids.size).reshape(ids.shape),
}


class OnnxModel:
    def __init__(self, folder: ModelFolder) -> None:
        self._path = folder.path
        try:
            self._splitter = _Splitter(folder)
            self._graph = _Graph(folder)
            self._graph.infer(self._splitter.split(BLANK)[0])
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise folder.unusable(error) from error

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        split = [self._splitter.split(text) for text in texts]
        try:
            vectors = normalize(np.stack(self._infer([part for parts in split for part in parts])))
        except Exception as error:
            raise UnavailableError(
                f'the model in "{self._path}" failed: {error}. Try again, or use another model.'
            ) from error
        return group_by_text(vectors, map(len, split))

    def _infer(self, parts: list[_Ids]) -> list[Vectors]:
        # One part an inference: int8 scales are set by the whole batch, so that a vector would
        # depend on its batch mates.
        if len(parts) == 1:
            return [self._graph.infer(parts[0])]
        # A pool for each call, so that a short call never queues behind a bulk load.
        with ThreadPoolExecutor(os.process_cpu_count(), thread_name_prefix="recalld-embed") as pool:
            return list(pool.map(self._graph.infer, parts))


class _Splitter:
    """A text to windows of token ids, each between the model's special tokens."""

    def __init__(self, folder: ModelFolder) -> None:
        tokenizer = Tokenizer.from_file(folder.tokenizer)
        tokenizer.truncation = None
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

        self._blank = self._tokenize(BLANK)
        framed = self._tokenizer.encode(BLANK).ids
        start = framed.index(self._blank[0])
        self._prefix, self._suffix = framed[:start], framed[start + len(self._blank) :]
        self._room = folder.window() - len(self._prefix) - len(self._suffix)

    def split(self, text: str) -> list[_Ids]:
        ids = self._tokenize(text) or self._blank
        return [
            np.array([self._prefix + ids[window] + self._suffix], np.int64)
            for window in windows(len(ids), self._room)
        ]

    def _tokenize(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids


class _Graph:
    """One window of token ids to one pooled vector."""

    def __init__(self, folder: ModelFolder) -> None:
        options = onnxruntime.SessionOptions()
        # A second thread saves a query under 10%, and costs concurrent calls up to 30%.
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder.graph, options, providers=["CPUExecutionProvider"]
        )

        self._input_types = {
            declared.name: np.int32 if declared.type == "tensor(int32)" else np.int64
            for declared in self._session.get_inputs()
        }
        if unknown := self._input_types.keys() - _INPUTS.keys():
            raise ValueError(f"its graph takes inputs that no text gives, such as {min(unknown)}")

        # Not just any pooled output: BERT's `pooler_output` is not trained for similarity.
        outputs = self._session.get_outputs()
        output = next((o for o in outputs if o.name == "sentence_embedding"), outputs[0])
        self._output_names = [output.name]
        self._takes_first_row = len(output.shape) == 2 or folder.pools_first_token()

    def infer(self, ids: _Ids) -> Vectors:
        feed = {
            name: _INPUTS[name](ids).astype(dtype, copy=False)
            for name, dtype in self._input_types.items()
        }
        (output,) = self._session.run(self._output_names, feed)
        rows = output.reshape(-1, output.shape[-1])
        # np.array copies, where a view of the first row would keep every token's row alive.
        return np.array(rows[0] if self._takes_first_row else rows.mean(axis=0), np.float32)
