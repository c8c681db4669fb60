// The wall model's settings, in the groups of `wall/controls.py`.

import { drawArena } from "./arena-editor.js";
import { settingsForm, toggle } from "./controls.js";
import { button, h } from "./dom.js";

const nameOf = (value) => value?.name ?? value; // a user's function travels as a record

/** `onchange({ name: value })` has the server check a change. `element.set(settings)` shows settings. */
export function wallForm(groups, onchange, open = []) {
  const controls = Object.values(groups).flat();
  const plain = controls.filter((control) => control.kind !== "several");
  const { fields, set } = settingsForm(plain, (name, value) => onchange({ [name]: value }));
  let rings = [];
  const use = ([outline, ...obstacles]) => onchange({ arena: "polygon", outline, obstacles });
  const draw = button("Draw the arena…", () => drawArena(rings, use), { icon: "draw" });
  let senses = [];
  const switches = (controls.find((control) => control.kind === "several")?.choices ?? []).map((name) => {
    const changed = (on) => onchange({ senses: (senses = [...senses.filter((sense) => nameOf(sense) !== name), ...(on ? [name] : [])]) });
    return Object.assign(toggle({ label: `Sense: ${name}` }, changed), { sense: name });
  });
  const element = h(
    "div",
    Object.entries(groups).map(([title, members]) => {
      const form = h("div.form", members.map((control) => fields[control.name] ?? switches));
      return h("details", { open: open.includes(title) }, h("summary", title), form);
    }),
  );
  fields.arena?.after(draw);
  const valueOf = (settings, name) => settings[name] ?? controls.find((control) => control.name === name).default;
  element.set = (settings) => {
    const objective = nameOf(valueOf(settings, "objective"));
    fields.objective.offer([...new Set([...controls.find(({ name }) => name === "objective").choices, objective])]);
    set({ ...settings, objective });
    senses = settings.senses ?? [];
    rings = settings.outline ? [settings.outline, ...(settings.obstacles ?? [])] : [];
    for (const each of switches) each.set(senses.map(nameOf).includes(each.sense));
    const isMet = ([other, wanted]) => (wanted === "above 0" ? valueOf(settings, other) > 0 : valueOf(settings, other) === wanted);
    for (const { name, needs } of plain) fields[name].hidden = !Object.entries(needs).every(isMet);
    for (const group of element.children) group.hidden = !group.querySelector(".field:not([hidden])");
  };
  /** Open only the groups that hold these settings. */
  element.reveal = (names) => {
    for (const group of element.children) group.open = names.some((name) => group.contains(fields[name] ?? null));
  };
  return element;
}
