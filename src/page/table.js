// A table that sorts by any column, and shows one page of its rows.
import { button, fill, make, visible } from "./dom.js";
import { count } from "./format.js";
import { changeView, viewed, watchView } from "./view.js";

const NARROWEST_NAME = 230; // pixels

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
   * @param {string} key under which the view keeps its order and its page
   * @param {Column<Row>[]} columns
   * @param {string} sortedBy a column's title
   */
  constructor(key, columns, sortedBy, pageSize = 10) {
    this.key = key;
    this.columns = columns;
    this.pageSize = pageSize;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Row | undefined} it stays on top in any order */
    this.pinned = undefined;
    this.first = 0;
    this.whyEmpty = "";
    this.usual = this.sorted = columns.find((column) => column.title === sortedBy) ?? columns[0];
    this.falling = false;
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
    this.previous = button(".previous", "Previous", () => this.turn(-1));
    this.next = button(".next", "Next", () => this.turn(1));
    this.pager = make("div", make("div.pager", this.position, this.previous, this.next));
    const table = make("table", make("thead", make("tr", this.headings)), this.body);
    // What does not fit scrolls, so that the names keep their room.
    table.style.minWidth = `${columns.reduce((sum, { width }) => sum + (width ?? NARROWEST_NAME), 0)}px`;
    this.element = make("div.card", make("div.table", table), this.pager);
    watchView([`${key}-by`, `${key}-page`], () => this.show(this.rows, this.whyEmpty));
  }

  /** @param {Record<string, string | number | null>} changes */
  change(changes) {
    changeView(this.element.closest("section")?.id ?? null, changes);
  }

  /** @param {Row[]} rows */
  show(rows, whyEmpty = "") {
    const order = viewed(`${this.key}-by`) ?? "";
    const chosen = this.columns.find((column) => column.title === order.replace(/^-/, ""));
    this.sorted = chosen ?? this.usual;
    this.falling = chosen ? order.startsWith("-") : this.usual.style === "number";
    const sign = this.falling ? -1 : 1;
    const keyed = rows.map((row) => ({ row, key: this.sorted.value(row) }));
    // The unknown come last in either direction.
    keyed.sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (Number(a > b) - Number(a < b));
    });
    this.rows = keyed.map(({ row }) => row);
    if (this.pinned) this.rows = [this.pinned, ...this.rows.filter((row) => row !== this.pinned)];
    this.whyEmpty = whyEmpty;
    const page = Math.min(
      Number(viewed(`${this.key}-page`)) || 1,
      Math.ceil(this.rows.length / this.pageSize),
    );
    this.first = Math.max(0, Math.floor(page) - 1) * this.pageSize;
    this.draw();
    return this.element;
  }

  /** @param {Column<Row>} column */
  sortBy(column) {
    const falls = column === this.sorted ? !this.falling : column.style === "number";
    this.change({
      [`${this.key}-by`]: (falls ? "-" : "") + column.title,
      [`${this.key}-page`]: null,
    });
  }

  /** @param {number} step in pages */
  turn(step) {
    const page = this.first / this.pageSize + step;
    if (page >= 0 && page * this.pageSize < this.rows.length)
      this.change({ [`${this.key}-page`]: page ? page + 1 : null });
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
