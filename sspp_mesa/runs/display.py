"""How a result shows in a notebook."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 12


def summary_html(heading: str, *paragraphs: str, table: "pd.DataFrame | None" = None) -> str:
    """A heading, prose and the top of a table. All text is shown as it is, never as HTML or mathematics."""
    parts = [f"<p><strong>{escape(heading)}</strong></p>", *(f"<p>{escape(text)}</p>" for text in paragraphs)]
    if table is not None and len(table):
        parts.append(table.head(_MOST_ROWS).to_html(index=False, border=0, na_rep="–", float_format=_number))
        if len(table) > _MOST_ROWS:
            parts.append(f"<p>The first {_MOST_ROWS} of {len(table):,} rows.</p>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
