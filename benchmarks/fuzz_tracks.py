"""Feed damaged files of every format to the track readers, under a memory cap. Only InputError may come out.

python -m benchmarks.fuzz_tracks --seconds 600
"""

import argparse
import io
import multiprocessing
import pickle
import shutil
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import openpyxl
from scipy.io import savemat

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import clean_tracks, read_tracks
from sspp_mesa.tracks.scenes import find_scenes

MEMORY_CAP = 3 * 2**30
PATIENCE = 30  # seconds for one file
WORDS = b', ; \t \n \r " - . 0 0,0 1e308 -1e15 1e-300 nan inf x y id frame time arena \xff \xef\xbb\xbf : True'.split(
    b" "
)


def samples() -> dict[str, bytes]:
    """One short walk from (10.5, 20.25), in each format."""
    i = np.arange(12)
    xy = np.column_stack([10.5 + np.minimum(i, 8 - i), 20.25 + 2 * i])
    scored = np.column_stack([xy, np.full(12, 0.9)])
    labels = [("net", "body", axis) for axis in ("x", "y", "likelihood")]

    def text(head: str, row: str) -> bytes:
        return (head + "".join(row.format(i=i, t=i / 10, x=x, y=y) for i, (x, y) in enumerate(xy))).encode()

    def saved(write: Callable[[io.BytesIO], Any]) -> bytes:
        write(buffer := io.BytesIO())
        return buffer.getvalue()

    def hdf5(buffer: io.BytesIO, arrays: dict[str, Any], attributes: dict[tuple[str, str], Any]) -> None:
        with h5py.File(buffer, "w") as file:
            file.update(arrays)
            for (node, name), value in attributes.items():
                file[node].attrs[name] = value

    table = np.array(list(zip(i, scored, strict=True)), [("index", int), ("values_block_0", float, 3)])
    pandas = {("df", "pandas_type"): "frame"}
    fixed = {"df/axis1": i, "df/block0_values": scored}
    for level, names in enumerate(([b"net"], [b"body"], [b"x", b"y", b"likelihood"])):
        fixed |= {f"df/block0_items_level{level}": names, f"df/block0_items_label{level}": np.arange(3) % len(names)}
    columns = {("df/table", "values_block_0_kind"): np.bytes_(pickle.dumps(labels, 0))}
    book = openpyxl.Workbook()
    for row in [["Arena name", "1"], ["Trial time", "X center", "Y center"], *np.column_stack([i / 10, xy]).tolist()]:
        book.active.append(row)
    idtracker = {"trajectories": xy[:, None], "frames_per_second": np.float64(30), "setup_points": {"border": xy}}
    return {
        "long.csv": text("frame,time,id,arena,x,y\n", "{i},{t},a,1,{x},{y}\n{i},{t},b,1,{y},{x}\n"),
        "wide.csv": text("Tank 3\n\nseconds;x1;y1;x2;y2\n", "{t};{x};{y};{y};{x}\n").replace(b".", b","),
        "clock.csv": text("time,keypoint,x,y,confidence\n", "00:00:{t},head,{x},{y},0.9\n"),
        "dlc.csv": text("scorer,n,n,n\nbodyparts,b,b,b\ncoords,x,y,likelihood\n", "{i},{x},{y},0.9\n"),
        "toxtrac.txt": text("", "{i}\t0\t1\t{x}\t{y}\t1\r\n"),
        "bare.txt": text("", "{x} {y}\n"),
        "pairs.txt": text("", "{x} {y} {x} {y}\n"),
        "boxes.csv": text("date,time,id,treatment,x,y,w,h\n", "2024-03-01,23:59:{i},a,u,{x},{y},2,2\n"),
        "untimed.csv": text("Zeit,x,y,z\n", "{t},{x},{y},{i}\n"),
        "slots.csv": text("frame_idx,inst0.track,inst0.head.x,inst0.head.y\n", "{i},a,{x},{y}\n"),
        "idtracker.mat": saved(lambda file: savemat(file, {"trajectories": xy[:, None]})),
        "plain.npy": saved(lambda file: np.save(file, xy)),
        "idtracker.npy": saved(lambda file: np.save(file, idtracker)),  # type: ignore[arg-type]
        "trex.npz": saved(lambda file: np.savez(file, frame=i, id=[0], X=xy[:, 0], Y=xy[:, 1])),
        "sleap.h5": saved(lambda file: hdf5(file, {"tracks": xy.T[None, :, None], "node_names": [b"body"]}, {})),
        "dlc.h5": saved(lambda file: hdf5(file, {"df/table": table}, pandas | columns)),
        "dlc-fixed.h5": saved(lambda file: hdf5(file, fixed, pandas | {("df", "block0_items_nlevels"): 3})),
        "ethovision.xlsx": saved(book.save),
        "excel.xlsx": saved(lambda file: _excel_workbook(file, xy)),
    }


