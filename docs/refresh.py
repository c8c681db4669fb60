"""Rebuild the manual's pictures, and its tables of results, from the folder that a study wrote.

    sspp paper --shipped --out runs/paper     && python docs/refresh.py runs/paper
    sspp paper --fish                         && python docs/refresh.py runs/paper-fish
    sspp paper --groups                       && python docs/refresh.py runs/paper-groups
    sspp sweep runs/tank.toml                 && python docs/refresh.py runs/tank-sweep
    sspp tracks simulated-fish.csv --out fish && python docs/refresh.py fish
    sspp infer simulated-fish.csv --out goal  && python docs/refresh.py goal
    sspp tracks --sheet study/recordings.csv  && python docs/refresh.py runs/tracks-recordings

Given the page on agents, it rebuilds that page's notebook and pictures:

    python docs/refresh.py docs/agents.md

Prose that quotes a result is not rewritten: read it against the new table.
"""

import re
from base64 import b64decode
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import click
import jupytext
import nbformat
import pandas as pd
from nbclient import NotebookClient
from PIL import Image

from sspp_mesa.papers.lecheval2023.verdicts import tally

DOCS = Path(__file__).parent
PAPER = "Smart self-propelled particles"
FISH = "(Not) evolving collective behaviours"
GROUPS = "Schools from the fear of being caught"
AGENTS = "Your own agents"
PAGE, NOTEBOOK = DOCS / "agents.md", DOCS.parent / "examples" / "agents.ipynb"
CLAIMS = DOCS / "claims.csv"
_WIDEST = 1300  # px

_PAPER = ["figure_" + number for number in ("2", "3", "4", "5", "6", "S1", "S2", "S3", "S4", "S5")]
_PAPER += ["learning", "angle_claims", "angle_rules", "selection"]
_FISH = ["figure_5_6", "figure_7", "tank", "schools", "shapes", "controls"]

# What the tables of results show, and in which words.
_VERDICTS = {
    "reproduced?": "verdict",
    "by random brains?": "random_verdict",
    "by generation 0?": "generation_0_verdict",
}
_GAUSSIANS = {
    "gaussians": "`gaussians`",
    "gaussians-rear-grid": "with four patches behind",
    "gaussians-perfect": "with perfect information",
    "staged": "with staged fitness",
    "gaussians-cma": "with CMA-ES",
}
_SCHOOLS = {
    "forage": "**`forage`**",
    "gaussians-as-forage": "its matched control",
    "forage-genetic": "with the paper's search",
    "food": "food alone",
    "risk": "risk alone",
    "travel": "**`travel`**",
    "gaussians-as-travel": "its matched control",
    "travel-genetic": "with the paper's search",
    "pursuit": "**`pursuit`**",
}
_CONDITIONS = ["hunter", "hunter, 200 agents", "hunter, mixed groups", "hunter-blind", "ambush", "confusion"]
_CONDITIONS += ["hunter-group", "confusion-group", "hunter-x12"]


def _renamed(figures: list[str], pattern: str) -> dict[str, str]:
    return {name: pattern.format(name.removeprefix("figure_").replace("_", "-")) for name in figures}


# How a study's page is titled -> its figures -> their names in docs/figures.
STUDIES = {
    PAPER: _renamed(_PAPER, "paper-{}.webp"),
    FISH: _renamed(_FISH, "fish-{}.png"),
    GROUPS: _renamed(["worlds", "trials", "generations", "selfish"], "herd-{}.png"),
    "Tracks: simulated-fish.csv": _renamed(["wall_turns", "rule", "neighbours"], "animals-{}.png"),
    "Tracks: simulated-control-1.csv": _renamed(["treatments"], "studies-{}.png"),
    "What explains simulated-fish.csv": _renamed(["ladder"], "inference-{}.png"),
    "Sweep brain-size": {"effects": "study-brain-size.png"},
    "Sweep tank": {"mean_rules": "study-tank.png"},
    "Noise, mirror and memory": {"rules": "study-noise.png"},
    AGENTS: _renamed(["rivals", "energy", "map"], "agents-{}.png"),
}


