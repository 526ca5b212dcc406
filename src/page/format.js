// Figures and places in words. What is unknown is a dash, never 0.

const GROUPED = new Intl.NumberFormat("en-US");

/** @param {number | null} value */
export function count(value) {
  return value === null ? "–" : GROUPED.format(value);
}

/**
 * @param {number} value
 * @param {string} one
 */
export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/**
 * @param {number | null} value
 * @param {string[]} units each a thousand times the last
 */
function scaled(value, units) {
  if (value === null) return "–";
  let [amount, step] = [value, 0];
  for (; amount >= 999.5 && step < units.length - 1; step++) amount /= 1000;
  const digits = step === 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${amount.toFixed(digits)} ${units[step]}`;
}

/** @param {number | null} ns */
export function duration(ns) {
  if (ns === null || ns < 120e9) return scaled(ns, ["ns", "µs", "ms", "s"]);
  return ns < 7200e9 ? `${(ns / 60e9).toFixed(1)} min` : `${(ns / 3600e9).toFixed(1)} h`;
}

/** @param {number | null} value */
export function size(value) {
  return scaled(value, ["B", "KB", "MB", "GB", "TB"]);
}

/** @param {number | null} ns from the start of the recording */
export function moment(ns, digits = 3) {
  return ns === null ? "–" : `${(ns / 1e9).toFixed(digits)} s`;
}

/** @param {Span} span */
export function period({ from, to }) {
  const digits = to - from < 1e7 ? 6 : 3;
  return `${moment(from, digits)} to ${moment(to, digits)}`;
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/**
 * @param {Place | null} place
 * @returns {string}
 */
export function sourceLine(place) {
  const line = place?.file && place.line ? `${fileName(place.file)}:${place.line}` : "";
  if (!place?.inferred) return line;
  const others = (place.alternatives ?? []).map((other) => sourceLine(other) || other.method);
  return `${line} (inferred${others.length ? `; or ${others.join(", ")}` : ""})`.trim();
}

/** @param {Place | null} place */
export function placeName(place) {
  const [method, line] = [place?.method ?? "(unknown creator)", sourceLine(place)];
  return line ? `${method} (${line})` : method;
}

/**
 * @param {Summary} summary
 * @param {number} group
 */
export function groupName({ sites, processes }, group) {
  if (group >= sites.length)
    return group === sites.length ? "(other sites)" : "(ordinary methods and stubs)";
  return (
    placeName(sites[group].site) + (processes.length > 1 ? `, process ${sites[group].pid}` : "")
  );
}

/** @param {string} word as a shell would read it back */
export function quoted(word) {
  return /^[\w%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}
