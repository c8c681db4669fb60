// Drawing a polygon arena and its obstacles, with a mouse or a finger.

import { Floor } from "./arena.js";
import { Canvas, disc, stroke, theme } from "./canvas.js";
import { button, busy, clamp, dialog, h, message, setText } from "./dom.js";

const SHEET = 900; // px of the arena, unless it is already larger
const SQUARES = 30; // of the grid, each way. Corners snap to half a square
const REACH = 16; // px on the screen

/** `rings` are the outline, then the obstacles, as [x, y] corners. `onuse(rings)` has the server check them. */
export function drawArena(given, onuse) {
  let rings = structuredClone(given);
  let open = rings.length ? null : []; // the shape being drawn
  let picked = null; // { ring, corner }
  let dragging = false;
  let floor = null;
  const side = SHEET * Math.ceil(Math.max(1, ...rings.flat(2)) / SHEET);
  const square = side / SQUARES;

  const sheet = new Canvas("The arena being drawn", (context, width, height) => {
    floor = new Floor({ width: side, height: side, rings }, width, height, 10);
    floor.fill(context);
    for (let at = 0; at <= side; at += square) {
      stroke(context, [floor.at(at, 0), floor.at(at, side)], theme.line);
      stroke(context, [floor.at(0, at), floor.at(side, at)], theme.line);
    }
    floor.drawWalls(context);
    if (open) stroke(context, open.map(onScreen), theme.accent, 2.5);
    for (const corner of open ?? rings.flat()) {
      disc(context, ...onScreen(corner), 6, corner === (open?.[0] ?? picked?.corner) ? theme.warm : theme.accent, theme.card);
    }
  });
  const onScreen = (corner) => floor.at(...corner);
  const snapped = (point) => floor.back(...point).map((value) => clamp((Math.round((2 * value) / square) * square) / 2, 0, side));
  const isNear = (place, [x, y]) => Math.hypot(place[0] - x, place[1] - y) < REACH;

  const [hint, note] = [h("p.hint"), message()];
  const action = (label, work) => button(label, () => (work(), display()));
  const obstacle = action("Add an obstacle", () => ((open = []), (picked = null)));
  const remove = action("Remove the corner", removeCorner);
  const afresh = action("Start afresh", () => ([rings, open, picked] = [[], [], null]));
  const use = button("Use this arena", () => {
    if (open?.length > 2) closeShape();
    display();
    note.guard(async () => (await busy(sheet.element, () => onuse(rings)), panel.close()));
  }, { kind: "primary" });
  const panel = dialog("Draw the arena", sheet.element, hint, note, h("div.row", afresh, obstacle, remove, use));
  panel.classList.add("drawing");

  sheet.canvas.onpointerdown = (event) => {
    const point = sheet.place(event);
    if (!open) picked = cornerAt(point) ?? splitWallAt(point);
    else if (open.length > 2 && isNear(onScreen(open[0]), point)) closeShape();
    else if (!open.some((corner) => String(corner) === String(snapped(point)))) open.push(snapped(point));
    dragging = Boolean(picked);
    sheet.canvas.setPointerCapture(event.pointerId);
    display();
  };
  sheet.canvas.onpointermove = (event) => {
    if (!dragging) return;
    picked.corner.splice(0, 2, ...snapped(sheet.place(event)));
    display();
  };
  sheet.canvas.onlostpointercapture = () => void (dragging = false);
  display();

  function closeShape() {
    rings.push(open);
    open = null;
  }

  function cornerAt(point) {
    return rings.flatMap((ring) => ring.map((corner) => ({ ring, corner }))).find(({ corner }) => isNear(onScreen(corner), point));
  }

  function splitWallAt(point) {
    for (const ring of rings) {
      const wall = ring.findIndex((corner, i) => isNear(closest(onScreen(corner), onScreen(ring.at(i - 1)), point), point));
      if (wall < 0) continue;
      ring.splice(wall, 0, snapped(point));
      return { ring, corner: ring[wall] };
    }
    return null;
  }

  /** The last one drawn, or the one picked. An obstacle goes whole once it has too few. */
  function removeCorner() {
    if (open) return open.pop() ?? (open = null);
    const { ring, corner } = picked;
    if (ring.length > 3) ring.splice(ring.indexOf(corner), 1);
    else rings = rings.filter((other) => other !== ring);
    picked = null;
  }

  function display() {
    const drawing = `Click each corner of the ${rings.length ? "obstacle" : "outline"} in turn, then the first one again.`;
    setText(hint, `${open ? drawing : "Drag a corner to move it, or a wall to add one."} A square is ${square} px.`);
    note.set();
    obstacle.disabled = Boolean(open);
    remove.disabled = open ? !open.length && !rings.length : !picked || (picked.ring === rings[0] && picked.ring.length <= 3);
    use.disabled = !rings.length && open.length < 3;
    sheet.redraw();
  }
}

/** The point of the wall from `a` to `b` that is closest to [x, y]. */
function closest([ax, ay], [bx, by], [x, y]) {
  const share = clamp(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1), 0, 1);
  return [ax + share * (bx - ax), ay + share * (by - ay)];
}
