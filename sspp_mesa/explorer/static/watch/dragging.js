// Placing the agent with the pointer: drag it, swing it round by the ring at its nose, or click the floor.

import { disc, stroke, theme } from "../canvas.js";

const NOSE = 46; // screen px from the agent to its ring

const nose = ([x, y], heading) => [x + NOSE * Math.cos(heading), y - NOSE * Math.sin(heading)];

export function drawHandle(context, view, time) {
  const [x, y, heading] = view.pose(time);
  const here = view.floor.at(x, y);
  stroke(context, [here, nose(here, heading)], theme.warm, 1.5, [2, 3]);
  disc(context, ...nose(here, heading), 6, theme.card, theme.warm, 2.5);
}

/** `onplace([x, y, heading])` runs all through a drag, and `ondrop(wasPlaying)` at its end. */
export function allowDragging(canvas, view, player, { onplace, ondrop }) {
  const tester = document.createElement("canvas").getContext("2d");
  let drag = null;
  const partAt = (event) => {
    if (!view.floor) return null;
    const [x, y, heading] = view.pose(Math.min(player.time, player.ready));
    const [px, py] = canvas.place(event);
    const near = ([ax, ay], reach) => Math.hypot(ax - px, ay - py) < reach;
    const here = view.floor.at(x, y);
    if (!player.playing && near(nose(here, heading), 18)) return "ring";
    return near(here, 26) ? "agent" : tester.isPointInPath(view.floor.outline, px, py, "evenodd") ? "floor" : null;
  };
  const move = (event) => {
    const point = canvas.place(event);
    const [x, y] = view.floor.back(...point);
    const [atX, atY, heading] = drag.start;
    if (drag.part === "ring") drag.start = [atX, atY, Number(Math.atan2(y - atY, x - atX).toFixed(3))];
    else if (tester.isPointInPath(view.floor.outline, ...point, "evenodd")) drag.start = [Math.round(x), Math.round(y), heading];
    onplace(drag.start);
  };
  const grab = (event, part) => {
    const start = view.pose(Math.min(player.time, player.ready)).map((value) => Number(value.toFixed(3)));
    drag = { part, start, playing: player.playing };
    player.play(false);
    move(event);
  };
  const drop = () => (drag && ondrop(drag.playing), (drag = null));
  const element = canvas.canvas;
  // A finger on the bare floor scrolls the page, and only a tap there places the agent.
  element.addEventListener("touchstart", (event) => ["agent", "ring"].includes(partAt(event.touches[0])) && event.preventDefault());
  element.onpointerdown = (event) => {
    const part = partAt(event);
    if (!part || event.button || (part === "floor" && event.pointerType === "touch")) return;
    element.setPointerCapture(event.pointerId);
    grab(event, part);
  };
  element.onpointermove = (event) => {
    if (drag) move(event);
    else element.style.cursor = { ring: "grab", agent: "move", floor: "crosshair" }[partAt(event)] ?? "";
  };
  element.onpointerup = (event) => {
    if (!drag && event.pointerType === "touch" && partAt(event)) grab(event, "floor");
    drop();
  };
  element.onpointercancel = drop;
}
