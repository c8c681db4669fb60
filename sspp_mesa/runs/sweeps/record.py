"""`sweep.json`: which runs a sweep's folder stands for, so that its table is never replaced by a smaller one."""

import hashlib
import json
from pathlib import Path

from sspp_mesa.errors import InputError
from sspp_mesa.files import replacing
from sspp_mesa.models.experiments import stored_experiment_from
from sspp_mesa.runs.storing import RUNS, folder_name
from sspp_mesa.runs.sweeps.plan import Cell

RECORD = "sweep.json"


def write_cells(folder: Path, cells: list[Cell]) -> None:
    rows = [{"levels": cell.levels, "experiment": cell.experiment.settings()} for cell in cells]
    with replacing(folder / RECORD) as file:
        file.write(json.dumps(rows).encode())


def stored_cells(root: Path, overwrite: bool) -> list[Cell]:
    """The sweep that was last run in `root`, if any."""
    path = root / RECORD
    try:
        rows = json.loads(path.read_bytes()) if path.exists() else []
        return [Cell(dict(row["levels"]), stored_experiment_from(row["experiment"])) for row in rows]
    except (ValueError, KeyError, TypeError, RecursionError):
        if overwrite:
            return []
        raise InputError(f"{path} is not the record of a sweep. Choose another --out, or add --overwrite.") from None


def folder_of(name: str, cells: list[Cell]) -> Path:
    """Where a sweep with no file goes by default: `runs/<name>-sweep-<hash>`, by the runs that it stands for.

    More generations or trials extend it, as they do a run. Fewer cannot, and so get a folder of their own.
    """
    sizes = {cell.folder(Path()).as_posix(): (cell.experiment.generations, cell.experiment.trials) for cell in cells}

    def hashed(content: object) -> Path:
        return RUNS / f"{folder_name(name)}-sweep-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]}"

    def can_grow(old: Cell) -> bool:
        generations, trials = sizes.get(old.folder(Path()).as_posix(), (0, 0))
        return generations >= old.experiment.generations and trials >= old.experiment.trials

    usual = hashed(sorted(sizes))
    return usual if all(map(can_grow, stored_cells(usual, overwrite=True))) else hashed(sorted(sizes.items()))


def require_all_kept(root: Path, earlier: list[Cell], cells: list[Cell]) -> None:
    """Refuse `cells` unless they include every one of the `earlier`."""
    kept = {cell.folder(root) for cell in cells}
    if not (dropped := [cell for cell in earlier if cell.folder(root) not in kept]):
        return
    old = dropped[0].experiment
    new = next((cell.experiment for cell in cells if cell.levels == dropped[0].levels), old)
    causes = old.differences(new, old.identity() | new.identity())
    cause = f"which was made with {'; '.join(causes[:3])}" if causes else f"which has a run for {old.name}"
    raise InputError(
        f"{root} holds another sweep, {cause}. This one would drop {len(dropped):,} of its {len(earlier):,} runs from "
        "the table. Choose another --out, or add --overwrite: the runs themselves stay in the folder."
    )
