// The calls under a probed method, as a tree that folds.
import { make } from "./dom.js";
import { counted, duration, sentence } from "./format.js";

const LEVELS_OPEN = 3;

/**
 * @param {CallNode} node
 * @param {number} whole the root's time
 */
function callLine(node, whole) {
  const bar = make("span.bar");
  bar.style.width = `${Math.min(100, (100 * (node.total_ns ?? 0)) / (whole || 1))}%`;
  const facts =
    node.calls === null
      ? `Not probed${node.status ? ` (${node.status})` : ""}. ${sentence(node.reason ?? "")}`
      : `${duration(node.total_ns)}, of which ${duration(node.self_ns)} self · ${counted(node.calls, "call")}`;
  return [
    make("code", node.method, make("span.muted", node.signature)),
    " ",
    make(
      "span.call-facts",
      facts,
      node.gaps.length > 0 && ` · may miss calls: ${node.gaps.join(", ")}`,
    ),
    bar,
  ];
}

/**
 * @param {CallNode} node
 * @param {number} whole
 * @returns {HTMLElement}
 */
export function callTree(node, whole = node.total_ns ?? 0, depth = 0) {
  if (!node.children.length) return make("div.call", callLine(node, whole));
  const element = make(
    "details.call",
    make("summary", callLine(node, whole)),
    node.children.map((child) => callTree(child, whole, depth + 1)),
  );
  element.toggleAttribute("open", depth < LEVELS_OPEN);
  return element;
}
