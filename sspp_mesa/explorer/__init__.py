"""The explorer. Solara serves one widget a visitor; the scripts in `static` draw, and call `pages` for all else."""
