// The Animals page: a dropped file replays beside its twin, or an agent evolved in its arena at its step.

import { floorOf, Outline } from "../animal-outline.js";
import { Canvas, disc, faded, text, theme } from "../canvas.js";
import { call, job } from "../channel.js";
import { segmented, select, textField } from "../controls.js";
import { busy, button, card, h, message, number, setText, stat } from "../dom.js";
import { acceptDrops, chooseFiles, upload } from "../files.js";
import { Player } from "../player.js";
import { drawRule, markState } from "../rule-map.js";

const DEFAULTS = { arena: "", step_length: "0.1", y: "usual", goal: "twin", seed: 0 };
const GOALS = [
  ["twin", "Its twin, fitted to it"],
  ["survive", "Evolved to survive"],
  ["0", "Evolved to explore"],
  ["0.1", "Explorer, turns cost 0.1"],
  ["0.33", "Explorer, turns cost 0.33"],
];
const TAIL = 40; // steps
const ROLES = [["x", "x column"], ["y", "y column"], ["frame", "Frame column"], ["time", "Time column"], ["individual", "Animal column"]];

export default function (root, shell) {
  let state = { ...DEFAULTS };
  let files = []; // uploaded names; none is the simulated sample
  let evolving = null;
  let evolvedFor = null;
  let twin = null; // its brain

  const player = new Player({ rate: 12, onframe: (time) => [animal, agent].forEach((each) => each.paint(time)) });
  const which = select({ label: "Animal" }, () => show());
  const goal = select({ label: "Agent", choices: GOALS }, (chosen) => (change({ goal: chosen }), void evolve()));
  const again = button("Evolve another", () => (change({ seed: state.seed + 1 }), evolve()), { icon: "dice", kind: "bare" });
  const watch = button("Watch it", () => shell.go("watch", { ...twin, own: "Twin" }), { icon: "eye", kind: "bare" });
  const animal = mover("The animal", which, "accent", "Its mean turn, with the arena scaled so that R is 300 px", (box) =>
    note.guard(async () => read({ arena: await call("animals.moved_arena", { number: Number(which.input.value), box }) })),
  );
  const agent = mover("An agent", [goal, again, watch], "warm", "Its rule");

  const arenaHelp = "circle, rectangle, ellipse, ring or polygon to fit one; or, in the file's units, such as circle:CX,CY,R or rectangle:X0,Y0,X1,Y1";
  const arena = textField({ label: "Arena", help: arenaHelp, placeholder: "fit one", numeric: false }, (text) => read({ arena: text }));
  const step = textField({ label: "Step", unit: "R", help: "A share of the radius or half-width, or: kicks" }, (text) => read({ step_length: text }));
  const yChoices = [["usual", "y by format", "Down, but up for EthoVision"], ["down", "y down"], ["up", "y up"]];
  const y = segmented({ label: "Which way y points", choices: yChoices }, (chosen) => note.guard(() => read({ y: chosen })));
  const columns = {}; // the file's own, so they are not kept in the address
  const columnFields = ROLES.map(([role, label]) =>
    textField({ label, help: "Its name, or its number from 1", placeholder: "guess", numeric: false }, (name) => {
      columns[role] = name.trim();
      if (!columns.x === !columns.y) return note.guard(() => read({})); // x and y are named together
    }),
  );
  const naming = h("details", h("summary", "Name the columns"), h("div.form", columnFields));
  const note = message();
  const notes = h("div.notes.scroll.grow");
  const source = card(
    "Your tracks",
    [],
    button("Choose a file", () => chooseFiles(null, take, true), { icon: "upload", kind: "primary" }),
    h("p.hint", "Or drop it here: any table with x and y, or a file from DeepLabCut, SLEAP, idtracker.ai, TRex, ToxTrac or EthoVision."),
    note,
    naming,
    arena,
    step,
    h("p.hint", "Drag the outline or its handles to correct it. R is its radius, or half its shorter side. In a video, y points down."),
    y,
    notes,
  );
  root.append(source, animal.element, agent.element, h("section.card.controls", player.element));
  acceptDrops(root, take);

  function change(changes) {
    state = { ...state, ...changes };
    shell.remember(Object.fromEntries(Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name])));
    for (const [name, control] of Object.entries({ arena, step_length: step, y, goal })) control.set(state[name]);
  }

  function take(chosen) {
    return note.guard(async () => {
      const names = await upload(chosen, (name, share) => notes.replaceChildren(`Sending ${name}: ${number(100 * share)}%`));
      notes.replaceChildren("Reading…");
      // The arena and the columns belong to the file before.
      change({ arena: "" });
      ROLES.forEach(([role], i) => (delete columns[role], columnFields[i].set("")));
      await read({}, names).catch((error) => {
        files = names; // so that a mended arena, step or column applies to this file
        naming.open ||= /column/.test(error.message);
        notes.replaceChildren();
        which.offer([]);
        player.load(0);
        for (const each of [animal, agent]) each.set(null);
        evolving?.stop();
        evolvedFor = null;
        throw error;
      });
    });
  }

  async function read(changes, names = files) {
    const next = { ...state, ...changes };
    const found = await busy(animal.element, () => call("animals.read", { files: names, arena: next.arena, step: next.step_length, y: next.y, columns }));
    files = names;
    change(changes);
    note.set();
    const advice = "For intervals and fits, run sspp tracks. For its goal, run sspp infer.";
    notes.replaceChildren(...[...found.notes, advice].map((line) => h("p.hint", line)));
    which.offer(found.animals.map((name, i) => [i, /^\d+$/.test(name) ? `Animal ${name}` : name]));
    await show();
  }

  async function show() {
    const view = await call("animals.animal", { number: Number(which.input.value) });
    animal.set(view);
    player.load(view.x.length - 1);
    const setting = JSON.stringify([view.step, view.arena]);
    if (setting !== evolvedFor || state.goal === "twin") (evolvedFor = setting), evolve();
  }

  function evolve() {
    if (!evolvedFor) return;
    evolving?.stop();
    agent.set(null);
    const aim = state.goal === "survive" ? { goal: "survive" } : { cost: Number(state.goal) };
    const [chosen, isTwin] = [{ number: Number(which.input.value) }, state.goal === "twin"];
    const mine = (evolving = isTwin ? job("animals.twin", chosen) : job("animals.agent", { ...chosen, seed: state.seed, ...aim }));
    [again.hidden, watch.hidden, watch.disabled] = [isTwin, !isTwin, true];
    const [, floor] = JSON.parse(evolvedFor);
    agent.wait(floor, isTwin ? "Fitting…" : "Evolving…");
    return agent.note.guard(async () => {
      try {
        for await (const part of mine) {
          if (part.x) agent.set(part), player.seek(player.time);
          else agent.wait(floor, `Evolving… ${part.generation} of ${part.of}`);
          [twin, watch.disabled] = [part.brain, !part.brain];
        }
      } catch (error) {
        agent.wait(floor, "");
        throw error;
      }
    });
  }

  return {
    async open(given) {
      const said = (name) => String(given[name] ?? DEFAULTS[name]);
      change({ arena: said("arena"), step_length: said("step_length"), y: said("y"), goal: said("goal"), seed: Number(given.seed) || 0 });
      evolvedFor = null;
      player.play();
      await note.guard(() => read({}));
    },
  };
}

