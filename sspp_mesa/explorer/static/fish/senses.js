// What the watched fish senses, and what its brain makes of that.

import { faded, stroke, text, theme } from "../canvas.js";
import { placeholder } from "../chart.js";
import { clamp, number } from "../dom.js";
import { fishShape } from "./views.js";

const OUTPUTS = [["dive", "climb"], ["slow", "fast"], ["left", "right"]];
const ROW = 17; // px

export function drawSenses(context, width, height, { life, time }) {
  const values = life.senses(Math.floor(time));
  if (!values) return placeholder(context, width, height, "Fetching its senses…");
  const [vertical, forward, yaw] = values.subarray(life.inputs.length);
  const room = height - OUTPUTS.length * ROW - 6;
  if (life.inputs.includes("front")) {
    lateralLine(context, values, width * 0.24, room, width * 0.46);
    retina(context, values.subarray(6, life.inputs.length), width * 0.76, width * 0.44, room);
  } else {
    const tall = room / life.inputs.length;
    life.inputs.forEach((name, k) => signedBar(context, values[k], [name, ""], (k + 0.5) * tall, 120, width - 8, theme.accent));
  }
  [vertical, forward, -yaw].forEach((value, k) => signedBar(context, value, OUTPUTS[k], room + 6 + (k + 0.5) * ROW, 40, width - 40, theme.warm));
}

/** A sum's share of full shade. Sums have no upper limit, so it only nears 1. */
const shade = (value) => 1 - Math.exp(-0.8 * value);

function cell(context, value, x, y, width, height, label = "") {
  context.beginPath();
  context.roundRect(x + 1, y + 1, width - 2, height - 2, 4);
  for (const colour of [theme.line, faded(theme.accent, shade(value))]) (context.fillStyle = colour), context.fill();
  const words = [label, value < 0.005 ? "" : number(value, value < 10 ? 2 : 0)].join(" ").trim();
  if (height < 11 || width < 5.5 * words.length) return; // its shade must do
  text(context, words, x + width / 2, y + height / 2 + 0.5, { size: 11, colour: shade(value) > 0.7 ? theme.card : theme.ink });
}

/** The width and height of a cell, in a grid of three by four. A low card flattens it, so that its number still fits. */
function cellSize(wide, room) {
  const tall = Math.min(wide / 3, (room - 22) / 4);
  return [Math.min(wide / 3, Math.max(tall, 44)), tall];
}

function lateralLine(context, [front, back, left, right, top, bottom], middle, room, wide) {
  text(context, "Lateral line", middle, 8, { weight: 500 });
  const [across, size] = cellSize(wide, room);
  const [x, y] = [middle - 1.5 * across, 20];
  for (const [value, column, row] of [[front, 1, 0], [left, 0, 1], [right, 2, 1], [back, 1, 2]]) {
    cell(context, value, x + column * across, y + row * size, across, size);
  }
  fishShape(context, middle, y + 1.45 * size, size * 0.62, -Math.PI / 2, theme.warm);
  cell(context, top, x, y + 3.15 * size, 1.5 * across, 0.85 * size, "↑");
  cell(context, bottom, middle, y + 3.15 * size, 1.5 * across, 0.85 * size, "↓");
}

function retina(context, patches, middle, wide, room) {
  text(context, "Retina, looking ahead", middle, 8, { weight: 500 });
  const [across, size] = cellSize(wide, room);
  const [x, y] = [middle - 1.5 * across, 20];
  for (let k = 0; k < 9; k++) cell(context, patches[k], x + (k % 3) * across, y + Math.floor(k / 3) * size, across, size);
  const rear = patches.subarray(9);
  const count = Math.sqrt(rear.length);
  const [each, tall] = [(3 * across) / count, (0.85 * size) / count];
  rear.forEach((value, k) => cell(context, value, x + (k % count) * each, y + 3.15 * size + Math.floor(k / count) * tall, each, tall, "behind"));
}

function signedBar(context, value, [low, high], y, left, right, colour) {
  const middle = (left + right) / 2;
  stroke(context, [[left, y], [right, y]], theme.line, 6);
  stroke(context, [[middle, y], [middle + (clamp(value, -1, 1) * (right - left)) / 2, y]], colour, 6);
  text(context, low, left - 8, y, { align: "right", size: 11 });
  text(context, high, right + 8, y, { align: "left", size: 11 });
}
