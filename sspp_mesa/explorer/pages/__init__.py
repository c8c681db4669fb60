"""What each page may ask of the server. `static/pages/NAME.js` calls the `@call` functions of `NAME.py`."""

PAGES = ("watch", "evolve", "compare", "fish", "animals", "lessons", "shell")
