// Merges stacks into the tree that the flame graph draws: those that created code, or those that ran.
import { groupName, placeName } from "./format.js";

/**
 * @typedef {object} FlameNode
 * @property {string} name
 * @property {boolean} mine
 * @property {string} key names one of its frames, and so finds its like in a tree that is folded otherwise
 * @property {Cost & {cpu_ns: number}} cost
 * @property {FlameNode | null} parent
 * @property {Map<string, FlameNode>} children
 */

/**
 * @param {string} name
 * @param {boolean} mine
 * @param {FlameNode | null} parent
 * @returns {FlameNode} the parent's child of that name, which is made if it is new
 */
function flameNode(name, mine, parent, key = "") {
  const cost = { compilations: 0, jit_ns: 0, code_bytes: 0, cpu_ns: 0 };
  const node = parent?.children.get(name) ?? { name, mine, key, parent, cost, children: new Map() };
  parent?.children.set(name, node);
  return node;
}

/**
 * A box for each frame of a stack, outermost first. Folding names a frame by its assembly, but for the site and the
 * program's own source lines. The libraries that call the program get one name in all.
 * @param {Stack} stack
 * @param {boolean} fold
 */
function boxesOf(stack, fold) {
  const frames = [...stack.frames].reverse();
  const firstMine = frames.findIndex((frame) => frame.mine);
  const site = stack.frames.find((frame) => frame.mine);
  const boxes = frames.map((frame, index) => {
    if (!fold || frame === site || (frame.mine && frame.line))
      return { name: frame.method ? placeName(frame) : "(unknown)", mine: Boolean(frame.mine) };
    return {
      name: index < firstMine ? "(called by libraries)" : (frame.module ?? "(unknown)"),
      mine: Boolean(frame.mine),
    };
  });
  if (stack.truncated) boxes.unshift({ name: "(outer frames not recorded)", mine: false });
  return boxes;
}

/**
 * Returns the root, and the node that has the key, or else the root again.
 * @param {Data} data
 * @param {boolean} fold also makes one box of a run with one name
 * @param {string | null} wanted a key
 */
export function creatorTree(data, fold, wanted) {
  const root = flameNode("All generated code", false, null);
  let found = root;
  for (const [number, row] of data.summary.flame.entries()) {
    const names =
      row.stack === false
        ? ["(stacks left out of this page)", groupName(data.summary, row.group)]
        : ["(creator not recorded)"];
    const boxes =
      typeof row.stack === "number"
        ? boxesOf(data.stack(row.stack), fold)
        : names.map((name) => ({ name, mine: false }));
    let node = root;
    for (const [depth, { name, mine }] of boxes.entries()) {
      const key = `${number}_${depth}`;
      if (!fold || name !== boxes[depth - 1]?.name) node = flameNode(name, mine, node, key);
      if (key === wanted) found = node;
    }
    for (let each = /** @type {FlameNode | null} */ (node); each; each = each.parent) {
      each.cost.compilations += row.compilations;
      each.cost.jit_ns += row.jit_ns;
      each.cost.code_bytes += row.code_bytes;
    }
  }
  return { root, found };
}

/**
 * The same for the stacks that ran. Folding leaves out the libraries that call other code.
 * @param {Summary} summary
 * @param {boolean} fold
 * @param {string | null} wanted
 */
export function cpuTree({ cpu, cpu_stacks: frames }, fold, wanted) {
  const root = flameNode("All CPU time", false, null);
  const callers = new Set(frames.map((frame) => frame.caller));
  /** @type {FlameNode[]} */
  const nodes = [];
  root.cost.cpu_ns = cpu?.cpu_ns ?? 0;
  for (const [index, frame] of frames.entries()) {
    const parent = frame.caller === null ? root : nodes[frame.caller];
    const isFolded =
      fold && !frame.generated && frame.method?.startsWith("[") && callers.has(index);
    nodes.push(
      isFolded ? parent : flameNode(placeName(frame), frame.generated, parent, `cpu_${index}`),
    );
    if (!isFolded) nodes[index].cost.cpu_ns += frame.cpu_ns;
  }
  return { root, found: nodes[Number(/^cpu_(\d+)$/.exec(wanted ?? "")?.[1])] ?? root };
}
