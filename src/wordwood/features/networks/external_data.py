"""Lists the files in which a serialised ONNX model keeps weights outside itself.

It reads protobuf's wire format directly, because prediction does without the `onnx` package.
Weights are stepped over, so the time depends only on the number of nodes.
"""

from collections.abc import Iterator

from wordwood.errors import InputError

# For each message of onnx.proto that can hold a tensor, the fields that lead to one, by number.
PATHS_TO_TENSORS = {
    "ModelProto": {7: "GraphProto", 20: "TrainingInfoProto", 25: "FunctionProto"},
    "TrainingInfoProto": {1: "GraphProto", 2: "GraphProto"},
    "FunctionProto": {7: "NodeProto", 11: "AttributeProto"},
    "GraphProto": {1: "NodeProto", 5: "TensorProto", 15: "SparseTensorProto"},
    "NodeProto": {5: "AttributeProto"},
    "AttributeProto": {
        5: "TensorProto",
        6: "GraphProto",
        10: "TensorProto",
        11: "GraphProto",
        22: "SparseTensorProto",
        23: "SparseTensorProto",
    },
    "SparseTensorProto": {1: "TensorProto", 2: "TensorProto"},
}
_EXTERNAL_DATA, _DATA_LOCATION = 13, 14  # fields of a TensorProto
_KEY, _VALUE = 1, 2  # fields of an entry of its external data
_VARINT, _LENGTH_DELIMITED = 0, 2  # wire types
_FIXED_LENGTHS = {1: 8, 5: 4}  # bytes, by wire type


def external_files(model: bytes) -> list[str]:
    """Return the sorted names of the files that a model's tensors refer to, at any depth."""
    names = set()
    pending = [("ModelProto", memoryview(model))]
    while pending:
        kind, message = pending.pop()
        if kind == "TensorProto":
            names.update(_files_of_tensor(message))
            continue
        for number, value in _fields(message):
            if number in PATHS_TO_TENSORS[kind] and isinstance(value, memoryview):
                pending.append((PATHS_TO_TENSORS[kind][number], value))
    return sorted(names)


def _files_of_tensor(tensor: memoryview) -> list[str]:
    is_external = False
    names = []
    for number, value in _fields(tensor):
        if number == _DATA_LOCATION and value != 0:
            is_external = True
        elif number == _EXTERNAL_DATA and isinstance(value, memoryview):
            entry = dict(_fields(value))
            name = entry.get(_VALUE)
            if entry.get(_KEY) == b"location" and isinstance(name, memoryview):
                names.append(str(name, "utf-8", "replace"))
    if not is_external:
        return []
    return names or [""]


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """Yield the number and the value of each field that is an integer, a text or a message."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        number, wire_type = divmod(tag, 8)
        if not 0 < number < 2**29:
            raise _malformed()
        if wire_type == _VARINT:
            value, position = _varint(message, position)
            yield number, value
        elif wire_type == _LENGTH_DELIMITED:
            length, start = _varint(message, position)
            position = start + length
            yield number, message[start:position]
        elif wire_type in _FIXED_LENGTHS:
            position += _FIXED_LENGTHS[wire_type]
        else:
            raise _malformed()
    if position > len(message):
        raise _malformed()


def _varint(message: memoryview, position: int) -> tuple[int, int]:
    """Read an integer of seven bits a byte, and return it with the position after it."""
    if position < len(message) and message[position] < 0x80:  # as nearly all are
        return message[position], position + 1
    value = 0
    for index, byte in enumerate(message[position : position + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, position + index + 1
    raise _malformed()


def _malformed() -> InputError:
    return InputError("the network is not a whole ONNX graph; copy or export it again")
