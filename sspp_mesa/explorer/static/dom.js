// The pieces that pages are built from. Text always stays text.

const ICONS = {
  play: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  step: "M6 5.5v13l9-6.5zM18.5 5v14",
  stepBack: "M18 5.5v13l-9-6.5zM5.5 5v14",
  draw: "M4 20l1-4.5L16.5 4 20 7.500 8.500 19zM14 6.500l3.500 3.500",
  reset: "M4 12a8 8 0 1 0 2.7-6M4 4v4.5h4.5",
  stop: "M6.5 6.5h11v11h-11z",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  upload: "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14",
  link: "M10 14a4 4 0 0 0 5.7 0l3-3A4 4 0 0 0 13 5.3l-1 1M14 10a4 4 0 0 0-5.7 0l-3 3A4 4 0 0 0 11 18.7l1-1",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4a8.5 8.5 0 1 0 10.5 10.5z",
  dice: "M5 5h14v14H5zM9 9h.01M15 9h.01M12 12h.01M9 15h.01M15 15h.01",
  mutate: "M13 3L5 13.5h6L10 21l8-10.5h-6z",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h10a5 5 0 0 1 0 10h-3",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  save: "M5 4h11l4 4v12H5zM8 4v5h7M8 20v-6h9v6",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  close: "M6 6l12 12M18 6L6 18",
  next: "M5 12h14M13 6l6 6-6 6",
  back: "M19 12H5M11 6l-6 6 6 6",
  eye: "M2.500 12S6 5.500 12 5.500 21.500 12 21.500 12 18 18.500 12 18.500 2.500 12 2.500 12zM12 9.500a2.500 2.500 0 1 0 0 5 2.500 2.500 0 0 0 0-5z",
};

/** An element: h("div.card.wide", { onclick, title }, ...children). The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function icon(name) {
  const holder = h("span.icon", { "aria-hidden": "true" });
  holder.innerHTML = `<svg viewBox="0 0 24 24" class="${name}"><path d="${ICONS[name]}"/></svg>`;
  return holder;
}

/** `kind` is "primary", "quiet", or "bare" for an icon alone. `element.set(label, icon)` changes it. */
export function button(label, onclick, { icon: first, kind = "plain", title } = {}) {
  const element = h(`button.${kind}`, { type: "button", onclick });
  element.set = (text, name = first) => {
    if (element.ariaLabel === text) return;
    element.ariaLabel = text;
    element.title = title ?? (kind === "bare" ? text : "");
    element.replaceChildren(name ? icon(name) : "", kind === "bare" ? "" : h("span.text", text));
  };
  element.set(label);
  return element;
}

/** A titled panel. `tools` sit at the right of its title. */
export function card(title, tools, ...children) {
  return h("section.card", h("header", h("h2", title), h("div.tools", tools)), children);
}

/** An entry in a chart's key. `colour` is a name from theme.css. */
export const key = (words, colour) => h("span.key", { style: `--colour: var(--${colour})` }, words);

/** A figure under its label. `element.set(text)` changes it. */
export function stat(label, title) {
  const value = h("output", { "aria-live": "off", "aria-label": label }, "–");
  return Object.assign(h("div.stat", { title }, h("span", label), value), { set: (text) => setText(value, text) });
}

/** A place for a message beside a control. `element.set(text)` shows it; `element.guard(work)` shows what fails. */
export function message() {
  const element = h("p.message", { role: "alert" });
  element.set = (text = "") => setText(element, text);
  element.guard = async (work) => {
    try {
      const result = await work();
      element.set();
      return result;
    } catch (error) {
      element.set(error.message);
      if (error.constructor !== Error) console.error(error); // a fault of the script, not of the entry
    }
  };
  return element;
}

/** A button that opens a panel of further controls. */
export function menu(label, options, ...children) {
  const close = button(`Close ${label}`, () => panel.hidePopover(), { icon: "close", kind: "bare" });
  const panel = h("div.menu", { popover: true, "aria-label": label }, h("header", label, close), children);
  const opener = button(label, null, options);
  opener.popoverTargetElement = panel;
  panel.ontoggle = ({ newState }) => {
    panel.classList.toggle("placed", newState === "open");
    const { left, bottom } = opener.getBoundingClientRect();
    const zoom = opener.currentCSSZoom ?? 1;
    panel.style.left = `${Math.max(8, Math.min(left / zoom, innerWidth / zoom - panel.offsetWidth - 8))}px`;
    panel.style.top = `${bottom / zoom + 6}px`;
    panel.style.maxHeight = `${Math.max(200, (innerHeight - bottom) / zoom - 14)}px`;
  };
  panel.onclick = ({ target }) => target.closest(".menu > button") && panel.hidePopover();
  return h("span.menu-holder", opener, panel);
}

/** Open a panel over the page. It is gone once it is closed. */
export function dialog(title, ...children) {
  const close = button("Close", () => element.close(), { icon: "close", kind: "bare" });
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, card(title, close, ...children));
  document.querySelector(".explorer").appendChild(element).showModal();
  return element;
}

/** Open whatever `element` is folded away in. */
export function unfold(element) {
  element.closest("details")?.setAttribute("open", "");
  element.closest("[popover]:not(:popover-open)")?.showPopover();
}

/** A short confirmation at the foot of the screen. */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = h("div.toast", { role: "status", onanimationend: () => element.remove() }, text);
  document.body.append(element);
}

/** Show that `element` is waiting for the server, if that takes long enough to notice. */
export async function busy(element, work) {
  element.waits = (element.waits ?? 0) + 1;
  element.ariaBusy = "true";
  try {
    return await work();
  } finally {
    if (!--element.waits) element.ariaBusy = null;
  }
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const formats = [];

/** A number with grouped thousands and a true minus sign. */
export function number(value, decimals = 0) {
  formats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay: "negative",
  });
  return Number.isFinite(value) ? formats[decimals].format(value).replace("-", "−") : "–";
}

export const degrees = (radians) => (radians * 180) / Math.PI;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
