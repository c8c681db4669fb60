"""Make the README's animation: three generations of one `hunter` run, side by side, from the same start.

python docs/school_picture.py
"""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

import sspp_mesa as sspp
from sspp_mesa.plots.animations import gif_bytes
from sspp_mesa.plots.groups import TAIL, Life, group_animation

PICTURE = Path(__file__).parent / "figures" / "school-evolving.gif"
GENERATIONS = (0, 10, 299)
AGENTS, SETTLING, SHOWN = 30, 100, 140  # the last two are steps


def panel(run: sspp.Run, generation: int) -> list[np.ndarray]:
    """The frames of one tank, whose agents all have that generation's mean genome."""
    experiment = run.experiment.replace(group_size=AGENTS)
    start = sspp.draw_starts(experiment, rng=0)[0]
    record = sspp.record(experiment, run.champions(0)[generation], start, steps=SETTLING + SHOWN).loc[SETTLING:]
    print(f"Generation {generation}: polarisation {sspp.analysis.group_order(record)['polarisation'].mean():.2f}")

    animation = group_animation(Life(record, experiment.geometry.rings), "")
    animation.figure.set(size_inches=(2.8, 3.0), dpi=100)
    (axes,) = animation.figure.axes
    axes.set_title(f"Generation {generation}", loc="center", fontsize=13)
    axes.set_axis_off()
    for clock in axes.texts:
        clock.set_visible(False)
    frames = ImageSequence.Iterator(Image.open(BytesIO(gif_bytes(animation))))
    return [np.asarray(frame.convert("RGB")) for frame in frames][TAIL:]  # the first have no tails yet


def main() -> None:
    run = sspp.evolve(sspp.preset("hunter"))
    panels = [panel(run, generation) for generation in GENERATIONS]
    frames = [Image.fromarray(np.hstack(row)) for row in zip(*panels, strict=True)]
    palette = frames[0].quantize(24, Image.Quantize.FASTOCTREE)  # few colours keep the file small
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(PICTURE, save_all=True, append_images=rest, duration=70, loop=0, optimize=True)
    print(f"Wrote {PICTURE.name}: {PICTURE.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
