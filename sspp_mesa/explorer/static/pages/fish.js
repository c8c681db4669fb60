// The Fish page: one group's life, which the visitor can interrupt.

import { Canvas } from "../canvas.js";
import { call, job } from "../channel.js";
import { segmented, select, slider } from "../controls.js";
import { busy, button, card, clamp, h, key, message, number, stat } from "../dom.js";
import { download } from "../files.js";
import { Life } from "../fish/life.js";
import { drawSenses } from "../fish/senses.js";
import { verdictPanel } from "../fish/verdict.js";
import { camera, drawOrder, drawSide, drawTop } from "../fish/views.js";
import { Player } from "../player.js";

// `step` is where it is paused. A lesson sets `hide` to keep the verdict back until the student has predicted.
const DEFAULTS = { brain: "any-size", run: null, trial: 0, fish: 20, seed: 0, events: [], watched: 0, view: "follow", step: null, hide: false };
const RUN = "run:";

export default async function (root, shell) {
  const offered = await call("fish.catalogue");
  let state = { ...DEFAULTS };
  let life = null;
  let arriving = null;
  let replacing = true; // whether `life` is about to give way to another
  let time = 0;
  let view = null;

  const watched = () => Math.min(state.watched, life.fish - 1);
  const blindAt = (step) => {
    const last = state.events.findLast(([at, event]) => at <= step && event !== "scramble");
    return last ? last[1] === "blind" : life.blind;
  };
  const scene = () => ({ life, time, whole: state.view === "whole", watched: watched(), blind: blindAt(time), events: state.events });
  const canvas = (label, draw) =>
    new Canvas(label, (context, width, height) => life && draw(context, width, height, scene()));
  const top = canvas("The group from above", (context, width, height, now) => {
    view = camera(life, time, now.whole, width, height);
    drawTop(context, width, height, now, view);
  });
  const side = canvas("The group from the side", (...what) => view && drawSide(...what, view));
  const senses = canvas("What the orange fish senses", drawSenses);
  const order = canvas("Polarisation and milling over time", drawOrder);
  const stats = {
    polarisation: stat("Polarisation", "1 when all face the same way"),
    milling: stat("Milling", "1 when all circle their centre"),
    spread: stat("Spread (bodies)", "Mean distance from the centre, in bodies"),
    neighbour_distance: stat("Nearest (bodies)", "Mean distance to the nearest neighbour, in bodies"),
  };
  const verdict = verdictPanel(offered.verdict);
  const note = message();
  const player = new Player({ rate: 60, onframe: paint, onpause: () => change({ step: player.playing ? null : Math.floor(player.time) }) });

  const afresh = (changes) => (change({ ...changes, events: [], step: player.playing ? null : 0 }), swim());
  const choose = (name) => afresh(name.startsWith(RUN) ? { run: name.slice(RUN.length), trial: 0 } : { brain: name, run: null, trial: 0 });
  const brain = select({ label: "Brain" }, choose);
  const trial = select({ label: "Trial" }, (chosen) => afresh({ trial: Number(chosen) }));
  const size = slider({ label: "Group", unit: "fish", min: 1, max: offered.mostFish }, (fish) => afresh({ fish }));
  const another = button("New start", () => afresh({ seed: Math.floor(Math.random() * 100_000) }), { icon: "dice" });
  const blind = button("Blind them", () => interrupt(blindAt(time) ? "see" : "blind"), { icon: "eye", title: "Blind fish feel only the surface, the bed and any wall" });
  const scramble = button("Scramble", () => interrupt("scramble"), { icon: "mutate", title: "Point every fish in a random direction" });
  const lens = segmented({ label: "Camera", choices: [["follow", "Follow"], ["whole", "Whole path"]] }, (chosen) => (change({ view: chosen }), paint(time)));
  const picture = button("Save the picture", async () => download("fish.png", await top.png()), { icon: "download", kind: "bare" });

  top.element.classList.add("square");
  side.element.classList.add("side");
  senses.element.classList.add("senses");
  const tank = card("Fish", [lens, picture], h("div.row.choices", brain, trial, size, h("div.row", another, blind, scramble)), note, top.element, side.element, player.element);
  root.append(
    tank,
    card("What the orange fish senses", h("span.hint", "Click a fish to pick it"), senses.element),
    card("Now", [key("polarisation", "accent"), key("milling", "warm")], h("div.stats", Object.values(stats)), order.element),
    card("Over the second half", verdict.answer, verdict),
  );

  top.canvas.onclick = (event) => {
    if (replacing) return;
    const [x, y] = top.place(event);
    const away = Array.from({ length: life.fish }, (_, i) => life.place(time, i)).map((at) => Math.hypot(view.x(at[0]) - x, view.y(at[1]) - y));
    change({ watched: away.indexOf(Math.min(...away)) });
    life.sensed = -1;
    paint(time);
    swim(0); // only what is sensed changes, so the steps that are here go on playing
  };

  function change(changes) {
    state = { ...state, ...changes };
    // A link that names a run but no group opens with a small one, so the group is always said.
    const said = ([name, value]) => JSON.stringify(value) !== JSON.stringify(DEFAULTS[name]) || (name === "fish" && state.run !== null);
    shell.remember(Object.fromEntries(Object.entries(state).filter(said)));
  }

  function paint(now) {
    if (!life) return;
    time = clamp(now, 0, life.ready);
    for (const each of [top, side, senses, order]) each.paint();
    for (const [name, shown] of Object.entries(stats)) {
      const value = life.measure(Math.floor(time), name);
      shown.set(number(value, value < 10 ? 2 : 0));
    }
    blind.set(blindAt(time) ? "Let them see" : "Blind them");
  }

  /** Do something to the fish at this step. What came before stands, and what came after is lived again. */
  function interrupt(event) {
    if (replacing) return;
    const step = Math.floor(time);
    change({ events: [...state.events.filter(([at]) => at <= step), [step, event]] });
    player.seek((player.ready = life.ready = step));
    swim(Math.min(step, life.sensed + 1));
  }

  /** Fetch the life that `state` describes. With `since`, it is the life on show, of which the earlier steps stand. */
  async function swim(since = null) {
    arriving?.stop();
    replacing = since === null;
    const { brain, run, fish, seed, events, watched } = state;
    const mine = (arriving = job("fish.swim", { brain, run, trial: state.trial, fish, seed, events, watched, since: since ?? 0 }));
    verdict.set(fish, null, state.hide ? "Predict first" : "Swimming…");
    const { value: opening } = (await note.guard(() => busy(tank, () => mine.next()))) ?? {};
    if (mine !== arriving) return;
    if (!opening) return verdict.set(fish, null);
    trial.hidden = opening.setting.trials.length < 2;
    trial.offer(opening.setting.trials, state.trial);
    note.guard(() => receive(mine, replacing ? new Life(opening.setting, fish) : life));
  }

  async function receive(parts, next) {
    for await (const part of parts) {
      if (part.verdict && !state.hide) verdict.set(next.fish, part);
      if (!part.states) continue;
      next.add(part);
      if (replacing) (life = next), (replacing = false), (time = 0), player.load(life.steps, Number(state.step) || 0);
      player.ready = life.ready;
      if (!player.playing) player.seek(player.time);
    }
  }

  function offer(runs) {
    const own = { group: "Your runs", choices: runs.map((name) => [RUN + name, name]) };
    brain.offer([...offered.brains, own], state.run == null ? state.brain : RUN + state.run);
  }

  const refresh = async () => offer((await call("fish.catalogue")).runs);
  return {
    async open(given) {
      // A run opens with a small group, as it was most likely evolved with one.
      state = { ...DEFAULTS, ...(given.run != null && { fish: 5 }), ...given };
      if (given.play) state.step = null; // TOML has no null, so this is how a lesson sets a paused life going
      delete state.play;
      if (state.run != null) state.run = String(state.run);
      if (!Array.isArray(state.events)) state.events = [];
      change({});
      size.set(state.fish);
      lens.set(state.view);
      player.play(state.step == null);
      await Promise.all([refresh(), swim()]);
    },
    shown: refresh,
  };
}
