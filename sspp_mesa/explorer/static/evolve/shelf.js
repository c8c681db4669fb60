// The runs that this tab has set aside. A run is repeatable, so its settings and length are enough to bring it back.

import { select } from "../controls.js";
import { kept } from "../link.js";

const MOST = 10;

const words = ({ settings: { name = "run", ...rest }, done }) => {
  const changed = Object.entries(rest).map(([setting, value]) => (typeof value === "object" ? setting : `${setting} ${value}`));
  return `${name}, ${done} done: ${changed.join(", ").replaceAll("_", " ")}`;
};

/** `onchoose({ settings, done })` brings one back. `element.add(run)` and `element.drop(settings)` change the list. */
export function shelf(onchoose) {
  let runs = kept("runs") ?? [];
  const element = select({ label: "Earlier runs" }, (chosen) => chosen && onchoose(runs[chosen]));
  const without = (settings) => runs.filter((run) => JSON.stringify(run.settings) !== JSON.stringify(settings));
  const list = (next) => {
    kept("runs", (runs = next.slice(0, MOST)));
    element.offer([["", "Bring one back…"], ...runs.map((run, i) => [i, words(run)])], "");
    element.hidden = !runs.length;
  };
  list(runs);
  return Object.assign(element, { add: (run) => list([run, ...without(run.settings)]), drop: (settings) => list(without(settings)) });
}
