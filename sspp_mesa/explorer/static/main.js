// The shell: the tabs, the theme, the link, and the lesson beside the page.

import { readTheme } from "./canvas.js";
import { call } from "./channel.js";
import { button, busy, h, message } from "./dom.js";
import { copy } from "./files.js";
import { LessonPanel } from "./lesson-panel.js";
import { readLink, writeLink } from "./link.js";

const TITLES = { watch: "Watch", evolve: "Evolve", compare: "Compare", fish: "Fish", groups: "Groups", animals: "Animals", lessons: "Lessons" };
const pages = {};
let current = null;
let linkTimer = null;

const tabs = Object.entries(TITLES).map(([name, title]) =>
  h("a", { href: `#${name}`, onclick: (event) => (event.preventDefault(), go(name)) }, title),
);
const lesson = new LessonPanel(go, () => updateLink());
const stage = h("main");
const logo = h("img", { src: new URL("solara/favicon.svg", import.meta.url), alt: "" });
const share = () => (updateLink(0), copy(location.href, "Link to this view"));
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
  if (!remembered && current !== name) history.pushState(null, "", writeLink(name, state ?? page.state));
  current = name;
  tabs.forEach((tab) => (tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null));
  for (const other of Object.values(pages)) other.holder.hidden = other !== page;
  const first = !page.opened;
  page.opened = true;
  await page.note.guard(() =>
    busy(page.holder, async () => {
      const view = await page.view;
      await (state || first ? view.open((page.state = state ?? {})) : view.shown?.());
    }),
  );
  updateLink();
}

function build(name) {
  const root = h(`div.page.${name}`);
  const page = { state: {}, note: message() };
  page.holder = stage.appendChild(h("div.holder", page.note, root));
  const remember = (state) => ((page.state = state), updateLink());
  const shell = { remember, go, startLesson: (...where) => lesson.start(...where) };
  page.view = import(`./pages/${name}.js`).then((module) => module.default(root, shell));
  return page;
}

/** Browsers refuse many changes of address a second, so a drag is written once it rests. */
function updateLink(delay = 150) {
  clearTimeout(linkTimer);
  const write = () => history.replaceState(null, "", writeLink(current, { ...pages[current].state, lesson: lesson.place }));
  if (delay) linkTimer = setTimeout(write, delay);
  else write();
}

async function followLink() {
  const { page, state: { lesson: place, ...state } } = readLink();
  if (!Object.hasOwn(TITLES, page)) {
    import("./pages/watch.js");
    const opening = await busy(stage, () => call("shell.opening"));
    return go(opening?.page ?? "watch", opening ? { run: opening.run } : {}, true);
  }
  const unchanged = pages[page] && writeLink(page, state) === writeLink(page, pages[page].state);
  lesson.restore(place);
  return go(page, unchanged ? undefined : state, true);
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
document.body.prepend(h("div.explorer", bar, h("div.desk", lesson.element, stage)));
applyTheme();
matchMedia("(prefers-color-scheme: dark)").onchange = applyTheme;
document.fonts.onloadingdone = readTheme;
addEventListener("popstate", followLink);
followLink();
