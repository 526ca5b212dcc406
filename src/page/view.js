// The reader's view lives in the address, as in #methods?q=Cart&method=412. So a link or a reload shows the same, and
// Back works. The parts of the page change the view here, and redraw when they hear of it.
import { byId } from "./dom.js";

/** @type {{keys: string[], draw: () => void, drawn: string | null}[]} */
const watchers = [];
let section = "";
let settings = new URLSearchParams();
let isGoingBack = false;
let retry = 0;

/** @param {string} key */
export function viewed(key) {
  return settings.get(key);
}

/** @param {string} name of a section */
function addressOf(name) {
  const query = settings.toString();
  return `#${name}${query && `?${query}`}`;
}

function redraw() {
  for (const link of document.querySelectorAll("nav a"))
    link.setAttribute("href", addressOf(link.getAttribute("data-section") ?? ""));
  for (const watcher of watchers) {
    const now = JSON.stringify(watcher.keys.map(viewed));
    if (now === watcher.drawn) continue;
    watcher.drawn = now;
    watcher.draw();
  }
}

/**
 * Calls `draw` now, and whenever one of the keys changes.
 * @param {string[]} keys
 * @param {() => void} draw
 */
export function watchView(keys, draw) {
  watchers.push({ keys, draw, drawn: JSON.stringify(keys.map(viewed)) });
  draw();
}

/** @param {boolean} isStep */
function writeAddress(isStep) {
  clearTimeout(retry);
  if (isGoingBack) return;
  // A browser refuses to change the address very often, as a turning wheel would have it.
  try {
    if (isStep) history.pushState({ opensMethod: settings.has("method") }, "", addressOf(section));
    else history.replaceState(history.state, "", addressOf(section));
  } catch {
    retry = setTimeout(() => writeAddress(isStep), 500);
  }
}

/**
 * @param {string | null} where the section in which the reader is, or null to keep it
 * @param {Record<string, string | number | null>} changes an empty one is removed
 * @param {boolean} isStep whether Back undoes it
 */
export function changeView(where, changes, isStep = false) {
  section = where ?? section;
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") settings.delete(key);
    else settings.set(key, String(value));
  }
  writeAddress(isStep);
  redraw();
}

// If opening the method was a step on this page, closing it takes that step back.
export function closeMethod() {
  isGoingBack = Boolean(history.state?.opensMethod);
  if (isGoingBack) history.back();
  changeView(null, { method: null });
}

export function scrollToView() {
  const element = byId(section);
  if (!element?.matches("section")) return;
  element.scrollIntoView();
  element.focus({ preventScroll: true });
}

function readAddress() {
  const [name, query] = location.hash.slice(1).split(/\?(.*)/s);
  [section, settings] = [name, new URLSearchParams(query)];
  redraw();
}

export function startView() {
  readAddress();
  addEventListener("popstate", (event) => {
    const wasGoingBack = isGoingBack;
    isGoingBack = false;
    if (wasGoingBack) return writeAddress(settings.has("method"));
    readAddress();
    // The browser restores the scrolling of a place that it has been to, which has a state.
    if (event.state) return;
    scrollToView();
    history.replaceState({}, "");
  });
  history.replaceState(history.state ?? {}, "");
  for (const link of document.querySelectorAll("nav a")) {
    link.addEventListener("click", (event) => {
      if (!(event instanceof MouseEvent) || event.ctrlKey || event.metaKey || event.shiftKey)
        return;
      event.preventDefault();
      changeView(link.getAttribute("data-section"), {}, true);
      scrollToView();
    });
  }
}
