// The results of probes, their slow calls, and the methods that could not be recompiled.
import { callTree } from "./call_tree.js";
import { byId, fill, make } from "./dom.js";
import { count, duration, moment, sentence } from "./format.js";
import { stackListing } from "./listings.js";
import { figures, Table } from "./table.js";

/** @param {Explained} outcome */
function explanation({ status, reason, advice }) {
  return [reason && sentence(reason), advice, status && `(${status})`].filter(Boolean).join(" ");
}

/**
 * @param {Probe} probe
 * @param {SlowCall} call
 */
function slowCall(probe, call) {
  const values = call.arguments.map(
    ({ name, value, withheld }) => `${name}: ${withheld ? "(left out)" : JSON.stringify(value)}`,
  );
  return make(
    "details",
    make(
      "summary",
      make("strong", duration(call.duration_ns)),
      " ",
      make("code", `${probe.method}(${values.join(", ")})`),
      make(
        "span.muted",
        ` ${call.threw ? "threw" : "ended"} at ${moment(call.time_ns)} on thread ${call.thread}`,
      ),
    ),
    call.stack?.length
      ? stackListing({ frames: call.stack, truncated: false })
      : make("p.muted", "Its stack was not recorded."),
  );
}

/** @param {Probe} probe */
function stateOf({ state, counts_all_calls }) {
  return state === "pending" && !counts_all_calls ? "no call counted" : state;
}

/** @param {Probe} probe */
function hasFaintDoubt({ calls, counts_all_calls, gaps, state, failures }) {
  return state === "applied" && calls && !counts_all_calls && !gaps.length && !failures.length;
}

/** @param {Summary} summary */
function probeTable({ probes, processes }) {
  /** @type {Column<Probe>[]} */
  const columns = [
    {
      title: "Method",
      value: (row) => row.method,
      style: "wrap",
      show: (row) => [
        make("code", row.method, make("span.muted", row.signature)),
        ...[explanation(row), ...row.notes].map((note) => note && make("div.muted", note)),
      ],
    },
    { title: "State", value: stateOf, width: 130 },
    figures("Calls", (row) => row.calls, count, 116),
    figures("Throws", (row) => row.throws, count, 90),
    figures("Total", (row) => row.total_ns, duration, 88),
    figures("Median", (row) => row.p50_ns, duration, 92),
    figures("p99", (row) => row.p99_ns, duration, 88),
    figures("Longest", (row) => row.max_ns, duration, 96),
  ];
  if (processes.length > 1) columns.push(figures("Process", (row) => row.pid, String, 92));
  return new Table("probes", columns, "Total", 20).show(probes, "No method was probed.");
}

/** @param {Summary} summary */
export function showProbes(summary) {
  const { probes, rejit_errors: errors } = summary;
  if (!probes.length && !errors.length) return;
  /** @type {Column<RejitError>[]} */
  const columns = [
    { title: "Method", value: (row) => row.instantiation ?? row.method, style: "code" },
    { title: "Why", value: explanation, style: "wrap" },
    figures("At", (row) => row.time_ns, moment),
    figures("Process", (row) => row.pid, String),
  ];
  const calls = probes.flatMap((probe) => probe.slow_calls.map((call) => slowCall(probe, call)));
  const trees = probes.flatMap(({ tree }) =>
    tree?.calls ? [make("div.card.tree", callTree(tree))] : [],
  );
  byId("probes").hidden = byId("probes-link").hidden = false;
  fill(
    byId("probes"),
    make("h2", "Probes"),
    probeTable(summary),
    probes.some(hasFaintDoubt) &&
      make(
        "p.muted",
        "Code from before the probe could hold an inlined copy of a small method, whose calls " +
          "are not counted. A row says so where the program's IL points to one.",
      ),
    trees.length > 0 && [make("h3", "Call trees"), ...trees],
    calls.length > 0 && [make("h3", "Slow calls"), ...calls],
    errors.length > 0 && [
      make("h3", "ReJIT failures"),
      new Table("errors", columns, "Method").show(errors),
    ],
  );
}