/** A card that replays one mover in its arena, over its rule. A life shorter than the animal's starts again.
 * With `onmove`, it shows the whole path under an outline that can be dragged. */
function mover(title, tools, colour, caption, onmove) {
  let view = null;
  let waiting = null;
  let at = 0;
  const path = new Canvas(`${title}'s path`, (context, width, height, scale) => {
    if (view) {
      const floor = outline ? outline.draw(context, width, height, scale, theme[colour]) : drawFloor(context, width, height, view.arena);
      return drawPath(context, floor, view, at, theme[colour], !outline);
    }
    if (!waiting) return;
    drawFloor(context, width, height, waiting.arena);
    text(context, waiting.words, width / 2, height / 2, { size: 15 });
  });
  const outline = onmove && new Outline(path, onmove);
  const rule = new Canvas(caption, (context, width, height) => {
    if (!view) return;
    const plot = drawRule(context, width, height, view.rule);
    markState(context, plot, view, Math.floor(at), view.rule.reach);
  });
  const help = "Mean turn within 0.2 R of the wall; positive is to the left";
  const stats = [stat("Turn, wall on left", help), stat("Turn, wall on right", help), stat("Baseline, any follower", "Not measured: the turn that keeps a mover at 0.1 R from the wall")];
  const [status, note] = [h("p.hint"), message()];
  path.element.classList.add("square");
  return {
    note,
    element: card(title, tools, note, path.element, h("div.stats", stats), status, rule.element),
    wait: (arena, words) => ((waiting = { arena, words }), path.redraw()),
    set(next) {
      view = next;
      outline?.set(view);
      [at, waiting] = [0, null];
      const shown = view ? [...view.turns.map((side) => side.turn_deg), view.baseline] : [null, null, null];
      stats.forEach((each, i) => each.set(shown[i] == null ? "–" : `${i === 2 ? "±" : ""}${number(shown[i], 1)}°`));
      setText(status, view ? caption : "");
      for (const each of [path, rule]) each.redraw();
    },
    paint(time) {
      if (!view) return;
      at = time % view.x.length;
      for (const each of [path, rule]) each.paint();
    },
  };
}

function drawFloor(context, width, height, arena) {
  const floor = floorOf(arena, width, height);
  floor.fill(context);
  floor.drawWalls(context);
  return floor;
}

function drawPath(context, floor, { x, y, piece }, at, colour, trailing) {
  const last = Math.floor(at);
  const share = piece[last + 1] === piece[last] ? at - last : 0;
  const head = floor.at(...[x, y].map((axis) => axis[last] + (share && share * (axis[last + 1] - axis[last]))));
  for (const [steps, ink, thickness] of [[15 * TAIL, faded(colour, 0.3), 1], [TAIL, colour, 2]].slice(trailing ? 0 : 1)) {
    context.beginPath();
    for (let i = Math.max(0, last - steps); i <= last; i++) context[piece[i] === piece[i - 1] ? "lineTo" : "moveTo"](...floor.at(x[i], y[i]));
    context.lineTo(...head);
    Object.assign(context, { strokeStyle: ink, lineWidth: thickness }).stroke();
  }
  disc(context, ...head, 6, colour, theme.card, 2);
}
