// Merges the creator stacks into the tree that the flame graph draws.
import { groupName, placeName } from "./format.js";

/**
 * @typedef {object} FlameNode
 * @property {string} name
 * @property {boolean} mine
 * @property {Cost} cost
 * @property {FlameNode | null} parent
 * @property {Map<string, FlameNode>} children
 */

/**
 * @param {string} name
 * @param {boolean} mine
 * @param {FlameNode | null} parent
 * @returns {FlameNode}
 */
function flameNode(name, mine, parent) {
  return {
    name,
    mine,
    parent,
    cost: { compilations: 0, jit_ns: 0, code_bytes: 0 },
    children: new Map(),
  };
}

/**
 * The boxes of one stack, outermost first. Folding makes one box of a recursion, and one of each
 * run of frames in one assembly, but for the site and the program's own source lines. The libraries
 * that call the program make one in all.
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
  return boxes.filter((box, index) => !fold || box.name !== boxes[index - 1]?.name);
}

/**
 * @param {Data} data
 * @param {boolean} fold
 */
export function flameTree(data, fold) {
  const root = flameNode("All generated code", false, null);
  for (const row of data.summary.flame) {
    const names =
      row.stack === false
        ? ["(stacks left out of this page)", groupName(data.summary, row.group)]
        : ["(creator not recorded)"];
    const boxes =
      typeof row.stack === "number"
        ? boxesOf(data.stack(row.stack), fold)
        : names.map((name) => ({ name, mine: false }));
    let node = root;
    for (const { name, mine } of boxes) {
      const child = node.children.get(name) ?? flameNode(name, mine, node);
      node.children.set(name, child);
      node = child;
    }
    for (let each = /** @type {FlameNode | null} */ (node); each; each = each.parent) {
      each.cost.compilations += row.compilations;
      each.cost.jit_ns += row.jit_ns;
      each.cost.code_bytes += row.code_bytes;
    }
  }
  return root;
}
