// Plays a record: play, step either way, reset, a scrubber and a speed. Space, ← and → and R work while its page is shown.

import { select, slider } from "./controls.js";
import { button, clamp, h, number } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 10, 50];
const REST = 1.6; // seconds at the end, before it starts again

// A control that was reached with Tab keeps its own keys. One that was only clicked leaves them to the player.
let tabbed = false;
document.addEventListener("pointerdown", () => (tabbed = false), true);
document.addEventListener("keydown", ({ key }) => void (tabbed ||= key === "Tab"), true);

export class Player {
  time = 0; // in steps, with a fraction between them
  last = 0; // the record's last step
  ready = Infinity; // the last step that has arrived; playing waits there
  playing = false;
  #before = null;
  #rested = 0;
  #shown = "";

  /** `onframe(time)` draws. `rate` is steps a second at 1×. `onend()` runs in place of starting again.
   * `onpause()` runs when the visitor plays, stops or changes speed, which is worth keeping in the link. */
  constructor({ onframe, rate = 8, onend = () => this.seek(0), onpause = () => {}, label = "Step" }) {
    Object.assign(this, { onframe, rate, onend, onpause, speed: 1 });
    this.toggleButton = button("Play", () => this.toggle(), { icon: "play", kind: "bare" });
    this.toggleButton.classList.add("play");
    const show = (step) => `${number(step)} / ${number(this.last)}`;
    this.scrubber = slider({ label, min: 0, max: 0, show }, (step) => this.stopAt(step));
    const choices = SPEEDS.map((speed) => [speed, `${speed}×`]);
    this.speeds = select({ label: "Playing speed", choices, value: 1 }, (speed) => {
      this.speed = Number(speed);
      this.onpause();
    });
    this.element = h(
      "div.player",
      this.toggleButton,
      button("One step back", () => this.step(-1), { icon: "stepBack", kind: "bare" }),
      button("One step", () => this.step(1), { icon: "step", kind: "bare" }),
      button("Reset", () => this.reset(), { icon: "reset", kind: "bare" }),
      this.scrubber,
      this.speeds,
    );
    document.addEventListener("keydown", (event) => this.#key(event));
    // A hidden page has no size, and costs nothing.
    new ResizeObserver(([{ contentRect }]) => ((this.visible = contentRect.width > 0), this.#wake())).observe(this.element);
  }

  /** A new record, whose last step is `last`. */
  load(last, time = 0) {
    this.last = last;
    this.scrubber.range(0, last);
    this.seek(time);
  }

  seek(time) {
    this.time = clamp(time, 0, this.last);
    this.#rested = 0;
    this.#wake();
  }

  play(playing = true) {
    this.playing = playing;
    this.toggleButton.set(playing ? "Pause" : "Play", playing ? "pause" : "play");
    this.#wake();
  }

  setSpeed(speed) {
    this.speed = SPEEDS.includes(speed) ? speed : 1;
    this.speeds.set(this.speed);
  }

  toggle() {
    if (this.playing) return this.stopAt(Math.round(this.time));
    if (this.time >= this.last) this.seek(0);
    this.play();
    this.onpause();
  }

  stopAt(step) {
    this.play(false);
    this.seek(step);
    this.onpause();
  }

  step(by) {
    this.stopAt(Math.floor(this.time) + by);
  }

  reset() {
    this.seek(0);
    this.onpause();
  }

  #wake() {
    if (this.#before !== null || !this.visible) return;
    this.#before = performance.now();
    requestAnimationFrame((now) => this.#tick(now));
  }

  #tick(now) {
    const seconds = clamp((now - this.#before) / 1000, 0, 0.1);
    if (this.playing && this.time < this.last) {
      const limit = Math.max(this.time, Math.min(this.last, this.ready));
      this.time = Math.min(limit, this.time + seconds * this.rate * this.speed);
    } else if (this.playing && (this.#rested += seconds) > REST) {
      this.#rested = 0;
      this.onend();
    }
    const shown = `${Math.floor(this.time)} ${this.last}`;
    if (shown !== this.#shown) this.scrubber.set(Math.floor(this.time));
    this.#shown = shown;
    this.#before = this.playing && this.visible ? now : null;
    if (this.#before !== null) requestAnimationFrame((next) => this.#tick(next));
    this.onframe(Math.min(this.time, this.ready));
  }

  #key(event) {
    const actions = { " ": () => this.toggle(), ArrowRight: () => this.step(1), ArrowLeft: () => this.step(-1), r: () => this.reset() };
    const { target, key = "" } = event;
    const action = actions[key === "R" ? "r" : key];
    const takers = ["input:not([type])", "textarea", "dialog"];
    if (key.startsWith("Arrow")) takers.push("input");
    if (tabbed) takers.push("select", ...(key === " " ? ["button", "summary", "input:not([type=range])"] : []));
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || !this.visible || modified || event.defaultPrevented || target.closest?.(takers.join())) return;
    event.preventDefault();
    if (!tabbed && key === " ") target.blur?.(); // or some browsers would also press it
    action();
  }
}
