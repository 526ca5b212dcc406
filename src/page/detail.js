// One method in full, in a panel over the page.
import { byId, fill, make } from "./dom.js";
import { count, duration, moment, placeName, quoted, sentence, size } from "./format.js";
import { clauseText, codeListing, ilLabel, ilListing, stackListing } from "./listings.js";
import { changeView, closeMethod, viewed, watchView } from "./view.js";

/** @type {Record<string, string>} */
const KIND_NAMES = { method: "method with metadata", dynamic: "dynamic method", stub: "IL stub" };
/** @type {Element | null} */
let methodOpener = null;

/** @param {Method} method */
function lifetime({ status, discarded, freed_ns }) {
  if (status !== "ok")
    return status === "failed" ? null : "still compiling when the recording ends";
  if (discarded) return "discarded: another thread compiled it at the same time";
  return freed_ns === null ? "live when the recording ends" : `freed at ${moment(freed_ns)}`;
}

/**
 * @param {Summary} summary
 * @param {Method} method
 */
function factList(summary, method) {
  /** @param {unknown[]} parts */
  const joined = (...parts) => parts.filter(Boolean).join(", ");
  const facts = {
    Id: String(method.id),
    Kind: joined(KIND_NAMES[method.kind], method.tier, method.module && `in ${method.module}`),
    Site: joined(
      method.creator && placeName(method.creator),
      method.generator && `through ${method.generator}`,
    ),
    Pattern: method.pattern,
    Reason: method.reason,
    Compiled: joined(
      method.start_ns === null ? "at an unknown time" : `at ${moment(method.start_ns)}`,
      method.jit_ns !== null &&
        `${duration(method.jit_ns)} of JIT${method.background ? " in the background" : ""}`,
      method.thread && `on thread ${method.thread}`,
      `in process ${method.pid}`,
    ),
    Code: joined(
      method.address ? `${size(method.code_bytes)} at ${method.address}` : "none",
      method.il_bytes !== null && `from ${size(method.il_bytes)} of IL`,
    ),
    Lifetime: lifetime(method),
    Command: make("code", `jitledger show ${quoted(summary.recording)} ${method.id}`),
  };
  return make(
    "dl.facts",
    Object.entries(facts).flatMap(([name, fact]) =>
      fact ? [make("dt", name), make("dd", fact)] : [],
    ),
  );
}

/**
 * @param {Data} data
 * @param {string} title
 * @param {StackLine} line
 */
function stackPart(data, title, line) {
  if (line === null) return [];
  return [
    make("h3", title),
    line === false
      ? make("p.muted", "This stack is left out to keep the page small.")
      : stackListing(data.stack(line)),
  ];
}

/**
 * @param {string} title
 * @param {string[] | null | undefined} lines
 */
function listPart(title, lines) {
  return lines?.length
    ? [
        make("h3", title),
        make(
          "div.listing",
          lines.map((line) => make("div", line)),
        ),
      ]
    : [];
}

/**
 * @param {Method} method
 * @param {MethodBody} body
 */
function bodyParts(method, body) {
  return [
    ...listPart(
      "Locals",
      body.locals?.map((type, index) => `${index}  ${type}`),
    ),
    ...listPart("Exception clauses", body.clauses?.map(clauseText)),
    make("h3", "IL"),
    ilListing(body, method.diagnosis),
    ...listPart("Calls", body.calls),
    ...(body.code.length && method.address ? [make("h3", "Machine code"), codeListing(body)] : []),
    body.cut > 0 &&
      make("p.notice", `${count(body.cut)} more lines are left out. jitledger show prints more.`),
  ];
}

/** @param {Method} method */
function failure({ diagnosis, status }) {
  if (!diagnosis) return null;
  const where =
    diagnosis.offset === null ? "" : ` at ${ilLabel(diagnosis.offset)} (${diagnosis.rule})`;
  const what = status === "failed" ? "Failed" : "Ill-typed";
  return make("p.notice.alarm", make("strong", `${what}${where}. `), sentence(diagnosis.message));
}

/**
 * @param {Data} data
 * @param {HTMLDialogElement} dialog
 */
async function showMethod(data, dialog) {
  const id = viewed("method");
  const method = data.methods.find((each) => String(each.id) === id);
  if (!method) return dialog.close();
  const body = method.body === null ? null : await data.body(method.body).catch(() => false);
  if (viewed("method") !== id) return;
  const name = make("h2", method.name ?? "(unnamed)", make("span.muted", method.signature));
  name.id = "detail-name";
  const close = make("button.close", "Close");
  // The second click of the double one that opened the panel may land here.
  close.addEventListener("click", (event) => event.detail > 1 || dialog.close());
  const article = make(
    "article",
    failure(method),
    factList(data.summary, method),
    method.notes.map((note) => make("p.hint", note)),
    stackPart(data, "Created by", method.creator_stack),
    body === false &&
      make("p.notice", "This file is damaged, and has lost the IL and machine code."),
    typeof body === "object" && body && bodyParts(method, body),
    stackPart(data, "First used by", method.jit_stack),
  );
  fill(dialog, make("header", name, close), article);
  if (!dialog.open) dialog.showModal();
  // With the focus here and not on Close, Space scrolls.
  article.tabIndex = -1;
  article.focus({ preventScroll: true });
  dialog.scrollTop = 0;
}

/**
 * @param {string} section that the reader is in
 * @param {Method} method
 */
export function openMethod(section, method) {
  if (viewed("method")) return;
  methodOpener = document.activeElement;
  changeView(section, {});
  changeView(section, { method: method.id }, true);
}

/** @param {Data} data */
export function startDetail(data) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("detail"));
  /** @param {MouseEvent} event */
  const isOutside = (event) =>
    event.target === dialog && event.clientX < dialog.getBoundingClientRect().left;
  // A selection of text may end outside, and so may a double click.
  let beganOutside = false;
  dialog.addEventListener("mousedown", (event) => {
    beganOutside = isOutside(event) && event.detail === 1;
  });
  dialog.addEventListener("click", (event) => beganOutside && isOutside(event) && dialog.close());
  dialog.addEventListener("close", () => !dialog.open && viewed("method") && closeMethod());
  // Going back to a section's address gives that section the focus, which the opener should keep.
  addEventListener("hashchange", () => {
    if (viewed("method")) return;
    if (methodOpener instanceof HTMLElement) methodOpener.focus({ preventScroll: true });
    methodOpener = null;
  });
  watchView(["method"], () => showMethod(data, dialog));
}
