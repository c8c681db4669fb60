"""Compiled code on disk. Numba's own cache misses on every closure, and overlooks edits to inlined functions."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
_INLINED = ("numerics", "geometry", "brains", "models")  # the folders whose functions end up inside kernels


def cache_on_disk(compiled: Any, piece: Any, variant: object, numbas_cache: type) -> None:
    """Store `compiled` under a name made from `variant`, our compiled source, and that of `piece`'s folder.

    Nothing is stored if the variant holds anything from outside this package, whose edits could not be seen.
    """
    if not _is_ours(variant):
        return
    function, folder = compiled.py_func, Path(sys.modules[piece.__module__].__file__ or "").parent
    sources = [source_digest(PACKAGE / name) for name in _INLINED] + [source_digest(folder, "*.py")]
    identity = f"{sources} {piece.__qualname__} {variant!r}"
    # Numba names its cache files after this, so variants never share one.
    function.__qualname__ = f"{function.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:20]}"
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = type("NamedCache", (_ByName, numbas_cache), {})(function)


@cache
def source_digest(folder: Path = PACKAGE, pattern: str = "**/*.py") -> str:
    """A checksum of the source in a folder."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob(pattern)))).hexdigest()


def _is_ours(value: object) -> bool:
    if isinstance(value, type):
        return value.__module__.partition(".")[0] == PACKAGE.name
    home = type(value).__module__.partition(".")[0]
    if isinstance(value, tuple) or is_dataclass(value):
        parts = value if isinstance(value, tuple) else vars(value).values()
        return home in ("builtins", PACKAGE.name) and all(map(_is_ours, parts))
    return isinstance(value, str | int | float | None)


class _ByName:
    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, Any]:
        return sig, codegen.magic_tuple()

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only a recompile
            super().save_overload(sig, data)  # type: ignore[misc]
