import json
import pickle
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from graphstar.errors import InputError
from graphstar.text.cleaning import clean
from graphstar.text.embeddings import embed, load_encoder

MINILM = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["My card was stolen", "Someone took my bank card", "The comet passed Jupiter on Friday"]


class Encoder:
    def __init__(self, encode):
        self.encode = encode


@pytest.fixture(scope="module")
def minilm():
    return load_encoder(MINILM)


@pytest.fixture
def folder(minilm, tmp_path):
    from huggingface_hub import hf_hub_download

    for name in ["onnx/model.onnx", "config.json", "tokenizer.json", "tokenizer_config.json"]:
        cached = hf_hub_download(MINILM, name, local_files_only=True)
        (tmp_path / Path(name).name).write_bytes(Path(cached).read_bytes())
    return tmp_path


def describe(folder, pooling):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    (folder / "modules.json").write_text('[{"type": "sentence_transformers.models.Pooling"}]')


def test_similarities_are_those_published_for_the_model(minilm):
    # From the quick start of Sentence Transformers.
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = embed(texts, minilm)
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert vectors @ vectors[0] == pytest.approx([1, 0.6660, 0.1046], abs=1e-3)


def test_a_vector_does_not_depend_on_its_batch(minilm):
    texts = [*TEXTS, *(f"Order {number} is late" for number in range(20))]
    assert np.array_equal(embed(texts, minilm), [embed([text], minilm)[0] for text in texts])


def test_spelling_forms_and_boilerplate_change_nothing(minilm):
    text = "Le café est fermé"
    variants = [
        text,
        unicodedata.normalize("NFD", text),
        f"<p>{text}</p>",
        f"{text}\n-- \nLa poste",
    ]
    assert len(np.unique(embed([clean(text)[0] for text in variants], minilm), axis=0)) == 1


def test_a_long_text_is_read_to_the_models_limit(minilm):
    texts = ["oil " * count + "comet" for count in (253, 254, 500_000)]
    within, past, far_past = embed(texts, minilm)
    assert not np.array_equal(within, past)
    assert np.array_equal(past, far_past)


def test_another_process_loads_its_own_copy(minilm):
    assert pickle.loads(pickle.dumps(minilm)) is minilm
    code = (
        "import pickle, sys; encoder, texts = pickle.load(sys.stdin.buffer);"
        "sys.stdout.buffer.write(encoder.encode(texts).tobytes())"
    )
    sent = pickle.dumps((minilm, TEXTS))
    done = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True, check=True)
    assert done.stdout == embed(TEXTS, minilm).tobytes()


def test_a_folder_gives_the_same_vectors(minilm, folder):
    assert np.array_equal(embed(TEXTS, load_encoder(str(folder))), embed(TEXTS, minilm))


def test_pooling_and_normalisation_come_from_the_models_files(minilm, folder):
    describe(folder, "cls_token")
    [vector] = embed(TEXTS[:1], load_encoder(str(folder)))
    length = np.linalg.norm(vector)
    assert length > 2
    assert vector @ embed(TEXTS[:1], minilm)[0] / length < 0.9


def test_models_that_cannot_run_are_refused(folder):
    describe(folder, "max_tokens")
    with pytest.raises(InputError, match="its pooling is max_tokens"):
        load_encoder(str(folder))
    with pytest.raises(InputError, match="it has no onnx/model"):
        load_encoder(str(folder / "1_Pooling"))
    with pytest.raises(InputError, match="neither a folder nor a model"):
        load_encoder(str(folder / "missing"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "graphstar.text.onnx_encoder", raising=False)
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(InputError, match=r"graphstar\[embeddings\]"):
        load_encoder("any/model")


def test_each_distinct_text_is_encoded_once_and_blanks_are_zero():
    seen = []
    encoder = Encoder(lambda texts: seen.extend(texts) or [[len(text), 1] for text in texts])
    vectors = embed(["three", "", "to", "!!!", "three"], encoder)
    assert vectors.tolist() == [[5, 1], [0, 0], [2, 1], [0, 0], [5, 1]]
    assert seen == ["to", "three"]
    assert embed(["?"], encoder).tolist() == [[0, 0]]
    assert embed([], encoder).shape == (0, 2)


@pytest.mark.parametrize(
    ("encode", "message"),
    [
        (lambda texts: [[1.0]], "one vector for each text"),
        (lambda texts: [1.0] * len(texts), "one vector for each text"),
        (lambda texts: [[1.0] * len(text) for text in texts], "array of numbers"),
        (lambda texts: [["1"]] * len(texts), "array of numbers"),
        (lambda texts: [[np.nan if text == "7" else 1] for text in texts], "NaN.*'7'"),
        (lambda texts: [[1e300]] * len(texts), "infinity"),
        (lambda texts: np.ones((len(texts), len(texts))), "of one size"),
    ],
)
def test_a_faulty_encoder_is_refused(encode, message):
    with pytest.raises(InputError, match=message):
        embed([str(number) for number in range(300)], Encoder(encode))
