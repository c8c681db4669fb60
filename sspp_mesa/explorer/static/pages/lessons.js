// The list of lessons.

import { h, icon } from "../dom.js";
import { catalogue } from "../lesson-panel.js";

export default function lessonsPage(root, { startLesson }) {
  const tile = (lesson, i) =>
    h(
      "button.card.tile",
      { type: "button", onclick: () => startLesson(lesson.name) },
      Object.assign(h("span.picture", { "aria-hidden": "true" }), { innerHTML: `<svg viewBox="0 0 240 96">${lesson.picture}</svg>` }),
      h("strong", `${i + 1}. ${lesson.title}`),
      h("span.summary", lesson.summary),
      h("span.length", `${lesson.steps.length} question${lesson.steps.length > 1 ? "s" : ""} · ${lesson.minutes} min`, icon("next")),
    );
  return {
    async open() {
      root.replaceChildren(
        h("h2", "Predict, then run"),
        h("p", "Each lesson sets the explorer up and asks what will happen. Commit to an answer, run it, and see."),
        h("div.tiles", (await catalogue()).map(tile)),
      );
    },
  };
}
