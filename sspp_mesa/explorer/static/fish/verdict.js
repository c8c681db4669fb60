// Whether the life was a school, and what each objective makes of it.

import { h, number, stat } from "../dom.js";

const percent = (share) => number(100 * share) + (Number.isFinite(share) ? "%" : "");
const MARKS = { passed: "✓", failed: "✗", waiting: "·" };
const SCORES = { disperse: "Disperse", aggregate: "Aggregate", gaussians: "Gaussians", travel: "Travel", forage: "Forage" };

/** `element.set(fish, result)` shows the server's verdict, and `element.set(fish, null, words)` says why there is none.
 * `element.answer` is the verdict in a word, for the card's header. */
export function verdictPanel(limits) {
  const element = Object.assign(h("div.verdict"), { answer: h("output.answer", { "aria-label": "Verdict" }) });
  element.set = (fish, result, words = "") => {
    element.answer.textContent = result ? (result.verdict.schools ? "A school" : "Not a school") : words;
    const { verdict = {}, passed = {}, scores = {} } = result ?? {};
    const outcome = (good) => (!result ? "waiting" : good ? "passed" : "failed");
    element.answer.className = `answer ${outcome(verdict.schools)}`;
    const tests = [
      ["polarisation", "Aligned", number(verdict.polarisation, 2), `≥ ${limits.polarisation}`],
      ["spread", "Together", number(verdict.spread, 1), `≤ ${number(limits.spread * Math.sqrt(fish / 5), 1)}`],
      ["straightness", "Going somewhere", number(verdict.straightness, 2), `≥ ${limits.straightness}`],
      ["speed", "Moving", percent(verdict.speed), `≥ ${percent(limits.speed)}`],
      ["collisions", "Rarely touching", percent(verdict.collisions), `≤ ${percent(limits.collisions)}`],
    ];
    const row = ([name, label, value, limit]) =>
      h("li", { class: outcome(passed[name]), title: name }, h("b", MARKS[outcome(passed[name])]), h("span", label), value, h("small", limit));
    const score = ([name, label]) => {
      const shown = stat(label, `This life's score under the objective "${name}"`);
      shown.set(number(scores[name], Math.abs(scores[name]) < 10 ? 2 : 0));
      return shown;
    };
    element.replaceChildren(
      h("ul", tests.map(row)),
      h("h3", "This life's score under each objective"),
      h("div.stats", Object.entries(SCORES).map(score)),
    );
  };
  return element;
}
