"""Python values as a message of JSON and binary buffers, and back. `static/channel.js` is the other end."""

import math
from typing import Any

import numpy as np


def pack(value: Any, buffers: list[Any]) -> Any:
    """`value` as JSON data. Arrays and bytes move to `buffers`; float64 travels as float32, and NaN as null."""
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
    return None if isinstance(value, float) and not math.isfinite(value) else value


def unpack(arguments: dict[str, Any], buffers: list[Any]) -> dict[str, Any]:
    """A call's arguments, with each one that was sent as an ArrayBuffer as bytes."""
    return {
        name: bytes(buffers[value["$bytes"]]) if isinstance(value, dict) and "$bytes" in value else value
        for name, value in arguments.items()
    }
