// A lesson, beside the page that it sets up: read, predict, run, and only then see the answer.

import { call } from "./channel.js";
import { button, h } from "./dom.js";

let asked = null;
export const catalogue = () => (asked ??= call("lessons.catalogue"));

export class LessonPanel {
  element = h("aside.lesson", { hidden: true, "aria-label": "Lesson" });
  place = null; // "name/step", for the link
  page = null; // that its question is about

  /** `onclose()` runs when the visitor closes it. */
  constructor(go, onclose) {
    Object.assign(this, { go, onclose });
  }

  /** Open a lesson at a step, counting from 0, and set its page up. */
  async start(name, index = 0) {
    const step = await this.#show(name, index);
    await this.go(step.page, structuredClone(step.setup));
  }

  /** Follow a link, which carries the page's state itself. */
  restore(place) {
    if (place === this.place) return;
    const [name, number] = String(place).split("/");
    if (place) this.#show(name, number - 1);
    else this.close();
  }

  close() {
    this.element.hidden = true;
    this.place = this.page = null;
  }

  async #show(name, index) {
    const lessons = await catalogue();
    const order = lessons.findIndex((lesson) => lesson.name === name);
    const [lesson, following] = [lessons[order], lessons[order + 1]];
    const step = lesson?.steps[index];
    if (!step) return this.close();
    [this.place, this.page] = [`${name}/${index + 1}`, step.page];
    const more = index + 1 < lesson.steps.length;
    const onward = () => (more ? this.start(name, index + 1) : following ? this.start(following.name) : this.#finish());
    const next = button(more ? "Next question" : following ? "Next lesson" : "Finish", onward, { icon: "next", kind: "primary" });
    this.element.replaceChildren(
      h(
        "header",
        h("span.eyebrow", `Lesson ${order + 1} · ${index + 1} of ${lesson.steps.length}`),
        index > 0 && button("Previous question", () => this.start(name, index - 1), { icon: "back", kind: "bare" }),
        button("Close the lesson", () => (this.close(), this.onclose()), { icon: "close", kind: "bare" }),
      ),
      h("h2", lesson.title),
      prose(step.text),
      ...this.#question(step, next),
    );
    this.element.hidden = false;
    this.element.scrollTop = 0;
    return step;
  }

  #question(step, next) {
    const foot = h("div.foot");
    const boxes = step.choices.map(() => h("input", { type: "radio", name: "prediction", onchange: () => (run.disabled = false) }));
    const rows = boxes.map((box, i) => h("label", box, h("span", step.choices[i])));
    const form = h("fieldset", h("legend", step.question), rows);
    const setGoing = () => this.go(step.page, structuredClone({ ...step.setup, ...step.run }));
    const reveal = button("Show the answer", () => {
      const chosen = boxes.findIndex((box) => box.checked);
      rows[chosen].classList.add("wrong");
      rows[step.answer].className = "right";
      const verdict = chosen === step.answer ? "As you predicted." : "Not what you predicted.";
      foot.replaceChildren(h("div.answer", h("strong", verdict), prose(step.explanation)), next);
      next.focus();
    }, { kind: "primary" });
    const run = button("Run it", () => {
      form.disabled = true;
      foot.replaceChildren(h("div.row", reveal, button("Run again", setGoing, { icon: "reset", kind: "bare" })));
      reveal.focus();
      setGoing();
    }, { icon: "play", kind: "primary" });
    run.disabled = true;
    foot.append(run);
    return [form, foot];
  }

  #finish() {
    this.close();
    this.go("lessons");
  }
}

/** The lessons' own Markdown, which the server has rendered. No visitor's text comes this way. */
function prose(html) {
  return Object.assign(h("div.prose"), { innerHTML: html });
}
