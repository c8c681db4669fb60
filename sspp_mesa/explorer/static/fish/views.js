// The group from above and from the side, and its order over time.

import { disc, faded, stroke, text, theme } from "../canvas.js";
import { axes, curve, ticks } from "../chart.js";
import { number } from "../dom.js";

const TRAIL = 90; // steps
const CLOSEST = 11; // bodies from the centre of the view to its nearer edge
const MOST_POINTS = 12_000; // in all the trails of one frame

/** Where the world falls on a canvas of this size: `scale` is in px a body. Both views use the top view's. */
export function camera(life, time, whole, width, height) {
  const [x, y, reach] = life.tank ? [0, 0, life.tank * 0.9] : whole ? life.overview(time) : life.camera(time);
  const scale = Math.min(width, height) / 2 / Math.max(CLOSEST, 1.15 * reach + 1);
  return { scale, x: (value) => width / 2 + (value - x) * scale, y: (value) => height / 2 - (value - y) * scale, centre: [x, y] };
}

export function drawTop(context, width, height, { life, time, whole, watched, blind }, view) {
  water(context, width, height);
  // The grid is fixed to the water, so a group that travels is seen to, though the camera goes with it.
  const span = Math.max(width, height) / 2 / view.scale;
  const [xs, ys] = view.centre.map((middle) => ticks(middle - span, middle + span, 8));
  for (const x of xs) stroke(context, [[view.x(x), 0], [view.x(x), height]], theme.line);
  for (const y of ys) stroke(context, [[0, view.y(y)], [width, view.y(y)]], theme.line);
  if (life.tank) disc(context, view.x(0), view.y(0), life.tank * view.scale, null, theme.soft, 2);
  const project = ([x, y]) => [view.x(x), view.y(y)];
  if (life.inputs.includes("level centre") && !blind && !whole) retinaColumns(context, project, life.place(time, watched));
  drawGroup(context, life, time, whole, watched, project, (place) => [view.scale, -place[3], 1]);
  const side = xs[1] - xs[0];
  text(context, `Grid: ${number(side)} ${side === 1 ? "body" : "bodies"}`, 10, height - 13, { align: "left", halo: theme.floor });
  if (blind) text(context, "Blind to each other", width - 10, 15, { align: "right", colour: theme.bad, weight: 500, halo: theme.floor });
}

export function drawSide(context, width, height, { life, time, whole, watched }, view) {
  water(context, width, height);
  const level = (z) => height - 4 - (z / life.depth) * (height - 8);
  stroke(context, [[0, level(life.depth)], [width, level(life.depth)]], faded(theme.accent, 0.6), 2);
  stroke(context, [[0, level(0)], [width, level(0)]], theme.faint, 2);
  text(context, "Surface", 10, 16, { align: "left" });
  text(context, `Bed, ${life.depth} bodies down`, 10, height - 16, { align: "left" });
  const size = Math.min(view.scale, 11);
  const pose = ([, , , heading]) => [size, Math.cos(heading) < 0 ? Math.PI : 0, Math.max(0.35, Math.abs(Math.cos(heading)))];
  drawGroup(context, life, time, whole, watched, ([x, , z]) => [view.x(x), level(z)], pose);
}

export function drawOrder(context, width, height, { life, time, events }) {
  const plot = axes(context, width, height, {
    x: { range: [0, life.steps] },
    y: { range: [0, 1], ticks: [0, 0.5, 1] },
    margin: { left: 30, right: 18, bottom: 20 },
  });
  for (const [step] of events) stroke(context, [[plot.x(step), plot.top], [plot.x(step), plot.bottom]], theme.faint, 1, [3, 3]);
  const xs = [...Array.from({ length: Math.ceil(time / 4) }, (_, i) => 4 * i), Math.floor(time)];
  for (const [name, colour] of [["milling", theme.warm], ["polarisation", theme.accent]]) {
    curve(context, plot, xs.map((step) => life.measure(step, name)), colour, { xs, width: 1.6 });
  }
}

/** A fish whose body is `size` px across, at (x, y). `stretch` shortens one that is seen end on. */
export function fishShape(context, x, y, size, angle, colour, stretch = 1) {
  context.save();
  context.translate(x, y);
  context.rotate(angle);
  context.scale(size * stretch, size);
  context.beginPath();
  context.moveTo(0.62, 0);
  context.bezierCurveTo(0.45, 0.36, -0.1, 0.36, -0.5, 0.05);
  context.lineTo(-0.8, 0.28);
  context.lineTo(-0.8, -0.28);
  context.lineTo(-0.5, -0.05);
  context.bezierCurveTo(-0.1, -0.36, 0.45, -0.36, 0.62, 0);
  context.fillStyle = colour;
  context.fill();
  context.restore();
}

function water(context, width, height) {
  context.fillStyle = theme.floor;
  context.fillRect(0, 0, width, height);
}

function drawGroup(context, life, time, whole, watched, project, pose) {
  const last = Math.floor(time);
  const first = whole ? 0 : Math.max(0, last - TRAIL);
  const stride = Math.max(2, Math.ceil(((last - first) * life.fish) / MOST_POINTS));
  const others = Array.from({ length: life.fish }, (_, i) => i).filter((i) => i !== watched);
  const colour = (i) => (i === watched ? theme.warm : theme.accent);
  for (const i of [...others, watched]) {
    const points = [];
    for (let step = Math.ceil(first / stride) * stride; step <= last; step += stride) points.push(project(life.at(step, i)));
    stroke(context, [...points, project(life.place(time, i))], faded(colour(i), i === watched ? 0.5 : life.fish > 20 ? 0.15 : 0.3), 1.2);
  }
  for (const i of [...others, watched]) {
    const place = life.place(time, i);
    const [size, angle, stretch] = pose(place);
    fishShape(context, ...project(place), Math.max(size, 8), angle, colour(i), stretch);
  }
}

/** The borders of the watched fish's three columns of patches. */
function retinaColumns(context, project, place) {
  const [x, y] = project(place);
  for (const degrees of [-90, -30, 30, 90]) {
    const angle = -place[3] + (degrees * Math.PI) / 180;
    stroke(context, [[x, y], [x + 110 * Math.cos(angle), y + 110 * Math.sin(angle)]], faded(theme.warm, 0.45), 1, [2, 4]);
  }
}
