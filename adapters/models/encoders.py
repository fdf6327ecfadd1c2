"""The ranker, the reader and the embedder. Each text runs alone, so that its result never depends on its company."""

import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.errors import ServiceError
from orchestrator.text.terms import is_stop_word

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from tokenizers import CompiledTokenizer

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
_QUESTION_TOKENS = 96
_MAX_CHARACTERS = 4000
_MAX_ANSWER_TOKENS = 24
_MEMO = 2048
_tokenizers: "dict[str | Path, CompiledTokenizer]" = {}


@dataclass(frozen=True, slots=True)
class Extract:
    """The words of a text that the reader takes for the answer."""

    start: int
    end: int
    margin: float
    """How much likelier they are than "no answer", as a log-odds."""
    share: float
    """Their probability among all spans of the text."""


@dataclass(frozen=True, slots=True)
class Likeness:
    """How near a text is to a question in meaning, as cosines."""

    whole: float
    mean: float
    """Of each of the question's words to the text's nearest word."""
    worst: float
    """Of the word that the text has least for."""


class Encoder:
    """Opens its files on first use. Safe to call from several threads."""

    _VOCABULARY = ""
    """Models that name the same one share a tokenizer. XLM-RoBERTa's takes 350 MB and a second to load."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opening = threading.Lock()

    @staticmethod
    def convert(checkpoint: Path, target: Path) -> None:
        """Write the graph that this class runs."""
        from adapters.models.convert import convert

        convert(checkpoint, target)

    def open(self) -> "tuple[CompiledTokenizer, Any]":
        with self._opening:
            return self._opened

    @cached_property
    def _opened(self) -> "tuple[CompiledTokenizer, Any]":
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            # The variable in `adapters` does nothing on Windows, or where the caller has imported it before us.
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            # Texts run side by side instead: threads inside one small graph mostly wait for each other.
            options.intra_op_num_threads = 1
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.enable_mem_pattern = False  # it would keep a plan for every length of text
            options.log_severity_level = 4
            session = onnxruntime.InferenceSession(self._folder / GRAPH, options, ["CPUExecutionProvider"])
            if (name := self._VOCABULARY or self._folder) not in _tokenizers:
                _tokenizers[name] = Tokenizer.from_file(self._folder / TOKENIZER).compile()
            return _tokenizers[name], session
        except Exception as error:  # Both libraries raise classes that derive from Exception alone.
            advice = "delete its folder, which `research doctor` names"
            reason = str(error).replace(str(self._folder.parent), "…")
            raise ServiceError(f"the model {self._folder.name} does not load; {advice}: {reason}") from error

    def _tokens(self, text: str) -> list[int]:
        tokenizer, _ = self.open()
        # One byte for each lone surrogate, which the tokenizer would refuse.
        clean = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        return tokenizer.encode(
            clean, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids

    def _question(self, question: str) -> list[int]:
        return self._tokens(question)[:_QUESTION_TOKENS]

    def _run(self, ids: list[int], types: list[int], first_place: int) -> Any:
        import numpy as np

        feed = {"ids": ids, "types": types, "places": range(first_place, first_place + len(ids))}
        _, session = self.open()
        return session.run(None, {name: np.array([row], dtype=np.int64) for name, row in feed.items()})[0][0]


class Ranker(Encoder):
    """A BERT cross-encoder."""

    _START, _SEPARATOR = 101, 102
    _TEXT_TOKENS = 256

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.score = lru_cache(_MEMO)(self._score)

    def _score(self, question: str, text: str) -> float:
        """How well the text answers, as a log-odds: from about -11 to 11."""
        return float(self._pair(self._question(question), self._tokens(text)[: self._TEXT_TOKENS]).item())

    def _pair(self, question: list[int], text: list[int]) -> Any:
        first, second = [self._START, *question, self._SEPARATOR], [*text, self._SEPARATOR]
        return self._run(first + second, [0] * len(first) + [1] * len(second), 0)


class MultilingualRanker(Ranker):
    """An XLM-RoBERTa cross-encoder."""

    _VOCABULARY = "xlm-roberta"
    _START, _SEPARATOR = 0, 2

    def _pair(self, question: list[int], text: list[int]) -> Any:
        ids = [self._START, *question, self._SEPARATOR, self._SEPARATOR, *text, self._SEPARATOR]
        return self._run(ids, [0] * len(ids), 2)


class SentenceEncoder(Encoder):
    """A BERT model whose mean over a text's tokens stands for its meaning."""

    _START, _SEPARATOR = 101, 102
    TEXT_TOKENS = 126
    """Twice as many cost half as much again, and found no more."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.compare = lru_cache(_MEMO // 8)(self._compare)
        self._asked = lru_cache(16)(self._directions)

    def embed(self, text: str) -> "NDArray[np.float32]":
        """Its direction counts, not its length."""
        ids = [self._START, *self._tokens(text)[: self.TEXT_TOKENS], self._SEPARATOR]
        vector: NDArray[np.float32] = self._run(ids, [0] * len(ids), 0).mean(axis=0)
        return vector

    def _compare(self, question: str, text: str) -> Likeness:
        """Word by word, since a text on the question's topic is near it as a whole without answering it."""
        tokenizer, _ = self.open()
        ids, asked, whole = self._asked(question)
        _, held, direction = self._directions(text)
        tokens = [tokenizer.id_to_token(each) or "" for each in ids]
        meant = [at for at, token in enumerate(tokens) if token.lstrip("#").isalnum() and not is_stop_word(token)]
        if not ids or not len(held):
            return Likeness(0.0, 0.0, 0.0)
        met = (asked[meant or slice(None)] @ held.T).max(axis=1)
        return Likeness(float(whole @ direction), float(met.mean()), float(met.min()))

    def _directions(self, text: str) -> "tuple[list[int], NDArray[np.float32], NDArray[np.float32]]":
        """Its tokens, the direction of each, and that of the whole."""
        import numpy as np

        ids = self._tokens(text)[: 2 * self.TEXT_TOKENS + 2]
        states = self._run([self._START, *ids, self._SEPARATOR], [0] * (len(ids) + 2), 0)
        whole = states.mean(axis=0)
        return ids, states[1:-1] / np.linalg.norm(states[1:-1], axis=1, keepdims=True), whole / np.linalg.norm(whole)


