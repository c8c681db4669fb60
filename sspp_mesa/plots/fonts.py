"""Small copies of fonts, for PDFs. Cutting a whole font down to a figure's letters takes longer than drawing it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib import get_cachedir
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text

_LETTERS = frozenset(map(chr, range(32, 127))) | frozenset("\n°²±×–−…")


@contextmanager
def small_fonts(figure: Figure) -> Iterator[None]:
    """Meanwhile, each text that has only the usual letters is set in a copy of its font that has no others."""
    texts = [text for text in figure.findobj(Text) if _LETTERS.issuperset(text.get_text())]
    usual = {text: text.get_fontproperties() for text in texts if "$" not in text.get_text()}
    try:
        for text, font in usual.items():
            if font.get_file() is None and len(font.get_family()) == 1:  # several stand in for each other's letters
                (small := font.copy()).set_file(_small_copy(str(findfont(font))))
                text.set_fontproperties(small)
        yield
    finally:
        for text, font in usual.items():
            text.set_fontproperties(font)


@cache
def _small_copy(source: str) -> Path | None:
    """It is kept in Matplotlib's cache. None if the font is of another kind, or the copy cannot be written."""
    if not source.endswith(".ttf"):
        return None
    key = hashlib.sha256(Path(source).read_bytes() + "".join(sorted(_LETTERS)).encode()).hexdigest()[:16]
    path = Path(get_cachedir(), f"sspp-{key}.ttf")
    if path.is_file():
        return path
    options = subset.Options(glyph_names=True, legacy_kern=True, notdef_outline=True, name_IDs=["*"], name_legacy=True)
    options.drop_tables = [*options.drop_tables, "FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(_LETTERS))
    try:
        with subset.load_font(source, options) as font, TemporaryDirectory(dir=path.parent) as draft:
            subsetter.subset(font)
            font.save(Path(draft, path.name))
            return Path(draft, path.name).replace(path)  # whole, even if another process writes it too
    except OSError:
        return None
