// The arena, and lives in it. Lengths are the model's px, with y up.

import { blend, disc, faded, stroke, text, theme } from "./canvas.js";
import { degrees, h, number } from "./dom.js";

const BANDS = 16; // colours along a trail

/** Steps a second at which an agent is easy to follow. */
export const pace = (arena) => Math.min(90, Math.max(5, (0.45 * Math.max(arena.width, arena.height)) / arena.speed));

/** Where an arena lies on a canvas. */
export class Floor {
  constructor(arena, width, height, margin = 6) {
    this.arena = arena;
    this.zoom = Math.min((width - 2 * margin) / arena.width, (height - 2 * margin) / arena.height);
    this.left = (width - arena.width * this.zoom) / 2;
    this.bottom = (height + arena.height * this.zoom) / 2;
    this.outline = new Path2D();
    for (const ring of arena.rings) {
      ring.forEach((corner, i) => this.outline[i ? "lineTo" : "moveTo"](...this.at(...corner)));
      this.outline.closePath();
    }
  }

  at(x, y) {
    return [this.left + x * this.zoom, this.bottom - y * this.zoom];
  }

  back(x, y) {
    return [(x - this.left) / this.zoom, (this.bottom - y) / this.zoom];
  }

  fill(context) {
    context.fillStyle = theme.floor;
    context.fill(this.outline, "evenodd");
  }

  drawWalls(context) {
    context.strokeStyle = theme.dark ? theme.soft : theme.ink;
    context.lineWidth = this.zoom * this.arena.width > 250 ? 2.5 : 1.5;
    context.stroke(this.outline);
  }
}

/** One life on a canvas. What does not move is kept on a layer, so a frame costs the same at any step. */
export class LifeView {
  #layer = h("canvas");
  #key = null;
  #drawn = -1;
  #seen = new Set();

  /** `rows` holds a column an array, filled up to the step that is drawn; `last` is the life's last step. */
  show(arena, rows, last) {
    Object.assign(this, { arena, rows, last, dies: last < arena.steps });
    this.#key = null;
  }

  /** The agent's [x, y, heading] at a time between steps. It turns first, then moves. */
  pose(time) {
    const { x, y, heading, turn, contacts } = this.rows;
    const step = Math.min(Math.floor(time), this.last);
    const part = step < this.last ? time - step : 0;
    const mix = (values) => values[step] + (part && part * (values[step + 1] - values[step]));
    const slides = part && contacts?.[step + 1] > contacts?.[step]; // then the wall, and not the turn, sets its course
    return [mix(x), mix(y), slides ? heading[step + 1] : heading[step] + turn[step] * Math.min(1, 4 * part)];
  }

