"""Runs a sentence-embedding model on ONNX Runtime, as the model's own files describe it."""

import json
import os
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from graphstar.errors import InputError
from graphstar.parallel import in_threads, spans
from graphstar.progress import log

# Both libraries report usage unless they find these when they are first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_RECIPE = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json")
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_POOLINGS = {
    "mean": PoolingType.MEAN,
    "mean_tokens": PoolingType.MEAN,
    "cls": PoolingType.CLS,
    "cls_token": PoolingType.CLS,
    "lasttoken": PoolingType.LAST_TOKEN,
}
_BATCH_TOKENS = 512
# Far more than a token spans, so that the tokenizer need not read a book to keep its first page.
_TOKEN_CHARACTERS = 32


class OnnxEncoder:
    """A model from the hub or a folder. It reads the first ``max_tokens`` tokens of each text."""

    def __init__(self, model: str, reload: Callable[[str], object]) -> None:
        local = Path(model).expanduser()
        self._reload = reload, (str(local.resolve()) if local.is_dir() else model,)
        try:
            if local.is_dir():
                self._load(local, local)
            else:
                folder = _download(model, *_RECIPE, *_FILES, *_WEIGHTS, "*model.onnx?data")
                self._load(folder, _recipe_folder(folder))
        # ONNX Runtime, the tokenizer and the hub's client share no narrower class of error.
        except Exception as error:
            cause = "it is neither a folder nor a model that the hub lets you fetch"
            if not _is_absent(error):
                cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise InputError(f"Cannot load the model {model!r}: {cause}.") from error

    def __reduce__(self) -> tuple[Callable, tuple[str]]:
        return self._reload

    def _load(self, folder: Path, recipe: Path) -> None:
        weights = next((name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None:
            raise ValueError(
                f"it has no {' or '.join(_WEIGHTS)}. Use an ONNX export, such as "
                "Xenova/all-MiniLM-L6-v2"
            )
        modules, pooling, limits = (_read(recipe / name) for name in _RECIPE)
        steps = {module["type"].rpartition(".")[2] for module in modules}
        # Only an export of the whole pipeline holds the layers that follow the pooling.
        whole = "Dense" in steps
        name = f"graphstar/{secrets.token_hex(8)}"
        TextEmbedding.add_custom_model(
            name,
            pooling=PoolingType.DISABLED if whole else _pooling(pooling),
            normalization="Normalize" in steps or not steps,
            sources=ModelSource(hf=name),
            dim=0,
            model_file=weights,
            additional_files=[
                str(path.relative_to(folder)) for path in folder.glob(f"{weights}?data")
            ],
            output_name="sentence_embedding" if whole else None,
        )
        self._model = TextEmbedding(name, str(folder), threads=1, specific_model_path=str(folder))
        self._tokenizer = self._model.model.tokenizer  # type: ignore[attr-defined]
        self.max_tokens = limits.get("max_seq_length") or self._tokenizer.truncation["max_length"]
        self._tokenizer.enable_truncation(self.max_tokens)

    def encode(self, texts: list[str]) -> np.ndarray:
        """One vector for each text, the same whatever other texts come with it.

        Padding would change the rounding, so only texts of equally many tokens run together.
        """
        limit = self.max_tokens * _TOKEN_CHARACTERS
        # The tokenizer refuses half a surrogate pair.
        texts = [text[:limit].encode(errors="replace").decode() for text in texts]
        texts = [unicodedata.normalize("NFC", text) for text in texts]
        by_length = defaultdict(list)
        for row, tokens in enumerate(self._tokenizer.encode_batch_fast(texts)):
            by_length[sum(tokens.attention_mask)].append(row)
        batches = [
            rows[span]
            for length, rows in by_length.items()
            for span in spans(len(rows), 1 + _BATCH_TOKENS // (length + 1))
        ]
        parts = in_threads(lambda rows: list(self._model.embed([texts[r] for r in rows])), batches)
        return np.concatenate(list(parts))[np.concatenate(batches).argsort()]


def _download(model: str, *patterns: str) -> Path:
    """The hub's cached folder for a model. A model once fetched is never updated."""
    with suppress(LocalEntryNotFoundError):
        return Path(snapshot_download(model, allow_patterns=[*patterns], local_files_only=True))
    log.info("Fetching %s from the model hub.", model)
    return Path(snapshot_download(model, allow_patterns=[*patterns]))


def _recipe_folder(folder: Path) -> Path:
    """An export often leaves out how to pool, and names the model that says."""
    origin = _read(folder / "config.json").get("_name_or_path")
    if origin and not (folder / _RECIPE[0]).is_file():
        try:
            return _download(origin, *_RECIPE)
        except (OSError, HFValidationError) as error:
            if not _is_absent(error):
                raise
    return folder


def _is_absent(error: BaseException | None) -> bool:
    """Whether the hub has no such model to give, as opposed to failing for now."""
    if isinstance(error, LocalEntryNotFoundError):
        error = error.__cause__
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code in (401, 403, 404)
    return isinstance(error, HFValidationError)


def _pooling(config: dict[str, Any]) -> PoolingType:
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    mode = config.get("pooling_mode") or "+".join(flags).replace("pooling_mode_", "") or "mean"
    if mode not in _POOLINGS:
        raise ValueError(f"its pooling is {mode}, and only mean, CLS and last token are supported")
    return _POOLINGS[mode]


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
