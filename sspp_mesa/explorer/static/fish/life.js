// One group's life as it arrives from the server, and what the views read from it.

const ORDER = ["polarisation", "milling", "spread", "neighbour_distance"];

export class Life {
  ready = -1; // the last step that has arrived
  sensed = -1; // the last whose senses are those of the fish that is watched now

  constructor(setting, fish) {
    Object.assign(this, setting, { fish });
    const rows = this.steps + 1;
    this.states = new Float32Array(rows * fish * 4);
    this.felt = new Float32Array(rows * (this.inputs.length + 3));
    this.order = new Float32Array(rows * ORDER.length);
    this.frames = new Float32Array(rows * 3); // for each step, the centroid's x and y, and how far fish are from it
  }

  add({ first, states, felt, order }) {
    this.states.set(states, first * this.fish * 4);
    this.felt.set(felt, first * felt.shape[1]);
    this.order.set(order, first * ORDER.length);
    const end = first + states.shape[0];
    this.ready = Math.max(this.ready, end - 1);
    this.sensed = end - 1;
    for (let step = first; step < end; step++) {
      const all = Array.from({ length: this.fish }, (_, i) => this.at(step, i));
      const [x, y] = [0, 1].map((axis) => all.reduce((sum, each) => sum + each[axis], 0) / this.fish);
      const reach = Math.max(...all.map((each) => Math.max(Math.abs(each[0] - x), Math.abs(each[1] - y))));
      // The camera widens at once and closes in slowly, so that it neither loses a fish nor pumps.
      this.frames.set([x, y, step ? Math.max(reach, 0.993 * this.frames[3 * step - 1]) : reach], 3 * step);
    }
  }

  /** [x, y, z, heading] of one fish at a whole step. */
  at(step, i) {
    const from = (step * this.fish + i) * 4;
    return this.states.subarray(from, from + 4);
  }

  /** The same at any time. The heading is that of the step before. */
  place(time, i) {
    const now = this.at(Math.floor(time), i);
    return [...mix(now, this.at(Math.ceil(time), i), time % 1).slice(0, 3), now[3]];
  }

  /** [x, y, reach] of a camera that follows the group. */
  camera(time) {
    const frame = (step) => this.frames.subarray(3 * step, 3 * step + 3);
    return mix(frame(Math.floor(time)), frame(Math.ceil(time)), time % 1);
  }

  /** The same of one that takes in every step up to `time`. */
  overview(time) {
    const [low, high] = [[Infinity, Infinity], [-Infinity, -Infinity]];
    for (let step = 0; step <= time; step++) {
      for (const axis of [0, 1]) {
        const [centre, reach] = [this.frames[3 * step + axis], this.frames[3 * step + 2]];
        low[axis] = Math.min(low[axis], centre - reach);
        high[axis] = Math.max(high[axis], centre + reach);
      }
    }
    return [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, Math.max(high[0] - low[0], high[1] - low[1]) / 2];
  }

  measure(step, name) {
    return this.order[step * ORDER.length + ORDER.indexOf(name)];
  }

  /** The watched fish's inputs, then its three outputs; or null if they have not arrived. */
  senses(step) {
    if (step > this.sensed) return null;
    const width = this.inputs.length + 3;
    return this.felt.subarray(step * width, (step + 1) * width);
  }
}

const mix = (from, to, share) => Array.from(from, (value, k) => value + share * (to[k] - value));
