// A tank from above: its food, its agents and their hunter.

import { drawAgent } from "../arena.js";
import { disc, faded, stroke, theme } from "../canvas.js";

const TAIL = 5; // steps
const FLASH = 8;
const MOST_TAILS = 100; // more are a blur, and slow to draw

export function drawWater(context, floor, tank, time, { colour, picked }) {
  const step = Math.floor(time);
  const size = Math.max(4, 0.62 * tank.body * floor.zoom);
  const poses = Array.from({ length: tank.count }, (_, i) => tank.pose(time, i));
  const tail = ([x, y], read) => [floor.at(x, y), ...Array.from({ length: TAIL }, (_, back) => floor.at(...read(step - back)))];
  floor.fill(context);
  if (tank.food) drawFood(context, floor, tank, step);
  floor.drawWalls(context);
  if (tank.count <= MOST_TAILS) poses.forEach((pose, i) => stroke(context, tail(pose, (at) => tank.agent(at, i)), faded(colour, 0.25)));
  poses.forEach(([x, y, heading], i) => {
    drawAgent(context, ...floor.at(x, y), heading, size, colour);
    const hits = (at) => tank.agent(at, i)[4];
    if (hits(step) === hits(step - FLASH)) return;
    let since = 0;
    while (hits(step - since - 1) === hits(step)) since++;
    const age = (since + time - step) / FLASH;
    disc(context, ...floor.at(x, y), size * (1.2 + 2 * age), null, faded(theme.bad, 1 - age), 2);
  });
  if (poses[picked]) {
    const [x, y, heading] = poses[picked];
    disc(context, ...floor.at(x, y), 2.2 * size, null, theme.warm);
    drawAgent(context, ...floor.at(x, y), heading, 1.15 * size, theme.warm);
  }
  if (!tank.frame(step).hunter) return;
  const hunter = tank.pose(time);
  stroke(context, tail(hunter, (at) => tank.frame(at).hunter), faded(theme.bad, 0.35), 2);
  if (tank.aim) {
    stroke(context, [floor.at(...hunter), floor.at(...tank.aim)], faded(theme.bad, 0.5), 1, [3, 4]);
    disc(context, ...floor.at(...tank.aim), 5, null, theme.bad);
  }
  drawAgent(context, ...floor.at(...hunter), hunter[2], 2 * size, theme.bad);
}

/** Green, with each cell the paler the more lately it was grazed. */
function drawFood(context, floor, tank, step) {
  const { cell, regrowth } = tank.food;
  const ages = new Map();
  for (let at = Math.max(1, tank.first, step - regrowth); at <= step; at++) {
    for (let i = 0; i < tank.count; i++) {
      const [x, y] = tank.agent(at, i);
      ages.set(Math.floor(x / cell) + 1000 * Math.floor(y / cell), step - at);
    }
  }
  context.save();
  context.fillStyle = faded(theme.good, 0.2);
  context.fill(floor.outline, "evenodd");
  context.clip(floor.outline, "evenodd");
  context.fillStyle = theme.floor;
  for (const [place, age] of ages) {
    context.globalAlpha = 1 - age / regrowth;
    context.fillRect(...floor.at((place % 1000) * cell, (Math.floor(place / 1000) + 1) * cell), cell * floor.zoom, cell * floor.zoom);
  }
  context.restore();
}
