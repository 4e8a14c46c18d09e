"""Text in, verdict out."""

import os

# ONNX Runtime reads this as it loads. Without it, it would report its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
