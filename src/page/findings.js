// The findings, and the table of all sites.
import { openMethod } from "./detail.js";
import { badge, button, byId, fill, gravity, make, shrinking } from "./dom.js";
import { count, duration, placeName, sentence, size, sourceLine } from "./format.js";
import { listGroup } from "./methods.js";
import { figures, Table } from "./table.js";

const FINDINGS_AT_FIRST = 6;
/** @type {Record<string, string | undefined>} */
const TITLES_WITHOUT_SITE = {
  "slow-start": "Start-up",
  "stuck-finalizer": "Finalizer thread",
  "other-memory": "Resident memory",
};

/** @param {Finding} finding */
function holding({ memory_bytes, memory_is_estimate, held_by }) {
  const amount = `Holds ${memory_is_estimate ? "an estimated " : ""}${size(memory_bytes)}`;
  return make(
    "p.holder",
    held_by
      ? [`${amount}, through `, make("code", [held_by.root, ...held_by.path].join(" > "))]
      : `${amount}.`,
  );
}

/**
 * @param {Data} data
 * @param {Finding} finding
 */
function findingCard(data, finding) {
  const { kind, group } = finding;
  const isStart = kind === "slow-start";
  const title = TITLES_WITHOUT_SITE[kind];
  const example = data.methods.find((method) => method.id === finding.example);
  const facts = [
    finding.generator,
    data.summary.processes.length > 1 && `process ${finding.pid}`,
    !title && `${duration(finding.jit_ns)} of JIT`,
    !title && finding.unit !== "compilations" && `${size(finding.live_code_bytes)} of live code`,
  ];
  return make(
    `article.card.finding.${gravity(kind)}`,
    make(
      "div.heading",
      [kind, ...finding.also].map(badge),
      make("h3", finding.site?.method ?? title ?? "(unknown creator)"),
      make("code", sourceLine(finding.site)),
      make("span.controls.muted", facts.filter(Boolean).join(" · ")),
    ),
    finding.caller && make("p.caller", `Called from ${placeName(finding.caller)}.`),
    (kind === "leak" || finding.held_by) && holding(finding),
    make(
      "p.evidence",
      /^the /.test(finding.evidence) ? sentence(finding.evidence) : `${finding.evidence}.`,
    ),
    make("p.advice", finding.advice),
    make(
      "div.actions",
      example
        ? button(
            ".link.example",
            `Open ${isStart ? "the slowest" : "an example"}: ${example.name ?? "(unnamed)"}, id ${example.id}`,
            () => openMethod("findings", example),
          )
        : null,
      group !== null &&
        button(
          ".link.all",
          isStart ? "List the ordinary methods" : "List this site's methods",
          () => listGroup(group),
        ),
    ),
  );
}

/**
 * @param {Data} data
 */
export function showFindings(data) {
  const cards = data.summary.findings.map((finding) => findingCard(data, finding));
  const rest = cards.splice(FINDINGS_AT_FIRST);
  fill(
    byId("finding-list"),
    cards,
    rest.length > 0 && make("details", make("summary", `${count(rest.length)} more`), rest),
    !cards.length &&
      make(
        "p.empty",
        "No findings: no site leaks, grows or compiles the same code over and over, nothing failed to compile, and no slow start was seen.",
      ),
  );
}

/**
 * @param {Summary} summary
 */
export function showSites({ sites, processes }) {
  /** @type {Column<Site>[]} */
  const columns = [
    {
      title: "Site",
      value: (row) => row.site?.method ?? null,
      style: "code",
      show: (row) =>
        button(".link", shrinking(row.site?.method ?? "(unknown creator)"), () =>
          listGroup(sites.indexOf(row)),
        ),
    },
    { title: "Line", value: (row) => sourceLine(row.site) || null, style: "code", width: 160 },
    { title: "Generator", value: (row) => row.generator, width: 140 },
    {
      title: "Finding",
      value: (row) => row.verdict,
      show: (row) => row.verdict && badge(row.verdict),
      width: 160,
    },
    figures("Compiled", (row) => row.compilations),
    figures("Live", (row) => row.live, count, 88),
    figures("JIT time", (row) => row.jit_ns, duration),
    figures("Code", (row) => row.code_bytes, size, 88),
    {
      ...figures("Memory", (row) => row.memory_bytes || null, size),
      show: (row) =>
        (row.memory_bytes && row.memory_is_estimate ? "~" : "") + size(row.memory_bytes || null),
    },
    figures("CPU time", (row) => row.cpu_ns, duration),
    { title: "Advice", value: (row) => row.cpu_advice, width: 90 },
  ];
  if (sites.some((row) => row.assemblies > Math.min(1, row.compilations)))
    columns.push(figures("Assemblies", (row) => row.assemblies, count, 116));
  if (processes.length > 1) columns.push(figures("Process", (row) => row.pid, String, 92));
  fill(
    byId("site-table"),
    sites.length
      ? new Table(
          "sites",
          columns.filter(
            (column) => column.title === "Site" || sites.some((row) => column.value(row) !== null),
          ),
          "JIT time",
        ).show(sites)
      : make("p.empty", "No sites: the program generated no method and no assembly."),
  );
}
