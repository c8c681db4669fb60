// Maps over angle and distance to the wall: rules, and anything else on the same grid.

import { blend, disc, faded, stroke, text, theme } from "./canvas.js";
import { axes } from "./chart.js";
import { clamp, degrees, h, number } from "./dom.js";

const SHADES = 360;
const NO_DATA = [140, 140, 140, 70];
const images = new WeakMap();

/** Red turns right and blue left, as in the paper. The curve lets small turns show. */
function turnScale(limit = 180) {
  const colours = theme.dark
    ? ["#ec6a58", "#b04640", "#66302f", "#1d212c", "#24466e", "#3474b8", "#5aabf5"]
    : ["#a82430", "#dd6450", "#f6bba2", "#f9f8f5", "#abd0e9", "#4c93cc", "#1c539b"];
  const share = (turn) => 0.5 + 0.5 * Math.sign(turn) * Math.min(1, Math.abs(degrees(turn)) / limit) ** 0.7;
  const end = (limit * Math.PI) / 180;
  const marks = [[`${limit}°`, "left"], ["0°"], [`${limit}°`, "right"]];
  return { colour: (turn) => blend(colours, share(turn)), range: [-end, end], marks, key: limit };
}

/** From the floor's colour at 0 to a strong one at `most`. `marks` label the top and the bottom. */
export function amountScale(most, marks) {
  const colours = theme.dark ? ["#1d212c", "#7a5a1e", "#ffd166"] : ["#fbf9f2", "#f2c14e", "#6b3f05"];
  return { colour: (value) => blend(colours, value / most), range: [0, most], marks, key: "amount" };
}

/** A (distances, angles) array as a small image, with the wall at the bottom. It is made once for each theme. */
export function mapImage(values, scale, [rows, columns] = values.shape) {
  const key = `${scale.key} ${theme.dark}`;
  if (images.get(values)?.key === key) return images.get(values);
  const pixels = new ImageData(columns, rows);
  const [low, high] = scale.range;
  const shades = Array.from({ length: SHADES + 1 }, (_, i) => [...scale.colour(low + ((high - low) * i) / SHADES), 255]);
  for (let i = 0; i < rows * columns; i++) {
    const at = 4 * ((rows - 1 - Math.floor(i / columns)) * columns + (i % columns));
    pixels.data.set(shades[Math.round(SHADES * clamp((values[i] - low) / (high - low), 0, 1))] ?? NO_DATA, at);
  }
  const image = Object.assign(h("canvas", { width: columns, height: rows }), { key });
  image.getContext("2d").putImageData(pixels, 0, 0);
  images.set(values, image);
  return image;
}

/** Draw `rule.turn`, or other `values` on their own `scale`. NaN is grey. `bare` leaves out the key and the titles.
 * Returns the plot, as `axes` does, in degrees and px. */
export function drawRule(context, width, height, rule, { limit, values = rule.turn, scale = turnScale(limit), bare } = {}) {
  const narrow = width < 330;
  const plot = axes(context, width, height, {
    x: {
      range: [-180, 180],
      ticks: narrow ? [-90, 0, 90] : [-180, -90, 0, 90, 180],
      format: (angle) => `${number(angle)}°`,
      label: bare ? "" : width < 470 ? "Angle to the wall" : "wall on the left   ←   Angle to the wall   →   wall on the right",
    },
    y: { range: [0, rule.reach], label: bare ? "" : height < 190 ? "Distance (px)" : "Distance to the wall (px)" },
    grid: false,
    margin: bare ? { left: 28, right: 2, top: 6, bottom: 20 } : { left: 46, right: 58 },
  });
  const box = [plot.left, plot.top, plot.right - plot.left, plot.bottom - plot.top];
  context.imageSmoothingEnabled = false;
  context.drawImage(mapImage(values, scale), ...box);
  context.imageSmoothingEnabled = true;
  context.strokeStyle = theme.line;
  context.lineWidth = 1;
  context.strokeRect(...box);
  if (!bare) drawKey(context, plot, scale);
  return plot;
}

/** The agent's present point, with its last few. */
export function markState(context, plot, rows, step, reach) {
  const at = (i) => [plot.x(degrees(rows.wall_angle[i])), plot.y(Math.min(rows.wall_distance[i], reach))];
  for (let i = Math.max(0, step - 40); i < step; i++) disc(context, ...at(i), 2, faded(theme.ink, 0.6 - (step - i) / 80));
  const [x, y] = at(step);
  stroke(context, [[plot.left, y], [x, y], [x, plot.bottom]], faded(theme.ink, 0.55), 1, [3, 3]);
  disc(context, x, y, 7.5, theme.card);
  disc(context, x, y, 5, theme.warm, theme.ink);
  return [x, y];
}

function drawKey(context, { right, top, bottom }, { colour, range: [low, high], marks }) {
  const gradient = context.createLinearGradient(0, bottom, 0, top);
  for (let i = 0; i <= 24; i++) gradient.addColorStop(i / 24, `rgb(${colour(low + ((high - low) * i) / 24)})`);
  context.fillStyle = gradient;
  context.fillRect(right + 10, top, 10, bottom - top);
  marks.forEach((lines, i) => {
    const share = i / (marks.length - 1);
    const y = top + 5 + share * (bottom - top - 10 - 12 * (lines.length - 1));
    lines.forEach((line, k) => text(context, line, right + 24, y + 12 * k, { align: "left", size: 11 }));
  });
}
