"""The graph of a DeBERTa-v3 entailment model (He et al. 2021), whose attention looks at the distance between words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from adapters.models.convert import Graph

_LABELS = ("entailment", "neutral", "contradiction")
"""The order of the output, whatever the checkpoint's."""


class DebertaGraph(Graph):
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        super().__init__(weights, config | {"model_type": "deberta"})
        self._scaled: dict[str, tuple[str, str]] = {}
        self._heads = config["num_attention_heads"]
        self._scale = float((3 * config["hidden_size"] / self._heads) ** -0.5)
        table = self._get("encoder.rel_embeddings.weight")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        normal = (table - table.mean(axis=1, keepdims=True)) / spread
        self._distances = normal * self._get("encoder.LayerNorm.weight") + self._get("encoder.LayerNorm.bias")

        apart = self._op("Sub", self._op("Transpose", "places"), "places")
        shifted = self._op("Add", apart, self._integers(config["max_position_embeddings"] - 1))
        buckets = self._op("Gather", self._constant(self._buckets()), shifted)
        # A short text needs few of the table's rows.
        self._first, last = (
            self._op("Reshape", self._op(end, buckets), self._integers(1)) for end in ("ReduceMin", "ReduceMax")
        )
        self._stop = self._op("Add", last, self._integers(1))
        rows = self._op("Cast", self._op("Sub", buckets, self._first), to=TensorProto.INT32)
        self._by_query = self._op("Expand", rows, self._integers(1, self._heads, 1, 1))
        self._by_key = self._op("Transpose", self._by_query, perm=[0, 1, 3, 2])

    def build(self) -> str:
        table = self._constant(self._get("embeddings.word_embeddings.weight").astype(np.float16))
        x = self._op(
            "LayerNormalization",
            self._op("Cast", self._op("Gather", table, "ids"), to=TensorProto.FLOAT),
            *(self._constant(self._get(f"embeddings.LayerNorm.{part}")) for part in ("weight", "bias")),
            epsilon=self._config["layer_norm_eps"],
        )
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            x = self._layer(x, f"encoder.layer.{layer}", first_only=layer == layers - 1)
        logits = self._exact(self._op("com.microsoft.Gelu", self._exact(x, "pooler.dense")), "classifier")
        return self._op("Gather", logits, self._integers(*map(self._config["label2id"].get, _LABELS)), axis=2)

    def _attend(self, asking: str, x: str, name: str) -> str:
        query, key, value = (self._dense(x, f"{name}.{part}_proj") for part in ("query", "key", "value"))
        towards = self._by_distance(query, f"{name}.key_proj", self._by_query)
        back = self._op("Transpose", self._by_distance(key, f"{name}.query_proj", self._by_key), perm=[0, 1, 3, 2])
        inputs = (query, key, value, "", "", self._op("Add", towards, back))
        attended = self._op("com.microsoft.MultiHeadAttention", *inputs, num_heads=self._heads, scale=self._scale)
        return attended if asking == x else self._op("Gather", attended, self._integers(0), axis=1)

    def _by_distance(self, x: str, projection: str, buckets: str) -> str:
        """Each word's score for how far each other word is."""
        table = self._distances @ self._get(f"{projection}.weight").T + self._get(f"{projection}.bias")
        table = (table * self._scale).reshape(len(table), self._heads, -1).transpose(1, 0, 2).astype(np.float32)
        rows = self._op("Slice", self._constant(table), self._first, self._stop, self._integers(1))
        heads = self._op("Transpose", self._op("Reshape", x, self._integers(0, 0, self._heads, -1)), perm=[0, 2, 1, 3])
        return self._op("GatherElements", self._op("com.microsoft.FusedMatMul", heads, rows, transB=1), buckets, axis=3)

    def _buckets(self) -> NDArray[np.int64]:
        """The table's row for each distance: near ones have their own, far ones share on a logarithmic scale."""
        span, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        distance, near = np.arange(1 - longest, longest), span // 2
        far = near + np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((longest - 1) / near) * (near - 1))
        bucket = np.where(abs(distance) <= near, distance, far * np.sign(distance))
        return np.asarray(np.clip(bucket + span, 0, 2 * span - 1), dtype=np.int64)

    def _dense(self, x: str, name: str) -> str:
        """Each word is scaled alone. A few have huge values, and one scale for all leaves the others no precision."""
        if x not in self._scaled:  # query, key and value share it
            highest, lowest = (self._op(end, x, axes=[-1]) for end in ("ReduceMax", "ReduceMin"))
            size = self._op("Max", highest, self._op("Neg", lowest))
            self._scaled[x] = self._op("Div", x, size), size
        scaled, size = self._scaled[x]
        product = self._op("com.microsoft.DynamicQuantizeMatMul", scaled, *self._int8(name))
        return self._op("Add", self._op("Mul", product, size), self._constant(self._get(f"{name}.bias")))

    def _integers(self, *values: int) -> str:
        return self._constant(np.array(values, dtype=np.int64))
