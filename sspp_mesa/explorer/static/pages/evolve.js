// Evolve: set a run up, watch it learn, and replay any generation.

import { pace } from "../arena.js";
import { Canvas, text, theme } from "../canvas.js";
import { call, inOrder, job, latest } from "../channel.js";
import { placeholder } from "../chart.js";
import { segmented, select, slider, textField } from "../controls.js";
import { busy, button, card, clamp, h, key, menu, message, number, setText, toast, unfold } from "../dom.js";
import { drawLearning, drawSpread } from "../evolve/charts.js";
import { shelf } from "../evolve/shelf.js";
import { drawSwarm } from "../evolve/swarm.js";
import { copy, download } from "../files.js";
import { Player } from "../player.js";
import { drawRule } from "../rule-map.js";
import { wallForm } from "../wall-form.js";

const GLIMPSE = 2200; // ms for which a generation's swarm is shown before the next takes its place
const DOUBLE_CLICK = 500; // ms for which Save stays open, or a second click would land on the settings under it

export default async function evolvePage(root, { left, remember, go }) {
  const { presets, sizes, groups } = await call("evolve.options");
  const usual = Object.fromEntries(Object.values(groups).flat().map((control) => [control.name, control.default]));
  let plan = null; // what the controls say
  let begun = null; // the plan of the run on show
  let running = null;
  let goal = null; // how many generations a run that is being brought back had
  let mine = false; // whether the run on show is the visitor's, and not one that a lesson began
  let baseline = null; // the job that fetches a lesson's dotted curves, with their `settings`
  let swarm = null;
  let follow = "latest"; // or "replay", or null once the visitor has picked a generation
  const run = { generations: [], planned: 1, shown: 0, earlier: [] };

  const note = message();
  const changes = inOrder();
  const change = (entry) => changes(() => replan(plan.settings, entry));
  const preset = select({ label: "Preset", choices: Object.keys(presets) }, (name) =>
    changes(() => replan({ preset: name, population: plan.settings.population, generations: plan.settings.generations, seed: plan.settings.seed })),
  );
  const earlierRuns = shelf((chosen) => changes(() => open({ settings: chosen.settings, done: chosen.done })));
  const sizeWords = ({ population, generations }) => `${number(population)} agents for ${generations} generations`;
  const choices = [["class", "Class size", sizeWords(sizes.class)], ["paper", "Paper's size", sizeWords(sizes.paper)]];
  const size = segmented({ label: "Size", choices }, (name) => note.guard(() => change(sizes[name])).then(display));
  const form = wallForm(groups, change, ["Run"]);
  const startButton = button("Start", () => (running ? pause() : startIfAccepted()), { icon: "play", kind: "primary" });
  const cancelButton = button("Cancel", () => (compareWith(null, run.generations), cancel()), { icon: "stop" });
  const [commandTitle, command] = [h("h3"), h("code")];
  const status = h("output.hint", { "aria-label": "Progress", "aria-live": "off" });
  const name = textField({ label: "Name", numeric: false, placeholder: "my run" }, () => {});
  const saveNote = message();
  const saveButton = button("Save in the runs folder", null, { kind: "primary" });
  saveButton.type = "submit";
  const saver = menu("Save", { icon: "save" }, h("form.form", { onsubmit: save }, name, saveNote, saveButton));
  saver.lastChild.onbeforetoggle = () => saveNote.set();

  const alive = h("output.hint", { "aria-label": "Alive", "aria-live": "off" });
  const title = h("span", "Swarm");
  const floor = new Canvas("A sample of the generation, in its arena", (context, width, height) => {
    if (!plan) return;
    const count = drawSwarm(context, width, height, (begun ?? plan).arena, swarm, player.time);
    setText(alive, swarm ? `${count} of ${swarm.last.length} alive` : "");
    if (!swarm && !running) text(context, "Press Start to evolve from random brains", width / 2, height / 2, { size: 15, halo: theme.floor });
  });
  floor.element.classList.add("square");
  const player = new Player({ onframe });
  const scrubber = slider({ label: "Generation", min: 0, max: 0 }, pick);
  const replay = button("Replay", () => ((follow = "replay"), show(0), player.play()), { icon: "play", title: "Show how the behaviour emerged" });
  let plot = null;
  const learning = new Canvas("The learning curve", (...frame) => (plot = drawLearning(...frame.slice(0, 3), run)));
  learning.canvas.onpointerdown = learning.canvas.onpointermove = (event) => {
    if (event.buttons && plot && run.generations.length) pick(Math.round(plot.valueAt(learning.place(event)[0])));
  };
  const spread = new Canvas("The spread of scores in this generation", (...frame) => drawSpread(...frame.slice(0, 3), run));
  const rule = new Canvas("The rule of this generation's champion", (context, width, height) => {
    if (run.generations.length) drawRule(context, width, height, champion().rule);
    else placeholder(context, width, height, "The best agent's turn in each situation");
  });
  const ruleTitle = h("span");
  const watchButton = button("Watch it", () => go("watch", { ...champion().brain, own: champion().name }), { icon: "eye" });
  const [medianNow, bestNow] = ["Median", "Best"].map((label) => h(`output.${label.toLowerCase()}`, { "aria-label": label, "aria-live": "off" }));
  const earlierKey = key("last run", "soft");
  earlierKey.classList.add("dashed");
  const picture = (file, canvas) => button(`Download the ${file}`, async () => download(`${file}.png`, await canvas.png()), { icon: "download", kind: "bare" });

  root.append(
    h(
      "section.card.setup",
      h("div.row", startButton, cancelButton, saver),
      status,
      note,
      h("div.scroll.grow", h("div.form", earlierRuns, preset, size), form),
      commandTitle,
      h("div.command", command, button("Copy the command", () => copy(command.textContent, "Command"), { icon: "copy", kind: "bare" })),
    ),
    card(title, [alive, key("best", "warm")], floor.element, player.element, h("div.generations", scrubber, replay)),
    h(
      "div.column",
      card("Learning", [key("best", "warm"), key("median", "accent"), earlierKey, picture("learning curve", learning)], learning.element),
      card("Spread", [medianNow, bestNow], spread.element),
      card(ruleTitle, watchButton, rule.element),
    ),
  );

  const planOf = (settings, entry) => call("evolve.plan", { settings, change: entry });

  async function replan(settings, entry) {
    plan = await planOf(settings, entry);
    if (running && (plan.identity !== begun.identity || plan.generations !== begun.generations)) pause();
    form.set(plan.settings);
    note.set();
    display();
  }

  /** The best of the generation on show or, at the end, the best late one on fresh starts, which a saved run opens on. */
  function champion() {
    const shown = run.generations[run.shown];
    const final = run.shown === run.generations.length - 1 && shown?.champion;
    return final ? { ...final, name: "The run's champion" } : { ...shown, name: shown ? `Best of generation ${run.shown}` : "Champion's rule" };
  }

  const canGoOn = () => begun?.identity === plan.identity && run.generations.length > 0 && run.generations.length < plan.generations;

  function display() {
    const { settings } = plan;
    const done = run.generations.length;
    preset.set(settings.name);
    size.set(Object.keys(sizes).find((each) => Object.entries(sizes[each]).every(([what, value]) => (settings[what] ?? usual[what]) === value)));
    startButton.set(...(running ? ["Pause", "pause"] : [canGoOn() ? "Go on" : "Start", "play"]));
    cancelButton.disabled = !begun || (!running && done >= run.planned);
    saver.firstChild.disabled = watchButton.disabled = replay.disabled = scrubber.input.disabled = !done;
    const state = running ? (goal ? "Bringing the run back" : "Evolving") : done >= run.planned ? "Finished" : "Paused";
    const stale = begun && begun.identity !== plan.identity ? ". Start uses the new settings" : "";
    setText(status, begun ? `${state}: ${done} of ${run.planned} generations${stale}` : "Ready");
    status.style.setProperty("--filled", `${begun ? (100 * done) / run.planned : 0}%`);
    scrubber.range(0, Math.max(0, done - 1));
    scrubber.set(run.shown);
    const shown = run.generations[run.shown];
    setText(medianNow, shown ? `median ${number(shown.median)}` : "");
    setText(bestNow, shown ? `best ${number(shown.best)}` : "");
    setText(ruleTitle, champion().name);
    setText(commandTitle, begun ? "The run on show, headless" : "These settings, headless");
    const line = (begun ?? plan).command;
    if (command.textContent !== line) command.replaceChildren(...line.split(/ (?=--)/).flatMap((option, i) => [i ? " " : "", h("span", option)]));
    earlierKey.hidden = !run.earlier.length;
    earlierKey.textContent = baseline ? "baseline" : "last run";
    for (const canvas of [learning, spread, rule, floor]) canvas.redraw();
    // A run is repeatable, so its link need only say how far it has come. `begun` is said where the controls have moved on.
    const moved = begun && JSON.stringify(begun.settings) !== JSON.stringify(settings);
    const progress = begun && { begun: moved ? begun.settings : null, done: (goal ?? done) || null, start: (running && !goal) || null };
    remember({ settings, ...progress, generation: follow ? null : run.shown, against: baseline?.settings });
  }

  const fetchSwarm = latest(async (generation) => {
    const from = begun;
    const fetched = await call("evolve.swarm", { number: generation }).catch(() => null); // its run may have been replaced
    if (!fetched || from?.identity !== begun?.identity) return;
    swarm = Object.assign(fetched, { generation, since: performance.now() });
    setText(title, `Swarm of generation ${generation}`);
    player.rate = pace(begun.arena);
    player.load(swarm.steps);
  });

  function show(generation) {
    run.shown = clamp(generation, 0, run.generations.length - 1);
    if (swarm) swarm.since = Infinity; // until the new one comes
    fetchSwarm(run.shown);
    display();
  }

  function pick(generation) {
    follow = generation >= run.generations.length - 1 ? "latest" : null;
    show(generation);
  }

  function onframe() {
    floor.paint();
    floor.element.dataset.step = Math.floor(player.time);
    const newest = run.generations.length - 1;
    if (!follow || !swarm || !player.playing || performance.now() - swarm.since < GLIMPSE) return;
    if (swarm.generation >= newest) follow = "latest";
    else show(follow === "replay" ? Math.ceil(1.6 * swarm.generation + 1) : newest); // most changes come early
  }

  /** A click on Start is what commits a field being typed in, so wait for the server to judge it. */
  async function startIfAccepted() {
    await changes.idle();
    await new Promise(requestAnimationFrame); // by when the field has been marked
    const refused = form.querySelector(".field:not([hidden]) [aria-invalid]");
    if (refused) return unfold(refused), refused.focus();
    if (running) return;
    if (!canGoOn()) {
      if (begun && begun.identity !== plan.identity) compareWith(null, run.generations);
      cancel();
      player.play();
    }
    mine = true;
    evolve(plan);
  }

  /** Take the run on show further, or begin one, `until` it has that many generations. `wanted` is the one to show. */
  async function evolve(which, { until = null, wanted } = {}) {
    [begun, run.planned, goal] = [which, which.generations, until];
    const own = (running = job("evolve.run", { settings: which.settings, known: run.generations.length }));
    display();
    floor.element.ariaBusy = String(!run.generations.length);
    await note.guard(async () => {
      for await (const generation of own) {
        floor.element.ariaBusy = null;
        take(generation, wanted);
        if (run.generations.length === until) break;
      }
    });
    if (running === own) pause();
  }

  function take(generation, wanted) {
    run.generations.push(generation);
    if (follow === "latest") run.shown = generation.number;
    if (generation.number === wanted) follow = null;
    if (generation.number === 0 || generation.number === wanted) show(generation.number);
    else display();
  }

  /** A run as a link left it: from the server if that still has it, or else evolved again as far. */
  async function bringBack(which, { done, start, generation: wanted }) {
    [begun, run.planned] = [which, which.generations];
    const batches = done ? job("evolve.restore", { settings: which.settings, done, paused: !start }) : [];
    for await (const batch of batches) run.generations.push(...batch);
    player.play();
    if (run.generations.length) pick(wanted ?? Infinity);
    if (start || !run.generations.length) evolve(which, { until: start ? null : done, wanted });
  }

  function pause() {
    running?.stop();
    running = goal = floor.element.ariaBusy = null;
    display();
  }

  /** Clear the page. The visitor's own run goes on the shelf. */
  function cancel() {
    const done = goal ?? run.generations.length;
    if (mine && done) earlierRuns.add({ settings: begun.settings, done });
    Object.assign(run, { generations: [], shown: 0 });
    [begun, swarm, follow, mine] = [null, null, "latest", false];
    setText(title, "Swarm");
    player.play(false);
    player.load(0);
    pause();
  }

  /** Draw as dotted lines the whole run with these `settings` or, with none, these `generations`. */
  async function compareWith(settings, generations = []) {
    baseline?.stop();
    baseline = settings && Object.assign(job("evolve.baseline", { settings }), { settings });
    run.earlier = generations.map(({ best, median }) => ({ best, median }));
    for await (const { best, median } of baseline || []) {
      run.earlier = Array.from(best, (score, i) => ({ best: score, median: median[i] }));
      display();
    }
  }

  async function save(event) {
    event.preventDefault();
    saveButton.disabled = true; // which also stops Enter
    await saveNote.guard(async () => {
      const linger = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK));
      const [saved] = await Promise.all([call("evolve.save", { name: name.input.value, known: run.generations.length }), linger]);
      saver.lastChild.hidePopover();
      toast(`Saved as "${saved}". Watch and Compare now list it.`);
    });
    saveButton.disabled = false;
  }

  /** A lesson gives `start` with no `done`, the settings to `reveal`, and those of the run to draw it `against`. */
  async function open({ settings, begun: from, reveal, against, ...progress }) {
    const whole = (given) => ({ preset: "reference", ...given });
    const [next, which] = await Promise.all([planOf(whole(settings ?? sizes.class)), from && planOf(whole(from))]);
    if (mine && run.generations.length && !progress.done) toast("Your run is kept on Evolve, under Earlier runs.");
    cancel();
    form.set((plan = next).settings);
    if (Array.isArray(reveal)) form.reveal(reveal);
    mine = Boolean(progress.done);
    if (mine) earlierRuns.drop((which ?? plan).settings);
    note.guard(() => compareWith(against?.constructor === Object ? whole(against) : null));
    if (progress.done || progress.start) await busy(floor.element, () => bringBack(which ?? plan, progress));
    display();
  }

  if (left.done) earlierRuns.add({ settings: left.begun ?? left.settings, done: left.done }); // in case another link comes first
  form.set((plan = await planOf({ preset: "reference", ...sizes.class })).settings);
  return {
    open: (state) => changes(() => open(state).finally(display)),
  };
}
