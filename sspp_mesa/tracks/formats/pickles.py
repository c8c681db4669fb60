"""Pickles of plain data, as idtracker.ai and DeepLabCut write them, read without running what they name."""

import io
import pickle
import pickletools
from typing import Any

import numpy as np

from sspp_mesa.errors import InputError


# NumPy's own rebuilders trust the sizes and flags in the file, so these two stand in for them.
class _Dtype:
    def __init__(self, code: str, *_flags: object) -> None:
        self.dtype = np.dtype(str(code))

    def __setstate__(self, state: tuple) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *_placeholder: object) -> None:
        self.value: Any = None

    def __setstate__(self, state: tuple) -> None:
        shape, kind, fortran, data = state[-4:]
        self.value = list(data) if kind.dtype.hasobject else _from_buffer(data, kind, shape, "F" if fortran else "C")


def _from_buffer(data: bytes, kind: _Dtype, shape: tuple, order: Any) -> np.ndarray:
    return np.frombuffer(data, kind.dtype).reshape(shape, order=order)


_ALLOWED = {
    ("numpy", "ndarray"): _Array,
    ("numpy", "dtype"): _Dtype,
    ("numpy.core.multiarray", "_reconstruct"): _Array,
    ("numpy.core.multiarray", "scalar"): lambda kind, data: _from_buffer(data, kind, (), "C")[()],
    ("numpy.core.numeric", "_frombuffer"): _from_buffer,
    ("_codecs", "encode"): lambda text, _encoding: text.encode("latin1"),
    ("builtins", "bytes"): lambda: b"",
    ("builtins", "set"): set,
    ("builtins", "frozenset"): frozenset,
    ("collections", "OrderedDict"): dict,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("numpy._core", "numpy.core").replace("__builtin__", "builtins"), name
        if key not in _ALLOWED:
            raise InputError(
                f"its pickle asks for {module}.{name}, which is not an array or a container and could run code. "
                "Export the tracks as CSV."
            )
        return _ALLOWED[key]


def load_plain(data: bytes) -> Any:
    """The pickled object. Pass it, or any value inside it, through `unwrap` to get arrays."""
    for opcode, index, _ in pickletools.genops(data):
        if opcode.name.endswith("PUT") and index > len(data):  # type: ignore[operator]
            raise InputError("its pickle is damaged. Export the tracks again.")  # the memo would take gigabytes
    return _Unpickler(io.BytesIO(data)).load()


def unwrap(value: Any) -> Any:
    """A pickled array of numbers as an array, one of objects as a flat list, and anything else as it is."""
    return value.value if isinstance(value, _Array) else value
