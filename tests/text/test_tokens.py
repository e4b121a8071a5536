import pickle
import unicodedata

import pytest

from graphstar.errors import InputError
from graphstar.text.tokens import Analyzer, languages, term_key, term_keys


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("english", "The runners were RUNNING", ["runner", "run"]),
        ("english", "Britain’s banks don't lend", ["britain", "bank", "lend"]),
        ("english", "U.S. and US, not us", ["us", "us"]),
        ("english", "AT&T, C++ and C# rose 4.5%", ["at&t", "c++", "c#", "rose", "4.5"]),
        ("english", "ﬁnal ＡＢＣ co\u00adoperate", ["final", "abc", "cooper"]),
        ("english", "", []),
        ("english", "the and !!! a 7", []),
        ("english", "油价上涨", ["油", "价", "上", "涨", "油价", "价上", "上涨"]),
        ("english", "コンピューター", ["コンピュータ"]),
        ("fr", "L'économie et les économies", ["économ", "économ"]),
        ("German", "Die Straßen und die Strasse", ["strass", "strass"]),
        ("russian", "Книги и книга", ["книг", "книг"]),
        ("none", "The runners", ["the", "runners"]),
    ],
)
def test_terms(language, text, terms):
    assert Analyzer(language).terms(text) == terms


def test_turkish_capitals_fold_to_their_own_letters():
    terms = Analyzer("turkish").terms
    assert terms("IŞIK İZMİR") == terms("ışık izmir")


@pytest.mark.parametrize("text", ["Été à Besançon", "Tiếng Việt", "한국어 뉴스", "ガラスのドア"])
def test_composed_and_decomposed_text_agree(text):
    decomposed = unicodedata.normalize("NFD", text)
    assert decomposed != text
    assert Analyzer().terms(decomposed) == Analyzer().terms(text) != []


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.name)
def test_each_language_drops_its_stop_words(language):
    analyzer = Analyzer(language.name)
    assert language.stop_words.isdisjoint(analyzer.terms(" ".join(language.stop_words)))
    assert analyzer.terms("graph") != []


def test_an_unknown_language_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'klingon'.*english.*french"):
        Analyzer("klingon")


def test_an_analyzer_survives_pickling():
    assert pickle.loads(pickle.dumps(Analyzer("de"))).terms("Häuser") == ["haus"]


def test_keys_are_those_that_collections_have_stored():
    assert term_key("") == 0x2D06800538D394C2 >> 2
    assert term_keys(["oil", "油"]).tolist() == [term_key("oil"), term_key("油")]
