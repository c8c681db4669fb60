// Compare: two brains from the same start, or a run's equally good individuals beside their mean rule.

import { LifeView, pace } from "../arena.js";
import { Canvas } from "../canvas.js";
import { call, inOrder } from "../channel.js";
import { segmented, textField } from "../controls.js";
import { busy, button, card, degrees, h, message, number, setText, stat } from "../dom.js";
import { Player } from "../player.js";
import { amountScale, drawRule, markState } from "../rule-map.js";
import { sourcePicker } from "../sources.js";

const OPENING = { mode: "pair", left: { source: "gallery:reference" }, right: { source: "gallery:turn-penalty" } };

/** An arena and a rule map that show one individual. */
class Portrait {
  view = new LifeView();
  time = 0;

  constructor(bare) {
    this.arena = new Canvas("The agent's path", (...frame) => this.who && this.view.draw(...frame, this.time));
    this.arena.element.classList.add("square");
    this.rule = new Canvas("The agent's rule", (context, width, height) => {
      if (!this.who) return;
      const { rule, rows } = this.who;
      markState(context, drawRule(context, width, height, rule, { bare }), rows, this.step, rule.reach);
    });
  }

  show(who) {
    Object.assign(this, { who, time: 0, step: 0, last: who.rows.x.length - 1 });
    this.view.show(who.arena, who.rows, this.last);
    this.rule.redraw();
  }

  seek(time) {
    const before = this.step;
    this.time = Math.min(time, this.last);
    this.step = Math.floor(this.time);
    this.arena.paint();
    if (this.step !== before) this.rule.paint();
  }
}

