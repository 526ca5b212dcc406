// Builds elements. All text goes in as text, with what is invisible or misleading escaped.

const HIDDEN_CHARACTERS = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]/gu;
const LONGEST_GENERIC_NAME = 70;
/** @type {Record<string, string>} */
const SHORT_ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** @param {string} text */
export function visible(text) {
  return text.replace(
    HIDDEN_CHARACTERS,
    (found) => SHORT_ESCAPES[found] ?? `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Replaces the element's children.
 * @param {Element} parent
 * @param {(Content | Content[])[]} contents
 */
export function fill(parent, ...contents) {
  parent.replaceChildren();
  for (const content of contents.flat()) {
    if (content) parent.append(typeof content === "string" ? visible(content) : content);
  }
}

/**
 * @param {string} selector a tag and its classes, as in "p.hint"
 * @param {(Content | Content[])[]} contents
 */
export function make(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  fill(element, ...contents);
  return element;
}

/**
 * @param {string} classes as in ".link"
 * @param {Content | Content[]} label
 * @param {() => void} action
 */
export function button(classes, label, action) {
  const element = make(`button${classes}`, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * A method's name that gives up its namespace first, where it does not fit.
 * @param {string} name
 */
export function shrinking(name) {
  const brief = name.length > LONGEST_GENERIC_NAME ? withoutTypeArguments(name) : name;
  const namespace = /^(?:\w+\.)+(?=\w[^ (]*\.[^.])/.exec(brief)?.[0] ?? "";
  return make(
    "span.name",
    namespace && make("span.namespace", namespace),
    make("span.member", brief.slice(namespace.length)),
  );
}

/** @param {string} name */
function withoutTypeArguments(name) {
  let [brief, depth] = ["", 0];
  for (const character of name) {
    if (depth) depth += Number(character === "<") - Number(character === ">");
    else if (character === "<" && /\w/.test(brief.slice(-1))) [brief, depth] = [`${brief}<…>`, 1];
    else brief += character;
  }
  return depth ? name : brief;
}

/** @param {string} kind of a finding, or a status */
export function gravity(kind) {
  return ["leak", "stuck-finalizer", "failed", "ill-typed"].includes(kind) ? "grave" : "";
}

/** @param {string} kind */
export function badge(kind) {
  return make(`span.badge.${gravity(kind)}`, kind.replace("-", " "));
}

/**
 * Calls the action of the key that is pressed, unless it is a shortcut of the browser's.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}
