// A canvas that fills its holder, is sharp on any screen, and draws at most once a frame.

import { h } from "./dom.js";

const COLOURS = "card floor ink soft faint line accent warm good bad positive negative".split(" ");
const all = new Set();

/** The theme's colours, by the names in theme.css, and `dark`. */
export const theme = {};

export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  for (const name of COLOURS) theme[name] = style.getPropertyValue(`--${name}`).trim();
  theme.font = style.getPropertyValue("--font");
  theme.dark = document.documentElement.dataset.theme === "dark";
  for (const each of all) each.redraw();
}

export class Canvas {
  #dirty = false;

  /** `draw(context, width, height)` works in CSS pixels. `label` says what it shows. Put `element` in a card. */
  constructor(label, draw) {
    this.canvas = h("canvas", { role: "img", "aria-label": label });
    this.element = h("div.canvas", this.canvas);
    this.draw = draw;
    this.width = this.height = 0;
    new ResizeObserver(([{ contentRect }]) => {
      ({ width: this.width, height: this.height } = contentRect);
      this.paint();
    }).observe(this.element);
    all.add(this);
  }

  /** Draw at the next frame. */
  redraw() {
    if (this.#dirty) return;
    this.#dirty = true;
    requestAnimationFrame(() => this.#dirty && this.paint());
  }

  /** Draw now; for use within a frame, such as in a player's `onframe`. */
  paint(canvas = this.canvas, scale = Math.min(devicePixelRatio, 2) * (this.canvas.currentCSSZoom ?? 1)) {
    this.#dirty = false;
    if (!this.width || !this.height) return;
    const [width, height] = [Math.round(this.width * scale), Math.round(this.height * scale)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d", { alpha: false });
    context.save();
    context.scale(scale, scale);
    context.fillStyle = theme.card;
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    context.lineCap = context.lineJoin = "round";
    this.draw(context, this.width, this.height, scale);
    context.restore();
  }

  /** A pointer event's place, as [x, y] in the canvas. */
  place(event) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map((length) => (length * this.width) / width);
  }

  /** The picture as a PNG, at three times its size on screen. */
  png() {
    const large = h("canvas");
    this.paint(large, 3);
    return new Promise((resolve) => large.toBlob(resolve));
  }
}

/** Write text. `halo` is a colour that keeps it legible over a drawing. */
export function text(context, words, x, y, { colour = theme.soft, size = 12, weight = 400, align = "center", halo } = {}) {
  context.font = `${weight} ${size}px ${theme.font}`;
  context.textAlign = align;
  context.textBaseline = "middle";
  if (halo) {
    context.strokeStyle = halo;
    context.lineWidth = 4;
    context.strokeText(words, x, y);
  }
  context.fillStyle = colour;
  context.fillText(words, x, y);
}

/** A line through [x, y] points. */
export function stroke(context, points, colour, width = 1, dash = []) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dash);
  context.stroke();
  context.setLineDash([]);
}

export function disc(context, x, y, radius, fill, outline, width = 1.5) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  if (fill) (context.fillStyle = fill), context.fill();
  if (outline) (context.strokeStyle = outline), (context.lineWidth = width), context.stroke();
}

/** A "#rrggbb" colour with some transparency. */
export const faded = (colour, alpha) => colour + Math.round(255 * alpha).toString(16).padStart(2, "0");

/** A "#rrggbb" colour as [red, green, blue]. */
export const channels = (colour) => [1, 3, 5].map((k) => parseInt(colour.slice(k, k + 2), 16));

/** [red, green, blue] at `share` (0 to 1) of the way through evenly spaced "#rrggbb" colours. */
export function blend(colours, share) {
  const at = Math.min(Math.max(share, 0), 1) * (colours.length - 1);
  const i = Math.min(Math.floor(at), colours.length - 2);
  const [from, to] = [channels(colours[i]), channels(colours[i + 1])];
  return from.map((value, k) => Math.round(value * (i + 1 - at) + to[k] * (at - i)));
}
