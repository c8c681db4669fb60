// Files to and from the visitor's own machine, and the clipboard.

import { call } from "./channel.js";
import { h, toast } from "./dom.js";

const PIECE = 2_000_000; // bytes

/** Save text, bytes or a Blob. */
export function download(name, data) {
  const href = URL.createObjectURL(data instanceof Blob ? data : new Blob([data]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Ask for files, and pass them to `onchosen`. */
export function chooseFiles(accept, onchosen, multiple = false) {
  const input = h("input", { type: "file", accept, multiple, onchange: () => onchosen([...input.files]) });
  input.click();
}

/** Pass files that are dropped on `element` to `onchosen`. */
export function acceptDrops(element, onchosen) {
  element.ondragover = (event) => (event.preventDefault(), element.classList.add("dropping"));
  element.ondragleave = () => element.classList.remove("dropping");
  element.ondrop = (event) => {
    event.preventDefault();
    element.classList.remove("dropping");
    if (event.dataTransfer.files.length) onchosen([...event.dataTransfer.files]);
  };
}

/** Send a File to the server. Returns the name to give to `visitor.uploads.path`. */
export async function upload(file, onprogress = () => {}) {
  for (let offset = 0; offset < file.size || offset === 0; offset += PIECE) {
    const data = await file.slice(offset, offset + PIECE).arrayBuffer();
    await call("shell.upload", { name: file.name, size: file.size, offset, data });
    onprogress(Math.min(1, (offset + PIECE) / file.size));
  }
  return file.name;
}

export function copy(words, what) {
  // `navigator.clipboard` exists only on localhost and HTTPS, and a class is served over plain HTTP.
  const fill = (event) => (event.clipboardData.setData("text/plain", words), event.preventDefault());
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
  toast(`${what} copied`);
}
