// Calls to the server's `@call` functions. `messages.py` and `visitor.py` are the other end.

const ARRAYS = {
  float32: Float32Array, int32: Int32Array, uint32: Uint32Array,
  int16: Int16Array, uint16: Uint16Array, int8: Int8Array, uint8: Uint8Array,
};
const waiting = new Map();
const connection = Promise.withResolvers();
let count = 0;

export function connect(model) {
  model.on("msg:custom", (message, buffers) => {
    const reply = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.error) reply?.reject(new Error(message.error));
    else reply?.resolve(unpack(message, buffers));
  });
  // A reply that was sent while the socket was down never arrives.
  window.app.$watch("connectionStatus", (status) => {
    if (status === "connected") return;
    for (const reply of waiting.values()) reply.reject(new Error("The connection to the server was lost. Try again."));
    waiting.clear();
  });
  connection.resolve(model);
}

/** Resolves once the server has taken this visitor in. */
export const connected = connection.promise;

/** For how many ms the oldest call has gone unanswered. */
export const longestWait = () => Math.max(0, ...[...waiting.values()].map(({ since }) => performance.now() - since));

/** The function's result. NumPy arrays arrive as flat typed arrays with a `shape`. It throws a message fit to show. */
export async function call(name, args = {}) {
  const id = ++count;
  const reply = await start(id, name, args);
  if (!reply.done) ask({ do: "stop", id }).catch(() => {});
  return reply.value;
}

/** A generator's values, for `for await`. The server works only while the loop goes on; `job.stop()` ends it at once. */
export function job(name, args = {}) {
  const id = ++count;
  let stopped = false;
  const stop = () => {
    if (stopped) return;
    stopped = true;
    waiting.get(id)?.resolve({ done: true });
    ask({ do: "stop", id }).catch(() => {});
  };
  async function* values() {
    try {
      for (let reply = await start(id, name, args); !reply.done && !stopped; reply = await ask({ do: "next", id })) {
        yield reply.value;
        if (stopped) return;
      }
    } finally {
      stop();
    }
  }
  return Object.assign(values(), { stop });
}

/** A queue, so that each change builds on the one before, however slow the server is. `queue(work, key)` gives the result of
 * `work`. Work that is last in the queue gives way to the next with the same `key`, so a drag never builds up a backlog.
 * `queue.waiting` holds what has not begun, and `queue.idle()` resolves when all that is queued has ended. */
export function inOrder() {
  let last = Promise.resolve();
  const queue = (work, key) => {
    const before = queue.waiting.at(-1);
    if (key !== undefined && before?.key === key) return Object.assign(before, { work }).result;
    const entry = { work, key, result: last.then(() => queue.waiting.shift().work()) };
    queue.waiting.push(entry);
    last = entry.result.catch(() => {});
    return entry.result;
  };
  return Object.assign(queue, { waiting: [], idle: () => last });
}

/** `work`, one run at a time. Calls made meanwhile collapse into the last. */
export function latest(work) {
  const queue = inOrder();
  return (...args) => queue(() => work(...args), "all");
}

function start(id, name, args) {
  const buffers = [];
  const plain = (value) => {
    if (value instanceof ArrayBuffer) return { $bytes: buffers.push(value) - 1 };
    return ArrayBuffer.isView(value) ? Array.from(value) : value;
  };
  return ask({ do: "call", id, name, args: JSON.parse(JSON.stringify(args, (_, value) => plain(value))) }, buffers);
}

function ask(message, buffers = []) {
  const reply = Promise.withResolvers();
  waiting.set(message.id, { ...reply, since: performance.now() });
  connection.promise.then((model) => model.send(message, undefined, buffers));
  return reply.promise;
}

function unpack(value, buffers) {
  if (Array.isArray(value)) return value.map((item) => unpack(item, buffers));
  if (value === null || typeof value !== "object") return value;
  if ("$array" in value) {
    const { buffer, byteOffset, byteLength } = buffers[value.$array];
    const array = new ARRAYS[value.type](buffer.slice(byteOffset, byteOffset + byteLength));
    return Object.assign(array, { shape: value.shape });
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item, buffers)]));
}
