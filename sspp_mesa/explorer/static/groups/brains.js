// The brains that this tab has evolved or opened, so that neither another choice nor a lesson loses one.

import { kept } from "../link.js";

const MOST = 12;
const OWN = "own:";

let own = kept("group-brains") ?? []; // each as { source, evolved } or { source, file }

const brainOf = ({ source, evolved, file }) => (source === "evolved" ? { source, evolved } : source === "file" ? { source, file } : null);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The list of brains, and the entry in it for a world in this state, whose brain it takes in. `form` names worlds. */
export function brainChoices(state, { champions, runs, presets }, form) {
  const label = ({ evolved, file }) => {
    if (file) return String(file.name);
    const preset = form.presetOf(evolved);
    const rest = Object.entries(evolved).filter(([name, value]) => name !== "name" && value !== presets[preset]?.[name] && typeof value !== "object");
    return [`Evolved: ${form.words(evolved).toLowerCase()}`, ...rest.map(([name, value]) => `${name.replaceAll("_", " ")}${value === true ? "" : ` ${value}`}`)].join(", ");
  };
  const brain = brainOf(state);
  if (brain && !own.some((each) => same(each, brain))) kept("group-brains", (own = [brain, ...own].slice(0, MOST)));
  const choices = [
    { group: "Yours", choices: own.map((each, i) => [OWN + i, label(each)]) },
    { group: "Champions", choices: [...champions.map((name) => [`gallery:${name}`, `${name} champion`]), ["gallery:random", "Not evolved"]] },
    { group: "Runs folder", choices: runs.map((name) => [`run:${name}`, name]) },
  ];
  return [choices, brain ? OWN + own.findIndex((each) => same(each, brain)) : state.source];
}

/** What an entry of that list changes in a world's state. */
export const brainChosen = (entry) => (entry.startsWith(OWN) ? own[entry.slice(OWN.length)] : { source: entry });
