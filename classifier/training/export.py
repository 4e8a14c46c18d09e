"""A trained network as ONNX's fused LSTM operator, an int8 table and the heads' weights."""

from dataclasses import dataclass, field

import keras
import numpy as np
import onnx
import onnx.parser
from numpy.typing import NDArray

from classifier.network import Floats
from classifier.training.lstm import Trained

GRAPH = """
<ir_version: 9, opset_import: ["": 19]>
sargas (float[T, B, D] words, int32[B] lengths) => (float[T, 2, B, H] states)
{
    states = LSTM <direction = "bidirectional", hidden_size = UNITS> (words, W, R, bias, lengths)
}
"""


@dataclass(frozen=True)
class Calibration:
    """Logits become `scale * logits + shift`."""

    scale: float = 1.0
    shift: Floats = field(default_factory=lambda: np.zeros(3, np.float32))

    def then(self, other: "Calibration") -> "Calibration":
        return Calibration(other.scale * self.scale, other.scale * self.shift + other.shift)


def export(trained: Trained, calibration: Calibration) -> tuple[bytes, NDArray[np.int8], Floats]:
    """The table's step is folded into the weights that read it, so its integers serve as they are."""
    step = np.abs(trained.table).max(0) / 127
    lstm = trained.network.get_layer("lstm")
    model = onnx.parser.parse_model(GRAPH.replace("UNITS", str(lstm.forward_layer.units)))
    weights = _lstm_weights(lstm)
    weights["W"] *= step
    model.graph.initializer.extend(onnx.numpy_helper.from_array(it, name) for name, it in weights.items())
    onnx.checker.check_model(model)

    label, target, group = (
        np.vstack(trained.network.get_layer(head).get_weights()) * calibration.scale
        for head in ("label", "target", "names_a_group")
    )
    label[-1] += calibration.shift
    heads = np.hstack([label[:, :1] + target, label[:, 1:], group])
    heads[-1 - len(step) : -1] *= step[:, None]
    return model.SerializeToString(), np.round(trained.table / step).astype(np.int8), heads


def _lstm_weights(lstm: keras.layers.Bidirectional) -> dict[str, Floats]:
    def reordered(weights: Floats) -> Floats:
        """Keras and ONNX keep the four gates in different orders."""
        entry, forget, cell, output = np.split(weights.T, 4)
        return np.concatenate([entry, output, forget, cell])

    both = zip(lstm.forward_layer.get_weights(), lstm.backward_layer.get_weights(), strict=True)
    kernel, recurrent, bias = (
        np.stack([reordered(forward), reordered(backward)]) for forward, backward in both
    )
    return {"W": kernel, "R": recurrent, "bias": np.hstack([bias, np.zeros_like(bias)])}
