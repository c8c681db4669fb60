// Groups: one or two tanks of agents that sense each other, whose brains evolve while they swim.

import { Canvas, theme } from "../canvas.js";
import { call, inOrder, latest } from "../channel.js";
import { placeholder } from "../chart.js";
import { segmented, slider, toggle } from "../controls.js";
import { busy, button, card, clamp, h, menu, message, number, setText, unfold } from "../dom.js";
import { acceptDrops, chooseFiles, copy, download } from "../files.js";
import { drawCues, drawMaps, mapLimit } from "../groups/agent.js";
import { worldForm } from "../groups/form.js";
import { drawHistory, MEASURES } from "../groups/history.js";
import { COLOURS, Panel } from "../groups/panel.js";
import { Tank } from "../groups/tank.js";
import { USUAL, World } from "../groups/world.js";
import { Player } from "../player.js";

// `generation` is null for the last. `side` is the world whose settings, agent and hunter are the visitor's.
const DEFAULTS = { agents: 40, seed: 0, generation: null, side: "a", picked: 0, hunting: false, measure: "polarisation", paused: false };
const RATE = 20; // steps a second
const REPLAY = 120; // steps in which the tanks go through every generation
const LARGEST_FILE = 2_000_000; // bytes, which is enough for the server to refuse

const changed = (state, usual) => Object.fromEntries(Object.entries(state).filter(([name, value]) => value !== usual[name]));

