// What was recorded: the header, the processes and the assemblies.
import { byId, fill, make, visible } from "./dom.js";
import { count, counted, duration, fileName, moment, quoted, size } from "./format.js";
import { figures, Table } from "./table.js";

/** @param {Process} process */
function ending({ detached, orderly_exit }) {
  if (detached) return "went on running";
  return orderly_exit ? "exited in order" : "no shutdown seen";
}

/** @param {Process | undefined} process */
function shortCommand(process) {
  const words = process?.command?.map((word) =>
    quoted(/^\/\S+$/.test(word) ? fileName(word) || word : word),
  );
  const line = process?.entry ?? words?.join(" ") ?? "(unknown command)";
  return line.length > 100 ? `${line.slice(0, 99)}…` : line;
}

/** @param {Process} process */
function wholeCommand({ command, entry }) {
  const line = command?.map(quoted).join(" ") ?? null;
  return entry && line ? `${entry}, run by ${line}` : line;
}

/**
 * @param {string} title
 * @param {string} figure
 * @param {string} detail
 */
function total(title, figure, detail) {
  return make("div", make("dt", title), make("dd.figure", figure), make("dd", detail));
}

/** @param {Summary} summary */
function totalsCard({ totals, collections, memory, processes, cpu }) {
  const peak = Math.max(0, ...memory.map((sample) => sample.resident_bytes));
  const { gen0, gen1, gen2 } = collections;
  return make(
    "dl.totals.card",
    total(
      "Compilations",
      count(totals.compilations),
      `${count(totals.failed)} failed${totals.unfinished ? `, ${count(totals.unfinished)} unfinished` : ""}`,
    ),
    total("Dynamic methods", count(totals.dynamic), `and ${counted(totals.stubs, "IL stub")}`),
    total("JIT time", duration(totals.jit_ns), `${duration(totals.blocking_ns)} blocking`),
    total(
      "Machine code",
      size(totals.code_bytes),
      `${size(totals.live_code_bytes)} live at the end`,
    ),
    total(
      "Resident memory",
      size(peak || null),
      peak ? `at the peak${processes.length > 1 ? " of one process" : ""}` : "not sampled",
    ),
    cpu && total("CPU time", duration(cpu.cpu_ns), `in ${counted(cpu.samples, "sample")}`),
    total("Collections", count(gen0 + gen1 + gen2), `${count(gen2)} full`),
  );
}

/** @param {Summary} summary */
function caveats({ warnings, omitted }) {
  /** @type {Record<string, string>} */
  const nouns = { memory: "memory samples", rejit_errors: "ReJIT failures" };
  const lost = Object.entries(omitted)
    .filter(([list, number]) => number && list !== "assemblies")
    .map(([list, number]) => `${count(number)} more ${nouns[list] ?? list}`);
  const cut = `To stay small, this page leaves out ${lost.join(", ")}. The totals count them, and jitledger report --json lists them.`;
  return [...warnings, ...(lost.length ? [cut] : [])].map((text) => make("p.notice", text));
}

/** @param {Summary} summary */
export function showOverview(summary) {
  const { processes, selection } = summary;
  const busiest = [...processes].sort((a, b) => b.compilations - a.compilations)[0];
  const runtimes = new Set(processes.flatMap((process) => process.runtime ?? []));
  const start = Math.min(...processes.map((process) => process.start_ns));
  const end = Math.max(...processes.map((process) => process.end_ns));
  const facts = [
    processes.length === 1
      ? `Process ${busiest.pid}`
      : `The busiest of ${count(processes.length + summary.omitted.processes)} processes`,
    runtimes.size && `.NET ${[...runtimes].join(", ")}`,
    busiest && `${duration(end - start)} recorded${busiest.attached ? " by attaching" : ""}`,
    processes.length === 1 && ending(busiest),
    selection && `only${selection}`,
    summary.with_strings ? "string literals included" : "string literals left out",
  ];
  document.title = visible(`${shortCommand(busiest)} – jitledger`);
  fill(
    byId("overview"),
    make("h1", shortCommand(busiest)),
    make("p.muted", facts.filter(Boolean).join(" · ")),
  );
  fill(byId("totals"), totalsCard(summary), caveats(summary));
  fill(
    byId("about"),
    `Made by jitledger ${summary.version} from ${summary.recording}. `,
    summary.with_strings
      ? "It holds the program's string literals, regex patterns and command-line arguments, which may be secret."
      : "String literals, regex patterns and command-line arguments were left out. To include them, add --with-strings to jitledger report --html.",
  );
}

/** @param {Summary} summary */
export function showProcesses({ processes, assemblies, omitted }) {
  /** @type {Column<Process>[]} */
  const ofProcesses = [
    { title: "Process", value: (row) => row.pid, width: 100 },
    { title: "Command", value: wholeCommand, style: "wrap" },
    { title: ".NET", value: (row) => row.runtime, width: 90 },
    figures("From", (row) => row.start_ns, moment),
    figures("To", (row) => row.end_ns, moment),
    figures("Compilations", (row) => row.compilations, count, 140),
    { title: "Ending", value: ending, width: 150 },
  ];
  /** @type {Column<Assembly>[]} */
  const ofAssemblies = [
    { title: "Assembly", value: (row) => row.name },
    {
      title: "ReadyToRun code",
      value: (row) => (row.ready_to_run === null ? null : row.ready_to_run ? "yes" : "no"),
      width: 170,
    },
    figures("Compilations", (row) => row.compilations, count, 140),
    figures("JIT time", (row) => row.jit_ns, duration),
    figures("Blocking", (row) => row.blocking_ns, duration),
    figures("Code", (row) => row.code_bytes, size),
  ];
  fill(
    byId("processes"),
    make("h2", "Processes"),
    new Table("processes", ofProcesses, "Compilations").show(processes),
    make("h3", "Their assemblies"),
    new Table("assemblies", ofAssemblies, "JIT time").show(assemblies, "Nothing was compiled."),
    omitted.assemblies > 0 &&
      make("p.hint", `${count(omitted.assemblies)} cheaper ones are left out.`),
  );
}
