import json
import re
from pathlib import Path

import numpy as np
import pytest
import rjieba
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.article import MAX_CHARACTERS, Article
from samestory.errors import SettingsError
from samestory.features.batch import CODE, HAN, NUMBER, PUNCTUATION, WORD
from samestory.features.cleaning import clean
from samestory.features.segmenting import Segmenter, to_string, word_hash
from samestory.features.simhash import band_keys, simhashes
from samestory.kernels import mix

EXAMPLES = Path(__file__).parents[1] / "examples/news.jsonl"


def cut(string, segmenter=None):
    text, _ = clean([Article(text=string)])
    tokens = (segmenter or Segmenter()).tokens(text)
    return [to_string(text.chars[a:b]) for a, b in zip(tokens.start, tokens.end, strict=True)], tokens


@pytest.mark.parametrize(
    ("string", "words", "kinds"),
    [
        ("LT-2041注射液", "lt-2041 注射液", [CODE, HAN]),
        ("$1,200.5bn", "$ 1,200.5 bn", [PUNCTUATION, NUMBER, WORD]),
        ("100，200", "100 , 200", [NUMBER, PUNCTUATION, NUMBER]),
        ("1,2345", "1 , 2345", [NUMBER, PUNCTUATION, NUMBER]),
        ("9MW2821 GPT-4.5", "9mw2821 gpt-4.5", [CODE, CODE]),
        ("U.S. AT&T’s didn't", "u.s. at&t 's didn't", [WORD, WORD, PUNCTUATION, WORD]),
        ("Привет 서울 café ٣", "привет 서울 cafe 3", [WORD, WORD, WORD, NUMBER]),
    ],
)
def test_tokens_follow_the_same_rules_in_every_script(string, words, kinds):
    found, tokens = cut(string)
    assert (found, tokens.kind.tolist()) == (words.split(), kinds)
    assert tokens.exact.tolist() == [word_hash(word) for word in found]


@pytest.mark.parametrize(
    "forms",
    [
        "plan plans planned planning",
        "company companies",
        "approve approved approves",
        "U.S. US",
        "1,200 1200",
        "B-52 b52",
    ],
)
def test_inflections_share_a_stem(forms):
    assert len(set(cut(forms)[1].stem)) == 1


def test_other_words_keep_their_own_stems():
    assert len(set(cut("new news red ring r loss lose 1.2 12")[1].stem)) == 9


@settings(derandomize=True, deadline=None)
@given(st.text("北京大学生市场公司珞岚𠮷，。 a1.-'", min_size=1, max_size=80))
def test_chinese_is_cut_as_rjieba_cuts_each_run(string):
    text, _ = clean([Article(text=string)])
    words, tokens = cut(string)
    sentences = [to_string(text.chars[a:b]) for a, b in zip(text.first_char, text.first_char[1:], strict=False)]
    expected = [word for run in re.findall("[一-鿿𠮷]+", " ".join(sentences)) for word in rjieba.cut(run)]
    assert [word for word, kind in zip(words, tokens.kind, strict=True) if kind == HAN] == expected
    assert "".join(words) == "".join(sentences).replace(" ", "")


def test_a_million_characters_without_a_mark_are_all_cut():
    tokens = Segmenter().tokens(clean([Article(text="珞岚" * (MAX_CHARACTERS // 2))])[0])
    assert (tokens.end - tokens.start).sum() == MAX_CHARACTERS


def test_prose_with_unknown_names_is_cut_as_jieba_itself_cuts_it():
    prose = "".join(json.loads(line).get("text", "") for line in EXAMPLES.read_bytes().splitlines()) * 3
    assert len(prose) > 3000
    assert cut(prose)[0] == cut(prose, Segmenter("jieba"))[0]


@pytest.mark.parametrize("name", ["compiled", "rjieba", "jieba"])
def test_a_user_dictionary_adds_words_to_its_own_segmenter_only(name, tmp_path):
    (tmp_path / "words").write_text("\ufeff瀾汀製藥 1000 nt\r\n\r\n栖原县\r\n的是了\nNew York\n\u200b\n", "utf-8")
    segmenter = Segmenter(name, tmp_path / "words")
    assert cut("澜汀制药落户栖原县", segmenter)[0] == ["澜汀制药", "落户", "栖原县"]
    assert cut("的是了", segmenter)[0] == ["的是了"]
    assert "澜汀制药" not in cut("澜汀制药落户栖原县")[0]


def test_a_word_with_frequency_zero_is_removed_and_a_very_long_one_is_kept_whole(tmp_path):
    (tmp_path / "words").write_text(f"北京大学 0\n{'珞岚' * 100} 5\n{'汀' * 500}\n", "utf-8")
    segmenter = Segmenter(dictionary=tmp_path / "words")
    assert (cut("北京大学")[0], cut("北京大学", segmenter)[0]) == (["北京大学"], ["北京", "大学"])
    assert cut("珞岚" * 200, segmenter)[0] == ["珞岚" * 100] * 2


def test_a_removed_word_is_not_guessed_either(tmp_path):
    (tmp_path / "words").write_text("杭研 0\n", "utf-8")
    assert cut("来到杭研大厦")[0] == ["来到", "杭研", "大厦"]
    assert cut("来到杭研大厦", Segmenter(dictionary=tmp_path / "words"))[0] == ["来到", "杭", "研", "大厦"]


def test_a_word_made_of_hugely_frequent_ones_is_kept_whole(tmp_path):
    (tmp_path / "words").write_text(f"珞岚 {'9' * 12}\n汀 {'9' * 12}\n珞岚汀\n{'汀' * 100}\n", "utf-8")
    segmenter = Segmenter(dictionary=tmp_path / "words")
    assert [cut(word, segmenter)[0] for word in ("珞岚汀", "汀" * 100)] == [["珞岚汀"], ["汀" * 100]]


def test_an_unreadable_dictionary_is_named(tmp_path):
    (tmp_path / "words").write_text("澜汀制药", "gbk")
    with pytest.raises(SettingsError, match="words as UTF-8"):
        Segmenter(dictionary=tmp_path / "words")


def plain_simhash(text):
    votes, shingle = np.zeros(64), 0
    for place, char in enumerate(to_string(text.chars)):
        if char.isalnum():
            shingle = (shingle << (11 if char.isascii() else 22) ^ ord(char)) % 2**64
            signed = shingle - (shingle >> 63 << 64)
            weight = (1 + (place < text.first_char[:3][-1])) * (1 + char.isdigit())
            votes += [weight if mix(signed, signed >> 32) >> bit & 1 else -weight for bit in range(64)]
    return sum(1 << bit for bit in range(64) if votes[bit] > 0)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.text("港口开通。 ab12", min_size=1, max_size=40), min_size=1, max_size=3), st.integers(1, 20))
def test_the_simhash_is_the_plain_weighted_vote(strings, repeats):
    articles = [Article(text=string * repeats) for string in strings]
    expected = [plain_simhash(clean([article])[0]) for article in articles]
    assert simhashes(clean(articles)[0]).view(np.uint64).tolist() == expected


def test_simhashes_two_bits_apart_share_a_band_and_opposite_ones_none():
    flips = np.array([1 << a | 1 << b for a in range(64) for b in range(64)], np.uint64).view(np.int64)
    keys = band_keys(np.array([0, -1]))
    assert (band_keys(flips) == keys[0]).any(axis=1).all()
    assert len(set(keys.ravel())) == keys.size
