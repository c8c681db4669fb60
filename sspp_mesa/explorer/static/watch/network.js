// The brain: its weights, and its activations at this step. A click picks a gene, and a drag changes it.
// A finger's drag counts only if it is sideways, since one up or down scrolls the page.

import { blend, Canvas, disc, faded, stroke, text, theme } from "../canvas.js";
import { clamp, degrees, number } from "../dom.js";
import { mapImage } from "../rule-map.js";

export const turnWords = (turn) => `${number(Math.abs(degrees(turn)))}°${Math.abs(degrees(turn)) < 0.5 ? "" : turn > 0 ? " left" : " right"}`;

/** Each gives the place at a share `t` of the way from neuron `a` to neuron `b`. */
const line = (a, b) => (t) => [a.x + a.radius + t * (b.x - b.radius - a.x - a.radius), a.y + t * t * (3 - 2 * t) * (b.y - a.y)];

/** Within a layer: downwards on the right, upwards on the left, and over the top to itself. */
const loop = (a, b, rise) => (t) => {
  const bulge = Math.sin(Math.PI * t);
  if (!rise) return [a.x - 0.5 * a.radius * Math.cos(Math.PI * t), a.y - a.radius * (0.87 + 0.45 * bulge)];
  const [side, down] = [-Math.sign(rise), -0.6 * a.radius * Math.sign(rise)];
  return [a.x + side * (0.8 * a.radius + bulge * (4 + 0.22 * Math.abs(b.y - a.y))), a.y + down + t * (b.y - a.y - 2 * down)];
};

export class NetworkView extends Canvas {
  selected = 0;
  #hovered = null;
  #handles = []; // for each gene, points along where it is drawn

