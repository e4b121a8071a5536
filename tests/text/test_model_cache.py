"""A model that is only partly in the hub's cache is completed or refused, never misread."""

import json
import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from graphstar.errors import InputError
from graphstar.text.embeddings import load_encoder
from graphstar.text.model_files import fetch_model
from graphstar.text.onnx_encoder import OnnxEncoder

MINILM = "Xenova/all-MiniLM-L6-v2"
EXPORT, ORIGIN = "models--Xenova--*", "models--sentence-transformers--*"
MISSING = {
    "the limit": [f"{ORIGIN}/snapshots/*/sentence_bert_config.json"],
    "the pooling": [f"{ORIGIN}/snapshots/*/1_Pooling"],
    "the origin": [ORIGIN],
    "the origin's name": [f"{EXPORT}/snapshots/*/config.json"],
    "the tokenizer": [f"{EXPORT}/snapshots/*/tokenizer.json"],
    "the weights": [f"{EXPORT}/snapshots/*/onnx"],
    "the linked files": [f"{ORIGIN}/blobs"],
}
# A download of single files, as other libraries make, leaves no list of the model's files.
LISTS = "*/trees"
either_way = pytest.mark.parametrize("lists", [[], [LISTS]], ids=["listed", "unlisted"])


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A cache of this test's own, with the whole model."""
    for folder in fetch_model(MINILM):
        shutil.copytree(folder.parents[1], tmp_path / folder.parents[1].name, symlinks=True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    return tmp_path


@contextmanager
def offline():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        yield


def delete(cache, patterns):
    for pattern in patterns:
        paths = list(cache.glob(pattern))
        assert paths
        for path in paths:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def load():
    return OnnxEncoder(MINILM, load_encoder)


@either_way
@pytest.mark.parametrize("missing", MISSING)
def test_a_part_is_refused_until_the_hub_completes_it(cache, missing, lists):
    files = sorted(path for path in cache.glob("*/snapshots/**/*") if path.is_file())
    delete(cache, lists + MISSING[missing])
    with offline(), pytest.raises(InputError, match="not all in the hub's cache"):
        load()
    assert load().max_tokens == 256
    assert all(path.is_file() for path in files)


@either_way
def test_the_whole_needs_no_hub(cache, lists):
    delete(cache, lists)
    with offline():
        assert load().max_tokens == 256


def test_part_of_a_models_own_recipe_is_not_passed_over_for_its_origins(cache):
    [export] = cache.glob(f"{EXPORT}/snapshots/*")
    (export / "sentence_bert_config.json").write_text('{"max_seq_length": 128}')
    delete(cache, [LISTS])
    with offline(), pytest.raises(InputError, match="not all in the hub's cache"):
        load()


def test_the_whole_is_not_asked_about(cache, caplog):
    with caplog.at_level("INFO"):
        load()
    assert not caplog.messages


@pytest.mark.parametrize(
    "origin", ["distilbert/distilbert-base-uncased", "sentence-transformers/no-such-model", "./a/b"]
)
def test_an_origin_with_no_recipe_to_give_is_asked_once(cache, origin):
    [config] = cache.glob(f"{EXPORT}/snapshots/*/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"_name_or_path": origin}))
    assert load().max_tokens == 512
    with offline():
        assert load().max_tokens == 512


def test_a_run_of_combining_marks_is_cut_short_before_it_is_normalised():
    texts = ["a" + "\u0301\u0316" * pairs + " stolen card" for pairs in (15, 160_000)]
    short, long = load_encoder(MINILM).encode(texts)
    assert np.array_equal(short, long)
