// How a run's scores went: the learning curve, and the spread within one generation.

import { disc, faded, stroke, theme } from "../canvas.js";
import { axes, band, bars, curve, placeholder } from "../chart.js";
import { clamp, number } from "../dom.js";

const BINS = 32;
const LINEAR_WITHIN = 100; // points of zero, on a logarithmic axis

const quantile = ({ quantiles }, share) => quantiles[Math.round(share * (quantiles.length - 1))];

/** The scores to show. A few agents can be thousands of points below zero, so the range stops short of them. */
function scoreRange(generations, earlier = []) {
  const bests = [...generations, ...earlier].map((each) => each.best);
  const high = Math.max(...bests, 0);
  const lowest = Math.min(0, ...generations.map((each) => quantile(each, 0.1)));
  const low = Math.max(lowest, Math.min(-0.25 * high, 1.5 * Math.min(...bests)));
  return [low, high + 0.05 * (high - low || 1)];
}

/** An axis that shows every median. Where some lie far below zero it is logarithmic on both sides; `place` does that. */
export function scoreAxis(generations, earlier) {
  const [low, high] = scoreRange(generations, earlier);
  const lowest = Math.min(low, ...[...generations, ...earlier].map((each) => each.median));
  if (lowest >= low - (high - low)) return { range: [lowest, high], label: "Score, 4 rounds", place: (score) => score };
  const place = (score) => Math.asinh(score / LINEAR_WITHIN);
  const range = [place(1.5 * lowest), place(1.5 * high)];
  const decades = range[0] < -9 ? [1e3, 1e5, 1e7, 1e9] : [1e3, 1e4, 1e5, 1e6];
  const ticks = [0, ...decades, ...decades.map((power) => -power)].map(place).filter((at) => at >= range[0] && at <= range[1]);
  return { range, ticks, format: (at) => number(LINEAR_WITHIN * Math.sinh(at)), label: "Score (log scale)", place };
}

/** `earlier` holds the best and median scores of the run before. Returns the plot. */
export function drawLearning(context, width, height, { generations, planned, shown, earlier }) {
  if (!generations.length && !earlier.length) return placeholder(context, width, height, "Scores will climb here");
  const x = { range: [0, Math.max(1, planned - 1, earlier.length - 1)], label: "Generation", whole: true };
  const { place, ...y } = scoreAxis(generations, earlier);
  const plot = axes(context, width, height, { x, y, margin: { left: 66 } });
  const linear = plot.y;
  plot.y = (score) => linear(place(score));
  context.save();
  context.beginPath();
  context.rect(plot.left - 3, 0, width, plot.bottom + 1);
  context.clip();
  const column = (read) => generations.map(read);
  band(context, plot, column((each) => quantile(each, 0.1)), column((each) => quantile(each, 0.9)), faded(theme.accent, 0.16));
  for (const [name, colour] of [["best", theme.warm], ["median", theme.accent]]) {
    curve(context, plot, earlier.map((each) => each[name]), faded(colour, 0.75), { width: 1.3, dash: [2, 4] });
  }
  curve(context, plot, column((each) => each.median), theme.accent);
  curve(context, plot, column((each) => each.best), theme.warm);
  if (generations[shown]) {
    stroke(context, [[plot.x(shown), plot.top], [plot.x(shown), plot.bottom]], faded(theme.ink, 0.45), 1);
    disc(context, plot.x(shown), plot.y(generations[shown].best), 4, theme.warm, theme.card);
  }
  context.restore();
  return plot;
}

export function drawSpread(context, width, height, { generations, shown }) {
  if (!generations[shown]) return placeholder(context, width, height, "How many agents get each score");
  const { quantiles, best } = generations[shown];
  const [low, high] = scoreRange(generations);
  const shares = new Array(BINS).fill(0);
  for (const score of quantiles) shares[clamp(Math.floor((BINS * (score - low)) / (high - low)), 0, BINS - 1)] += 100 / quantiles.length;
  const top = [10, 20, 50, 100].find((limit) => Math.max(...shares) <= limit + 1e-6);
  const x = { range: [low, high], label: quantiles[0] < low ? "Score (first bar: all lower)" : "Score" };
  const y = { range: [0, top], ticks: [0, top / 2, top], label: "Agents", format: (share) => `${share}%` };
  const plot = axes(context, width, height, { x, y, margin: { left: 66 } });
  bars(context, plot, shares, [low, high], theme.accent);
  stroke(context, [[plot.x(best), plot.top], [plot.x(best), plot.bottom]], theme.warm, 2);
}
