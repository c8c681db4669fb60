"""Feed mutated experiment, sweep, genome and run files to their loaders. Only an InputError may come out.

python -m benchmarks.fuzz_loaders [--seconds N] [--only LOADER]
"""

import argparse
import random
import re
import resource
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import sspp_mesa as sspp
from sspp_mesa.gallery import Champion
from sspp_mesa.models.experiments import experiment_from
from sspp_mesa.numerics.arrays import genome_array
from sspp_mesa.runs.sweeps.plan import read_sweep

MEMORY_CAP = 4 * 2**30
SLOW = 5.0  # seconds of CPU
_TOKEN = re.compile(rb'"[^"\n]*"|[\w.+-]+')
_ODD = [
    *b"nan inf -inf NaN Infinity null true 0 -1 1e308 1e-320 0.0001 12000".split(),
    *b'"" [] [[]] [[[0,0]]] {} {a=1} 1979-05-27'.split(),
    *(b"9" * 30, b"9" * 5000, b"[" * 3000, b'"\\u0000"', b'"\\ud800"', b'"polygon"', b'"school"', b"\xff\xfe", b"\x00"),
]


def mutate(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 4])):
        tokens = list(_TOKEN.finditer(data))
        if tokens and rng.random() < 0.75:
            start, end = rng.choice(tokens).span()
            piece = rng.choice(_ODD) if rng.random() < 0.6 else rng.choice(tokens)[0]
        else:
            start = rng.randrange(len(data) + 1)
            end, piece = start + rng.choice([0, 1, 1, 8, len(data)]), rng.randbytes(rng.randrange(3))
        data = data[:start] + piece + data[end:]
    return data


def load_genome(path: Path) -> None:
    champion = Champion.from_json(path.read_bytes(), path.name)
    genome_array(champion.genome, experiment_from(champion.settings).genes)


def load_experiment(path: Path) -> None:
    read_sweep(path, {}) if b"[sweep]" in path.read_bytes() else sspp.load_experiment(path).digest()


def load_run(path: Path) -> None:
    run = sspp.open_run(path.parent)
    run.history.describe(), run.champion(), run.population()


def fuzz(load: Callable[[Path], None], samples: dict[Path, bytes], seconds: float) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    rng, end = random.Random(0), time.monotonic() + seconds
    while time.monotonic() < end:
        path = rng.choice(list(samples))
        path.write_bytes(data := mutate(samples[path], rng))
        began = time.process_time()
        try:
            load(path)
            outcome = "read"
        except sspp.InputError:
            outcome = "refused"
        except Exception as error:
            outcome = f"FAULT {type(error).__name__}: {error}"[:100]
        outcome = "FAULT slow" if time.process_time() - began > SLOW else outcome
        if outcome.startswith("FAULT") and outcome not in outcomes:
            print(outcome, data[:1500])
        outcomes[outcome] += 1
        path.write_bytes(samples[path])
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each loader")
    parser.add_argument("--only", choices=["experiment", "genome", "run"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sspp.evolve(sspp.preset("slow", population=5, generations=2, sampling="uniform"), folder / "run")
        files = [*(Path(__file__).parents[1] / "runs").glob("*.toml"), folder / "run" / "experiment.toml"]
        genomes = {folder / f"{name}.json": sspp.gallery.load(name).to_json().encode() for name in sspp.gallery.names()}
        loaders = {
            "experiment": (load_experiment, {folder / file.name: file.read_bytes() for file in files}),
            "genome": (load_genome, genomes),
            "run": (load_run, {f: f.read_bytes() for f in (folder / "run/run.json", folder / "run/trial-0000.npz")}),
        }
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        warnings.simplefilter("error")
        faults = 0
        for name in [arguments.only] if arguments.only else loaders:
            outcomes = fuzz(*loaders[name], arguments.seconds)
            print(name, dict(outcomes))
            faults += sum(count for outcome, count in outcomes.items() if outcome.startswith("FAULT"))
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
