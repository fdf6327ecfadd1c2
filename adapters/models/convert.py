"""Turns a BERT or RoBERTa checkpoint into an int8 ONNX graph, with no torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_STEPS = 63
"""Seven bits: with eight, the sums overflow on processors that have AVX2 but no VNNI."""
_HEADS = {"bert": ("pooler.dense", "classifier"), "roberta": ("classifier.dense", "classifier.out_proj")}


def convert(checkpoint: Path, target: Path, kind: "type[Graph] | None" = None) -> None:
    """The graph takes `ids` and `types` for one text, and gives what its head gives, else a vector a token."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    with safe_open(checkpoint / "model.safetensors", framework="numpy") as weights:
        graph = (kind or Graph)(weights, config)
        output = graph.build()
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("ids", "types", "places")]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
    # Weights in a file of their own are mapped rather than parsed, which is most of the time to load.
    onnx.save(model, target, save_as_external_data=True, location=f"{target.stem}.weights")


class Graph:
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._config = config
        self._family = config["model_type"].removeprefix("xlm-")
        self._names = frozenset(weights.keys())

    def build(self) -> str:
        pooler, classifier = _HEADS[self._family]
        classifies = f"{classifier}.weight" in self._names
        layers = self._config["num_hidden_layers"]
        x = self._embeddings()
        for layer in range(layers):
            x = self._layer(x, f"encoder.layer.{layer}", first_only=classifies and layer == layers - 1)
        if classifies:
            return self._exact(self._op("Tanh", self._exact(x, pooler)), classifier)
        return self._exact(x, "qa_outputs") if "qa_outputs.weight" in self._names else x

    def _embeddings(self) -> str:
        word, kind, place = (
            self._op(
                "Cast",
                self._op("Gather", self._constant(self._get(f"embeddings.{table}.weight").astype(np.float16)), by),
                to=TensorProto.FLOAT,
            )
            for table, by in (
                ("word_embeddings", "ids"),
                ("token_type_embeddings", "types"),
                ("position_embeddings", "places"),
            )
        )
        return self._add_and_norm(self._op("Add", word, kind), place, "embeddings")

    def _layer(self, x: str, name: str, *, first_only: bool) -> str:
        """A classifier looks at the first token alone, so its last layer need not work out the others."""
        asking = self._op("Gather", x, self._constant(np.array([0])), axis=1) if first_only else x
        attended = self._attend(asking, x, f"{name}.attention.self")
        x = self._add_and_norm(
            self._dense(attended, f"{name}.attention.output.dense"), asking, f"{name}.attention.output"
        )
        inner = self._op("com.microsoft.Gelu", self._dense(x, f"{name}.intermediate.dense"))
        return self._add_and_norm(self._dense(inner, f"{name}.output.dense"), x, f"{name}.output")

    def _attend(self, asking: str, x: str, name: str) -> str:
        return self._op(
            "com.microsoft.MultiHeadAttention",
            self._dense(asking, f"{name}.query"),
            self._dense(x, f"{name}.key"),
            self._dense(x, f"{name}.value"),
            num_heads=self._config["num_attention_heads"],
        )

    def _dense(self, x: str, name: str) -> str:
        weights, bias = self._int8(name), self._constant(self._get(f"{name}.bias"))
        return self._op("com.microsoft.DynamicQuantizeMatMul", x, *weights, "", bias)

    def _int8(self, name: str) -> tuple[str, str]:
        """A layer's weights, and the scale of each column."""
        weight = self._get(f"{name}.weight").T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _STEPS
        return self._constant(np.round(weight / scale).astype(np.int8)), self._constant(scale.astype(np.float32))

    def _exact(self, x: str, name: str) -> str:
        product = self._op("MatMul", x, self._constant(self._get(f"{name}.weight").T))
        return self._op("Add", product, self._constant(self._get(f"{name}.bias")))

    def _add_and_norm(self, x: str, skip: str, name: str) -> str:
        scale, shift = (self._constant(self._get(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        # The fused SkipLayerNormalization takes five times as long as these two: a quarter of the whole model's time.
        return self._op("LayerNormalization", self._op("Add", x, skip), scale, shift, epsilon=epsilon)

    def _get(self, name: str) -> NDArray[np.float32]:
        stored = name if name in self._names else f"{self._family}.{name}"
        return np.asarray(self._weights.get_tensor(stored), dtype=np.float32)

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        domain, _, name = kind.rpartition(".")
        self.nodes.append(helper.make_node(name, inputs, [f"t{len(self.nodes)}"], domain=domain, **attributes))
        return str(self.nodes[-1].output[0])