class MultilingualSentenceEncoder(SentenceEncoder):
    _VOCABULARY = "xlm-roberta"
    _START, _SEPARATOR = 0, 2


class Reader(Encoder):
    """A RoBERTa model that marks the answer in a text, or says that there is none."""

    _START, _SEPARATOR = 0, 2
    _TEXT_TOKENS = 400

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.read = lru_cache(_MEMO)(self._read)

    def _read(self, question: str, text: str) -> Extract:
        import numpy as np

        first = [self._START, *self._question(question), self._SEPARATOR, self._SEPARATOR]
        body = self._tokens(text)[: self._TEXT_TOKENS]
        if not body:
            return Extract(0, 0, margin=-20.0, share=0.0)
        ids = [*first, *body, self._SEPARATOR]
        logits = self._run(ids, [0] * len(ids), 2)
        starts, ends = logits[len(first) : -1].T
        allowed = np.tri(len(body), k=_MAX_ANSWER_TOKENS - 1, dtype=bool) & ~np.tri(len(body), k=-1, dtype=bool)
        spans = np.where(allowed, starts[:, None] + ends[None, :], -np.inf)
        start, end = divmod(int(spans.argmax()), len(body))
        return Extract(
            self._offset(text, body[:start]),
            self._offset(text, body[: end + 1]),
            margin=float(spans[start, end] - logits[0].sum()),
            share=float(1 / np.exp(spans - spans[start, end]).sum()),
        )

    def _offset(self, text: str, before: list[int]) -> int:
        """The tokenizer gives no offsets, but each character of a token stands for one byte of the text."""
        tokenizer, _ = self.open()
        size = sum(len(tokenizer.id_to_token(token) or "") for token in before)
        return len(text[:size].encode(errors="replace")[:size].decode(errors="ignore"))
