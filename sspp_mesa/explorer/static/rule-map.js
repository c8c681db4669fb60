// Maps over angle and distance to the wall: rules, and anything else on the same grid.

import { blend, channels, disc, faded, stroke, text, theme } from "./canvas.js";
import { axes } from "./chart.js";
import { clamp, degrees, h, number } from "./dom.js";
import { NO_DATA, TURN_COLOURS, TURN_CYCLE } from "./turn-colours.js"; // no such file: it is served from plots/turn_colours.py

const SHADES = 360;
const GREY = [...channels(NO_DATA), 255];
const images = new WeakMap();

/** Red turns right and blue left, up to `limit` degrees, and half-turns look alike: the report's scale, in either theme. */
function turnScale(limit = 180) {
  const end = (limit * Math.PI) / 180;
  const marks = [[`${limit}°`, "left"], ["0°"], [`${limit}°`, "right"]];
  const colours = limit === 180 ? TURN_CYCLE : TURN_COLOURS;
  return { colour: (turn) => blend(colours, 0.5 + turn / (2 * end)), range: [-end, end], marks, key: limit };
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
    pixels.data.set(shades[Math.round(SHADES * clamp((values[i] - low) / (high - low), 0, 1))] ?? GREY, at);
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
  if (rule.caveat && !bare) text(context, `Shown ${rule.caveat}`, plot.left + 6, plot.top + 10, { align: "left", colour: theme.ink, halo: theme.card });
  return plot;
}

/** The agent's present point, with its last few. Each mark is both dark and light, as a map has both in either theme. */
export function markState(context, plot, rows, step, reach) {
  const at = (i) => [plot.x(degrees(rows.wall_angle[i])), plot.y(Math.min(rows.wall_distance[i], reach))];
  for (let i = Math.max(0, step - 40); i < step; i++) {
    const alpha = 0.7 - (step - i) / 70;
    disc(context, ...at(i), 2.5, faded("#000000", alpha), faded("#ffffff", alpha), 1);
  }
  const [x, y] = at(step);
  const guides = [[plot.left, y], [x, y], [x, plot.bottom]];
  stroke(context, guides, faded("#ffffff", 0.55));
  stroke(context, guides, faded("#000000", 0.7), 1, [3, 3]);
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
