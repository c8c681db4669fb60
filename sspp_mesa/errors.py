"""The one error that users' input can raise."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the thing, the cause and the mend, and is fit to show as it is."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice closest to a mistyped word, or else lists them all."""
    names = list(choices)
    close = get_close_matches(word.lower(), names, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"Choose from {', '.join(names)}."
