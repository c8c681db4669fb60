// The address holds the view: #page?name=value&..., with each value as JSON unless it is a plain word.

const OPENING = /^(["[{%]|$)/; // of JSON, where a plain word is not taken to be one
const TOKEN = /"(?:\\.|[^"\\])*"|[\w.+-]+/g;

/** A link that ends in the middle of a value gives no state, and `cutOff`. */
export function readLink(hash = location.hash) {
  const [page, query] = hash.slice(1).split(/\?(.*)/s);
  const pairs = [...new URLSearchParams(query)].map(([name, text]) => [name, parse(text)]);
  const cutOff = pairs.some(([, value]) => value === undefined);
  return { page, state: cutOff ? {} : Object.fromEntries(pairs), cutOff };
}

export function writeLink(page, state) {
  const pairs = Object.entries(state).filter(([, value]) => value != null).map(([name, value]) => {
    const text = typeof value === "string" && parse(value) === value ? value : JSON.stringify(value);
    return `${name}=${encodeURIComponent(text).replace(/%2C/g, ",").replace(/%3A/g, ":")}`;
  });
  return `#${page}${pairs.length ? "?" : ""}${pairs.join("&")}`;
}

/** What this tab keeps across a reload, besides its address. A browser that refuses storage just keeps nothing. */
export function kept(name, value) {
  try {
    if (value === undefined) return JSON.parse(sessionStorage.getItem(`sspp-${name}`));
    sessionStorage.setItem(`sspp-${name}`, JSON.stringify(value));
  } catch {
    return null;
  }
}

function parse(text) {
  const exact = (token) => (/^\d{16,19}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token); // a large seed
  try {
    return JSON.parse(text.replace(TOKEN, exact));
  } catch {
    return OPENING.test(text) ? undefined : text;
  }
}
