// A table that sorts by any column, and shows one page of its rows.
import { button, fill, make, visible } from "./dom.js";
import { count } from "./format.js";

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null} value
 * @param {(value: number | null) => string} format
 * @returns {Column<Row>}
 */
export function figures(title, value, format = count, width = 104) {
  return { title, value, show: (row) => format(value(row)), style: "number", width };
}

/** @template Row */
export class Table {
  /**
   * @param {Column<Row>[]} columns
   * @param {string} sortedBy a column's title
   */
  constructor(columns, sortedBy, pageSize = 10) {
    this.columns = columns;
    this.pageSize = pageSize;
    /** @type {Row[]} */
    this.rows = [];
    this.first = 0;
    this.whyEmpty = "";
    this.sorted = columns.find((column) => column.title === sortedBy) ?? columns[0];
    this.falling = this.sorted.style === "number";
    this.headings = columns.map((column) => {
      const heading = make(
        column.style === "number" ? "th.number" : "th",
        button("", column.title, () => this.sortBy(column)),
      );
      if (column.width) heading.style.width = `${column.width}px`;
      return heading;
    });
    this.body = make("tbody");
    this.position = make("span");
    this.previous = button(".previous", "Previous", () => this.turn(-pageSize));
    this.next = button(".next", "Next", () => this.turn(pageSize));
    this.pager = make("div", make("div.pager", this.position, this.previous, this.next));
    this.element = make(
      "div.card.table",
      make("table", make("thead", make("tr", this.headings)), this.body),
      this.pager,
    );
  }

  /** @param {Row[]} rows */
  show(rows, whyEmpty = "") {
    const sign = this.falling ? -1 : 1;
    const keyed = rows.map((row) => ({ row, key: this.sorted.value(row) }));
    // The unknown come last in either direction.
    keyed.sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (Number(a > b) - Number(a < b));
    });
    this.rows = keyed.map(({ row }) => row);
    this.whyEmpty = whyEmpty;
    this.first = 0;
    this.draw();
    return this.element;
  }

  /** @param {Column<Row>} column */
  sortBy(column) {
    this.falling = column === this.sorted ? !this.falling : column.style === "number";
    this.sorted = column;
    this.show(this.rows, this.whyEmpty);
  }

  /** @param {number} step */
  turn(step) {
    if (this.first + step < 0 || this.first + step >= this.rows.length) return;
    this.first += step;
    this.draw();
  }

  /** @param {Row} row */
  line(row) {
    return make(
      "tr",
      this.columns.map((column) => {
        const cell = make(
          `td.${column.style ?? ""}`,
          column.show ? column.show(row) : String(column.value(row) ?? "–"),
        );
        if (column.style !== "number") cell.title = visible(String(column.value(row) ?? ""));
        return cell;
      }),
    );
  }

  draw() {
    const shown = this.rows.slice(this.first, this.first + this.pageSize);
    const last = this.first + shown.length;
    const reason = make("td.muted", this.whyEmpty);
    reason.setAttribute("colspan", String(this.columns.length));
    fill(this.body, shown.length ? shown.map((row) => this.line(row)) : make("tr", reason));
    this.headings.forEach((heading, i) => {
      if (this.columns[i] === this.sorted)
        heading.setAttribute("aria-sort", this.falling ? "descending" : "ascending");
      else heading.removeAttribute("aria-sort");
    });
    this.pager.hidden = this.rows.length <= this.pageSize;
    fill(this.position, `${count(this.first + 1)}–${count(last)} of ${count(this.rows.length)}`);
    // Not `disabled`, which would drop the keyboard's focus.
    this.previous.setAttribute("aria-disabled", String(this.first === 0));
    this.next.setAttribute("aria-disabled", String(last === this.rows.length));
  }
}
