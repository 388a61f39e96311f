"""The vocabulary and the encoders: the built-in ones, and those that `fit_words` makes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import samestory
from samestory.article import Article
from samestory.errors import ModelError
from samestory.features.arrays import unit
from samestory.features.vocabulary import Vocabulary
from samestory.fitting.words import fit_words
from tests.invented import TOPICS, corpus, cosines, encode, half

BUILT_IN = Path(samestory.__file__).with_name("default_model")
FERRY = "A ferry sank off the coast in a storm, and rescuers are searching for missing passengers."


@pytest.fixture(scope="module", params=["psif", "doc2vec"])
def fitted(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    assert fit_words(iter(corpus(400) * 2), folder, encoder=request.param) == 400
    return folder


def likeness(vocabulary, a, b):
    rows = unit(vocabulary.vectors[[vocabulary.words.index(a), vocabulary.words.index(b)]])
    return rows[0] @ rows[1]


def test_the_built_in_encoder_joins_rewrites_and_translations():
    rewrite, translation, other = cosines(
        BUILT_IN,
        FERRY,
        "Rescue crews hunt for survivors after a boat capsized at sea during bad weather.",
        "一艘渡轮在风暴中沉没，救援人员正在搜寻失踪乘客。",
        "The central bank raised interest rates to curb inflation.",
    )
    assert min(rewrite, translation) > 0.5 > 0.2 > other


def test_the_built_in_words_know_synonyms_and_keep_numbers_apart():
    words = Vocabulary.load(BUILT_IN)
    assert min(likeness(words, "收购", "并购"), likeness(words, "地震", "earthquake")) > 0.6
    assert max(likeness(words, "收购", "地震"), likeness(words, "2019", "2020")) < 0.4


def test_unknown_words_and_numbers_tell_articles_apart():
    same, word, number = cosines(BUILT_IN, "zorvatek 48213", "Zorvatek, 48213!", "quillomar 48213", "zorvatek 77519")
    assert same == pytest.approx(1)
    assert max(word, number) < 0.95


def test_texts_on_one_topic_are_close_without_sharing_a_word(fitted):
    for topic in range(len(TOPICS)):
        assert cosines(fitted, half(topic, 0), *(half(other, 1) for other in range(len(TOPICS)))).argmax() == topic


def test_a_vector_does_not_depend_on_its_batch(fitted):
    texts = [half(3, 0), "?!", half(5, 1), half(3, 0)]
    rows = encode(fitted, texts)
    assert np.array_equal(rows, [encode(fitted, [text])[0] for text in texts])
    assert np.linalg.norm(rows, axis=1) == pytest.approx([127, 0, 127, 127], abs=2)


@pytest.mark.parametrize("fitted", ["doc2vec"], indirect=True)
def test_a_text_has_the_same_doc2vec_vector_in_another_process(fitted):
    code = "import sys, pathlib; from tests.invented import *; print(encode(pathlib.Path(sys.argv[1]), [half(1, 0)]))"
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", code, fitted], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == str(encode(fitted, [half(1, 0)])), done.stderr


def test_a_small_corpus_extends_a_base_and_keeps_its_space(tmp_path):
    articles = [Article(text=f"Zorvatek and Quillomar opened plant {i} in Ohio.") for i in range(20)]
    fit_words(articles, tmp_path, base=BUILT_IN)
    old, new = Vocabulary.load(BUILT_IN), Vocabulary.load(tmp_path)
    assert np.array_equal(new.vectors[new.find(old.stems)], old.vectors)
    assert new.idf[new.words.index("zorvatek")] == pytest.approx(np.log(2020 / 20))
    assert likeness(new, "zorvatek", "quillomar") < 0.5
    before, after = (unit(encode(folder, [FERRY]))[0] for folder in (BUILT_IN, tmp_path))
    assert before @ after > 0.99


def test_one_article_is_enough_with_a_base(tmp_path):
    assert fit_words([Article(text="zorvatek")], tmp_path, base=BUILT_IN) == 1
    assert cosines(tmp_path, FERRY, FERRY) == pytest.approx([1])


@pytest.mark.parametrize(
    ("articles", "options", "message"),
    [
        ([], {"base": BUILT_IN}, "has 0 distinct articles"),
        (corpus(50), {}, "has 50 distinct articles, and this fit needs at least 300"),
        (corpus(50), {"base": BUILT_IN, "encoder": "doc2vec"}, "has 50 distinct articles"),
        ([Article(text=f"price {i}") for i in range(400)], {}, "has 1 words that recur"),
        ([], {"encoder": "bert"}, "'bert' is not one of psif, doc2vec, transformer"),
        ([], {"base": Path("nowhere")}, "cannot read nowhere"),
    ],
)
def test_a_fit_that_cannot_work_says_why_and_writes_nothing(tmp_path, articles, options, message):
    with pytest.raises(ModelError, match=message):
        fit_words(articles, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()


def test_distilling_without_the_extra_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ModelError, match="needs the neural extra"):
        fit_words(corpus(1), tmp_path, distil=True)


def test_an_encoder_refuses_another_vocabulary(fitted, tmp_path):
    shutil.copytree(fitted, tmp_path, dirs_exist_ok=True)
    shutil.copy(BUILT_IN / "vocabulary.npz", tmp_path)
    with pytest.raises(ModelError, match="fitted for another vocabulary"):
        encode(tmp_path, [FERRY])
