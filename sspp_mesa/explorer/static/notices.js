// A strip across the top that says why the server is not answering. It stands in for Solara's overlays.

import { connected, longestWait } from "./channel.js";
import { button, h, setText } from "./dom.js";

const EVERY = 1000; // ms

export function notices() {
  const words = h("span");
  const refresh = button("Refresh now", () => location.reload(), { kind: "primary" });
  const element = h("div.notice", { role: "status", hidden: true }, words, refresh);
  let admitted = false;
  let delay = ""; // why a server that is there keeps this visitor waiting

  function lost() {
    const { needsRefresh, connectionStatus } = window.app;
    if (needsRefresh) return "The server has restarted, or has forgotten this tab. Refresh to go on where you were.";
    return connectionStatus === "connected" ? "" : "The connection to the server was lost. Trying again…";
  }

  function display() {
    const fault = admitted ? lost() : "";
    setText(words, fault || delay);
    [element.hidden, refresh.hidden] = [!words.textContent, !fault];
  }

  async function whyWaiting() {
    if (admitted && (lost() || longestWait() < EVERY)) return "";
    const { full, jobs } = await (await fetch(new URL("room", import.meta.url))).json();
    if (!admitted) return full ? "The explorer has as many open tabs as it takes. This one starts as soon as another is closed." : "";
    return jobs ? `The server is busy: ${jobs} jobs are taking turns. Yours goes on by itself.` : "";
  }

  async function check() {
    delay = await whyWaiting().catch(() => "");
    display();
    setTimeout(check, EVERY);
  }

  connected.then(() => {
    [admitted, delay] = [true, ""];
    for (const name of ["connectionStatus", "needsRefresh"]) window.app.$watch(name, display);
    display();
  });
  setTimeout(check, 2 * EVERY);
  return element;
}
