// Choosing a brain: a champion from the gallery, or a trial of a shipped or saved run.

import { call } from "./channel.js";
import { select } from "./controls.js";
import { h } from "./dom.js";

const GROUPS = { gallery: "Champions", paper: "Full-size runs", run: "Runs folder" };
const LABELS = { gallery: (name) => `${name} champion`, paper: (name) => `${name}, full size`, run: (name) => name };
const OWN = "own";

/** `onchange(source, trial)`. `element.show(source, trial, trials, own)` sets it; `own` names a brain from no source. */
export function sourcePicker(label, onchange, kinds = Object.keys(GROUPS)) {
  const source = select({ label }, (chosen) => chosen === OWN || onchange(chosen, 0));
  const trial = select({ label: `${label}: trial` }, (chosen) => onchange(source.input.value, Number(chosen)));
  for (const field of [source, trial]) field.classList.add("unnamed");
  const element = h("div.picker", source, trial);
  let names = {};
  let shown = [];
  element.show = (...now) => {
    const [chosen, number = 0, trials = [], own] = (shown = now);
    const groups = kinds.map((kind) => ({
      group: GROUPS[kind],
      choices: (names[kind] ?? []).map((name) => [`${kind}:${name}`, LABELS[kind](name)]),
    }));
    source.offer([...(own ? [[OWN, own]] : []), ...groups], own ? OWN : chosen);
    trial.offer(trials.map((each) => [each, `trial ${each}`]), number);
    trial.hidden = Boolean(own) || trials.length < 2;
  };
  /** Ask the server what there is now. Returns every source. */
  element.refresh = async () => {
    names = await call("watch.sources");
    element.show(...shown);
    return kinds.flatMap((kind) => names[kind].map((name) => `${kind}:${name}`));
  };
  source.input.onfocus = () => element.refresh().catch(() => {}); // a classmate may have saved a run meanwhile
  element.show();
  return element;
}
