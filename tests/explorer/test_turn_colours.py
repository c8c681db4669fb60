"""The explorer and the report show the same colour for the same turn."""

import subprocess
import sys

import numpy as np
import pytest

from sspp_mesa import analysis, plots
from sspp_mesa.plots.style import new_figure

# Draws a rule of one row, and reads the middle of each cell.
DRAW = """async ([turns, limit]) => {
  const { drawRule } = await import("/explorer/rule-map.js");
  const [width, height] = [900, 300];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  const turn = Object.assign(Float32Array.from(turns), { shape: [1, turns.length] });
  const { left, right } = drawRule(context, width, height, { turn, reach: 300 }, { limit });
  const middle = (i) => left + ((right - left) * (i + 0.5)) / turns.length;
  const image = context.getImageData(0, height / 2, width, 1).data;
  return turns.map((_, i) => [0, 1, 2].map((channel) => image[4 * Math.floor(middle(i)) + channel]));
}"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_turn_has_the_reports_colour(visit, theme):
    page = visit("#lessons", color_scheme=theme)
    assert page.locator("html").get_attribute("data-theme") == theme
    degrees = np.append(np.arange(-180, 181, 6), np.nan)  # NaN is a cell with no data
    for limit in (180, 60):
        report = plots.draw_rule(new_figure()[1][0, 0], analysis.FishRule().rule(), limit=limit)
        shown = page.evaluate(DRAW, [np.radians(degrees).tolist(), limit])
        # Matplotlib rounds to 256 shades.
        np.testing.assert_allclose(shown, report.to_rgba(degrees, bytes=True)[:, :3], atol=4)


def test_serving_the_colours_does_not_import_matplotlib():
    script = "import sys, sspp_mesa.explorer.server.serving; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
