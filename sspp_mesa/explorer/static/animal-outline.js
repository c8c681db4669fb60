// An animal's whole path under its arena's outline, which can be moved, and resized by a handle on each side.

import { Floor } from "./arena.js";
import { disc, faded, theme } from "./canvas.js";
import { h } from "./dom.js";

const MARGIN = 0.09; // of the canvas, so that there is room to drag a wall outwards
const SLIP = 4; // screen px, under which a drag is only a click

export const floorOf = (arena, width, height) => new Floor(arena, width, height, MARGIN * Math.min(width, height));

const handles = ([x0, y0, x1, y1]) => {
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  return [[x0, y], [x, y0], [x1, y], [x, y1], [x, y]]; // the sides in the box's own order, then the middle
};

/** The box after a handle is dragged by `shift`. A round arena keeps its shape. */
function dragged(box, handle, shift, round) {
  if (handle === 4) return box.map((side, i) => side + shift[i % 2]);
  const [next, axis, outwards] = [[...box], handle % 2, handle < 2 ? -1 : 1];
  const growth = Math.max(outwards * shift[axis], 0.8 * (box[axis] - box[axis + 2]));
  next[handle] += outwards * growth;
  if (round) (next[1 - axis] -= growth / 2), (next[3 - axis] += growth / 2);
  return next;
}

export class Outline {
  #layer = h("canvas");
  #key = null;
  #drag = null;

  /** `onmove([left, bottom, right, top])` gives where the outline was dropped, in the arena's px. */
  constructor(canvas, onmove) {
    const element = canvas.canvas;
    const handleAt = (event) => {
      if (!this.view?.movable || !this.floor) return -1;
      const [px, py] = canvas.place(event);
      return handles(this.box).findIndex((point) => Math.hypot(...this.floor.at(...point).map((v, i) => v - [px, py][i])) < 16);
    };
    // A finger anywhere else scrolls the page.
    element.addEventListener("touchstart", (event) => handleAt(event.touches[0]) >= 0 && event.preventDefault());
    element.onpointerdown = (event) => {
      const handle = handleAt(event);
      if (!this.view?.movable || event.button || (handle < 0 && event.pointerType === "touch")) return;
      element.setPointerCapture(event.pointerId);
      this.#drag = { handle: handle < 0 ? 4 : handle, from: canvas.place(event), box: this.box, moved: false };
    };
    element.onpointermove = (event) => {
      const drag = this.#drag;
      if (!drag) return void (element.style.cursor = this.view?.movable ? (["ew-resize", "ns-resize", "ew-resize", "ns-resize"][handleAt(event)] ?? "move") : "");
      const [dx, dy] = canvas.place(event).map((v, i) => v - drag.from[i]);
      drag.moved ||= Math.hypot(dx, dy) > SLIP;
      if (drag.moved) this.box = dragged(drag.box, drag.handle, [dx / this.floor.zoom, -dy / this.floor.zoom], this.view.round);
      canvas.redraw();
    };
    element.onpointerup = element.onpointercancel = async ({ type }) => {
      const [drag, view] = [this.#drag, this.view];
      this.#drag = null;
      if (drag?.moved && type === "pointerup") await onmove(this.box);
      if (drag && view === this.view) this.box = drag.box; // it was refused, or cancelled
      canvas.redraw();
    };
  }

  set(view) {
    this.view = view;
    this.box = view && [0, 0, view.arena.width, view.arena.height];
    this.#key = this.#drag = null;
  }

  /** Returns the floor. The path is kept on a layer, so a frame costs the same for any length. */
  draw(context, width, height, scale, colour) {
    const { arena, whole, movable, has_wall: walled } = this.view;
    const floor = (this.floor = floorOf(arena, width, height));
    const [x0, y0, x1, y1] = this.box;
    const rings = arena.rings.map((ring) => ring.map(([x, y]) => [x0 + (x * (x1 - x0)) / arena.width, y0 + (y * (y1 - y0)) / arena.height]));
    const moved = floorOf({ ...arena, rings }, width, height);
    moved.fill(context);
    const key = [width, height, scale, colour].join();
    if (key !== this.#key) {
      this.#key = key;
      const layer = Object.assign(this.#layer, { width: width * scale, height: height * scale }).getContext("2d");
      layer.scale(scale, scale);
      layer.fillStyle = faded(colour, whole.x.length > 5000 ? 0.25 : 0.45);
      whole.x.forEach((x, i) => layer.fillRect(...floor.at(x, whole.y[i]).map((v) => v - 0.75), 1.5, 1.5));
    }
    context.drawImage(this.#layer, 0, 0, this.#layer.width / scale, this.#layer.height / scale);
    context.setLineDash(walled ? [] : [2, 6]);
    moved.drawWalls(context);
    context.setLineDash([]);
    if (movable) for (const point of handles(this.box)) disc(context, ...floor.at(...point), 4.5, theme.card, theme.ink);
    return floor;
  }
}
