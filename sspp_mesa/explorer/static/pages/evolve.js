// Evolve: set a run up, watch it learn, and replay any generation.

import { pace } from "../arena.js";
import { Canvas, text, theme } from "../canvas.js";
import { call, job, latest } from "../channel.js";
import { placeholder } from "../chart.js";
import { segmented, select, slider, textField } from "../controls.js";
import { busy, button, card, clamp, h, key, menu, message, number, setText, toast } from "../dom.js";
import { drawLearning, drawSpread } from "../evolve/charts.js";
import { drawSwarm } from "../evolve/swarm.js";
import { copy, download } from "../files.js";
import { Player } from "../player.js";
import { drawRule } from "../rule-map.js";
import { wallForm } from "../wall-form.js";

const GLIMPSE = 2200; // ms for which a generation's swarm is shown before the next takes its place

export default async function evolvePage(root, { remember, go }) {
  const { presets, sizes, groups } = await call("evolve.options");
  const usual = Object.fromEntries(Object.values(groups).flat().map((control) => [control.name, control.default]));
  let plan = null; // what the controls say
  let begun = null; // the plan of the run on show
  let running = null;
  let swarm = null;
  let follow = "latest"; // or "replay", or null once the visitor has picked a generation
  const run = { generations: [], planned: 1, shown: 0, earlier: [] };

  const note = message();
  let changing = null;
  const change = (changes) => (changing = replan(plan.settings, changes));
  const preset = select({ label: "Preset", choices: Object.keys(presets) }, (name) => {
    const { population, generations, seed } = plan.settings;
    return replan({ preset: name, population, generations, seed });
  });
  const sizeWords = ({ population, generations }) => `${number(population)} agents for ${generations} generations`;
  const choices = [["class", "Class size", sizeWords(sizes.class)], ["paper", "Paper's size", sizeWords(sizes.paper)]];
  const size = segmented({ label: "Size", choices }, (name) => note.guard(() => change(sizes[name])).then(display));
  const form = wallForm(groups, change, ["Run"]);
  const startButton = button("Start", () => (running ? pause() : startIfAccepted()), { icon: "play", kind: "primary" });
  const cancelButton = button("Cancel", cancel, { icon: "stop" });
  const command = h("code");
  const status = h("output.hint", { "aria-label": "Progress", "aria-live": "off" });
  const name = textField({ label: "Name", numeric: false, placeholder: "my run" }, () => {});
  const saveNote = message();
  name.input.onkeydown = (event) => event.key === "Enter" && save();
  const saver = menu("Save", { icon: "save" }, h("div.form", name, saveNote, button("Save in the runs folder", save, { kind: "primary" })));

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
    const generation = run.generations[run.shown];
    if (generation) drawRule(context, width, height, generation.rule);
    else placeholder(context, width, height, "The best agent's turn in each situation");
  });
  const watchButton = button("Watch it", () => {
    go("watch", { ...run.generations[run.shown].brain, own: `Champion of generation ${run.shown}` });
  }, { icon: "eye" });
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
      h("div.scroll.grow", h("div.form", preset, size), form),
      h("h3", "The same run, headless"),
      h("div.command", command, button("Copy the command", () => copy(command.textContent, "Command"), { icon: "copy", kind: "bare" })),
    ),
    card(title, [alive, key("champion", "warm")], floor.element, player.element, h("div.generations", scrubber, replay)),
    h(
      "div.column",
      card("Learning", [key("best", "warm"), key("median", "accent"), earlierKey, picture("learning curve", learning)], learning.element),
      card("Spread", [medianNow, bestNow], spread.element),
      card("Champion's rule", watchButton, rule.element),
    ),
  );

  async function replan(settings, changes) {
    plan = await call("evolve.plan", { settings, change: changes });
    if (running && (plan.identity !== begun.identity || plan.generations !== begun.generations)) pause();
    form.set(plan.settings);
    command.replaceChildren(...plan.command.split(/ (?=--)/).flatMap((option, i) => [i ? " " : "", h("span", option)]));
    display();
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
    const state = running ? "Evolving" : done >= run.planned ? "Finished" : "Paused";
    const stale = begun && begun.identity !== plan.identity ? ". Start uses the new settings" : "";
    setText(status, begun ? `${state}: ${done} of ${run.planned} generations${stale}` : "Ready");
    status.style.setProperty("--filled", `${begun ? (100 * done) / run.planned : 0}%`);
    scrubber.range(0, Math.max(0, done - 1));
    scrubber.set(run.shown);
    const shown = run.generations[run.shown];
    setText(medianNow, shown ? `median ${number(shown.median)}` : "");
    setText(bestNow, shown ? `best ${number(shown.best)}` : "");
    earlierKey.hidden = !run.earlier.length;
    for (const canvas of [learning, spread, rule, floor]) canvas.redraw();
    // A run is repeatable, so its link need only say to run it again.
    remember({ settings, start: begun?.identity === plan.identity || null, generation: follow ? null : run.shown });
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
    await changing?.catch(() => {});
    await new Promise(requestAnimationFrame); // by when the field has been marked
    const refused = form.querySelector(".field:not([hidden]) [aria-invalid]");
    if (!refused) return running || start();
    refused.closest("details").open = true;
    refused.focus();
  }

  async function start(wanted) {
    if (!canGoOn()) {
      cancel();
      player.play();
    }
    [begun, run.planned] = [plan, plan.generations];
    const mine = (running = job("evolve.run", { settings: plan.settings, known: run.generations.length }));
    display();
    floor.element.ariaBusy = String(!run.generations.length);
    await note.guard(async () => {
      for await (const generation of mine) {
        floor.element.ariaBusy = null;
        run.generations.push(generation);
        if (follow === "latest") run.shown = generation.number;
        if (generation.number === wanted) follow = null;
        if (generation.number === 0 || generation.number === wanted) show(generation.number);
        else display();
      }
    });
    if (running === mine) pause();
  }

  function pause() {
    running?.stop();
    running = floor.element.ariaBusy = null;
    display();
  }

  function cancel() {
    if (run.generations.length > 1) run.earlier = run.generations.map(({ best, median }) => ({ best, median }));
    Object.assign(run, { generations: [], shown: 0 });
    [begun, swarm, follow] = [null, null, "latest"];
    setText(title, "Swarm");
    player.play(false);
    player.load(0);
    pause();
  }

  function save() {
    return saveNote.guard(async () => {
      const saved = await call("evolve.save", { name: name.input.value });
      saver.lastChild.hidePopover();
      toast(`Saved as "${saved}". Watch and Compare now list it.`);
    });
  }

  await replan({ preset: "reference", ...sizes.class });
  return {
    async open({ settings, start: started, generation, reveal, against }) {
      cancel();
      if (!against) run.earlier = []; // a lesson asks for the run before to stay on the chart
      await busy(floor.element, () => replan({ preset: "reference", ...(settings ?? sizes.class) }));
      if (Array.isArray(reveal)) form.reveal(reveal);
      if (started) start(generation);
    },
  };
}
