// A few hundred agents of one generation, living the rounds that they were scored on.

import { drawAgent, Floor } from "../arena.js";
import { faded, theme } from "../canvas.js";
import { clamp } from "../dom.js";

const TAIL = 0.45; // frames

/** Draw the swarm at `time`, in steps. Returns how many are alive. */
export function drawSwarm(context, width, height, arena, swarm, time) {
  const floor = new Floor(arena, width, height, 8);
  floor.fill(context);
  floor.drawWalls(context);
  if (!swarm) return 0;
  const { places, last, exit, stride, steps } = swarm;
  const [frames, agents] = places.shape;
  const unit = Math.max(arena.width, arena.height) / 65535;
  const at = (agent, frame) => {
    const whole = clamp(Math.floor(frame), 0, frames - 2);
    const [i, part] = [2 * (whole * agents + agent), clamp(frame - whole, 0, 1)];
    const mix = (k) => (places[i + k] + part * (places[i + 2 * agents + k] - places[i + k])) * unit;
    return floor.at(mix(0), mix(1));
  };
  const [tails, heads, crosses] = [new Path2D(), new Path2D(), new Path2D()];
  const frame = time / stride;
  let alive = 0;
  for (let agent = 0; agent < agents; agent++) {
    let [x, y] = at(agent, frame);
    const dying = last[agent] < steps ? time - last[agent] : 0; // how far through its fatal move it is
    if (dying > 0) {
      const length = Math.min(dying, 1) * arena.speed * floor.zoom;
      const [[left, bottom], [right, top]] = [floor.at(0, 0), floor.at(arena.width, arena.height)];
      [x, y] = [clamp(x + length * Math.cos(exit[agent]), left, right), clamp(y - length * Math.sin(exit[agent]), top, bottom)];
    }
    if (dying >= 1) {
      for (const side of [-3, 3]) crosses.moveTo(x - 3, y - side), crosses.lineTo(x + 3, y + side);
      continue;
    }
    alive++;
    tails.moveTo(...at(agent, frame - TAIL));
    if (frame % 1 < TAIL) tails.lineTo(...at(agent, Math.floor(frame)));
    tails.lineTo(x, y);
    heads.roundRect(x - 2.2, y - 2.2, 4.4, 4.4, 2.2);
  }
  context.lineCap = "butt";
  context.lineJoin = "bevel";
  context.lineWidth = 1;
  context.strokeStyle = faded(theme.accent, 0.4);
  context.stroke(tails);
  context.strokeStyle = theme.bad;
  context.stroke(crosses);
  context.fillStyle = theme.accent;
  context.fill(heads);
  if (time < last[0] + 1) {
    const [[x0, y0], [x1, y1]] = [at(0, Math.min(Math.floor(frame), frames - 2)), at(0, Math.floor(frame) + 1)];
    drawAgent(context, ...at(0, frame), Math.atan2(y0 - y1, x1 - x0), 10, theme.warm);
  }
  return alive;
}
