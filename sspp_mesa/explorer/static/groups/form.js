// One world's settings, under a list of the presets.

import { select, settingsForm } from "../controls.js";
import { h } from "../dom.js";

const OWN = "own";
const WORDS = { hunter: "Hunter", safe: "Safe", graze: "Food", confusion: "Confused hunter", ambush: "Ambush", [OWN]: "Your own" };

/** `onchange(changes)` has the server check them; undefined is back to the default. `element.set(settings)` shows settings,
 * and `element.words(settings)` names their world. */
export function worldForm({ groups, presets }, onchange) {
  const controls = Object.values(groups).flat();
  const { fields, set } = settingsForm(controls, (name, value) => onchange({ [name]: value }));
  const varied = Object.keys(Object.assign({}, ...Object.values(presets)));
  const matches = (settings, name) => varied.every((each) => settings[each] === presets[name][each]);
  const presetOf = (settings) => Object.keys(presets).find((name) => matches(settings, name)) ?? OWN;
  const preset = select({ label: "World" }, (name) => onchange({ name, ...Object.fromEntries(varied.map((each) => [each, presets[name][each]])) }));
  const parts = Object.entries(groups).map(([title, members], i) =>
    h("details", { open: i === 0 }, h("summary", title), h("div.form", members.map(({ name }) => fields[name]))),
  );
  const element = h("div", h("div.form", preset), parts);
  element.set = (settings) => {
    const chosen = presetOf(settings);
    preset.offer([...new Set([...Object.keys(presets), chosen])].map((name) => [name, WORDS[name] ?? name]), chosen);
    set(settings);
    for (const { name, needs } of controls) fields[name].hidden = !Object.entries(needs).every(([other, wanted]) => settings[other] === wanted);
  };
  element.presetOf = presetOf;
  element.words = (settings) => WORDS[presetOf(settings)] ?? presetOf(settings);
  /** Open only the parts that hold these settings. */
  element.reveal = (names) => parts.forEach((part) => (part.open = names.some((name) => part.contains(fields[name] ?? null))));
  return element;
}
