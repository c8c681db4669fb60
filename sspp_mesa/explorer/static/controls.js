// Labelled controls. Each shows its value and unit, has `set(value)`, and shows beside itself what `onchange` throws.

import { h, message, number, setText, unfold } from "./dom.js";

/** While an entry awaits its answer, `set` waits too, so that the answer to an earlier change cannot take the entry back. */
function field({ label, help }, input, { read, write }, onchange, ...after) {
  const note = message();
  input.ariaLabel = label;
  if (help) input.setAttribute("aria-description", help);
  const element = h("div.field", h("label", { title: help }, h("span.name", label), h("span.entry", input, after)), note);
  const mark = (fault = "") => (note.set(fault), (input.ariaInvalid = fault ? "true" : null));
  let entry = null;
  element.set = (value) => (entry ? (entry.answer = [value]) : (write(value), mark()));
  element.clear = () => ((entry = null), mark());
  element.commit = async () => {
    const [mine, outcome] = [(entry = {}), message()];
    await outcome.guard(() => onchange(read()));
    if (entry !== mine) return;
    entry = null;
    mark(outcome.textContent);
    if (input.ariaInvalid) unfold(note);
    else if (mine.answer) write(...mine.answer);
  };
  input.onchange = element.commit;
  return Object.assign(element, { input });
}

/** `onchange` gets the text as typed, on Enter or on leaving the field. The server judges it. */
export function textField({ label, unit = "", help, value = "", placeholder, long = false, numeric = true }, onchange) {
  let typing = false;
  const input = h(long ? "textarea" : "input", { placeholder, spellcheck: "false", autocomplete: "off" });
  input.classList.toggle("numeric", numeric && !long);
  input.oninput = input.onblur = ({ type }) => void (typing = type === "input");
  const read = () => ((typing = false), input.value);
  const write = (next) => typing || (input.value = next == null ? "" : typeof next === "object" ? JSON.stringify(next) : String(next));
  const element = field({ label, help }, input, { read, write }, onchange, h("span.unit", unit));
  element.classList.toggle("long", long);
  element.set(value);
  return element;
}

/** `choices` are values, [value, label] pairs, or { group, choices }. `element.offer(choices)` replaces them. */
export function select({ label, help, choices = [], value }, onchange) {
  const input = h("select");
  const write = (next) => {
    input.value = next;
    if (input.selectedIndex < 0) input.selectedIndex = 0;
  };
  const element = field({ label, help }, input, { read: () => input.value, write }, onchange);
  const option = (choice) => {
    if (choice.group) return choice.choices.length ? h("optgroup", { label: choice.group }, choice.choices.map(option)) : "";
    const [key, text = key] = [choice].flat();
    return h("option", { value: key }, String(text));
  };
  element.offer = (offered, chosen = input.value) => {
    const [key, before] = [JSON.stringify(offered), input.value];
    if (key !== input.offered) input.replaceChildren(...offered.map(option)); // which would shut an open list
    input.offered = key;
    write(before);
    element.set(chosen);
  };
  element.offer(choices, value);
  return element;
}

export function toggle({ label, help, value = false }, onchange) {
  const input = h("input", { type: "checkbox", role: "switch" });
  const element = field({ label, help }, input, { read: () => input.checked, write: (next) => (input.checked = next) }, onchange);
  element.classList.add("toggle");
  element.set(value);
  return element;
}

/** `onchange` runs all through a drag. `element.range(min, max)` changes its ends. */
export function slider({ label, unit = "", help, min, max, step = 1, value = min, decimals = 0, show }, onchange) {
  const input = h("input", { type: "range", min, max, step });
  const output = h("output", { "aria-live": "off" });
  const write = (next) => ((input.value = next), display());
  const element = field({ label, help }, input, { read: () => input.valueAsNumber, write }, onchange, output);
  element.classList.add("slider");
  const display = () => {
    const now = input.valueAsNumber;
    setText(output, (input.ariaValueText = show ? show(now) : `${number(now, decimals)} ${unit}`.trim()));
    input.style.setProperty("--filled", `${(100 * (now - input.min)) / (input.max - input.min || 1)}%`);
  };
  input.onchange = null;
  input.oninput = () => (display(), element.commit());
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
