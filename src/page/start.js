// Why ordinary methods were compiled, and where the start and the warm-up ended.
import { byId, fill, make } from "./dom.js";
import { count, duration, moment } from "./format.js";
import { figures, Table } from "./table.js";

/** @type {Record<string, string>} */
const ENDINGS = {
  ready: "when the host was ready",
  pause: "at the first pause",
  limit: "after a minute",
  given: "as given",
};

/** @param {Process} process */
function phases({ start, warm_up }) {
  const started =
    start?.ended_by && `The start ended at ${moment(start.end_ns)}, ${ENDINGS[start.ended_by]}.`;
  const warm = warm_up?.is_over
    ? `Warm-up was over at ${moment(warm_up.end_ns)}.`
    : "Warm-up is not over.";
  return [started, typeof warm_up?.is_over === "boolean" && warm].filter(Boolean).join(" ");
}

/** @param {Reason} reason */
function explained({ reason, remedy, assemblies }) {
  const names = assemblies.slice(0, 3).map(({ name }) => name ?? "(unknown)");
  return [
    make("code", reason),
    make("div", remedy),
    make("div.muted", `Mostly in ${names.join(", ")}`),
  ];
}

/** @param {Summary} summary */
export function showStart({ reasons, processes }) {
  if (!reasons) return;
  /** @type {Column<Reason>[]} */
  const columns = [
    { title: "Why it was compiled", value: (row) => row.reason, style: "wrap", show: explained },
    figures("Compilations", (row) => row.compilations, count, 130),
    figures("Blocking", (row) => row.blocking_ns, duration),
    figures("Can save", (row) => row.can_save_ns, duration),
  ];
  byId("start").hidden = byId("start-link").hidden = false;
  fill(
    byId("start"),
    make(
      "div.heading",
      make("h2", "Start-up"),
      make("span.muted", processes.length === 1 && phases(processes[0])),
    ),
    new Table("reasons", columns, "Blocking").show(reasons),
  );
}
