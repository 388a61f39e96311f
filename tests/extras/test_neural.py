"""The parts that need the neural extra, on the real sentence-transformer or on a tiny one with its architecture."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from samestory import Detector
from samestory.article import Article
from samestory.errors import ModelError
from samestory.features.arrays import unit
from samestory.features.encoders.opinion import load_opinion
from samestory.features.vocabulary import Vocabulary
from samestory.fitting.judges import focal_loss
from samestory.fitting.opinion import fit_opinion
from samestory.fitting.words import fit_words
from samestory.model import DEFAULT_FOLDER
from tests.command_line import DEMO
from tests.invented import TOPICS, corpus, cosines, encode, half

WORDS = [word for topic in TOPICS for word in topic]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformer")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 4}
    BertModel(BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    return str(folder)


def test_distilled_words_join_the_languages(tmp_path):
    news = ["地震 银行 足球 石油", "earthquake bank football oil"]
    articles = corpus(400) + [Article(text=f"{text} {number}") for text in news for number in range(3)]
    fit_words(articles, tmp_path, distil=True)
    vocabulary = Vocabulary.load(tmp_path)
    chinese, english = (unit(vocabulary.vectors[[vocabulary.words.index(w) for w in text.split()]]) for text in news)
    assert (chinese @ english.T).argmax(1).tolist() == [0, 1, 2, 3]


def test_the_transformer_is_whitened_and_ignores_its_batch(tiny, tmp_path):
    articles = corpus(400)
    fit_words(articles, tmp_path, encoder="transformer", transformer=tiny)
    rows = unit(encode(tmp_path, [article.text for article in articles]))
    assert np.linalg.norm(rows.mean(0)) < 0.05
    assert np.linalg.eigvalsh(np.cov(rows.T))[-1] < 1.5 / rows.shape[1]
    texts = [half(3, 0), "?!", articles[0].text]
    assert np.array_equal(encode(tmp_path, texts), [encode(tmp_path, [text])[0] for text in texts])
    assert not encode(tmp_path, ["?!"]).any()


def test_the_real_transformer_joins_a_translation(tmp_path):
    articles = [Article(text=f"{word} {WORDS[i - 1]} {WORDS[i - 2]}") for i, word in enumerate(WORDS)]
    fit_words(articles, tmp_path, encoder="transformer")
    translation, other = cosines(tmp_path, "A ferry sank in a storm.", "渡轮在风暴中沉没。", "央行宣布加息。")
    assert translation > max(other, 0.8)


def test_a_transformer_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(ModelError, match="cannot load the sentence-transformer"):
        fit_words(corpus(1), tmp_path / "model", encoder="transformer", transformer=str(tmp_path))


def test_focal_loss_discounts_easy_answers_and_skips_unknown_ones():
    loss = focal_loss(torch.tensor([[np.log(9), 5.0]]), torch.tensor([[1, np.nan]]))
    assert loss.item() == pytest.approx(-(0.1**2) * np.log(0.9))


def invented_pairs(count, seed):
    """One event is the same eight words; an update has eight more."""
    chance = random.Random(seed)
    texts, answers = [], []
    for number in range(count):
        words = chance.sample(WORDS, 16)
        later, answer = [(words[8:], (0, np.nan)), (words[:8], (1, 1)), (words, (1, 0))][number % 3]
        texts.append((" ".join(words[:8]), " ".join(later)))
        answers.append(answer)
    return texts, np.array(answers, np.float32)


def test_a_cross_encoder_learns_both_questions_that_the_ranker_cannot_answer(tiny, tmp_path):
    texts, answers = invented_pairs(1800, seed=0)
    ranked = np.zeros_like(answers)
    ranked[:100, 0] = -9
    held_out = fit_opinion(texts, answers, np.arange(1800) // 3 % 2, ranked, tmp_path, tiny)
    assert np.isnan(held_out).any(1).tolist() == [True] * 100 + [False] * 1700

    texts, answers = invented_pairs(90, seed=1)
    opinion = load_opinion(tmp_path)
    logits = opinion.ask(texts) * opinion.stack[:, 1] + opinion.stack[:, 2]
    for question, known in enumerate(~np.isnan(answers.T)):
        assert np.mean((logits[known, question] > 0) == answers[known, question]) > 0.9
    assert np.array_equal(load_opinion(tmp_path).ask(texts[5:6]), opinion.ask(texts)[5:6])


def test_held_out_scores_know_nothing_of_their_own_labels(tiny, tmp_path):
    texts, answers = invented_pairs(120, seed=0)
    folds = np.arange(120) // 3 % 2
    flipped = np.where(folds[:, None] == 0, 1 - answers, answers)
    first, second = (fit_opinion(texts, a, folds, np.zeros_like(a), tmp_path, tiny) for a in (answers, flipped))
    assert np.array_equal(first[folds == 0], second[folds == 0])
    assert not np.array_equal(first[folds == 1], second[folds == 1])


def test_too_few_labels_are_refused(tiny, tmp_path):
    texts, answers = invented_pairs(12, seed=0)
    with pytest.raises(ModelError, match="there are 12"):
        fit_opinion(texts, answers, np.arange(12), np.zeros_like(answers), tmp_path, tiny)


def test_a_second_opinion_moves_scores_alike_in_any_batch(tiny, tmp_path):
    shutil.copytree(DEFAULT_FOLDER, tmp_path, dirs_exist_ok=True)
    texts, answers = invented_pairs(300, seed=0)
    fit_opinion(texts, answers, np.arange(300) // 3 % 2, np.zeros_like(answers), tmp_path, tiny)
    news = [json.loads(line) for line in DEMO.read_text("utf-8").splitlines()]
    whole, single = (Detector(model=tmp_path, batch_size=size).add_many(news) for size in (256, 1))
    assert whole == single
    assert [d.match for d in whole] != [d.match for d in Detector().add_many(news)]
