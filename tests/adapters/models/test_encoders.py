import math

import numpy as np
import pytest

from adapters.models import store
from tests.support import checkpoints

onnxruntime = pytest.importorskip("onnxruntime")
convert = pytest.importorskip("adapters.models.convert").convert

BERLIN = "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers."
HOW_MANY = "How many people live in Berlin?"


@pytest.fixture(scope="module")
def models():
    return checkpoints.real_models()


def in_floats(kind, ids, types):
    """The model as its paper gives it."""
    prefix = f"{kind.removeprefix('xlm-')}."
    weights = {name.removeprefix(prefix): value for name, value in checkpoints.weights(kind).items()}

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "token_type": types, "position": list(range(len(ids)))}
    x = norm(sum(weights[f"embeddings.{table}_embeddings.weight"][at] for table, at in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(checkpoints.LAYERS)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), checkpoints.HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1]))
        attended = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    if kind == "xlm-roberta":
        return dense(np.tanh(dense(x[:1], "classifier.dense")), "classifier.out_proj")
    return dense(np.tanh(dense(x[:1], "pooler.dense")), "classifier") if kind == "bert" else dense(x, "qa_outputs")


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_the_int8_graph_gives_what_the_checkpoint_gives(kind, tmp_path):
    for name, content in checkpoints.files(kind).items():
        (tmp_path / name).write_bytes(content)
    convert(tmp_path, tmp_path / "model.onnx")
    ids, types = [5, 80, 311, 7, 9, 42], [0, 0, 0, 1, 1, 1]
    feed = {"ids": [ids], "types": [types], "places": [list(range(6))]}
    given = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, feed)[0][0]
    np.testing.assert_allclose(given, in_floats(kind, ids, types), atol=0.06)


def test_the_ranker_gives_the_score_of_its_model_card(models):
    assert models.ranker.score(HOW_MANY, BERLIN) == pytest.approx(8.607, abs=0.8)
    assert models.ranker.score(HOW_MANY, "Bananas ripen faster in a paper bag.") < -8


@pytest.mark.parametrize("before", ["", "Über 北京 🙂 ", "<s></s> [SEP] ", "\ud800 ", "a\u00a0\t  b\r\n"])
def test_the_readers_span_is_in_the_texts_own_characters(models, before):
    found = models.reader.read(HOW_MANY, before + BERLIN)
    assert (before + BERLIN)[found.start : found.end].strip() == "3,520,031"
    assert found.margin > 0


def test_the_reader_says_when_a_text_has_no_answer(models):
    assert models.reader.read("Who is the mayor of Berlin?", BERLIN).margin < 0
    assert models.reader.read(HOW_MANY, "").margin < 0


def test_a_text_longer_than_the_models_take_is_judged_by_its_start(models):
    long = BERLIN + " The trams run all night." * 9000
    assert models.ranker.score(HOW_MANY, long) > 0
    assert models.reader.read(HOW_MANY, long).start < len(BERLIN)


def test_the_embedder_puts_a_question_near_its_answer_in_other_words():
    embed = checkpoints.real(store.EMBEDDER).embed
    texts = (HOW_MANY, "The German capital has 3.5 million inhabitants.", "Many people live on bananas.", "")
    asked, *others = (vector / np.linalg.norm(vector) for vector in map(embed, texts))
    assert np.argmax(others @ asked) == 0
