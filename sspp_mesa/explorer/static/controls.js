// Labelled controls. Each shows its value and unit, has `set(value)`, and shows beside itself what `onchange` throws.

import { h, message, number, setText } from "./dom.js";

function field(label, help, input, read, onchange, ...after) {
  const note = message();
  input.ariaLabel = label;
  input.ariaDescription = help ?? null;
  const element = h("div.field", h("label", { title: help }, h("span.name", label), h("span.entry", input, after)), note);
  const mark = () => (input.ariaInvalid = note.textContent ? "true" : null);
  element.commit = () => note.guard(() => onchange(read())).then(mark);
  element.clear = () => (note.set(), mark());
  input.onchange = element.commit;
  return Object.assign(element, { input });
}

/** `onchange` gets the text as typed, on Enter or on leaving the field. The server judges it. */
export function textField({ label, unit = "", help, value = "", placeholder, long = false, numeric = true }, onchange) {
  const input = h(long ? "textarea" : "input", { placeholder, spellcheck: "false", autocomplete: "off" });
  input.classList.toggle("numeric", numeric && !long);
  const element = field(label, help, input, () => input.value, onchange, h("span.unit", unit));
  element.classList.toggle("long", long);
  let shown = "";
  element.set = (next) => {
    const typing = document.activeElement === input && input.value !== shown;
    shown = next == null ? "" : typeof next === "object" ? JSON.stringify(next) : String(next);
    if (!typing) input.value = shown;
    element.clear();
  };
  element.set(value);
  return element;
}

/** `choices` are values, [value, label] pairs, or { group, choices }. `element.offer(choices)` replaces them. */
export function select({ label, help, choices = [], value }, onchange) {
  const input = h("select");
  const element = field(label, help, input, () => input.value, onchange);
  const option = (choice) => {
    if (choice.group) return choice.choices.length ? h("optgroup", { label: choice.group }, choice.choices.map(option)) : "";
    const [key, text = key] = [choice].flat();
    return h("option", { value: key }, String(text));
  };
  element.set = (next) => ((input.value = next), element.clear());
  element.offer = (offered, chosen = input.value) => {
    const key = JSON.stringify(offered);
    if (key !== input.offered) input.replaceChildren(...offered.map(option)); // which would shut an open list
    input.offered = key;
    input.value = chosen;
    if (input.selectedIndex < 0) input.selectedIndex = 0;
  };
  element.offer(choices, value);
  return element;
}

export function toggle({ label, help, value = false }, onchange) {
  const input = h("input", { type: "checkbox", role: "switch" });
  const element = field(label, help, input, () => input.checked, onchange);
  element.classList.add("toggle");
  element.set = (next) => ((input.checked = next), element.clear());
  element.set(value);
  return element;
}

/** `onchange` runs all through a drag. `element.range(min, max)` changes its ends. */
export function slider({ label, unit = "", help, min, max, step = 1, value = min, decimals = 0, show }, onchange) {
  const input = h("input", { type: "range", min, max, step });
  const output = h("output", { "aria-live": "off" });
  const element = field(label, help, input, () => input.valueAsNumber, onchange, output);
  element.classList.add("slider");
  const display = () => {
    const now = input.valueAsNumber;
    setText(output, (input.ariaValueText = show ? show(now) : `${number(now, decimals)} ${unit}`.trim()));
    input.style.setProperty("--filled", `${(100 * (now - input.min)) / (input.max - input.min || 1)}%`);
  };
  input.onchange = null;
  input.oninput = () => (display(), element.commit());
  element.set = (next) => ((input.value = next), display());
  element.range = (low, high) => ((input.min = low), (input.max = high), display());
  element.set(value);
  return element;
}

/** A row of buttons of which one is pressed. `choices` are [value, label, title]. */
export function segmented({ label, choices, value }, onchange) {
  const buttons = choices.map(([key, text, title]) =>
    h("button", { type: "button", title, onclick: () => (element.set(key), onchange(key)) }, text),
  );
  const element = h("div.segmented", { role: "group", "aria-label": label }, buttons);
  element.set = (next) => buttons.forEach((each, i) => (each.ariaPressed = String(choices[i][0] === next)));
  element.set(value);
  return element;
}

/** Controls for settings, from `controls.describe`. `onchange(name, value)` has the server check the entry.
 * `element.set(settings)` shows them, with defaults for those left out; `element.fields` holds each by name. */
export function settingsForm(controls, onchange) {
  const build = ({ name, kind, ...control }) => {
    const changed = (value) => onchange(name, value);
    if (kind === "switch") return toggle(control, changed);
    if (kind === "choice") return select(control, changed);
    return textField({ ...control, long: kind === "list", placeholder: control.default === null ? "none" : null }, changed);
  };
  const fields = Object.fromEntries(controls.map((control) => [control.name, build(control)]));
  const set = (settings) => controls.forEach(({ name, default: usual }) => fields[name].set(settings[name] ?? usual));
  set({});
  return Object.assign(h("div.form", Object.values(fields)), { fields, set });
}
