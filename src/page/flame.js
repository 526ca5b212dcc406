// The flame graph. Each frame is a button.
import { button, byId, fill, inputById, make, onKeys, shrinking, visible } from "./dom.js";
import { cpuTree, creatorTree } from "./flame_tree.js";
import { counted, duration, size } from "./format.js";
import { changeView, viewed, watchView } from "./view.js";

/** @typedef {import("./flame_tree.js").FlameNode} Box */

const FRAME_HEIGHT = 23;
const THINNEST_FRAME = 0.002; // of the graph's width
const THINNEST_LABEL = 0.02;
const DEEPEST_UNFOLDED = 16;

export class FlameGraph {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.root = this.zoomed = this.current = creatorTree(data, false, null).root;
    /** @type {keyof Box["cost"]} */
    this.metric = "compilations";
    /** @type {Map<Box, HTMLElement>} */
    this.buttons = new Map();
    /** @type {Box[][]} what is drawn at each depth, from the left */
    this.levels = [];
    if (!data.summary.cpu) byId("flame-cpu").remove();
    if (!data.summary.flame.length && !data.summary.cpu) {
      byId("flame-card").replaceWith(
        make("p.empty", "No creator stacks: no generated method was compiled."),
      );
      byId("flame-controls").remove();
      byId("flame-help").remove();
      return;
    }
    this.foldsAtFirst = data.summary.flame.some(
      ({ stack }) =>
        typeof stack === "number" && data.stack(stack).frames.length > DEEPEST_UNFOLDED,
    );
    byId("flame-fold").addEventListener("change", () =>
      changeView("creators", { fold: Number(inputById("flame-fold").checked) }),
    );
    byId("flame-metric").addEventListener("change", () =>
      changeView("creators", { width: inputById("flame-metric").value }),
    );
    byId("flame-reset").addEventListener("click", () => this.zoomTo(this.root));
    onKeys(byId("flame"), {
      ArrowUp: () => this.focus(this.current.parent),
      ArrowDown: () =>
        this.focus(this.childrenOf(this.current).find((box) => this.buttons.has(box))),
      ArrowLeft: () => this.focus(this.neighbour(-1)),
      ArrowRight: () => this.focus(this.neighbour(1)),
      Escape: () => this.zoomTo(this.root),
    });
    watchView(["fold", "width", "frame"], () => this.rebuild());
  }

  rebuild() {
    const { data } = this;
    const [choice, fold] = [inputById("flame-metric"), inputById("flame-fold")];
    choice.value = viewed("width") ?? "";
    choice.value ||= data.summary.flame.length ? "compilations" : "cpu_ns";
    fold.checked = viewed("fold") ? viewed("fold") === "1" : Boolean(this.foldsAtFirst);
    this.metric = /** @type {keyof Box["cost"]} */ (choice.value);
    const isCpu = this.metric === "cpu_ns";
    const { root, found } = isCpu
      ? cpuTree(data.summary, fold.checked, viewed("frame"))
      : creatorTree(data, fold.checked, viewed("frame"));
    [this.root, this.zoomed] = [root, found];
    fill(
      byId("flame-about"),
      `The stacks that ${isCpu ? "ran" : "generated code"}, callers on top`,
    );
    fill(byId("flame-key"), isCpu ? "Generated code" : "Your code");
    this.draw();
  }

  /** @param {Box} box */
  weight(box) {
    return box.cost[this.metric];
  }

  /** @param {Box} box */
  childrenOf(box) {
    return [...box.children.values()].sort((a, b) => this.weight(b) - this.weight(a));
  }

  /** @param {number} step */
  neighbour(step) {
    const level = this.levels.find((boxes) => boxes.includes(this.current)) ?? [];
    return level[level.indexOf(this.current) + step];
  }

  /** @param {Box} box */
  describe(box) {
    const { compilations, jit_ns, code_bytes, cpu_ns } = box.cost;
    const share = (100 * this.weight(box)) / (this.weight(this.root) || 1);
    fill(
      byId("flame-readout"),
      make("strong", `${share.toFixed(1)}%`),
      this.metric === "cpu_ns"
        ? ` · ${duration(cpu_ns)} of CPU time · `
        : ` · ${counted(compilations, "compilation")} · ${duration(jit_ns)} of JIT · ${size(code_bytes)} · `,
      make("code", box.name),
    );
  }

  /** @param {Box} box the one that Tab reaches */
  select(box) {
    this.buttons.get(this.current)?.setAttribute("tabindex", "-1");
    this.buttons.get(box)?.setAttribute("tabindex", "0");
    this.current = box;
    this.describe(box);
  }

  /** @param {Box | null | undefined} box */
  focus(box) {
    if (box) this.buttons.get(box)?.focus();
  }

  /** @param {Box} box */
  zoomTo(box) {
    changeView("creators", { frame: box.key });
    this.focus(this.zoomed);
  }

  /**
   * @param {Box} box
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  place(box, depth, left, width) {
    const element = button(
      box.mine ? ".mine" : "",
      width > THINNEST_LABEL && shrinking(box.name),
      () => this.zoomTo(box),
    );
    element.title = visible(box.name);
    element.tabIndex = -1;
    Object.assign(element.style, {
      top: `${depth * FRAME_HEIGHT}px`,
      left: `${left * 100}%`,
      width: `${width * 100}%`,
    });
    element.addEventListener("focus", () => this.select(box));
    element.addEventListener("pointerenter", () => this.describe(box));
    this.buttons.set(box, element);
    this.levels[depth] ??= [];
    this.levels[depth].push(box);
    return element;
  }

  /**
   * @param {Box} box
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  placeWithCallees(box, depth, left, width) {
    this.place(box, depth, left, width);
    let next = left;
    for (const child of this.childrenOf(box)) {
      const share = this.weight(child) / (this.weight(this.zoomed) || 1);
      if (share >= THINNEST_FRAME) this.placeWithCallees(child, depth + 1, next, share);
      next += share;
    }
  }

  draw() {
    this.buttons.clear();
    this.levels = [];
    const callers = [];
    for (let box = this.zoomed.parent; box; box = box.parent) callers.unshift(box);
    for (const [depth, box] of callers.entries())
      this.place(box, depth, 0, 1).classList.add("above");
    this.placeWithCallees(this.zoomed, callers.length, 0, 1);
    // Slivers alone do not make the graph deeper; zooming shows them.
    const isSliver = (/** @type {Box} */ box) =>
      this.weight(box) < THINNEST_LABEL * this.weight(this.zoomed);
    while (this.levels.at(-1)?.every(isSliver)) {
      for (const box of this.levels.pop() ?? []) this.buttons.delete(box);
    }
    fill(byId("flame"), [...this.buttons.values()]);
    byId("flame").style.height = `${this.levels.length * FRAME_HEIGHT}px`;
    this.select(this.zoomed);
  }
}