export default async function groupsPage(root, { remember }) {
  const offered = await call("groups.options");
  let state = { ...DEFAULTS };
  let replaying = false;
  let scattering = false;
  let measuring = {}; // the brain and world whose maps are wanted
  let painted = null; // the step of the picked agent's cards
  let maps = null;
  let plot = null;
  let time = 0;

  const inTurn = inOrder();
  const panelOf = (side) => new Panel(side, {
    onbrain: (choice) => inTurn(() => replace({ [side]: choice })),
    onpick: (picked) => change({ side, picked }),
  });
  const panels = { a: panelOf("a"), b: panelOf("b") };
  const shown = () => Object.values(panels).filter(({ world }) => world);
  const swimming = () => shown().filter(({ tank }) => tank);
  const active = () => (panels[state.side]?.world ? panels[state.side] : panels.a);
  const picked = () => clamp(Math.floor(state.picked), 0, (active().tank?.count ?? 1) - 1);
  const lastGeneration = () => Math.max(0, ...shown().map(({ world }) => world.count - 1));
  // Most changes come early, so a replay lingers there.
  const generationAt = (step) => (replaying ? Math.floor((lastGeneration() + 1) ** Math.min(1, step / REPLAY)) - 1 : (state.generation ?? Infinity));
  const marked = () => Math.min(lastGeneration(), generationAt(scattering ? 0 : time), ...shown().map(({ world }) => world.reached));
  const chosenBrain = () => active().world.brainAt(marked());

  const [note, tankNote] = [message(), message()];
  const act = (work) => () => note.guard(() => inTurn(work));
  const form = worldForm(offered, (changes) => inTurn(() => edit({ ...active().world.settings, ...changes })));
  const start = button("Start", act(evolve), { icon: "play", kind: "primary", title: "Evolve from random brains, in each world" });
  const status = h("output.hint", { "aria-label": "Progress", "aria-live": "off" });
  const second = toggle({ label: "Second world" }, (wanted) => inTurn(() => (wanted ? addWorld() : dropWorld())));
  const sides = segmented({ label: "World to change", choices: [["a", "World A"], ["b", "World B"]] }, (side) => change({ side }));
  const home = button("Back to the brain's own world", act(() => edit(null)), { icon: "undo", kind: "quiet" });
  const command = h("code");
  const headless = [h("h3", "The same run, headless"), h("div.command", command, button("Copy the command", () => copy(command.textContent, "Command"), { icon: "copy", kind: "bare" }))];
  const openFile = ([file]) => act(() => loadFile(file))();
  const files = menu(
    "Files",
    { icon: "download" },
    button("Open a genome file", () => chooseFiles(".json", openFile), { icon: "upload", kind: "quiet" }),
    button("Download the genome", act(saveGenome), { icon: "download", kind: "quiet" }),
    button("Download the picture", async () => download("group.png", await active().water.png()), { icon: "download", kind: "quiet" }),
  );

  const afresh = (changes) => (scatter(), change(changes));
  const player = new Player({ rate: RATE, onframe, onend: () => scatter(), onpause: () => change({ paused: !player.playing }) });
  player.reset = () => scatter(); // early steps are not kept, so there is no going back to them
  player.scrubber.remove();
  const size = slider({ label: "Agents", help: "On show. Group size, under Evolution, is what they evolve in", min: 1, max: offered.mostAgents }, (agents) => afresh({ agents }));
  const another = button("New start", () => afresh({ seed: Math.floor(Math.random() * 100_000) }), { icon: "dice" });
  const hunt = button("Be the hunter", () => (afresh({ hunting: !state.hunting }), watchTank()), { icon: "mutate", title: "Steer the hunter with the mouse or a finger" });
  const scrubber = slider({ label: "Generation", min: 0, max: 0, show: (now) => (lastGeneration() ? number(now) : "–") }, pick);
  const again = button("Replay", replay, { icon: "play", title: "Go through the generations again" });
  const tanks = h(
    "section.card.tanks",
    h("div.worlds", panels.a.element, panels.b.element),
    tankNote,
    h("div.row", player.element, another, hunt, h("div.generations", scrubber, again)),
  );

  const measure = segmented({ label: "Measure", choices: Object.entries(MEASURES).map(([name, words]) => [name, ...words]) }, (name) => change({ measure: name }));
  const verdicts = Object.fromEntries(Object.keys(panels).map((side) => [side, h("output.key", { "aria-label": `Verdict ${side.toUpperCase()}`, "aria-live": "off", style: `--colour: var(--${COLOURS[side]})` })]));
  const history = new Canvas("How the brains behave, over the generations", (...frame) => {
    const worlds = shown().map(({ world, side }) => [world, theme[COLOURS[side]]]);
    plot = drawHistory(...frame.slice(0, 3), worlds, { measure: state.measure, known: replaying ? marked() : Infinity, shown: marked() });
  });
  history.canvas.onclick = (event) => plot && pick(Math.round(plot.valueAt(history.place(event)[0])));
  const ofAgent = (label, draw) => new Canvas(label, (...frame) => active().tank && draw(frame.slice(0, 3), [active().tank, time, picked()]));
  const cues = ofAgent("The orange agent's cues", (frame, agent) => drawCues(...frame, ...agent));
  const turns = ofAgent("Its attraction and alignment maps", (frame, agent) =>
    maps ? drawMaps(...frame, maps, ...agent) : placeholder(...frame, replaying ? "Drawn once the generation stands still" : "Measuring…"),
  );
  const agentName = h("span");
  const scale = h("output.hint", { "aria-label": "Scale of the maps", "aria-live": "off" });
  const next = button("Next agent", () => change({ picked: (state.picked + 1) % state.agents }), { icon: "next", kind: "bare" });

  root.append(
    h("section.card.setup", h("div.row", start, files), status, note, h("div.scroll.grow", h("div.form", size, second, sides), form, home, headless)),
    tanks,
    h(
      "div.column",
      card("Evolution", measure, history.element, h("div.verdicts", Object.values(verdicts))),
      card(agentName, [h("span.hint", "Click one to pick it"), next], cues.element),
      card("Its turns", scale, turns.element),
    ),
  );
  acceptDrops(root, openFile);

  function change(changes) {
    const before = state;
    state = { ...state, ...changes };
    display();
    if (state.side === before.side) return;
    showSettings();
    if (state.hunting) scatter();
  }

  function showSettings() {
    form.set(active().world.settings);
  }

  function display() {
    if (!panels.a.world) return;
    const { world, side } = active();
    const two = shown().length > 1;
    root.classList.toggle("two", two);
    panels.b.element.hidden = sides.hidden = !two;
    for (const panel of shown()) panel.show(offered, form, two);
    second.set(two);
    sides.set(side);
    size.set(state.agents);
    measure.set(state.measure);
    hunt.set(state.hunting ? "Stop hunting" : "Be the hunter");
    home.hidden = !world.isAway;
    for (const part of headless) part.hidden = !world.command;
    if (command.textContent !== world.command) command.replaceChildren(...(world.command ?? "").split(/ (?=--)/).flatMap((option, i) => [i ? " " : "", h("span", option)]));
    scrubber.input.disabled = again.disabled = !lastGeneration();
    scrubber.range(0, lastGeneration());
    showGeneration();
    player.seek(player.time); // which paints it, though it is paused
    const worlds = Object.fromEntries(shown().map((panel) => [panel.side, changed(panel.world.state, USUAL)]));
    if (!Object.keys(worlds.a).length) delete worlds.a;
    remember({ ...worlds, ...changed(state, DEFAULTS) });
  }

  function showGeneration() {
    const generation = marked();
    const count = Math.max(...shown().map(({ world }) => world.count));
    const done = Math.min(replaying ? generation + 1 : count, ...shown().map(({ world }) => world.reached + 1));
    const doing = shown().some(({ world }) => world.state.source === "evolved") ? "Evolving" : replaying ? "Replaying" : "Opening the run";
    const progress = count ? `${done < count ? doing : "Finished"}: ${number(done)} of ${number(count)} generations` : "Ready";
    setText(status, progress + (active().world.isAway ? ". Start evolves a brain for these settings" : ""));
    status.style.setProperty("--filled", `${(100 * done) / (count || 1)}%`);
    scrubber.set(generation);
    for (const [side, verdict] of Object.entries(verdicts)) {
      const row = panels[side].world?.measured.findLast((each) => each.number <= generation);
      verdict.hidden = !row;
      if (row) setText(verdict, `${row.schools ? "School" : "No school"} at ${row.number}${row[state.measure] == null ? "" : `: ${number(row[state.measure], 2)}`}`);
    }
    history.redraw();
    const brain = replaying || (active().world.arriving && state.generation === null) ? null : chosenBrain();
    if (brain !== measuring.brain || active().world.settings !== measuring.settings) {
      measuring = { brain, settings: active().world.settings, packed: brain && active().world.packed(brain) };
      maps = null;
      setText(scale, "");
      fetchMaps(measuring);
    }
  }

  const fetchMaps = latest(async (wanted) => {
    if (!wanted.brain) return;
    const fetched = await call("groups.maps", { settings: wanted.settings, brain: wanted.packed }).catch(() => null); // the tank says what is wrong
    if (!fetched || wanted !== measuring) return;
    maps = { ...fetched, limit: mapLimit(fetched) };
    setText(scale, `Blue left, red right, to ${maps.limit}°`);
    turns.redraw();
  });

  function onframe(now) {
    if (!swimming().length) return;
    time = Math.max(now, ...swimming().map(({ tank }) => tank.first));
    if (time > now) player.seek(time);
    for (const panel of swimming()) panel.paint(time, panel === active() ? picked() : null);
    if (!player.playing || painted !== Math.floor(time)) {
      painted = Math.floor(time);
      setText(agentName, `Cues of agent ${picked() + 1}${shown().length > 1 ? ` in ${active().side.toUpperCase()}` : ""}`);
      cues.paint();
      turns.paint();
      if (replaying && !scattering) (replaying = time < REPLAY), showGeneration();
    }
    swimming().forEach(keepAhead);
  }

  async function keepAhead(panel) {
    const { tank, world } = panel;
    if (scattering) return;
    try {
      if (!(await tank.keepAhead(player.time, RATE * player.speed, world.brainAt(generationAt(tank.last))))) return;
    } catch (error) {
      if (tank === panel.tank) tankNote.set(error.message);
      return;
    }
    if (!scattering) tankNote.set();
    player.ready = Math.min(...swimming().map((each) => each.tank.last));
    if (!player.playing) player.seek(player.time);
  }

  /** Begin every tank again, from the same scatter. */
  function scatter() {
    scattering = true;
    return beginTanks();
  }

  const beginTanks = latest(() => tankNote.guard(() => busy(tanks, async () => {
    scattering = true;
    const wanted = shown();
    const begin = ({ side, world }) => Tank.begin(side, world, world.brainAt(generationAt(0)), { ...state, steered: state.hunting && side === active().side });
    const begun = await Promise.all(wanted.map(begin));
    wanted.forEach((panel, i) => (panel.tank = begun[i]));
    [scattering, time, painted, player.ready] = [false, 0, null, 1];
    player.load(begun[0].steps);
  })));

  /** Give worlds other states, by side. If any is refused, all stay as they were. */
  async function replace(choices, { whole = false, live = false } = {}) {
    const onpart = (error) => (error ? note.set(error.message) : display());
    const make = ([side, choice]) => World.of({ ...(!whole && panels[side].world?.state), ...choice }, onpart);
    const made = await busy(tanks, () => Promise.allSettled(Object.entries(choices).map(make)));
    const refused = made.find(({ reason }) => reason);
    if (refused) {
      made.forEach(({ value }) => value?.close());
      display();
      throw refused.reason;
    }
    Object.keys(choices).forEach((side, i) => (panels[side].world?.close(), (panels[side].world = made[i].value)));
    replaying = live;
    note.set();
    showSettings();
    afresh(whole ? {} : { generation: null });
  }

  async function edit(settings) {
    const { world } = active();
    world.state.settings = settings && (await call("groups.check", { settings }));
    note.set();
    showSettings();
    afresh({});
  }

  async function evolve() {
    await new Promise(requestAnimationFrame); // by when a field that the click committed has been judged
    const refused = form.querySelector(".field:not([hidden]) [aria-invalid]");
    if (refused) return unfold(refused), refused.focus();
    await replace(Object.fromEntries(shown().map(({ side, world }) => [side, evolving(world.settings)])), { live: true });
    watchTank();
  }

  const evolving = (settings) => ({ source: "evolved", evolved: settings, settings });

  function watchTank() {
    player.play();
    change({ paused: false });
    active().element.scrollIntoView({ block: "nearest" });
  }

  function replay() {
    replaying = true;
    afresh({ generation: null });
    watchTank();
  }

  function pick(generation) {
    replaying = false;
    player.play(); // a brain shows only in how they move
    change({ generation: generation >= lastGeneration() ? null : Math.max(0, generation), paused: false });
  }

  async function addWorld() {
    await replace({ b: structuredClone(panels.a.world.state) }, { whole: true });
    change({ side: "b" });
  }

  function dropWorld() {
    panels.b.world?.close();
    panels.b.world = panels.b.tank = null;
    afresh({ side: "a" });
  }

  async function loadFile(file) {
    const brain = await call("groups.load", { name: file.name, data: await file.slice(0, LARGEST_FILE).arrayBuffer() });
    await replace({ [active().side]: { source: "file", file: { name: file.name, ...brain } } });
  }

  async function saveGenome() {
    download("group-genome.json", await call("groups.genome_file", { brain: active().world.packed(chosenBrain()) }));
  }

  async function refresh() {
    offered.runs = await call("groups.runs");
    display();
  }

  return {
    /** A lesson sets `start` to evolve at once, and `reveal` to the settings that it is about. */
    open: ({ a = {}, b, run, start: started, reveal, ...given }) => inTurn(async () => {
      const known = Object.entries(given).filter(([name, value]) => typeof value === typeof (DEFAULTS[name] ?? 0) && name in DEFAULTS);
      state = { ...DEFAULTS, ...Object.fromEntries(known) };
      if (!Object.hasOwn(MEASURES, state.measure)) state.measure = DEFAULTS.measure;
      if (state.generation < 0) state.generation = 0;
      if (!b && panels.b.world) dropWorld();
      const ready = (choice) => (started ? { ...choice, ...evolving(choice.settings ?? { preset: "hunter" }) } : choice);
      const choices = { a: ready(run == null ? a : { source: `run:${run}` }), ...(b && { b: ready(b) }) };
      player.play(!state.paused);
      if (Array.isArray(reveal)) form.reveal(reveal);
      try {
        await replace(choices, { whole: true, live: Boolean(started) });
      } catch (error) {
        if (!panels.a.world) await replace({ a: {} }, { whole: true }); // so that there is a page to go on with
        throw error;
      }
      await refresh();
    }),
    shown: refresh,
  };
}
