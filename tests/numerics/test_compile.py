import subprocess
import sys

PIECE = "from sspp_mesa.numerics.compile import scalar\n@scalar\ndef piece(x):\n    return x + {}\n"
ENTRY = """
from sspp_mesa.numerics.compile import kernel
from model.piece import piece
def build(factor):
    def entry(x):
        return piece(x) * factor
    return kernel(entry, factor)
"""
USE = "from model.entry import build; k = build({}); print(k(1), sum(k.stats.cache_hits.values()))"


def test_the_disk_cache_hits_and_never_serves_another_variant_or_stale_code(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/entry.py").write_text(ENTRY)

    def run(addend, factor):
        (tmp_path / "model/piece.py").write_text(PIECE.format(addend))
        command = [sys.executable, "-B", "-c", USE.format(factor)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()

    assert [run(1, 10), run(1, 10), run(1, 100), run(2, 10)] == [["20", "0"], ["20", "1"], ["200", "0"], ["30", "0"]]
