// Files to and from the visitor's own machine, and the clipboard.

import { call } from "./channel.js";
import { dialog, h, toast } from "./dom.js";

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

/** Put `words` on the clipboard or, where the browser refuses, show them to be copied by hand. */
export function copy(words, what) {
  // `navigator.clipboard` exists only on localhost and HTTPS, and a class is served over plain HTTP.
  let filled = false;
  const fill = (event) => (event.clipboardData.setData("text/plain", words), event.preventDefault(), (filled = true));
  document.addEventListener("copy", fill);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (done && filled) return toast(`${what} copied`);
  const box = h("textarea", { readonly: true, "aria-label": what }, words);
  dialog(what, h("p.hint", "This browser does not let the page copy. Copy it from here."), h("div.field.long", box));
  box.focus();
  box.select();
}
