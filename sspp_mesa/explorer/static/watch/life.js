// The life on show: its scene, and its rows as the Mesa model sends them.

import { call } from "../channel.js";

export class Life {
  ready = -1; // the last step that has arrived
  rows = {};
  #asking = false;

  static shown = null; // the one that the server is stepping

  /** Begin a life on the server, which keeps one for each visitor. Begin one at a time. */
  static async begin({ settings, genome, start }) {
    const previous = Life.shown;
    Life.shown = null;
    try {
      return (Life.shown = new Life(await call("watch.live", { settings, genome, start })));
    } catch (error) {
      Life.shown = previous; // a refused life leaves the server's as it was
      throw error;
    }
  }

  constructor({ first, rows, ...scene }) {
    Object.assign(this, scene);
    for (const [name, values] of Object.entries(rows)) this.rows[name] = new Float32Array((this.last + 1) * (values.shape[1] ?? 1));
    this.#take({ first, rows });
  }

  /** Ask for more rows if those up to `step` have not arrived. Returns a promise if it did. */
  fetchTowards(step) {
    if (this.#asking || Life.shown !== this || this.ready >= Math.min(this.last, step)) return null;
    this.#asking = true;
    return call("watch.more", { steps: step > this.ready + 100 ? 500 : 250 }).then((piece) => {
      this.#take(piece);
      this.#asking = false;
    });
  }

  #take({ first, rows }) {
    for (const [name, values] of Object.entries(rows)) this.rows[name].set(values, first * (values.shape[1] ?? 1));
    this.ready = first + rows.x.length - 1;
  }
}
