"""The manual stays true: its code runs, its links lead somewhere, and its settings are the code's."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import COMMANDS, main
from sspp_mesa.runs.sweeps.plan import read_sweep

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


SAMPLES = [page for page in PAGES if blocks(page, "python") and page.name != "agents.md"]  # that runs as a notebook


@pytest.mark.parametrize("page", SAMPLES, ids=lambda page: page.name)
def test_the_python_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "toml"):
        if named := re.match(r"# (\S+\.toml)", block):
            Path(named[1]).write_text(block, encoding="utf-8")
    exec(compile("\n".join(blocks(page, "python")), str(page), "exec"), {"__name__": "sample"})


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    def is_broken(file, anchor):
        target = page.parent / file if file else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    assert [link for link in links if is_broken(*link)] == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def cells(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("| `")]


@pytest.mark.parametrize("preset", ["reference", "forage", "hunter"])
def test_the_settings_page_agrees_with_the_command(preset):
    printed = cells(CliRunner().invoke(main, ["settings", preset]).output)
    true_rows = [[name, value, meaning] for name, value, _, _, meaning in printed]
    rows = cells(re.search(rf"In `{preset}`.*\n(\|.*\n)+", prose(ROOT / "docs" / "settings.md"))[0])
    assert rows and [row for row in rows if row not in true_rows] == []


def test_the_reference_lists_every_command_and_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    wanted = [f"`sspp {command}" for command in COMMANDS] + [f"`sspp.{name}`" for name in sspp.__all__]
    assert [name for name in wanted if name not in reference] == []


@pytest.mark.parametrize("file", sorted((ROOT / "runs").glob("*.toml")), ids=lambda file: file.name)
def test_the_example_experiments_evolve(file):
    is_sweep = "[sweep]" in file.read_text(encoding="utf-8")
    experiment = read_sweep(file, {})[-1].experiment if is_sweep else sspp.load_experiment(file)
    run = sspp.evolve(experiment.replace(population=8, generations=2, trials=1, max_steps=20, sampling="uniform"))
    assert run.finished == [0]
