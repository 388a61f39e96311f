"""The hanlp extra, on the real library with tiny models that are trained here."""

import random

import pytest
from hanlp.common.dataset import SortingSamplerBuilder
from hanlp.components.mtl.multi_task_learning import MultiTaskLearning
from hanlp.components.mtl.tasks.ner.tag_ner import TaggingNamedEntityRecognition
from hanlp.components.ner.transformer_ner import TransformerNamedEntityRecognizer
from hanlp.components.taggers.transformers.transformer_tagger import TransformerTagger
from hanlp.layers.embeddings.contextual_word_embedding import ContextualWordEmbedding
from transformers import BertConfig, BertModel, BertTokenizerFast

from samestory import Detector
from samestory.errors import SettingsError

# Common words, so that only a model that has learned them calls them names.
TAGS = {"苹果": "S-ORGANIZATION", "花园": "S-LOCATION", "昨天": "S-DATE"}
WORDS = [*TAGS, "我们", "喜欢", "看见", "参观", "的", "和"]
HEADLINE = "我们喜欢苹果和花园"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a tiny untrained transformer and a corpus."""
    folder = tmp_path_factory.mktemp("hanlp")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(WORDS)))]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), "utf-8")
    BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder / "bert")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder / "bert")
    chance = random.Random(0)
    sentences = ("".join(f"{word}\t{TAGS.get(word, 'O')}\n" for word in chance.choices(WORDS, k=6)) for _ in range(300))
    (folder / "corpus.tsv").write_text("\n".join(sentences), "utf-8")
    return folder


def train(component, folder, name, epochs=5):
    corpus, bert = str(folder / "corpus.tsv"), str(folder / "bert")
    component.fit(corpus, corpus, str(folder / name), bert, lr=0.01, epochs=epochs, word_dropout=0, seed=1, devices=-1)
    return str(folder / name)


def facts_of(headline, **settings):
    with Detector(**settings) as detector:
        return detector.add({"title": headline}).facts


def test_its_names_replace_the_taggers(folder):
    facts = facts_of(HEADLINE, entities=train(TransformerNamedEntityRecognizer(), folder, "ner"))
    assert ("苹果" in facts.who, facts.where) == (True, ["花园"])
    assert facts_of(HEADLINE).where == []


def test_a_multi_task_model_serves_too(folder):
    corpus = str(folder / "corpus.tsv")
    task = TaggingNamedEntityRecognition(corpus, corpus, corpus, SortingSamplerBuilder(batch_size=32), lr=0.01)
    encoder = ContextualWordEmbedding("token", str(folder / "bert"), average_subwords=True, max_sequence_length=128)
    saved = str(folder / "tasks")
    MultiTaskLearning().fit(encoder, {"ner/tiny": task}, saved, 5, lr=0.01, encoder_lr=0.01, seed=1, devices=-1)
    assert facts_of(HEADLINE, entities=saved).where == ["花园"]


def test_a_model_for_another_task_is_refused(folder):
    with pytest.raises(SettingsError, match="does not find named entities"):
        facts_of(HEADLINE, entities=train(TransformerTagger(), folder, "tagger", epochs=1))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(SettingsError, match=f"cannot load the HanLP model {tmp_path}"):
        facts_of(HEADLINE, entities=str(tmp_path))
