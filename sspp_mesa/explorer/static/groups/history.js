// How each world's brain behaved, over the generations.

import { stroke, text, theme } from "../canvas.js";
import { axes, curve, placeholder } from "../chart.js";

export const MEASURES = {
  polarisation: ["Aligned", "Polarisation"],
  neighbour_distance: ["Apart", "Nearest (bodies)"],
  catches: ["Caught", "Catches a round"],
};

/** `worlds` are [world, colour] pairs. Curves end at generation `known`, and `shown` is marked. Returns the plot. */
export function drawHistory(context, width, height, worlds, { measure, known, shown }) {
  const evolved = worlds.filter(([world]) => world.count);
  if (!evolved.length) return placeholder(context, width, height, "Press Start to evolve from random brains");
  const rowsOf = (world) => world.measured.filter((row) => row.number <= known && row[measure] != null);
  const values = evolved.flatMap(([world]) => rowsOf(world).map((row) => row[measure]));
  if (!values.length) return placeholder(context, width, height, "There is none to measure in this world");
  const plot = axes(context, width, height, {
    x: { range: [0, Math.max(1, ...evolved.map(([world]) => world.count - 1))], label: "Generation", whole: true },
    y: { range: [0, measure === "polarisation" ? 1 : 1.05 * Math.max(...values) || 1], label: MEASURES[measure][1] },
    margin: { left: 46 },
  });
  for (const [world, colour] of evolved) {
    if (measure === "polarisation") {
      stroke(context, [plot.left, plot.right].map((x) => [x, plot.y(world.chance)]), theme.faint, 1, [2, 4]);
      text(context, "chance", plot.right, plot.y(world.chance) - 7, { align: "right", size: 11 });
    }
    const rows = rowsOf(world);
    curve(context, plot, rows.map((row) => row[measure]), colour, { xs: rows.map((row) => row.number) });
  }
  stroke(context, [[plot.x(shown), plot.top], [plot.x(shown), plot.bottom]], theme.soft);
  return plot;
}