  /** `onpick(gene)` and `onedit(gene, value)` report what the pointer does. */
  constructor({ onpick, onedit }) {
    super("The agent's neural network", (...frame) => this.network && this.#draw(...frame));
    let drag = null;
    this.canvas.style.touchAction = "pan-y pinch-zoom";
    this.canvas.onpointerdown = (event) => {
      const gene = this.#geneAt(event);
      if (gene === null) return;
      const touch = event.pointerType === "touch";
      if (!touch) onpick(gene);
      drag = { gene, touch, x: event.clientX, y: event.clientY, value: this.genome[gene], moved: false };
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointerup = () => void (drag?.touch && !drag.moved && onpick(drag.gene));
    this.canvas.onpointermove = (event) => {
      if (drag) {
        const [right, up] = [event.clientX - drag.x, drag.y - event.clientY];
        const way = drag.touch ? right : right + up;
        if (!drag.moved && Math.abs(way) > (drag.touch ? 16 + 2 * Math.abs(up) : 3)) (drag.moved = true), onpick(drag.gene);
        if (drag.moved) onedit(drag.gene, Math.round(10 * drag.value + 2 * way) / 10);
        return;
      }
      this.#hovered = this.#geneAt(event);
      this.canvas.style.cursor = this.#hovered === null ? "" : "ew-resize";
      this.redraw();
    };
    this.canvas.onlostpointercapture = () => (drag = null);
    this.canvas.onpointerleave = () => ((this.#hovered = null), this.redraw());
  }

  show(network, rows) {
    const [count, ...shape] = network.maps?.shape ?? [0];
    const size = shape[0] * shape[1];
    this.maps = Array.from({ length: count }, (_, i) => Object.assign(network.maps.subarray(i * size, (i + 1) * size), { shape }));
    Object.assign(this, { network, rows });
  }

  #geneAt(event) {
    const [x, y] = this.place(event);
    const gaps = this.#handles.map((points) => Math.min(...points.map(([px, py, bonus = 0]) => Math.hypot(px - x, py - y) - bonus)));
    const nearest = Math.min(...gaps);
    return nearest < 14 ? gaps.indexOf(nearest) : null;
  }

  #draw(context, width, height) {
    const { layers, neurons, wiring } = this.network;
    const { genome, step, rows } = this;
    if (genome.length !== wiring.length) return;
    const values = rows.activations.subarray(step * neurons.length);
    const margin = width < 480 ? 76 : 100;
    const roomy = height / layers[1] >= 50;
    const nodes = layers.flatMap((count, layer) => {
      const pitch = Math.min(height / count, layer === 1 ? 110 : 96);
      const radius = layer === 1 ? clamp(pitch / 2 - (roomy ? 10 : 1), 2, 28) : clamp(pitch / 2 - 3, 5, 17);
      const x = [margin, width / 2, width - margin][layer];
      return Array.from({ length: count }, (_, i) => ({ layer, x, radius, y: height / 2 + (i - (count - 1) / 2) * pitch - (roomy ? 8 : 0) }));
    });
    const labels = [];
    this.#handles = wiring.map(([from, to], gene) => {
      const marked = gene === this.selected || gene === this.#hovered;
      const b = nodes[to];
      if (from === null) {
        const place = [b.x, b.y + b.radius + 9];
        if (marked || roomy || b.layer === 2) labels.push([gene, `bias ${number(genome[gene], 1)}`, ...place]);
        return [[b.x, b.y, b.radius], [...place, roomy ? 8 : 0]];
      }
      const a = nodes[from];
      const loops = a.layer === b.layer;
      const along = loops ? loop(a, b, from - to) : line(a, b);
      const points = Array.from({ length: 21 }, (_, i) => along(i / 20));
      const thick = clamp(0.8 + Math.abs(genome[gene]) / 7, 0.8, 8) * (layers[1] > 8 ? 0.45 : 1);
      if (marked) stroke(context, points, faded(theme.ink, 0.1), thick + 8);
      const source = loops ? (step ? rows.activations[(step - 1) * neurons.length + from] : 0) : values[from];
      const colour = faded(this.#colour(gene), 0.38 + 0.6 * clamp(source, 0, 1));
      stroke(context, points, colour, loops ? 1 + 0.4 * thick : thick, loops ? [3, 3 + thick] : []);
      if (loops) disc(context, ...points.at(-1), 2 + thick / 2, colour); // the end that hears
      const place = along(loops ? 0.5 : a.layer ? (layers[2] > 1 ? 0.68 : 0.4) : 0.32); // clear of the middle, where lines cross
      if (marked || (roomy && !loops && (a.layer || layers[0] < 3))) labels.push([gene, number(genome[gene], 1), ...place]);
      return [...points, [...place, roomy ? 8 : 0]];
    });
    nodes.forEach((node, i) => this.#drawNeuron(context, node, i, values[i]));
    for (const label of labels) this.#drawLabel(context, ...label);
  }

  #colour(gene) {
    return this.genome[gene] > 0 ? theme.positive : this.genome[gene] < 0 ? theme.negative : theme.faint;
  }

  #drawNeuron(context, { layer, x, y, radius }, index, value) {
    const { neurons, layers } = this.network;
    const { rows, step } = this;
    const colours = [theme.floor, theme.accent];
    if (layer === 1 && radius >= 12 && this.maps.length) {
      // As on the rule map: where this neuron is on, and where the agent is now.
      const image = mapImage(this.maps[index - layers[0]], { colour: (on) => blend(colours, on), range: [0, 1], key: "neuron" });
      context.drawImage(image, x - radius, y - radius, 2 * radius, 2 * radius);
      context.strokeStyle = value > 0.5 ? theme.ink : theme.faint;
      context.lineWidth = value > 0.5 ? 2 : 1;
      context.strokeRect(x - radius, y - radius, 2 * radius, 2 * radius);
      const up = Math.min(1, rows.wall_distance[step] / this.reach);
      const [across, down] = [(radius * rows.wall_angle[step]) / Math.PI, radius * (1 - 2 * up)];
      if (this.network.mirror) disc(context, x - across, y + down, 3, theme.card, theme.warm); // the mirrored scene
      return disc(context, x + across, y + down, 3.5, theme.warm, theme.card);
    }
    disc(context, x, y, radius, `rgb(${blend(colours, value)})`, theme.soft, radius > 5 ? 1.5 : 0.5);
    if (radius > 13) text(context, number(value, 2), x, y + 0.5, { colour: value > 0.6 ? theme.card : theme.ink, size: 11, weight: 500 });
    if (layer === 1) return;
    const readings = { distance: () => `${number(rows.wall_distance[step])} px`, angle: () => `${number(degrees(rows.wall_angle[step]))}°` };
    Object.assign(readings, layer && { turn: () => turnWords(rows.chosen[step]), speed: () => `${number(rows.speed[step])} px` });
    const reading = readings[neurons[index]]?.();
    const [at, align] = layer ? [x + radius + 6, "left"] : [x - radius - 6, "right"];
    text(context, neurons[index], at, y - (reading ? 8 : 0), { align, size: 12 });
    if (reading) text(context, reading, at, y + 8, { align, size: this.width < 480 ? 11 : 13, weight: 500, colour: theme.ink });
  }

  #drawLabel(context, gene, words, x, y) {
    const chosen = gene === this.selected;
    const half = 5 + 2.8 * words.length;
    context.beginPath();
    context.roundRect(x - half, y - 7.5, 2 * half, 15, 7);
    context.fillStyle = chosen ? theme.ink : faded(theme.card, 0.92);
    context.fill();
    text(context, words, x, y + 0.5, { size: 11, weight: 500, colour: chosen ? theme.card : this.genome[gene] ? this.#colour(gene) : theme.soft });
  }
}
