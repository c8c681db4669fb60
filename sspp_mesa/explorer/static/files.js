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

/** Send Files to the server, in place of any before. Returns the names to give to `visitor.uploads.path`. */
export async function upload(files, onprogress) {
  await call("shell.expect", { files: files.map(({ name, size }) => [name, size]) });
  for (const file of files) {
    for (let offset = 0; offset < file.size; offset += PIECE) {
      onprogress(file.name, offset / file.size);
      await call("shell.upload", { name: file.name, offset, data: await file.slice(offset, offset + PIECE).arrayBuffer() });
    }
  }
  return files.map(({ name }) => name);
}

export function copy(words, what) {
  // `navigator.clipboard` exists only on localhost and HTTPS, and a class is served over plain HTTP.
  const fill = (event) => (event.clipboardData.setData("text/plain", words), event.preventDefault());
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
  toast(`${what} copied`);
}
