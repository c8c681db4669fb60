"""Python values as a message of JSON and binary buffers, and back. `static/channel.js` is the other end."""

import math
import re
from typing import Any

import numpy as np

_LARGEST_EXACT = 2**53  # in JavaScript
_BOXES = {"--arena": "the Arena box", "--step": "Step"}  # options that a page has a control for
_OPTION = re.compile(r" \(?--[a-z]")


def pack(value: Any, buffers: list[Any]) -> Any:
    """`value` as JSON data. Arrays and bytes move to `buffers`; float64 travels as float32, and NaN as null.

    A whole number that JavaScript would round, such as a large seed, travels as text.
    """
    if isinstance(value, bytes):
        value = np.frombuffer(value, np.uint8)
    if isinstance(value, np.ndarray):
        narrow = {"f": np.float32, "b": np.uint8}.get(value.dtype.kind, np.int32 if value.itemsize > 4 else value.dtype)
        array = np.ascontiguousarray(value, narrow)
        buffers.append(array.tobytes())
        return {"$array": len(buffers) - 1, "type": array.dtype.name, "shape": value.shape}
    if isinstance(value, dict):
        return {key: pack(item, buffers) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [pack(item, buffers) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int) and abs(value) >= _LARGEST_EXACT:
        return str(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def for_page(message: str) -> str:
    """A message that was written for commands too, less its advice on options that a page does not have."""
    for option, box in _BOXES.items():
        message = re.sub(rf"(?<= ){option}\b", box, message)
    cause, *advice = re.split(r"(?<=[.?]) (?=[A-Z])", message)
    kept = [sentence for sentence in advice if not _OPTION.search(sentence)]
    return " ".join([cause, *kept, *["The sspp command has an option for this."] * (kept != advice)])


def unpack(arguments: dict[str, Any], buffers: list[Any]) -> dict[str, Any]:
    """A call's arguments, with each one that was sent as an ArrayBuffer as bytes."""
    return {
        name: bytes(buffers[value["$bytes"]]) if isinstance(value, dict) and "$bytes" in value else value
        for name, value in arguments.items()
    }
