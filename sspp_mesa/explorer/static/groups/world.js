// One world: its settings, and the brain in it, with every generation of that brain that is known.

import { call, job } from "../channel.js";

// `source` is "gallery:NAME", "run:NAME", "file" or "evolved". With no `settings` the brain lives where it evolved.
// `file` holds a brain, and `evolved` the settings of a run, which is repeatable.
export const USUAL = { source: "gallery:hunter", trial: 0, settings: null, file: null, evolved: null };

export class World {
  origin = {}; // the settings that the brain evolved under
  home = {}; // those of its own world
  brains = []; // { number, genome }, by generation; a champion alone has no number
  measured = []; // { number, ...measures }, every few generations
  count = 0; // generations, once all have arrived
  trials = [];
  arriving = null;

  /** A world whose first brain has arrived. `onpart(error)` runs as later generations do, or fail to. */
  static async of(given, onpart) {
    const world = new World();
    const state = (world.state = { ...USUAL, ...given });
    if (state.source !== "file") state.file = null;
    if (state.source !== "evolved") state.evolved = null;
    if (state.settings) state.settings = await call("groups.check", { settings: state.settings });
    const [kind, name] = String(state.source).split(/:(.*)/s);
    if (kind === "run") await world.#follow(job("groups.reopen", { name, trial: state.trial }), onpart);
    else if (kind === "evolved") await world.#follow(job("groups.evolve", { settings: state.evolved }), onpart);
    else {
      const { settings, genome } = await (kind === "file" ? call("groups.check_brain", { brain: state.file }) : call("groups.choose", { name }));
      // A champion is the pick of many trials, so its seed would not evolve it again.
      const home = await call("groups.check", { settings: { ...settings, seed: undefined } });
      Object.assign(world, { home, origin: settings, brains: [{ number: null, genome }] });
    }
    if (kind === "evolved") state.evolved = world.home;
    return world;
  }

  get settings() {
    return this.state.settings ?? this.home;
  }

  /** The last generation that has arrived, while more are to come. */
  get reached() {
    return this.arriving ? this.brains.at(-1).number : Infinity;
  }

  get isAway() {
    return JSON.stringify(this.settings) !== JSON.stringify(this.home);
  }

  /** The latest brain that has arrived, up to that generation. */
  brainAt(generation) {
    return this.brains.findLast(({ number }) => number <= generation);
  }

  /** What the server takes as a brain. */
  packed({ genome }) {
    return { settings: this.origin, genome };
  }

  close() {
    this.arriving?.stop();
  }

  async #follow(parts, onpart) {
    const { settings, ...heading } = (await parts.next()).value;
    Object.assign(this, heading, { home: settings, origin: settings, arriving: parts });
    this.#add((await parts.next()).value);
    this.#rest(parts, onpart).then(() => onpart(), onpart);
  }

  async #rest(parts, onpart) {
    try {
      for await (const part of parts) this.#add(part), onpart();
    } finally {
      this.arriving = null;
    }
  }

  #add({ numbers, genomes, measures }) {
    const genes = genomes.shape[1];
    numbers.forEach((number, i) => this.brains.push({ number, genome: genomes.subarray(i * genes, (i + 1) * genes) }));
    this.measured.push({ number: numbers.at(-1), ...measures });
  }
}