def shrink(source: Path | BytesIO, target: Path) -> None:
    """A small copy of a figure: a narrower WebP, or a PNG of 256 colours."""
    picture = Image.open(source).convert("RGB")
    if target.suffix == ".webp":
        picture.thumbnail((min(_WIDEST, picture.width * 3 // 4), picture.height), Image.Resampling.LANCZOS)
        picture.save(target, quality=85)
    else:
        picture.quantize(dither=Image.Dither.NONE).save(target, optimize=True)


def notebook_of(page: str) -> nbformat.NotebookNode:
    """The page as a notebook in examples/, without outputs, and without the pictures that its code draws."""
    page = re.sub(r"!\[.*\]\(figures/agents-.*\)\n\n", "", page)
    page = re.sub(r"\]\((?!https?:|#|\.\./)", "](../docs/", page)
    page = re.sub(r"(?s)```sh\n.*?```", r"<!-- #region -->\n\g<0>\n<!-- #endregion -->", page)  # text, not a cell
    notebook = jupytext.reads(page, "md")
    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
    return notebook


def pictures_of(notebook: nbformat.NotebookNode) -> list[bytes]:
    """Run a notebook in a kernel, and return the PNGs that it shows."""
    with TemporaryDirectory() as folder:
        NotebookClient(notebook, timeout=300).execute(cwd=folder)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    return [b64decode(each["image/png"]) for each in shown if "image/png" in each]


def refresh_agents() -> None:
    notebook = notebook_of(PAGE.read_text(encoding="utf-8"))
    NOTEBOOK.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    for picture, name in zip(pictures_of(notebook), STUDIES[AGENTS].values(), strict=True):
        shrink(BytesIO(picture), DOCS / "figures" / name)
    click.echo(f"Refreshed {NOTEBOOK.name} and {len(STUDIES[AGENTS])} pictures.")


def paper_tables(statements: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The table of reproduction.md, as text."""
    words = {"reproduced": "yes", "not reproduced": "no", "inconclusive": "unclear"}
    table = statements[["figure"]].assign(statement=statements["statement"].str.replace(" deg", "°"))
    for heading, column in _VERDICTS.items():
        table[heading] = statements[column].map(words).fillna("–")
    beside = statements["beside"].fillna("")
    table["reproduced?"] = "**" + table["reproduced?"] + "**" + beside.where(beside == "", " (" + beside + ")")
    return {"statements": table}


def with_statements(page: str, statements: pd.DataFrame) -> str:
    """The reproduction page with these statements in its table, and with their tally."""
    page, found = re.subn(r"Of the paper's \d+ statements(.+\n)+", fill(tally(statements), 120) + "\n", page, count=1)
    if not found:
        raise click.ClickException("reproduction.md has no tally of the paper's statements to replace.")
    return with_tables(page, paper_tables(statements))


def fish_tables(folder: Path) -> dict[str, pd.DataFrame]:
    """The tables of schooling.md, as text."""
    summary = _counted(pd.read_csv(folder / "summary.csv"), "succeed").set_index("condition")

    def rows(labels: dict[str, str], *measures: str) -> pd.DataFrame:
        table = summary.loc[list(labels), ["succeed", "low", *measures]].map(_figure)
        table.insert(0, "run", list(labels.values()))
        return table.rename(columns={"succeed": "trials that succeed", "low": "95% interval"})

    return {"gaussians": rows(_GAUSSIANS, "score"), "schools": rows(_SCHOOLS, "polarisation", "spread")}


def group_tables(folder: Path) -> dict[str, pd.DataFrame]:
    """The tables of selfish-herd.md, as text."""
    counts, summary, claims = (pd.read_csv(folder / f"{name}.csv") for name in ("counts", "summary", "claims"))
    counts, summary = _counted(counts, "school"), _counted(summary, "school").set_index("condition")
    claims = claims[~claims["claim"].str.endswith("control")].assign(low=_interval)
    for table in counts, claims:
        table["verdict"] = table["verdict"].where(table["verdict"] == "holds", "**" + table["verdict"] + "**")
    measures = ["polarisation", "neighbour_distance", "shape", "catches"]
    tables = {
        "counts": counts[["statement", "school", "low", "verdict"]],
        "summary": summary.loc[_CONDITIONS, ["school", "low", *measures]].reset_index(),
        "claims": claims[["statement", "passes_if", "value", "low", "verdict"]],
    }
    headings = {"low": "95% interval", "school": "trials that school", "neighbour_distance": "neighbour"}
    return {name: table.map(_figure).rename(columns=headings) for name, table in tables.items()}


def _counted(table: pd.DataFrame, count: str) -> pd.DataFrame:
    """With that count as "k of n", and its whole interval under `low`."""
    ends = [f"{low:.2f} to {high:.2f}" for low, high in zip(table["low"], table["high"], strict=True)]
    return table.assign(**{count: table[count].astype(str) + " of " + table["trials"].astype(str)}, low=ends)


def _interval(table: pd.DataFrame) -> pd.Series:
    return table[["low", "high"]].astype(float).map(_figure).agg(" to ".join, axis=1)


def with_tables(page: str, tables: dict[str, pd.DataFrame]) -> str:
    """The page with each table of text in place of the one that follows `<!-- its name -->`."""
    for name, table in tables.items():
        rows = [[heading.replace("_", " ") for heading in table], ["---"] * table.shape[1], *table.to_numpy()]
        text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        page, found = re.subn(rf"(?<=<!-- {name} -->\n\n)(\|.*\n)+", text, page)
        if not found:
            raise click.ClickException(f"The page has no table after <!-- {name} --> to replace.")
    return page


def _figure(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return "–" if pd.isna(value) else f"{value:.{1 + (abs(value) < 1)}f}".replace("-", "−")


def _rewrite(name: str, change: Callable[[str], str]) -> None:
    page = DOCS / name
    page.write_text(change(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")


@click.command(help=__doc__.splitlines()[0])
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    if folder.samefile(PAGE):
        return refresh_agents()
    if not (folder / "report.html").exists():
        raise click.ClickException(f"{folder} is neither a folder with a report.html nor {PAGE.name}.")
    report = (folder / "report.html").read_text(encoding="utf-8")
    study = next((title for title in STUDIES if f"<title>{title}" in report), None)
    if study is None:
        raise click.ClickException(f"{folder} is none of the manual's studies: {'; '.join(STUDIES)}.")
    for figure, name in STUDIES[study].items():
        shrink(folder / f"{figure}.png", DOCS / "figures" / name)
    if study == PAPER:
        _rewrite("reproduction.md", lambda page: with_statements(page, pd.read_csv(folder / "statements.csv")))
        pd.read_csv(folder / "claims.csv").to_csv(CLAIMS, index=False, float_format="%.4g", lineterminator="\n")
    if study == FISH:
        _rewrite("schooling.md", lambda page: with_tables(page, fish_tables(folder)))
    if study == GROUPS:
        _rewrite("selfish-herd.md", lambda page: with_tables(page, group_tables(folder)))
    click.echo(f"Refreshed {len(STUDIES[study])} picture(s). See `git diff --stat docs`.")


if __name__ == "__main__":
    main()
