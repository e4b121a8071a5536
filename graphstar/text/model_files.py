"""Finds all of a model's files in the hub's cache, and fetches those that are missing.

Other programs, and interrupted downloads, leave parts of models there. Only the hub's list of a
model's files, which is cached too, tells a file that is missing from one that the model lacks.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from graphstar.progress import log

# The client reports usage unless it finds this when it is first imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from huggingface_hub import constants, errors, get_cached_repo_tree, model_info, snapshot_download
from huggingface_hub.utils import filter_repo_objects

# Mirrors ask for huge values to mean "wait", and one past 24 days overflows the client's sockets.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)

WEIGHTS = ("onnx/model.onnx", "model.onnx")
RECIPE = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json")
NO_WEIGHTS = (
    f"it has no {' or '.join(WEIGHTS)}. Use an ONNX export, such as Xenova/all-MiniLM-L6-v2"
)
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_EXPORT = (*RECIPE, *_SETTINGS, *WEIGHTS, "*model.onnx?data")
_ANSWER_SECONDS = 10
_INCOMPLETE = (
    "its files are not all in the hub's cache, and the hub does not give the rest. "
    "Try again once it can be reached, or name a folder that holds the model"
)


class ModelFolders(NamedTuple):
    """Where a model's weights and tokenizer are, and where its ``RECIPE`` is if it has one."""

    export: Path
    recipe: Path


class _Snapshot(NamedTuple):
    folder: Path | None
    is_complete: bool | None  # None while the hub's list is not cached


def fetch_model(model: str) -> ModelFolders:
    """The cached folders of a model on the hub. One that is all there needs no network.

    A model once fetched is completed, but never updated. Raises ``OSError`` if it cannot be.
    """
    export, is_complete = _fetch(model, _EXPORT)
    if export is None:
        raise FileNotFoundError(NO_WEIGHTS)
    recipe, recipe_is_complete = _fetch_recipe(export)
    if not is_complete and any((export / name).is_file() for name in RECIPE):
        recipe = export
    # Without the hub's list of files, a model is known to be whole only if it has all of them.
    if not (is_complete and recipe_is_complete):
        wanted = [recipe / name for name in RECIPE]
        wanted += [] if is_complete else [export / name for name in _SETTINGS]
        if not (all(map(Path.is_file, wanted)) and find_weights(export)):
            raise OSError(_INCOMPLETE)
    return ModelFolders(export, recipe)


def find_weights(folder: Path) -> str | None:
    """The first of ``WEIGHTS`` that the folder holds.

    >>> find_weights(Path(__file__).parent) is None
    True
    """
    return next((name for name in WEIGHTS if (folder / name).is_file()), None)


def read_settings(path: Path) -> Any:
    """The content of a JSON file that a model may lack.

    >>> read_settings(Path("no such folder", "modules.json"))
    {}
    """
    # Python wrote these files, with Infinity and 30-digit integers that orjson cannot read.
    return json.loads(path.read_bytes()) if path.is_file() else {}


def is_absent(error: BaseException | None) -> bool:
    """Whether the hub has no such model to give, as opposed to failing for now.

    >>> is_absent(TimeoutError())
    False
    """
    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__
    if isinstance(error, errors.HfHubHTTPError):
        return error.response.status_code in (401, 403, 404)
    return isinstance(error, errors.HFValidationError)


def _fetch_recipe(export: Path) -> tuple[Path, bool | None]:
    """Fetch the pooling settings of the original model, which an ONNX export often lacks."""
    origin = read_settings(export / "config.json").get("_name_or_path")
    # This marks an original that the hub lacks. It lies in the hub's cache, and so moves with it.
    note = export.parents[1] / ".no_exist" / export.name / "origin model"
    if not origin or (export / RECIPE[0]).is_file() or note.exists():
        return export, True
    try:
        folder, is_complete = _fetch(origin, RECIPE)
    except (OSError, errors.HFValidationError) as error:
        if not is_absent(error):
            raise
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch()
        return export, True
    return folder or export, is_complete


def _fetch(model: str, patterns: Sequence[str]) -> _Snapshot:
    """Complete a model's cached snapshot. Raises ``OSError`` if a file is known to be missing."""
    before = _cached(model, patterns)
    if before.is_complete:
        return before
    log.info("Fetching %s from the model hub.", model)
    commit = before.folder.name if before.folder else None
    try:
        if commit:
            # A download would try for half a minute before it fell back on the cache.
            model_info(model, timeout=_ANSWER_SECONDS)
        try:
            snapshot_download(model, revision=commit, allow_patterns=[*patterns])
        except errors.RevisionNotFoundError:
            snapshot_download(model, allow_patterns=[*patterns])
    # The client raises many kinds of error for a hub that does not answer, and sometimes none.
    except Exception as error:
        is_local = isinstance(error, OSError) and error.errno is not None
        if is_local or (commit is None and is_absent(error)):
            raise
    after = _cached(model, patterns)
    if after.is_complete or (after.folder and after.is_complete is None):
        return after
    raise OSError(_INCOMPLETE)


def _cached(model: str, patterns: Sequence[str]) -> _Snapshot:
    folder = None
    with suppress(errors.LocalEntryNotFoundError):
        folder = Path(snapshot_download(model, allow_patterns=[], local_files_only=True))
    try:
        listed = [file.path for file in get_cached_repo_tree(model)]
    except errors.CachedRepoTreeNotFoundError:
        return _Snapshot(folder, None)
    wanted = filter_repo_objects(listed, allow_patterns=[*patterns])
    return _Snapshot(folder, all(folder and (folder / name).is_file() for name in wanted))
