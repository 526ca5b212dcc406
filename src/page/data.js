// Unpacks the data that is embedded in the page.
import { byId } from "./dom.js";

/** @param {string} name */
async function unpack(name) {
  const text = atob(byId(`pack-${name}`).textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const inflated = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(inflated).text()).split("\n").slice(0, -1);
}

export function whyUnreadable() {
  if (!document.getElementById("end-of-file"))
    return "This file was cut short. Copy it again, or make it anew with jitledger report --html.";
  return "DecompressionStream" in globalThis
    ? null
    : "This report needs a browser from 2023 or later.";
}

/** @returns {Promise<Data>} */
export async function loadData() {
  const [summary, rows, stackLines] = await Promise.all(["summary", "rows", "stacks"].map(unpack));
  const stacks = stackLines.map((line) => JSON.parse(line));
  /** @type {Promise<string[]> | undefined} */
  let bodies;
  return {
    summary: JSON.parse(summary[0]),
    methods: rows.map((line) => JSON.parse(line)),
    stack: (line) => ({
      frames: stacks[line].frames.map((/** @type {number} */ frame) => stacks[frame]),
      truncated: stacks[line].truncated,
    }),
    async body(line) {
      bodies ??= unpack("bodies");
      return JSON.parse((await bodies)[line]);
    },
  };
}
