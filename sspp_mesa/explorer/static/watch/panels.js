// The Watch page's smaller panels: the gene editor, the start, and the rule.

import { Canvas, text, theme } from "../canvas.js";
import { segmented, select, slider, textField } from "../controls.js";
import { card, clamp, degrees, h, number } from "../dom.js";
import { amountScale, drawRule, markState } from "../rule-map.js";
import { turnWords } from "./network.js";

function typedNumber(words) {
  const value = words.trim() ? Number(words.replace("−", "-")) : NaN;
  if (!Number.isFinite(value)) throw new Error(`"${words.slice(0, 20)}" is not a number. Type one such as -2.5.`);
  return value;
}

/** Pick any gene, and slide or type its value. `element.show(names, genome, gene)` sets it. */
export function geneEditor({ onpick, onedit }) {
  const which = select({ label: "Gene" }, (gene) => onpick(Number(gene)));
  let shown = 0;
  const edit = (value) => onedit(shown, value);
  const sliding = slider({ label: "Weight slider", min: -60, max: 60, step: 0.1, decimals: 1 }, (value) => edit(value).catch(() => {}));
  const typing = textField({ label: "Weight" }, (words) => edit(typedNumber(words)));
  for (const field of [which, sliding, typing]) field.classList.add("unnamed");
  const element = h("div.gene-editor", which, sliding, typing, typing.querySelector(".message"));
  element.show = (names, genome, gene) => {
    if (gene !== shown) {
      typing.input.blur(); // which enters what was typed, for the gene that it was typed for
      for (const field of [sliding, typing]) field.clear();
    }
    shown = gene;
    which.offer(names.map((name, i) => [i, name]), gene);
    sliding.set(genome[gene]);
    typing.set(Number(genome[gene].toFixed(3)));
  };
  return element;
}

/** The start as numbers, for the keyboard. `onplace(i, value)` changes one of them. `element.show(start, seed)` sets it. */
export function startForm({ onplace, onseed }) {
  const part = (i, label, unit, scale) => textField({ label, unit }, (words) => onplace(i, typedNumber(words) * scale));
  const parts = [part(0, "Start x", "px", 1), part(1, "Start y", "px", 1), part(2, "Heading", "° from east", Math.PI / 180)];
  const seed = textField({ label: "Seed", help: "Draws a random start", placeholder: "none" }, onseed);
  const element = h("details", { open: true }, h("summary", "Start"), h("div.form", parts, seed));
  element.show = (now, seedNow) => {
    [now[0], now[1], degrees(now[2])].forEach((value, i) => parts[i].set(Number(value.toFixed(1))));
    seed.set(seedNow);
  };
  return element;
}

const HINTS = {
  turn: "Its turn in every situation. The dot is the agent now.",
  speed: "Its step length in every situation.",
  memory: "What it does on its first step. After that, its choice also depends on where it has been.",
  fish: "Fish turn away from a wall, the more the closer it is.",
};

/** The rule map. `now()` gives the { life, step } to mark. */
export function rulePanel(now, onchange) {
  let map = "turn";
  const canvas = new Canvas("The rule: the turn chosen at each distance and angle to the wall", (context, width, height) => {
    const { life, step } = now();
    if (!life) return;
    const { rule } = life;
    const options = { turn: {}, fish: { values: life.fish, limit: 60 } }[map];
    const speed = () => ({ values: rule.speed, scale: amountScale(rule.fastest, [[number(rule.fastest), "px"], ["0"]]) });
    const plot = drawRule(context, width, height, map === "fish" ? { reach: rule.reach } : rule, options ?? speed());
    const [x, y] = markState(context, plot, life.rows, step, rule.reach);
    const style = { colour: theme.ink, weight: 700, size: 13, halo: theme.card };
    const beside = x > plot.right - 90 ? { x: x - 13, align: "right" } : { x: x + 13, align: "left" };
    if (map === "turn") text(context, turnWords(life.rows.chosen[step]), beside.x, clamp(y, plot.top + 9, plot.bottom - 9), { ...style, ...beside });
  });
  const hint = h("p.hint");
  const choices = [["turn", "This brain"], ["speed", "Its speed"], ["fish", "Real fish"]];
  const chooser = segmented({ label: "Which rule", choices }, onchange);
  const element = card("Rule", chooser, canvas.element, hint);
  element.show = (wanted, life) => {
    map = wanted === "fish" || (wanted === "speed" && life.rule.speed) ? wanted : "turn";
    chooser.set(map);
    chooser.children[1].hidden = !life.rule.speed;
    hint.textContent = HINTS[map !== "fish" && !life.network.maps ? "memory" : map];
    canvas.redraw();
  };
  return Object.assign(element, { canvas });
}
