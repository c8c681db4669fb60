// The address holds the view: #page?name=value&..., with each value as JSON unless it is a plain word.

export function readLink(hash = location.hash) {
  const [page, query] = hash.slice(1).split(/\?(.*)/s);
  return { page, state: Object.fromEntries([...new URLSearchParams(query)].map(([name, text]) => [name, parse(text)])) };
}

export function writeLink(page, state) {
  const pairs = Object.entries(state).filter(([, value]) => value != null).map(([name, value]) => {
    const text = typeof value === "string" && parse(value) === value ? value : JSON.stringify(value);
    return `${name}=${encodeURIComponent(text).replace(/%2C/g, ",").replace(/%3A/g, ":")}`;
  });
  return `#${page}${pairs.length ? "?" : ""}${pairs.join("&")}`;
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
