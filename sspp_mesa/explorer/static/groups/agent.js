// The picked agent: what its brain is told, and how it turns for a neighbour.

import { drawAgent } from "../arena.js";
import { blend, disc, stroke, text, theme } from "../canvas.js";
import { axes } from "../chart.js";
import { degrees, number } from "../dom.js";
import { mapImage } from "../rule-map.js";
import { TURN_COLOURS } from "../turn-colours.js";

const CUES = [
  ["wall", "Wall", "soft"],
  ["centre", "Others' centre", "accent"],
  ["heading", "Their heading", "good"],
  ["neighbour", "Nearest", "negative"],
  ["hunter", "Hunter", "bad"],
];
const PARTS = [["attraction", "Attraction", "Where it is"], ["alignment", "Alignment", "Which way it faces"]];

/** Each cue as a line from the agent, which faces up. The circle is a length of 1. */
export function drawCues(context, width, height, tank, time, picked) {
  const { inputs } = tank.frame(time);
  const input = (name) => inputs[picked * tank.inputs.length + tank.inputs.indexOf(name)] / tank.fullInput;
  const radius = Math.min(height, width - 130) / 2 - 5;
  const [x, y] = [Math.max(radius + 4, (width - 130) / 2), height / 2];
  disc(context, x, y, radius, theme.floor, theme.line, 1);
  const line = (row) => y + (row - 2.5) * Math.min(22, height / 6.2);
  const left = x + radius + 12;
  CUES.forEach(([name, label, colour], row) => {
    const [ahead, aside] = [input(`${name}_ahead`), input(`${name}_left`)];
    const tip = [x - radius * aside, y - radius * ahead];
    stroke(context, [[x, y], tip], theme[colour], 2.5);
    disc(context, ...tip, 3.5, theme[colour]);
    text(context, label, left, line(row), { align: "left", colour: theme[colour], weight: 500 });
    text(context, number(Math.hypot(ahead, aside), 2), left + 116, line(row), { align: "right" });
  });
  drawAgent(context, x, y, Math.PI / 2, 8, theme.warm);
  const turn = Math.round(degrees(tank.agent(time, picked)[3]));
  const words = turn ? `Turns ${Math.abs(turn)}° ${turn > 0 ? "left" : "right"}` : "Goes straight";
  text(context, words, left, line(5), { align: "left", colour: theme.ink, weight: 700 });
}

/** The end of both maps' scale: their sharpest turn, up to a round number of degrees. */
export function mapLimit(maps) {
  const sharpest = Math.max(...PARTS.flatMap(([part]) => [...maps[part]].filter(Number.isFinite).map(Math.abs)));
  return Math.max(5, 5 * Math.ceil(degrees(sharpest) / 5));
}

/** Both maps, each with a dot for the picked agent's nearest neighbour. */
export function drawMaps(context, width, height, maps, tank, time, picked) {
  const end = (maps.limit * Math.PI) / 180;
  const scale = { colour: (turn) => blend(TURN_COLOURS, 0.5 + turn / (2 * end)), range: [-end, end], key: maps.limit };
  const [x, y, heading] = tank.agent(time, picked);
  const other = tank.agent(time, tank.nearest(time, x, y, picked));
  const distance = Math.hypot(other[0] - x, other[1] - y) / tank.body;
  const angles = [Math.atan2(other[1] - y, other[0] - x) - heading, other[2] - heading];
  const [left, gap] = [34, 10];
  const each = (width - left - gap) / 2;
  PARTS.forEach(([part, title, label], i) => {
    const plot = axes(context, width, height, {
      x: { range: [180, -180], ticks: [90, -90], format: (angle) => (angle > 0 ? "left" : "right") },
      y: { range: [0, maps.reach], ticks: i ? [] : [0, maps.reach / 2, maps.reach], label: i ? "" : "Bodies away" },
      grid: false,
      margin: { left: left + i * (each + gap), right: (1 - i) * (each + gap), top: 18, bottom: 34 },
    });
    context.imageSmoothingEnabled = false;
    context.drawImage(mapImage(maps[part], scale), plot.left, plot.top, each, plot.bottom - plot.top);
    text(context, title, plot.x(0), 8, { colour: theme.ink, weight: 500 });
    text(context, label, plot.x(0), height - 7);
    const angle = degrees(Math.atan2(Math.sin(angles[i]), Math.cos(angles[i])));
    if (tank.count > 1 && distance <= maps.reach) disc(context, plot.x(angle), plot.y(distance), 4, "#ffffff", "#000000");
  });
}
