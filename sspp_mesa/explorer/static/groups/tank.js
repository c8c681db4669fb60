// The steps of one Mesa model on the server, fetched a moment before they are shown, so that a change soon takes hold.

import { call } from "../channel.js";
import { clamp } from "../dom.js";

const KEPT = 600; // steps to go back through
const MOST_AT_ONCE = 100;
const RETRY = 2000; // ms after a failure
const FIELDS = 5; // x, y, heading, turn, and times caught or ambushed

export class Tank {
  first = 0; // the step of frames[0]
  frames = [];
  aim = null; // where a steered hunter should go
  #asking = false;
  #delay = 0.05; // seconds that the server takes to answer

  static async begin(side, world, brain, { agents, seed, steered }) {
    const request = { side, settings: world.settings, brain: world.packed(brain), agents, seed, steered };
    const { setting, ...steps } = await call("groups.begin", request);
    const tank = Object.assign(new Tank(), setting, { side, brain, count: agents, steered });
    tank.#add(steps);
    return tank;
  }

  get last() {
    return this.first + this.frames.length - 1;
  }

  frame(time) {
    return this.frames[clamp(Math.floor(time) - this.first, 0, this.frames.length - 1)];
  }

  /** [x, y, heading, turn, hits] of one agent at a whole step. */
  agent(time, i) {
    return this.frame(time).agents.subarray(i * FIELDS, (i + 1) * FIELDS);
  }

  /** [x, y, heading] between steps, of one agent or else of the hunter. It turns first, then moves. */
  pose(time, i) {
    const [from, to] = [time, time + 1].map((at) => (i === undefined ? this.frame(at).hunter : this.agent(at, i)));
    const part = time % 1;
    const turn = Math.atan2(Math.sin(to[2] - from[2]), Math.cos(to[2] - from[2]));
    return [from[0] + part * (to[0] - from[0]), from[1] + part * (to[1] - from[1]), from[2] + turn * Math.min(1, 3 * part)];
  }

  /** The agent that is nearest to a place, other than `except`. */
  nearest(time, x, y, except) {
    const away = Array.from({ length: this.count }, (_, i) => {
      const [ownX, ownY] = this.agent(time, i);
      return i === except ? Infinity : Math.hypot(ownX - x, ownY - y);
    });
    return away.indexOf(Math.min(...away));
  }

  /** Fetch steps with this brain, if playing at `rate` steps a second would soon run out. Says whether it did. */
  async keepAhead(time, rate, brain) {
    const least = 2 + rate * (1.3 * this.#delay + (this.steered ? 0 : 0.1));
    if (this.#asking || this.last - time >= least) return false;
    const steps = Math.min(MOST_AT_ONCE, Math.ceil(time + least + (this.steered ? 0 : 0.3 * rate) - this.last));
    const genome = brain === this.brain ? null : brain.genome;
    const asked = performance.now();
    this.#asking = true;
    const reply = await call("groups.more", { side: this.side, steps, genome, aim: this.aim }).catch((error) => {
      setTimeout(() => (this.#asking = false), RETRY);
      throw error;
    });
    this.#delay = Math.min(1, 0.7 * this.#delay + (0.3 * (performance.now() - asked)) / 1000);
    [this.#asking, this.brain] = [false, brain];
    this.#add(reply);
    return true;
  }

  #add({ agents, inputs, hunter, polarisation, nearest, catches }) {
    const steps = polarisation.length;
    for (let i = 0; i < steps; i++) {
      const line = (array) => array?.subarray((i * array.length) / steps, ((i + 1) * array.length) / steps);
      const measures = { polarisation: polarisation[i], nearest: nearest[i], catches: catches[i] };
      this.frames.push({ agents: line(agents), inputs: line(inputs), hunter: line(hunter), generation: this.brain.number, ...measures });
    }
    this.first += this.frames.splice(0, this.frames.length - KEPT).length;
  }
}