export default function comparePage(root, { remember, go }) {
  let view = OPENING;
  let portraits = [];
  const changes = inOrder();
  const note = message();
  const watchButton = (portrait) =>
    button("Watch this brain", () => go("watch", { ...portrait.who.brain, own: "Compared brain" }), { icon: "eye", kind: "bare" });

  const sides = ["left", "right"].map((side) => {
    const portrait = new Portrait(false);
    const picker = sourcePicker(`Brain on the ${side}`, (source, trial) => show({ [side]: { source, trial } }));
    const stats = { cells: stat("Cells so far"), average: stat("Cells, average", "Over 64 starts"), score: stat("Average score", "Over 64 starts"), steps: stat("Steps lived, average", "Over 64 starts"), turn: stat("Mean turn", "Its size, over this life") };
    const element = h("section.card", h("header", picker, watchButton(portrait)), h("div.scene", portrait.arena.element, h("div.stats", Object.values(stats))), portrait.rule.element);
    return { side, portrait, picker, stats, element };
  });
  const worlds = h("p.hint");
  const pair = h("div.pair", sides.map(({ element }) => element));

  const tiles = Array.from({ length: 4 }, () => {
    const [portrait, title, score, gap] = [new Portrait(true), h("span"), stat("Average score", "Over 64 starts"), stat("From the mean rule", "Its turns' average distance from the mean rule's")];
    const element = card(title, watchButton(portrait), h("div.portrait", portrait.arena.element, portrait.rule.element), h("div.stats", score, gap));
    return { portrait, title, score, gap, element };
  });
  let mean = null;
  const meanRule = new Canvas("The mean rule", (context, width, height) => mean && drawRule(context, width, height, mean));
  const spread = new Canvas("How much the individuals disagree", (context, width, height) => {
    if (mean) drawRule(context, width, height, mean, { values: mean.spread, scale: amountScale(Math.SQRT2, [["differ"], ["agree"]]) });
  });
  const summary = h("p.hint");
  const meanCard = card("The mean rule", [], meanRule.element, h("h2", "Where champions disagree"), spread.element, summary);
  meanCard.classList.add("mean");
  const crowd = h("div.crowd", tiles.map(({ element }) => element), meanCard);
  const runPicker = sourcePicker("Run", (source) => show({ source }), ["paper", "run"]);

  const modes = [["pair", "Two brains"], ["individuals", "Individuals and their mean"]];
  const mode = segmented({ label: "What to compare", choices: modes }, (chosen) => note.guard(() => show({ mode: chosen })).then(() => mode.set(view.mode)));
  const seed = textField({ label: "Start seed", help: "Draws the start that they share", placeholder: "none" }, (typed) =>
    show({ seed: typed.trim() || null, start: null }),
  );
  const player = new Player({ onframe, onpause: link });
  root.append(h("div.card.toolbar", mode, runPicker, seed, player.element), note, worlds, pair, crowd);

  function onframe(time) {
    for (const portrait of portraits) portrait.seek(time);
    root.dataset.step = Math.floor(time);
    if (view.mode !== "pair") return;
    for (const { portrait: { who, step }, stats } of sides) if (who) stats.cells.set(`${number(who.rows.cells[step])} / ${number(who.arena.cells)}`);
  }

  function link() {
    remember({ ...view, step: player.playing ? null : Math.floor(player.time), speed: player.speed === 1 ? null : player.speed });
  }

  async function showPair(next) {
    const both = await call("compare.pair", { sides: [next.left, next.right], seed: next.seed, start: next.start });
    const visiting = Boolean(next.left.genome) !== Boolean(next.right.genome);
    setText(worlds, visiting ? "The champion has the other brain's arena, body and goal." : "Each brain has its own arena, body and goal.");
    return sides.map(({ side, portrait, picker, stats }, i) => {
      const { average, rows, trials } = both[i];
      portrait.show(both[i]);
      picker.show(next[side].source, next[side].trial, trials, next[side].genome && (next[side].own ?? "Your brain"));
      stats.average.set(number(average.cells));
      stats.score.set(number(average.score));
      stats.steps.set(number(average.steps));
      stats.turn.set(`${number(degrees(rows.turn.reduce((sum, turn) => sum + Math.abs(turn), 0) / rows.turn.length))}°`);
      return portrait;
    });
  }

  async function showIndividuals(next) {
    next.source ??= (await runPicker.refresh())[0];
    if (!next.source) throw new Error("There is no run to take individuals from. Evolve one, and save it.");
    const found = await call("compare.individuals", { source: next.source, seed: next.seed });
    mean = found.mean;
    runPicker.show(next.source);
    const pooled = found.trials < found.allTrials ? `the first ${found.trials} of ${number(found.allTrials)}` : found.trials;
    setText(summary, `${found.good} of ${found.candidates} late champions score within ${100 * found.tolerance}% of the best. The mean is over all champions of ${pooled} trial${found.trials > 1 ? "s" : ""}.`);
    for (const canvas of [meanRule, spread]) canvas.redraw();
    tiles.forEach(({ element }, i) => (element.hidden = i >= found.shown.length));
    return found.shown.map((who, i) => {
      const { portrait, title, score, gap } = tiles[i];
      portrait.show(who);
      title.replaceChildren(`Trial ${who.trial} `, h("span.hint", `gen. ${who.generation}`));
      score.set(number(who.average.score));
      gap.set(`${number(degrees(who.difference))}°`);
      return portrait;
    });
  }

  function show(parts) {
    return changes(() => display({ ...view, ...parts }));
  }

  async function display(next, step = 0) {
    const paired = next.mode !== "individuals";
    portraits = await busy(root, () => (paired ? showPair : showIndividuals)(next));
    view = { ...next, mode: paired ? "pair" : "individuals" };
    [pair.hidden, worlds.hidden, crowd.hidden, runPicker.hidden] = [!paired, !paired, paired, paired];
    note.set();
    mode.set(view.mode);
    seed.set(view.seed);
    player.rate = Math.min(...portraits.map(({ who }) => pace(who.arena)));
    player.load(Math.max(...portraits.map(({ last }) => last)), step);
    link();
  }

  const refresh = () => Promise.all([runPicker, ...sides.map(({ picker }) => picker)].map((picker) => picker.refresh()));
  crowd.hidden = runPicker.hidden = true;
  return {
    shown: refresh,
    open: ({ step, speed, ...state }) =>
      changes(async () => {
        player.setSpeed(speed);
        player.play(!Number.isFinite(step));
        await refresh();
        await display({ ...OPENING, ...state }, Number.isFinite(step) ? step : 0).catch(async (error) => {
          await display(OPENING); // so that a damaged link still leaves a working page
          throw error;
        });
      }),
  };
}
