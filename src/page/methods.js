// The table of methods, with its search and filters, and the sums of those that were folded.
import { openMethod } from "./detail.js";
import { badge, button, byId, fill, inputById, make, shrinking, visible } from "./dom.js";
import {
  count,
  counted,
  duration,
  groupName,
  moment,
  period,
  placeName,
  size,
  sourceLine,
} from "./format.js";
import { figures, Table } from "./table.js";
import { zoomedRange } from "./timeline.js";
import { changeView, scrollToView, viewed, watchView } from "./view.js";

/** @param {Method} method */
function fate(method) {
  if (method.status !== "ok") return method.status;
  if (method.discarded) return "discarded";
  return method.freed_ns === null ? "live" : "freed";
}

/** @param {Data} data */
function methodColumns(data) {
  /** @type {Column<Method>[]} */
  const columns = [
    {
      title: "Method",
      value: (row) => row.name,
      style: "code",
      show: (row) =>
        button(".link", shrinking(row.name ?? "(unnamed)"), () => openMethod("methods", row)),
    },
    {
      title: "Site or assembly",
      value: (row) => sourceLine(row.creator) || (row.creator?.method ?? row.module),
      width: 240,
    },
    { title: "Kind", value: (row) => row.kind, width: 84 },
    {
      title: "State",
      value: fate,
      show: (row) => (row.status === "failed" ? badge("failed") : fate(row)),
      width: 104,
    },
    figures("Start", (row) => row.start_ns, moment, 96),
    figures("JIT time", (row) => row.jit_ns, duration),
    figures("Code", (row) => row.code_bytes, size, 88),
    figures("Id", (row) => row.id, String, data.summary.processes.length > 1 ? 124 : 84),
  ];
  if (data.methods.some((row) => row.tier))
    columns.splice(3, 0, { title: "Tier", value: (row) => row.tier, width: 96 });
  if (data.summary.processes.length > 1)
    columns.push(figures("Process", (row) => row.pid, String, 92));
  return columns;
}

/** @param {Data} data */
function showFolded({ summary, methods }) {
  const folded = summary.folded.reduce((sum, row) => sum + row.compilations, 0);
  if (!folded) return;
  /** @type {Column<Summary["folded"][0]>[]} */
  const columns = [
    { title: "Folded methods of", value: (row) => groupName(summary, row.group), style: "code" },
    figures("Compilations", (row) => row.compilations, count, 130),
    figures("JIT time", (row) => row.jit_ns, duration),
    figures("Code", (row) => row.code_bytes, size),
  ];
  fill(
    byId("folded"),
    make(
      "p.notice",
      `To stay small, this page lists ${count(methods.length)} compilations and folds ${count(folded)} into the sums below. `,
      "It lists the findings' examples, failures, some of each site, the slowest, the largest and an even sample. ",
      "The totals, timeline, flame graph and sites count them all, and jitledger methods lists them all.",
    ),
    new Table("folded", columns, "Compilations").show(summary.folded),
  );
}

/** @param {number} group */
export function listGroup(group) {
  changeView("methods", { site: group, q: null, kind: null, "methods-page": null }, true);
  scrollToView();
}

/** @param {Record<string, string | null>} changes */
function refilter(changes) {
  changeView("methods", { ...changes, "methods-page": null });
}

/**
 * The button goes with its filter, so the keyboard needs another place.
 * @param {string} label
 * @param {string} key
 */
function chip(label, key) {
  return button(".chip", `${label} ×`, () => {
    refilter({ [key]: null });
    byId("search").focus();
  });
}

export class MethodList {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {string[] | null} */
    this.texts = null;
    this.table = new Table("methods", methodColumns(data), "JIT time", 20);
    fill(byId("method-table"), this.table.element);
    byId("search").addEventListener("input", () => refilter({ q: inputById("search").value }));
    byId("method-kind").addEventListener("change", () =>
      refilter({ kind: inputById("method-kind").value }),
    );
    showFolded(data);
    watchView(["q", "kind", "site", "time"], () => this.update());
  }

  /** @param {number} index */
  textOf(index) {
    this.texts ??= this.data.methods.map(
      ({ id, name, signature, module, creator, generator, pattern }) =>
        visible(
          [id, name, signature, module, creator && placeName(creator), generator, pattern].join(
            " ",
          ),
        ).toLowerCase(),
    );
    return this.texts[index];
  }

  update() {
    const { methods, summary } = this.data;
    const [search, kind] = [viewed("q") ?? "", viewed("kind") ?? ""];
    const group = /^\d+$/.test(viewed("site") ?? "") ? Number(viewed("site")) : null;
    const range = zoomedRange(summary.timeline);
    if (inputById("search").value !== search) inputById("search").value = search;
    inputById("method-kind").value = kind;
    const words = search.toLowerCase().split(" ").filter(Boolean);
    // An id finds its row whatever the filters are.
    const id = /^ *(?:id|#)? *(\d+) *$/i.exec(search)?.[1];
    const cited = id ? methods.find((row) => row.id === Number(id)) : undefined;
    this.table.pinned = cited;
    const rows = methods.filter(
      (row, index) =>
        row === cited ||
        ((group === null || row.group === group) &&
          (!kind || row.kind === kind || row.status === kind) &&
          (!range ||
            (row.start_ns !== null && row.start_ns >= range.from && row.start_ns < range.to)) &&
          words.every((word) => this.textOf(index).includes(word))),
    );
    this.table.show(
      rows,
      methods.length
        ? "No listed method matches the search and the filters."
        : "Nothing was compiled.",
    );
    const all = counted(
      methods.length,
      summary.folded.length ? "listed compilation" : "compilation",
    );
    fill(
      byId("method-count"),
      rows.length === methods.length ? all : `${count(rows.length)} of ${all}`,
      summary.folded.length > 0 && "; the others are folded below",
    );
    fill(
      byId("method-filters"),
      group !== null && chip(groupName(summary, group), "site"),
      range && chip(`Started ${period(range)}`, "time"),
    );
  }
}
