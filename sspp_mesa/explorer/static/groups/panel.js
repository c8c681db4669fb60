// One world's place on the page: its choice of brain, its water, and its figures.

import { Floor } from "../arena.js";
import { Canvas, text, theme } from "../canvas.js";
import { select } from "../controls.js";
import { h, number, setText, stat } from "../dom.js";
import { brainChoices, brainChosen } from "./brains.js";
import { drawWater } from "./water.js";

export const COLOURS = { a: "accent", b: "positive" };

export class Panel {
  world = null;
  tank = null;
  #floor = null;
  #time = 0;
  #picked = null;

  /** `onbrain({ source, trial })` and `onpick(agent)` are the visitor's choices. */
  constructor(side, { onbrain, onpick }) {
    this.side = side;
    const name = `World ${side.toUpperCase()}`;
    this.brain = select({ label: "Brain" }, (entry) => onbrain({ ...brainChosen(entry), trial: 0 }));
    this.trial = select({ label: "Trial" }, (trial) => onbrain({ trial: Number(trial) }));
    this.water = new Canvas(`${name} from above`, (context, width, height) => this.#draw(context, width, height));
    this.water.element.classList.add("square");
    this.stats = {
      polarisation: stat("Polarisation", "1 when all face the same way"),
      nearest: stat("Nearest (bodies)", "Mean distance to the nearest neighbour"),
      catches: stat("Catches", "Since this start. A confused hunter's count for less"),
      step: stat("Step"),
      generation: stat("Brain's generation"),
    };
    this.title = h("h2");
    this.element = h(
      "section.world",
      { "aria-label": name, style: `--colour: var(--${COLOURS[side]})` },
      h("header", this.title, h("div.row", this.brain, this.trial)),
      this.water.element,
      h("div.stats", Object.values(this.stats)),
    );
    const { canvas } = this.water;
    const place = (event) => this.#floor.back(...this.water.place(event));
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (this.tank?.steered && this.#floor) this.tank.aim = place(event);
    };
    canvas.onclick = (event) => this.#floor && !this.tank.steered && onpick(this.tank.nearest(this.#time, ...place(event)));
  }

  /** `offered` and `form` are as `brainChoices` takes them. Beside another, it is `lettered`. */
  show(offered, form, lettered) {
    const { state, settings, trials } = this.world;
    this.brain.offer(...brainChoices(state, offered, form));
    this.trial.offer(trials, state.trial);
    this.trial.hidden = trials.length < 2;
    const notes = [settings.blind && "blind", settings.level === "group" && "group selection"].filter(Boolean);
    setText(this.title, (lettered ? `${this.side.toUpperCase()}: ` : "") + [form.words(settings), ...notes].join(", "));
  }

  paint(time, picked) {
    [this.#time, this.#picked] = [time, picked];
    this.water.paint();
    const frame = this.tank.frame(time);
    const { polarisation, nearest, catches, step, generation } = this.stats;
    polarisation.set(number(frame.polarisation, 2));
    nearest.set(number(frame.nearest, 1));
    catches.set(number(frame.catches, frame.catches % 1 ? 1 : 0));
    step.set(number(Math.floor(time)));
    generation.set(number(frame.generation));
    [catches.hidden, generation.hidden] = [!frame.hunter, frame.generation === null];
    this.element.classList.toggle("steered", this.tank.steered);
  }

  #draw(context, width, height) {
    if (!this.tank) return;
    this.#floor = new Floor(this.tank.arena, width, height);
    drawWater(context, this.#floor, this.tank, this.#time, { colour: theme[COLOURS[this.side]], picked: this.#picked });
    if (this.tank.steered && !this.tank.aim) text(context, "Point where the hunter should go", width / 2, height / 2, { size: 15, halo: theme.floor });
  }
}
