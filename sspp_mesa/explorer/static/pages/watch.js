// Watch: one agent's life, its brain and its rule, in step.

import { LifeView, pace } from "../arena.js";
import { Canvas } from "../canvas.js";
import { call, inOrder } from "../channel.js";
import { busy, button, card, h, key, menu, message, number, setText, stat, toast } from "../dom.js";
import { acceptDrops, chooseFiles, download } from "../files.js";
import { kept } from "../link.js";
import { Player } from "../player.js";
import { sourcePicker } from "../sources.js";
import { wallForm } from "../wall-form.js";
import { allowDragging, drawHandle } from "../watch/dragging.js";
import { Life } from "../watch/life.js";
import { NetworkView } from "../watch/network.js";
import { geneEditor, rulePanel, startForm } from "../watch/panels.js";

const LARGEST_FILE = 1_000_001; // one byte over what the server takes, so that it says so
const MOST_KEPT_UNDOS = 20; // across a reload
const NO_START = { start: null, seed: null };

export default async function watchPage(root, { left, remember, go }) {
  // What the link holds: source, trial, own (the name of a brain from no source), settings, genome, start, seed, gene, map.
  // A lesson adds `hold`, which hides how the life goes until it is played.
  let view = {};
  let life = null;
  const sources = {}; // the `trials` and `settings` of each that has been chosen
  let time = 0;
  const changes = inOrder();
  const undone = kept("undo") ?? [];
  let gesture = null; // the drag or the gene being changed, so that all of it is one undo

  const note = message();
  const lifeView = new LifeView();
  const arena = new Canvas("The arena, with the agent and its trail", (...frame) => {
    if (!life) return;
    const paused = !player.playing;
    lifeView.draw(...frame, time, { senses: true, ahead: (paused && !view.hold) || gesture ? life.ready : 0 });
    if (paused) drawHandle(frame[0], lifeView, time);
  });
  arena.element.classList.add("square");
  const stats = {
    score: stat("Score so far"),
    cells: stat("Cells visited"),
    fate: stat("This life"),
    contacts: stat("Wall contacts", "Steps so far that slid along a wall"),
    final: stat("Final score"),
    average: stat("Average score", "Of one round, over 64 starts that are the same for every brain. Evolution adds up four rounds"),
  };
  const player = new Player({ onframe, onpause: link });
  const picker = sourcePicker("Brain", (source, trial) => slowly(() => choose(source, trial)));
  const genes = { onpick: pickGene, onedit: editGene };
  const network = new NetworkView({ ...genes, onedit: (...edit) => note.guard(() => editGene(...edit)) });
  const networkNotes = h("p.hint");
  const editor = geneEditor(genes);
  const rule = rulePanel(() => ({ life, step: Math.floor(time) }), (map) => adjust({ map }));
  const onplace = (i, value) => change(() => ({ start: life.start.with(i, value), seed: null }), { step: 0 });
  const starts = startForm({ onplace, onseed: (seed) => change(() => startFromSeed(seed.trim()), { step: 0 }) });
  const groups = await call("watch.controls");
  const arenaSettings = groups.Arena.map(({ name }) => name);
  const world = wallForm(groups, (entry) => slowly(() => changeSettings(entry)));
  const action = (label, work, options) => button(label, () => note.guard(work), options);
  const undo = action("Undo", () => changes(takeBack), { icon: "undo", kind: "bare" });
  const item = (label, icon, work) => action(label, work, { icon, kind: "quiet" });
  const picture = (name, canvas) => item(`Picture of the ${name} (PNG)`, "download", async () => download(`${name}.png`, await canvas.png()));

  const files = menu(
    "Files",
    { icon: "download" },
    item("Load a genome…", "upload", () => chooseFiles(".json", load)),
    item("Genome (JSON)", "download", async () => download("genome.json", await call("watch.genome_file", await brain()))),
    item("Whole path (CSV)", "download", async () => download("path.csv", await call("watch.path_file", await brain()))),
    picture("arena", arena),
    picture("brain", network),
    picture("rule", rule.canvas),
  );
  const others = menu(
    "Other brains",
    { icon: "more", kind: "bare" },
    item("A random brain", "dice", () => change(async () => ({ ...(await vary(true)), own: "Random brain" }))),
    item("A blank brain, all zeros", "reset", () => change(() => ({ genome: view.genome.map(() => 0), own: "Hand-made brain" }))),
    item("Compare with a champion", "next", compare),
  );
  const mutate = action("Mutate", () => change(async () => ({ ...(await vary(false)), own: edited() })), { icon: "mutate", title: "Make a child of this brain, as evolution does" });
  root.append(
    h(
      "section.card.stage",
      h("header", picker, h("div.tools", menu("World", { icon: "settings" }, h("div.column", h("div", starts, world))), files)),
      note,
      h("div.scene", arena.element, h("div.stats", Object.values(stats), h("p.hint", "Drag the agent. Pause to turn it by its ring."))),
      player.element,
    ),
    h("div.column", card("Brain", [key("excites", "positive"), key("inhibits", "negative"), mutate, undo, others], network.element, networkNotes, editor), rule),
  );
  acceptDrops(root, load);
  allowDragging(arena, lifeView, player, {
    // A hair outside the wall, it stays where it was.
    onplace: (start) => change(() => ({ start, seed: null }), { step: 0, part: "start" }).catch(() => {}),
    ondrop: (playing) => (changes(() => (gesture = null)), player.play(playing), link()),
  });

  const edited = () => view.own ?? "Edited brain";
  const vary = (afresh) => call("watch.vary", { settings: view.settings, genome: view.genome, afresh });
  const slowly = (make) => busy(arena.element, () => change(make, { step: 0 }));
  const arenaOf = (settings = {}) => Object.fromEntries(Object.entries(settings).filter(([name]) => arenaSettings.includes(name)));
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

  /** The brain and its start, once every change so far has been made. */
  const brain = () => changes(() => ({ settings: view.settings, genome: view.genome, start: view.start }));

  /** Every change comes this way. `make()` runs when those before it are on show, and gives what is to differ.
   * Changes in a row that are `part` of one gesture are one undo. */
  function change(make, { step, part } = {}) {
    return changes(async () => {
      const made = await make();
      await show({ ...view, ...made }, step, () => {
        if (!part || part !== gesture) keepForUndo(view);
        gesture = part;
      });
    }, part);
  }

  async function show(next, step, onaccepted) {
    const before = view;
    life = await Life.begin(next);
    onaccepted?.();
    const adjusted = ["gene", "map", "hold"].filter((name) => view[name] !== before[name]); // while the server worked
    view = { ...next, ...Object.fromEntries(adjusted.map((name) => [name, view[name]])) };
    lifeView.show(life.arena, life.rows, life.last);
    network.show(life.network, life.rows);
    player.rate = pace(life.arena);
    player.ready = life.ready;
    // After an edit the same moment of the new life is shown, if it comes early enough to be there at once.
    player.load(life.last, step ?? (player.time <= life.ready ? player.time : Math.min(life.ready, 40)));
    time = Math.min(player.time, life.ready);
    // A drag may be ahead of this answer.
    if (!changes.waiting[0]?.key?.startsWith("gene") || network.genome?.length !== view.genome.length) network.genome = view.genome;
    note.set();
    display();
  }

  /** Change what is shown of the same life. */
  function adjust(parts) {
    view = { ...view, ...parts };
    display();
  }

  function display() {
    const gene = Number.isInteger(view.gene) && view.gene in view.genome ? view.gene : 0;
    Object.assign(network, { selected: gene, reach: life.rule.reach, step: Math.floor(time) });
    setText(networkNotes, life.network.notes.join(" "));
    editor.show(life.network.genes, network.genome, gene);
    picker.show(view.source, view.trial, sources[view.source]?.trials, view.own);
    starts.show(life.start, view.seed);
    world.set(view.settings);
    rule.show(view.map, life);
    undo.disabled = !undone.length;
    const hidden = view.hold && !player.playing;
    root.classList.toggle("held", Boolean(hidden));
    stats.fate.set(hidden ? "?" : lifeView.dies ? `dies at ${number(life.last + 1)}` : "survives");
    stats.fate.classList.toggle("bad", lifeView.dies && !hidden);
    stats.contacts.hidden = !life.rows.contacts;
    stats.final.set(hidden ? "?" : number(life.score));
    stats.average.set(hidden ? "?" : number(life.average, 1));
    network.redraw();
    link();
  }

  function link() {
    if (view.hold && (player.playing || player.time > 0)) return adjust({ hold: null });
    const { playing, speed } = player;
    remember({ ...view, step: playing ? null : Math.floor(player.time), speed: speed === 1 ? null : speed });
  }

  function onframe(now) {
    if (!life) return;
    const current = life;
    current.fetchTowards(player.time + Math.max(50, player.rate * player.speed))?.then(() => {
      if (current !== life) return;
      player.ready = life.ready;
      player.seek(player.time);
    }, () => note.guard(() => changes(() => show(view, player.time)))); // a piece was lost with the connection: live it again
    const step = Math.floor((time = now));
    arena.paint();
    arena.element.dataset.step = step;
    if (step === network.step && network.painted === life) return;
    Object.assign(network, { step, painted: life });
    network.paint();
    rule.canvas.paint();
    stats.score.set(number(life.rows.score[step]));
    stats.contacts.set(number(life.rows.contacts?.[step]));
    stats.cells.set(`${number(life.rows.cells[step])} / ${number(life.arena.cells)}`);
  }

  async function champion(source, trial) {
    const { trials, ...chosen } = await call("watch.choose", { source, trial });
    sources[source] = { trials, settings: chosen.settings };
    return { source, trial: trial || null, own: null, ...chosen };
  }

  /** A champion brings its own body and goal, and its own arena unless the visitor has made one. */
  async function choose(source, trial) {
    const mine = arenaOf(view.settings);
    const made = !same(mine, arenaOf(sources[view.source]?.settings));
    const chosen = await champion(source, trial);
    if (same(mine, arenaOf(chosen.settings))) return chosen;
    if (!made) return { ...chosen, ...NO_START };
    toast("It is shown in your arena, not in the one that it evolved in.");
    const rest = Object.entries(chosen.settings).filter(([name]) => !arenaSettings.includes(name));
    return { ...chosen, settings: { ...Object.fromEntries(rest), ...mine } };
  }

  function keepForUndo(before) {
    undone.push({ ...before, hold: null, step: undefined, speed: undefined });
    kept("undo", undone.slice(-MOST_KEPT_UNDOS));
  }

  async function takeBack() {
    if (!undone.length) return;
    const before = undone.pop();
    kept("undo", undone.slice(-MOST_KEPT_UNDOS));
    gesture = null;
    await show(before);
  }

  function pickGene(gene) {
    if (gesture) changes(() => (gesture = null));
    adjust({ gene });
  }

  function editGene(gene, value) {
    const name = life.network.genes[gene]; // its number may change with a setting that is still on its way
    network.genome = network.genome.with(gene, value);
    network.redraw();
    const genome = () => view.genome.map((old, i) => (life.network.genes[i] === name ? value : old));
    return change(() => ({ genome: genome(), own: edited() }), { part: `gene ${name}` }).catch((error) => {
      network.genome = view.genome;
      network.redraw();
      throw error;
    });
  }

  async function changeSettings(entry) {
    const changed = await call("watch.change", { settings: view.settings, genome: view.genome, change: entry });
    const moved = !same(arenaOf(changed.settings), arenaOf(view.settings));
    const rewired = ["mirror", "angle_input"].some((name) => name in entry) || changed.genome.length !== view.genome.length;
    return { ...changed, ...(moved && NO_START), ...(rewired && { own: edited() }) };
  }

  async function startFromSeed(seed) {
    return seed ? { start: await call("watch.draw_start", { settings: view.settings, seed }), seed } : NO_START;
  }

  async function compare() {
    const { start, ...mine } = await brain();
    const source = await call("watch.rival", { settings: mine.settings });
    go("compare", { left: { ...mine, own: view.own }, right: { source }, start });
  }

  function load([file]) {
    const read = async () => call("watch.load", { name: file.name, data: await file.slice(0, LARGEST_FILE).arrayBuffer() });
    return note.guard(() => slowly(async () => ({ ...(await read()), seed: null, own: file.name })));
  }

  async function open({ run, step, speed, ...state }) {
    const listed = picker.refresh();
    const source = run ? `run:${run}` : (state.source ?? "gallery:reference");
    player.play(false);
    let next;
    if (state.genome) {
      // The link's own genome stands, even where its source is gone or has changed.
      const known = state.own ? null : await champion(source, state.trial ?? 0).catch(() => null);
      next = { settings: {}, source, ...state, own: same(known?.genome, state.genome) ? null : String(state.own ?? "Brain from a link") };
    } else {
      const chosen = await champion(source, state.trial ?? 0);
      next = { ...chosen, ...state, settings: { ...chosen.settings, ...state.settings } };
    }
    // A lesson or a link never costs a visitor their own brain or arena.
    const before = life ? view : left;
    const differs = before.genome && !same([before.genome, before.settings], [next.genome, next.settings]);
    gesture = null;
    await show(next, Number.isFinite(step) ? step : 0, () => differs && !before.hold && keepForUndo(before));
    player.setSpeed(speed);
    player.play(!Number.isFinite(step) && !state.hold);
    link();
    await listed;
  }

  return {
    shown: picker.refresh,
    open: (state) =>
      changes(async () => {
        try {
          await open(state);
        } catch (error) {
          if (!life) await open({}); // so that a damaged link still leaves a working page
          link();
          throw error;
        }
      }),
  };
}