def _excel_workbook(file: io.BytesIO, xy: np.ndarray) -> None:
    """Only the parts that are read, and with its text in a shared list, as Excel keeps it."""
    rows = ['<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>']
    for n, (x, y) in enumerate(xy, 2):
        rows.append(f'<row r="{n}"><c r="A{n}"><v>{x}</v></c><c r="B{n}"><v>{y}</v></c></row>')
    link = '<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/'
    link += 'relationships/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/a.xml"),
        "xl/workbook.xml": '<workbook><sheets><sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/sharedStrings.xml": '<sst count="2" uniqueCount="2"><si><t>x</t></si><si><t>y</t></si></sst>',
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def mutate(content: bytes, rng: np.random.Generator) -> bytes:
    if content.startswith(b"PK") and rng.random() < 0.8:  # damage a member, or the checksum would catch everything
        buffer = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
            victim = rng.choice(old.namelist())
            for name in old.namelist():
                new.writestr(name, mutate(old.read(name), rng) if name == victim else old.read(name))
        return buffer.getvalue()
    data = bytearray(content)
    for _ in range(rng.geometric(0.4)):
        at, span = rng.integers(len(data) + 1), rng.geometric(0.2)
        match rng.integers(7):
            case 0 | 1:
                data[at : at + 1] = rng.bytes(1)
            case 2 | 3:
                data[at : at + span - 1] = WORDS[rng.integers(len(WORDS))]
            case 4:
                del data[at : at + span]
            case 5:
                data[at:at] = data[at : at + 10 * span] * rng.integers(1, 4)
            case 6:
                del data[at if rng.random() < 0.3 else len(data) :]
    return bytes(data)


def survives(path: Path) -> str | None:
    """None if the file is read, cleaned and cut into steps, or is refused; else the traceback."""
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            for scene in find_scenes(clean_tracks(read_tracks(path)), path.name):
                assert np.isfinite(scene.trail.steps(0.1)[["turn", "wall_distance", "wall_angle"]]).all(axis=None)
    except InputError as error:
        return "ran out of memory" if isinstance(error.__cause__, MemoryError) else None
    except Exception:
        return traceback.format_exc(limit=-4)
    return None


def _serve(pipe: Any) -> None:
    if sys.platform == "linux":  # elsewhere the cap is absent or ignored
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    while True:
        pipe.send(survives(pipe.recv()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, files, folder = np.random.default_rng(options.seed), list(samples().items()), Path(tempfile.mkdtemp())
    end, count, faults, worker = time.monotonic() + options.seconds, 0, set(), None
    while time.monotonic() < end:
        if worker is None:  # a process of its own, so that a crash or a hang is seen too
            pipe, far_end = multiprocessing.Pipe()
            worker = multiprocessing.get_context("spawn").Process(target=_serve, args=(far_end,), daemon=True)
            worker.start()
            far_end.close()
        name, content = files[count % len(files)]
        count += 1
        path = folder / f"{count}-{name}"
        path.write_bytes(mutate(content, rng))
        pipe.send(path)
        try:
            fault = pipe.recv() if pipe.poll(PATIENCE) else "hung"
        except EOFError:
            fault = "crashed"
        if fault in ("hung", "crashed"):
            worker.kill()
            worker = None
        if fault and fault not in faults:
            faults.add(fault)
            print(f"{path}: {fault}", flush=True)
        else:
            path.unlink()
    if worker:
        worker.kill()
    print(f"{count:,} damaged files, {len(faults)} kinds of fault")
    if faults:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
