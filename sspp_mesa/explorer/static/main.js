// The shell: the tabs, the theme, the link, and the lesson beside the page.

import { readTheme } from "./canvas.js";
import { call } from "./channel.js";
import { button, busy, h, message } from "./dom.js";
import { copy } from "./files.js";
import { LessonPanel } from "./lesson-panel.js";
import { kept, readLink, writeLink } from "./link.js";
import { notices } from "./notices.js";

const TITLES = { watch: "Watch", evolve: "Evolve", compare: "Compare", fish: "Fish", groups: "Groups", animals: "Animals", lessons: "Lessons" };
const CUT_OFF = "This link is cut off, so its view cannot be shown. Ask for the whole link, or for a file in its place.";
const pages = {};
let current = null;
let linkTimer = null;

const tabs = Object.entries(TITLES).map(([name, title]) =>
  h("a", { href: `#${name}`, onclick: (event) => (event.preventDefault(), go(name)) }, title),
);
const lesson = new LessonPanel(go, () => current && go(current));
const stage = h("main");
const logo = h("img", { src: new URL("solara/favicon.svg", import.meta.url), alt: "" });
const share = () => (writeAddress(), copy(location.href, "Link to this view"));
const bar = h(
  "header.bar",
  h("h1", logo, h("span", "Smart particles")),
  h("nav", { "aria-label": "Pages" }, tabs),
  h(
    "div.tools",
    button("Copy link", share, { icon: "link", kind: "quiet" }),
    button("Light or dark", flipTheme, { icon: "theme", kind: "bare" }),
  ),
);

/** Show a page. With a `state` it opens afresh on that; without, it is as the visitor left it. */
async function go(name, state, remembered = false) {
  const page = (pages[name] ??= build(name));
  const { hide, hold, ...plain } = page.state; // how a lesson keeps an outcome back, which must end with its question
  if ((hide || hold) && lesson.page !== name) state ??= plain;
  if (!remembered && current !== name) history.pushState(null, "", writeLink(name, state ?? page.state));
  current = name;
  tabs.forEach((tab) => (tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null));
  for (const other of Object.values(pages)) other.holder.hidden = other !== page;
  const first = !page.opened;
  page.opened = true;
  await page.note.guard(() =>
    busy(page.holder, async () => {
      const view = await page.view;
      await (state || first ? view.open((page.state = state ?? page.state)) : view.shown?.());
    }),
  );
  updateLink();
}

function build(name) {
  const root = h(`div.page.${name}`);
  const page = { state: kept(name) ?? {}, note: message() };
  page.holder = stage.appendChild(h("div.holder", page.note, root));
  root.addEventListener("change", () => page.note.set()); // what was wrong with a link is over once the visitor has moved on
  const remember = (state) => ((page.state = state), updateLink());
  const shell = { left: page.state, remember, go, startLesson: (...where) => lesson.start(...where) };
  page.view = import(`./pages/${name}.js`).then((module) => module.default(root, shell));
  return page;
}

/** Browsers refuse many changes of address a second, so a drag or a run is written only now and then. */
function updateLink() {
  linkTimer ??= setTimeout(writeAddress, 350);
}

function writeAddress() {
  clearTimeout(linkTimer);
  linkTimer = null;
  for (const [name, { state }] of Object.entries(pages)) kept(name, state);
  if (current) history.replaceState(null, "", writeLink(current, { ...pages[current].state, lesson: lesson.place }));
}

async function followLink() {
  const { page, state: { lesson: place, ...state }, cutOff } = readLink();
  if (!Object.hasOwn(TITLES, page)) {
    import("./pages/watch.js");
    const before = current;
    const opening = await busy(stage, () => call("shell.opening"));
    if (current !== before) return; // the visitor has chosen a tab meanwhile
    return go(opening?.page ?? "watch", opening ? { run: opening.run } : undefined, true);
  }
  const unchanged = cutOff || (pages[page] && writeLink(page, state) === writeLink(page, pages[page].state));
  lesson.restore(place);
  await go(page, unchanged ? undefined : state, true);
  if (cutOff) pages[page].note.set(CUT_OFF);
}

function applyTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.documentElement.dataset.theme = localStorage.getItem("sspp-theme") ?? system;
  readTheme();
}

function flipTheme() {
  localStorage.setItem("sspp-theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

document.documentElement.lang = "en";
document.querySelector("meta[name=viewport]").content = "width=device-width, initial-scale=1"; // Solara forbids zooming
document.body.prepend(h("div.explorer", bar, notices(), h("div.desk", lesson.element, stage)));
applyTheme();
matchMedia("(prefers-color-scheme: dark)").onchange = applyTheme;
document.fonts.onloadingdone = readTheme;
addEventListener("popstate", followLink);
addEventListener("beforeunload", writeAddress);
followLink();
