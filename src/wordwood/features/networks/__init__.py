"""From the name of a pretrained network to an ONNX graph."""
