// Watch: one agent's life, its brain and its rule, in step.

import { LifeView, pace } from "../arena.js";
import { Canvas } from "../canvas.js";
import { call, latest } from "../channel.js";
import { busy, button, card, h, key, menu, message, number, stat } from "../dom.js";
import { acceptDrops, chooseFiles, download } from "../files.js";
import { Player } from "../player.js";
import { sourcePicker } from "../sources.js";
import { wallForm } from "../wall-form.js";
import { allowDragging, drawHandle } from "../watch/dragging.js";
import { Life } from "../watch/life.js";
import { NetworkView } from "../watch/network.js";
import { geneEditor, rulePanel, startForm } from "../watch/panels.js";

const LARGEST_FILE = 1_000_001; // one byte over what the server takes, so that it says so

export default async function watchPage(root, { remember, go }) {
  // What the link holds: source, trial, own (the name of a brain from no source), settings, genome, start, seed, gene, map.
  // A lesson adds `hold`, which hides how the life goes until it is played.
  let view = {};
  let wanted = {}; // the same, with changes that the server has not answered yet
  let life = null;
  const trials = {}; // of each source
  let time = 0;
  const undone = [];
  let editing = null; // the gene being changed, so that a whole drag is one undo

  const note = message();
  const lifeView = new LifeView();
  const arena = new Canvas("The arena, with the agent and its trail", (...frame) => {
    if (!life) return;
    const paused = !player.playing;
    lifeView.draw(...frame, time, { senses: true, ahead: (paused && !view.hold) || editing !== null ? life.ready : 0 });
    if (paused) drawHandle(frame[0], lifeView, time);
  });
  arena.element.classList.add("square");
  const stats = {
    score: stat("Score so far"),
    cells: stat("Cells visited"),
    fate: stat("This life"),
    final: stat("Final score"),
    average: stat("Average score", "Of one round, over 64 starts that are the same for every brain. Evolution adds up four rounds"),
  };
  const player = new Player({ onframe, onpause: link });
  const picker = sourcePicker("Brain", (source, trial) => (keepForUndo(), busy(arena.element, () => choose(source, trial))));
  const genes = { onpick: pickGene, onedit: editGene };
  const network = new NetworkView({ ...genes, onedit: (...edit) => note.guard(() => editGene(...edit)) });
  const editor = geneEditor(genes);
  const rule = rulePanel(() => ({ life, step: Math.floor(time) }), (map) => adjust({ map }));
  const starts = startForm({ onplace: (start) => show({ start, seed: null }, 0), onseed: startFromSeed });
  const world = wallForm(await call("watch.controls"), (change) => busy(arena.element, () => changeSettings(change)));
  const action = (label, work, options) => button(label, () => note.guard(work), options);
  const undo = action("Undo", () => ((editing = null), show(undone.pop())), { icon: "undo", kind: "bare" });
  const item = (label, icon, work) => action(label, work, { icon, kind: "quiet" });
  const picture = (name, canvas) => item(`Picture of the ${name} (PNG)`, "download", async () => download(`${name}.png`, await canvas.png()));

  const files = menu(
    "Files",
    { icon: "download" },
    item("Load a genome…", "upload", () => chooseFiles(".json", load)),
    item("Genome (JSON)", "download", async () => download("genome.json", await call("watch.genome_file", brain()))),
    item("Whole path (CSV)", "download", async () => download("path.csv", await call("watch.path_file", { ...brain(), start: view.start }))),
    picture("arena", arena),
    picture("brain", network),
    picture("rule", rule.canvas),
  );
  const others = menu(
    "Other brains",
    { icon: "more", kind: "bare" },
    item("A random brain", "dice", async () => replaceBrain(await call("watch.vary", { ...brain(), afresh: true }), "Random brain")),
    item("A blank brain, all zeros", "reset", () => replaceBrain({ genome: view.genome.map(() => 0) }, "Hand-made brain")),
    item("Compare with a champion", "next", () => go("compare", { left: brain() })),
  );
  const mutate = action("Mutate", async () => replaceBrain(await call("watch.vary", brain())), { icon: "mutate", title: "Make a child of this brain, as evolution does" });
  root.append(
    h(
      "section.card.stage",
      h("header", picker, h("div.tools", menu("World", { icon: "settings" }, h("div.column", h("div", starts, world))), files)),
      note,
      h("div.scene", arena.element, h("div.stats", Object.values(stats), h("p.hint", "Drag the agent. Pause to turn it by its ring."))),
      player.element,
    ),
    h("div.column", card("Brain", [key("excites", "positive"), key("inhibits", "negative"), mutate, undo, others], network.element, editor), rule),
  );
  acceptDrops(root, load);
  allowDragging(arena, lifeView, player, {
    onplace: (start) => show({ start, seed: null }, 0).catch(() => {}), // a hair outside the wall: it stays where it was
    ondrop: (playing) => (player.play(playing), link()),
  });

  const brain = () => ({ settings: view.settings, genome: view.genome });

  const begin = latest(async (step) => {
    const asked = wanted;
    try {
      life = await Life.begin(asked);
    } catch (error) {
      if (wanted === asked) wanted = view;
      throw error;
    }
    view = { ...asked, gene: wanted.gene, map: wanted.map, hold: wanted.hold };
    lifeView.show(life.arena, life.rows, life.last);
    network.show(life.network, life.rows);
    player.rate = pace(life.arena);
    player.ready = life.ready;
    // After an edit the same moment of the new life is shown, if it comes early enough to be there at once.
    player.load(life.last, step ?? (player.time <= life.ready ? player.time : Math.min(life.ready, 40)));
    time = Math.min(player.time, life.ready);
    display();
  });

  function show(changes, step) {
    wanted = { ...wanted, ...changes };
    return begin(step);
  }

  /** Change what is shown of the same life. */
  function adjust(changes) {
    [view, wanted] = [{ ...view, ...changes }, { ...wanted, ...changes }];
    display();
  }

  function display() {
    const gene = Number.isInteger(view.gene) && view.gene in view.genome ? view.gene : 0;
    Object.assign(network, { genome: wanted.genome, selected: gene, reach: life.rule.reach, step: Math.floor(time) });
    editor.show(life.network.genes, wanted.genome.length === view.genome.length ? wanted.genome : view.genome, gene);
    picker.show(view.source, view.trial, trials[view.source], view.own);
    starts.show(life.start, view.seed);
    world.set(view.settings);
    rule.show(view.map, life);
    undo.disabled = !undone.length;
    const hidden = view.hold && !player.playing;
    root.classList.toggle("held", Boolean(hidden));
    stats.fate.set(hidden ? "?" : lifeView.dies ? `dies at ${number(life.last + 1)}` : "survives");
    stats.fate.classList.toggle("bad", lifeView.dies && !hidden);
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
    }, () => note.guard(() => show({}, player.time))); // a piece was lost with the connection: live it again
    const step = Math.floor((time = now));
    arena.paint();
    arena.element.dataset.step = step;
    if (step === network.step && network.painted === life) return;
    Object.assign(network, { step, painted: life });
    network.paint();
    rule.canvas.paint();
    stats.score.set(number(life.rows.score[step]));
    stats.cells.set(`${number(life.rows.cells[step])} / ${number(life.arena.cells)}`);
  }

  async function choose(source, trial = 0, rest = {}, step = 0) {
    const { trials: offered, ...chosen } = await call("watch.choose", { source, trial });
    trials[source] = offered;
    const settings = { ...chosen.settings, ...rest.settings };
    await show({ source, trial: trial || null, own: null, start: null, seed: null, ...chosen, ...rest, settings }, step);
  }

  function replaceBrain(changes, own = view.own ?? "Edited brain", step) {
    keepForUndo();
    return show({ ...changes, own }, step);
  }

  function keepForUndo() {
    undone.push({ source: null, trial: null, own: null, start: null, seed: null, ...view });
    editing = null;
  }

  function pickGene(gene) {
    editing = null;
    adjust({ gene });
  }

  function editGene(gene, value) {
    if (editing !== gene) keepForUndo();
    editing = gene;
    network.genome = wanted.genome.with(gene, value);
    network.redraw();
    return show({ genome: network.genome, own: view.own ?? "Edited brain" });
  }

  async function changeSettings(change) {
    const changed = await call("watch.change", { ...brain(), change });
    const moved = ["arena", "size", "width", "height", "radius", "outline", "obstacles"].some((name) => name in change);
    const own = changed.genome.length === view.genome.length ? view.own : (view.own ?? "Edited brain");
    await replaceBrain({ ...changed, ...(moved && { start: null, seed: null }) }, own ?? null, 0);
  }

  async function startFromSeed(seed) {
    const start = seed.trim() ? await call("watch.draw_start", { settings: view.settings, seed }) : null;
    await show({ start, seed: seed.trim() || null }, 0);
  }

  function load([file]) {
    return note.guard(async () => {
      const loaded = await call("watch.load", { name: file.name, data: await file.slice(0, LARGEST_FILE).arrayBuffer() });
      await busy(arena.element, () => replaceBrain({ ...loaded, start: null, seed: null }, file.name, 0));
    });
  }

  async function open({ run, step, speed, ...state }) {
    const listed = picker.refresh();
    const source = run ? `run:${run}` : (state.source ?? "gallery:reference");
    const first = Number.isFinite(step) ? step : 0;
    if (view.own && !view.hold) keepForUndo(); // a lesson or a link never costs a visitor their own brain
    [wanted, editing] = [{}, null];
    player.play(false);
    if (state.genome) {
      // The link's own genome stands, even where its source is gone or has changed.
      const known = state.own ? null : await call("watch.choose", { source, trial: state.trial ?? 0 }).catch(() => null);
      trials[source] = known?.trials;
      const same = JSON.stringify(known?.genome) === JSON.stringify(state.genome);
      await show({ settings: {}, ...state, own: same ? null : String(state.own ?? "Brain from a link") }, first);
    } else {
      await choose(source, state.trial ?? 0, state, first);
    }
    player.setSpeed(speed);
    player.play(!Number.isFinite(step) && !state.hold);
    link();
    await listed;
  }

  return {
    shown: picker.refresh,
    async open(state) {
      try {
        await open(state);
      } catch (error) {
        await open({}); // so that a damaged link still leaves a working page
        throw error;
      }
    },
  };
}
