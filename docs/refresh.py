"""Rebuild the manual's pictures, and its tables of results, from the folder that a study wrote.

    sspp paper --shipped --out runs/paper     && python docs/refresh.py runs/paper
    sspp paper --fish                         && python docs/refresh.py runs/paper-fish
    sspp paper --groups                       && python docs/refresh.py runs/paper-groups
    sspp sweep runs/tank.toml                 && python docs/refresh.py runs/tank-sweep
    sspp tracks simulated-fish.csv --out fish && python docs/refresh.py fish
    sspp tracks --sheet study/recordings.csv  && python docs/refresh.py runs/tracks-recordings

Given the page on agents, it rebuilds that page's notebook and pictures:

    python docs/refresh.py docs/agents.md

Prose that quotes a result is not rewritten: read it against the new table.
"""

import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import jupytext
import nbformat
import pandas as pd
from nbclient import NotebookClient
from PIL import Image

DOCS = Path(__file__).parent
PAPER = "Smart self-propelled particles"
GROUPS = "Schools from the fear of being caught"
AGENTS = "Your own agents"
PAGE, NOTEBOOK = DOCS / "agents.md", DOCS.parent / "examples" / "agents.ipynb"
_WIDEST = 1300  # px

_PAPER = ["figure_" + number for number in ("2", "3", "4", "5", "6", "S1", "S2", "S3", "S4", "S5")]
_PAPER += ["learning", "angle_claims", "angle_rules", "selection"]
_FISH = ["figure_5_6", "figure_7", "tank", "schools", "shapes", "controls"]


def _renamed(figures: list[str], pattern: str) -> dict[str, str]:
    return {name: pattern.format(name.removeprefix("figure_").replace("_", "-")) for name in figures}


# How a study's page is titled -> its figures -> their names in docs/figures.
STUDIES = {
    PAPER: _renamed(_PAPER, "paper-{}.webp"),
    "(Not) evolving collective behaviours": _renamed(_FISH, "fish-{}.png"),
    GROUPS: _renamed(["worlds", "trials", "generations", "selfish"], "herd-{}.png"),
    "Tracks: simulated-fish.csv": _renamed(["wall_turns", "rule"], "animals-{}.png"),
    "Tracks: simulated-control-1.csv": _renamed(["treatments"], "studies-{}.png"),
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


def with_claims(page: str, claims: pd.DataFrame) -> str:
    """The reproduction page with these claims in its table, and with their tally and number of trials."""
    verdicts = claims["verdict"].tolist()
    tally = (
        f"Of {len(claims)} claims, {verdicts.count('reproduced')} reproduce, {verdicts.count('not reproduced')} do not,"
        f" and {verdicts.count('inconclusive')} are inconclusive."
    )
    changes = {
        r"(?<=\| verdict \|\n)(\|.*\n)+": "| --- " * 7 + "|\n" + "".join(map(_row, claims.to_dict("records"))),
        r"Of \d+ claims, .* inconclusive\.": tally,
        r"\*\*\d+ trials\*\*": f"**{claims['trials'].max()} trials**",
    }
    for pattern, text in changes.items():
        page, found = re.subn(pattern, text, page, count=1)
        if not found:
            raise click.ClickException(f"reproduction.md has nothing like {pattern} to replace.")
    return page


def _row(claim: dict) -> str:
    interval = f"{_number(claim['low'])} to {_number(claim['high'])}" if claim["trials"] else "–"
    verdict = "**not reproduced**" if claim["verdict"] == "not reproduced" else claim["verdict"]
    words = [_typeset(claim[name]) for name in ("claim", "statement", "statistic", "passes_if")]
    return f"| {' | '.join([*words, _number(claim['value']), interval, verdict])} |\n"


def group_tables(folder: Path) -> dict[str, pd.DataFrame]:
    """The tables of selfish-herd.md, as text."""
    names = "counts", "medians", "summary", "efforts", "claims", "invasions"
    counts, medians, summary, efforts, claims, invasions = (pd.read_csv(folder / f"{name}.csv") for name in names)
    for table in counts, medians, summary:
        table["school"] = table["school"].astype(str) + " of " + table.pop("trials").astype(str)
    for table in counts, claims:
        table["low"] = table[["low", "high"]].astype(float).map(_figure).agg(" to ".join, axis=1)
        table["verdict"] = table["verdict"].where(table["verdict"] == "holds", "**" + table["verdict"] + "**")
    efforts["agent_steps"] = (efforts["agent_steps"] / 1e6).map("{:g} million".format)
    summary["chance"] = summary["chance_polarisation"]
    measures = ["polarisation", "chance", "milling", "neighbour_distance", "spread", "shape", "catches"]
    tables = {
        "counts": counts[["statement", "condition", "passes_if", "school", "low", "verdict"]],
        "medians": medians,
        "summary": summary[["condition", "school", *measures]],
        "efforts": efforts,
        "claims": claims[["statement", "passes_if", "value", "low", "verdict"]],
        "invasions": invasions,
    }
    headings = {"low": "95% interval", "school": "trials that school", "neighbour_distance": "neighbour"}
    return {name: table.map(_figure).rename(columns=headings) for name, table in tables.items()}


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


def _number(value: float) -> str:
    decimals = sum(abs(value) < bound for bound in (1, 10, 100))
    return f"{value:.{decimals}f}".replace("-", "−")


def _typeset(text: str) -> str:
    return text.replace(" deg", "°").replace("(deg)", "(°)").replace("R2", "R²")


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
        page = DOCS / "reproduction.md"
        text = with_claims(page.read_text(encoding="utf-8"), pd.read_csv(folder / "claims.csv"))
        page.write_text(text, encoding="utf-8", newline="\n")
    if study == GROUPS:
        page = DOCS / "selfish-herd.md"
        text = with_tables(page.read_text(encoding="utf-8"), group_tables(folder))
        page.write_text(text, encoding="utf-8", newline="\n")
    click.echo(f"Refreshed {len(STUDIES[study])} picture(s). See `git diff --stat docs`.")


if __name__ == "__main__":
    main()
