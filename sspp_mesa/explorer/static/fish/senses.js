// What the watched fish senses, and what its brain makes of that.

import { faded, stroke, text, theme } from "../canvas.js";
import { clamp, number } from "../dom.js";
import { fishShape } from "./views.js";

const OUTPUTS = [["dive", "climb"], ["slow", "fast"], ["left", "right"]];
const ROW = 17; // px

export function drawSenses(context, width, height, { life, time }) {
  const values = life.senses(Math.floor(time));
  const [vertical, forward, yaw] = values.subarray(life.inputs.length);
  const room = height - OUTPUTS.length * ROW - 6;
  if (life.inputs.includes("front")) {
    lateralLine(context, values, width * 0.24, room, Math.min(width * 0.46, room - 20));
    retina(context, values.subarray(6, life.inputs.length), width * 0.76, Math.min(width * 0.44, (room - 22) * 0.75));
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
  text(context, words, x + width / 2, y + height / 2 + 0.5, { size: 11, colour: shade(value) > 0.7 ? theme.card : theme.ink });
}

function lateralLine(context, [front, back, left, right, top, bottom], middle, room, wide) {
  text(context, "Lateral line", middle, 8, { weight: 500 });
  const size = Math.min(wide / 3, (room - 22) / 4);
  const [x, y] = [middle - 1.5 * size, 20];
  for (const [value, column, row] of [[front, 1, 0], [left, 0, 1], [right, 2, 1], [back, 1, 2]]) {
    cell(context, value, x + column * size, y + row * size, size, size);
  }
  fishShape(context, middle, y + 1.45 * size, size * 0.62, -Math.PI / 2, theme.warm);
  cell(context, top, x, y + 3.15 * size, 1.5 * size, 0.85 * size, "↑");
  cell(context, bottom, middle, y + 3.15 * size, 1.5 * size, 0.85 * size, "↓");
}

function retina(context, patches, middle, wide) {
  text(context, "Retina, looking ahead", middle, 8, { weight: 500 });
  const size = wide / 3;
  const [x, y] = [middle - wide / 2, 20];
  for (let k = 0; k < 9; k++) cell(context, patches[k], x + (k % 3) * size, y + Math.floor(k / 3) * size, size, size);
  const rear = patches.subarray(9);
  const across = Math.sqrt(rear.length);
  const [each, tall] = [wide / across, (0.85 * size) / across];
  rear.forEach((value, k) => cell(context, value, x + (k % across) * each, y + 3.15 * size + Math.floor(k / across) * tall, each, tall, "behind"));
}

function signedBar(context, value, [low, high], y, left, right, colour) {
  const middle = (left + right) / 2;
  stroke(context, [[left, y], [right, y]], theme.line, 6);
  stroke(context, [[middle, y], [middle + (clamp(value, -1, 1) * (right - left)) / 2, y]], colour, 6);
  text(context, low, left - 8, y, { align: "right", size: 11 });
  text(context, high, right + 8, y, { align: "left", size: 11 });
}
