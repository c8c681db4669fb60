"""Release 0.1.0, to time today's commands against. It comes from the repository's history."""

import subprocess
import sys
from pathlib import Path
from shutil import unpack_archive

COMMIT = "f7e2037"


def unpacked_release(folder: Path) -> Path:
    """A folder in which `python -m sspp_mesa` runs the release, and not the installed package."""
    archive, release = folder / "release.zip", folder / "release"
    subprocess.run(["git", "archive", "-o", archive, COMMIT, "sspp_mesa"], cwd=Path(__file__).parents[1], check=True)
    unpack_archive(archive, release)
    subprocess.run([sys.executable, "-m", "compileall", "-q", release], check=True)
    return release
