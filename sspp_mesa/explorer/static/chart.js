// Axes and curves on a canvas.

import { disc, stroke, text, theme } from "./canvas.js";
import { number } from "./dom.js";

/** Round values within [low, high], about `count` of them. */
export function ticks(low, high, count = 4, least = 0) {
  const rough = (high - low) / count || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(least, power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.75));
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

/** Draw axes that fill the canvas. Each of `x` and `y` is { range, label, ticks?, format?, whole? }.
 * Returns the plot's edges, with `x(value)` and `y(value)` to place data, and `valueAt(x)` to go back. */
export function axes(context, width, height, { x, y, grid = true, margin = {} }) {
  const { left = 52, right = 10, top = 8, bottom = 36 } = margin;
  const plot = { left, right: width - right, top, bottom: height - bottom };
  const scale = ([low, high], from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);
  plot.x = scale(x.range, plot.left, plot.right);
  plot.y = scale(y.range, plot.bottom, plot.top);
  plot.valueAt = scale([plot.left, plot.right], ...x.range);
  const marks = (axis, count) => {
    const values = axis.ticks ?? ticks(...axis.range, Math.max(2, count), axis.whole ? 1 : 0);
    const decimals = Math.min(8, Math.max(0, -Math.floor(Math.log10(Math.abs(values[1] - values[0]) || 1) + 1e-9)));
    return values.map((value) => [value, axis.format?.(value) ?? number(value, decimals)]);
  };
  for (const [value, label] of marks(y, (plot.bottom - plot.top) / 42)) {
    const at = Math.round(plot.y(value)) + 0.5;
    if (grid) stroke(context, [[plot.left, at], [plot.right, at]], theme.line);
    text(context, label, plot.left - 6, at, { align: "right", size: 11 });
  }
  for (const [value, label] of marks(x, (plot.right - plot.left) / 70)) {
    stroke(context, [[plot.x(value), plot.bottom], [plot.x(value), plot.bottom + 3]], theme.faint);
    text(context, label, plot.x(value), plot.bottom + 12, { size: 11 });
  }
  if (grid) stroke(context, [[plot.left, plot.bottom], [plot.right, plot.bottom]], theme.faint);
  text(context, x.label ?? "", (plot.left + plot.right) / 2, height - 7);
  context.save();
  context.translate(7, (plot.top + plot.bottom) / 2);
  context.rotate(-Math.PI / 2);
  text(context, y.label ?? "", 0, 0);
  context.restore();
  return plot;
}

/** A curve through values[i] at x = i, or at xs[i]. */
export function curve(context, plot, values, colour, { width = 2, dash, xs } = {}) {
  const points = Array.from(values, (value, i) => [plot.x(xs ? xs[i] : i), plot.y(value)]);
  if (points.length === 1) disc(context, ...points[0], width, colour);
  else stroke(context, points, colour, width, dash);
}

/** The area between two curves. */
export function band(context, plot, lows, highs, colour) {
  context.beginPath();
  for (let i = 0; i < highs.length; i++) context.lineTo(plot.x(i), plot.y(highs[i]));
  for (let i = lows.length - 1; i >= 0; i--) context.lineTo(plot.x(i), plot.y(lows[i]));
  context.fillStyle = colour;
  context.fill();
}

/** A bar for each count, over equal bins that span [low, high]. */
export function bars(context, plot, counts, [low, high], colour) {
  context.fillStyle = colour;
  const edge = (i) => plot.x(low + ((high - low) * i) / counts.length);
  counts.forEach((count, i) => {
    const tall = count ? Math.max(1.5, plot.bottom - plot.y(count)) : 0;
    context.fillRect(edge(i) + 0.5, plot.bottom - tall, Math.max(1, edge(i + 1) - edge(i) - 1), tall);
  });
}

/** What an empty canvas says. */
export function placeholder(context, width, height, words) {
  text(context, words, width / 2, height / 2, { colour: theme.soft, size: 13 });
}
