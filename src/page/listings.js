// Stacks, IL and machine code, line by line.
import { make } from "./dom.js";
import { sourceLine } from "./format.js";

/** @param {number} offset */
export function ilLabel(offset) {
  return `IL_${offset.toString(16).padStart(4, "0")}`;
}

/** @param {Stack} stack */
export function stackListing({ frames, truncated }) {
  const lines = [];
  for (let first = 0, end = 0; first < frames.length; first = end) {
    const frame = frames[first];
    while (frames[end] === frame) end++;
    const where = make(
      "span.muted",
      `  ${sourceLine(frame) || (frame.module ?? "")}`,
      end - first > 1 && `  × ${end - first}`,
    );
    lines.push(make(frame.mine ? "div.mine" : "div", frame.method ?? "(unknown)", where));
  }
  return make(
    "div.listing",
    lines,
    truncated && make("div.muted", "(the outer frames were not recorded)"),
  );
}

/**
 * @param {MethodBody} body
 * @param {Instruction} instruction
 */
function operandOf({ strings }, { op, operand, signature }) {
  if (operand === null) return null;
  const text = Array.isArray(operand) ? `(${operand.join(", ")})` : String(operand);
  if (op !== "ldstr")
    return make("span.operand", text, signature ? make("span.muted", signature) : null);
  return strings?.includes(text)
    ? make("span.literal", JSON.stringify(text))
    : make("span.muted", `(${text})`);
}

/**
 * @param {MethodBody} body
 * @param {Method["diagnosis"]} diagnosis
 */
export function ilListing(body, diagnosis) {
  return make(
    "div.listing.il",
    body.il.map((instruction) => {
      const isBroken = instruction.offset === diagnosis?.offset;
      return make(
        isBroken ? "div.broken" : "div",
        make("span.muted", `${ilLabel(instruction.offset)}  `),
        `${instruction.op.padEnd(11)} `,
        operandOf(body, instruction),
        isBroken && `  ← ${diagnosis?.rule}`,
      );
    }),
  );
}

/** @param {Clause} clause */
export function clauseText({ kind, try_offset, try_size, handler_offset, handler_size, catches }) {
  const guarded = `${ilLabel(try_offset)} to ${ilLabel(try_offset + try_size)}`;
  const handler = `${ilLabel(handler_offset)} to ${ilLabel(handler_offset + handler_size)}`;
  return `try ${guarded}  ${kind} ${catches ? `${catches} ` : ""}${handler}`;
}

/** @param {MethodBody} body */
export function codeListing(body) {
  let address = BigInt(body.address);
  return make(
    "div.listing.machine",
    body.code.flatMap(([label, bytes, text, target]) => {
      const start = make("span.muted", `0x${address.toString(16)}  ${bytes.padEnd(20)}  `);
      address += BigInt(bytes.length / 2);
      return [
        label > 0 && make("div", `L${label}:`),
        make("div", start, text, target && make("span.operand", `  ; ${target}`)),
      ];
    }),
  );
}