  /** `senses` adds the ray to the wall; `ahead` is the last step of a faint path to come. */
  draw(context, width, height, scale, time, { senses = false, ahead = 0 } = {}) {
    const step = Math.min(Math.floor(time), this.last);
    this.#keepLayer(width, height, scale, step);
    context.drawImage(this.#layer, 0, 0, this.#layer.width / scale, this.#layer.height / scale);
    const { floor } = this;
    const size = Math.min(1, Math.max(0.5, Math.min(width, height) / 460));
    const span = Math.round(Math.min(600, (4 * Math.max(this.arena.width, this.arena.height)) / this.arena.speed));
    const [x, y, heading] = this.pose(time);
    const here = floor.at(x, y);
    if (ahead > step) stroke(context, [here, ...this.#points(step + 1, Math.min(ahead, step + span))], faded(theme.soft, 0.55), 1.2, [2, 4]);
    this.#drawTrail(context, Math.max(0, step - span), step, here, size);
    if (this.dies && (time >= this.last || (ahead >= this.last && this.last <= step + span))) this.#drawDeath(context, size);
    if (senses) this.#drawSenses(context, step, width);
    drawAgent(context, ...here, heading, 12 * size, this.dies && time >= this.last ? theme.faint : theme.warm);
  }

  #points(from, to) {
    return Array.from({ length: Math.max(0, to - from + 1) }, (_, i) => this.floor.at(this.rows.x[from + i], this.rows.y[from + i]));
  }

  #keepLayer(width, height, scale, step) {
    const context = this.#layer.getContext("2d", { alpha: false });
    const key = [width, height, scale, theme.dark].join();
    if (key !== this.#key || step < this.#drawn) {
      Object.assign(this.#layer, { width: Math.round(width * scale), height: Math.round(height * scale) });
      [this.#key, this.#drawn, this.#seen] = [key, -1, new Set()];
      this.floor = new Floor(this.arena, width, height);
      context.scale(scale, scale);
      context.fillStyle = theme.card;
      context.fillRect(0, 0, width + 1, height + 1);
      this.floor.fill(context);
      this.floor.drawWalls(context);
      context.clip(this.floor.outline, "evenodd");
    }
    const { cell, width: across, height: up } = this.arena;
    const side = cell * this.floor.zoom;
    const gap = side > 8 ? 0.75 : 0;
    context.fillStyle = faded(theme.accent, theme.dark ? 0.17 : 0.13);
    for (let i = this.#drawn + 1; i <= step; i++) {
      const [column, row] = [[this.rows.x[i], across], [this.rows.y[i], up]].map(([at, end]) => Math.floor(Math.min(at, end - 1e-3) / cell));
      if (this.#seen.has(column + 1000 * row)) continue;
      this.#seen.add(column + 1000 * row);
      const [left, top] = this.floor.at(column * cell, (row + 1) * cell);
      context.fillRect(left + gap, top + gap, side - 2 * gap, side - 2 * gap);
    }
    context.strokeStyle = faded(theme.accent, 0.13);
    context.lineWidth = 0.7;
    for (let i = Math.max(1, this.#drawn + 1); i <= step; i++) {
      context.beginPath(); // one by one, so that a step looks the same however it was reached
      for (const point of this.#points(i - 1, i)) context.lineTo(...point);
      context.stroke();
    }
    this.#drawn = step;
  }

  #drawTrail(context, from, step, here, size) {
    const points = [...this.#points(from, step), here];
    const colours = theme.dark ? ["#3d4f8f", "#8a63d2", "#e86aa6", theme.warm] : ["#a9bdee", "#7a5fd0", "#c73f8d", theme.warm];
    for (let band = 0; band < BANDS; band++) {
      const [first, end] = [band, band + 1].map((edge) => Math.floor((edge * (points.length - 1)) / BANDS));
      const share = (band + 1) / BANDS;
      if (end > first) stroke(context, points.slice(first, end + 1), `rgb(${blend(colours, share)})`, size * (1 + 2 * share));
    }
  }

  #drawDeath(context, size) {
    const { x, y, heading, turn, speed } = this.rows;
    const [i, length] = [this.last, speed?.[this.last] ?? this.arena.speed];
    const to = [x[i] + length * Math.cos(heading[i] + turn[i]), y[i] + length * Math.sin(heading[i] + turn[i])];
    const edge = [Math.min(Math.max(to[0], 0), this.arena.width), Math.min(Math.max(to[1], 0), this.arena.height)];
    stroke(context, [this.floor.at(x[i], y[i]), this.floor.at(...edge)], theme.bad, 2 * size, [3, 4]);
    drawCross(context, ...this.floor.at(...edge), 5 * size, theme.bad, 3 * size);
  }

  /** What it sensed when it chose this move: the closest wall, and its angle to it. */
  #drawSenses(context, step, width) {
    const { x, y, heading, wall_distance: distance, wall_angle: angle } = this.rows;
    const { floor, arena } = this;
    const toWall = heading[step] - angle[step];
    const from = floor.at(x[step], y[step]);
    const along = (direction, length) => [from[0] + length * Math.cos(direction), from[1] - length * Math.sin(direction)];
    const length = distance[step] * floor.zoom;
    const unseen = arena.range !== null && distance[step] > arena.range;
    if (arena.range !== null) disc(context, ...from, arena.range * floor.zoom, null, faded(theme.good, 0.5), 1);
    const colour = unseen ? theme.faint : theme.good;
    stroke(context, [from, along(toWall, length)], colour, 2, unseen ? [4, 5] : []);
    disc(context, ...along(toWall, length), 4, colour);
    context.beginPath();
    context.moveTo(...from);
    context.arc(...from, 28, -toWall, -heading[step], angle[step] > 0);
    context.fillStyle = faded(colour, 0.25);
    context.fill();
    const words = unseen ? "wall out of range" : `${number(distance[step])} px, ${number(degrees(angle[step]))}°`;
    const [labelX, labelY] = length > 110 ? along(toWall, length * 0.62) : along(toWall, -58);
    const style = { colour: unseen ? theme.soft : theme.good, size: 14, weight: 700, halo: theme.floor };
    const lift = length > 110 ? 14 * Math.cos(toWall) ** 2 : 0; // or a level ray shows through as a minus sign
    text(context, words, Math.min(Math.max(labelX, 56), width - 56), labelY - lift, style);
  }
}

export function drawAgent(context, x, y, heading, size, colour) {
  context.beginPath();
  for (const [angle, reach] of [[0, 1.15], [2.5, 1], [Math.PI, 0.4], [-2.5, 1]]) {
    context.lineTo(x + size * reach * Math.cos(heading + angle), y - size * reach * Math.sin(heading + angle));
  }
  context.closePath();
  context.strokeStyle = theme.card;
  context.lineWidth = 3;
  context.stroke();
  context.fillStyle = colour;
  context.fill();
}

function drawCross(context, x, y, size, colour, width) {
  stroke(context, [[x - size, y - size], [x + size, y + size]], colour, width);
  stroke(context, [[x - size, y + size], [x + size, y - size]], colour, width);
}
