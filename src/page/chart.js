// Draws the timeline's lanes on a canvas.
import { chartLanes } from "./chart_lanes.js";
import { moment } from "./format.js";

/** @typedef {import("./chart_lanes.js").Lane} ChartLane */

// In pixels. A narrow chart has each caption above its lane, and a wide one beside it.
const NARROWEST_WIDE = 680;
const CAPTION_WIDTH = 230;
const CAPTION_HEIGHT = 40;
const SCALE_WIDTH = 70;
const MARGIN = 16;
const AXIS_HEIGHT = 28;
const LANE_PADDING = 12;
const BAR_PIXELS = 5;

export class Chart {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Summary} summary
   */
  constructor(canvas, summary) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.timeline = summary.timeline;
    this.lanes = chartLanes(summary);
    this.buckets = summary.timeline.compilations.length;
    // The buckets in view.
    this.first = 0;
    this.width = this.buckets;
    /** @type {number | null} */
    this.pointerX = null;
    /** @type {number | null} */
    this.dragX = null;
  }

  get isNarrow() {
    return this.canvas.clientWidth < NARROWEST_WIDE;
  }

  get left() {
    return this.isNarrow ? MARGIN : CAPTION_WIDTH;
  }

  get plotWidth() {
    return Math.max(
      BAR_PIXELS,
      this.canvas.clientWidth - this.left - (this.isNarrow ? MARGIN : SCALE_WIDTH),
    );
  }

  get captionHeight() {
    return this.isNarrow ? CAPTION_HEIGHT : 0;
  }

  get bottom() {
    return this.lanes.reduce((sum, lane) => sum + this.captionHeight + lane.height, 0);
  }

  /** @param {number} bucket */
  timeOf(bucket) {
    return this.timeline.start_ns + bucket * this.timeline.bucket_ns;
  }

  /** @param {number} bucket */
  xOf(bucket) {
    return this.left + ((bucket - this.first) / this.width) * this.plotWidth;
  }

  /** @param {number} x */
  bucketAt(x) {
    return this.first + Math.min(1, Math.max(0, (x - this.left) / this.plotWidth)) * this.width;
  }

  /** @param {string} colour a variable of the style sheet */
  use(colour, opacity = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = getComputedStyle(this.canvas).getPropertyValue(
      `--${colour}`,
    );
    this.pen.globalAlpha = opacity;
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {{align?: CanvasTextAlign, bold?: boolean}} style
   */
  write(text, x, y, { align = "left", bold = false } = {}) {
    this.use(bold ? "text" : "muted");
    this.pen.font = `${bold ? "600 13px" : "12px"} ${getComputedStyle(this.canvas).fontFamily}`;
    this.pen.textAlign = align;
    this.pen.fillText(text, x, y);
    return this.pen.measureText(text).width;
  }

  // The buckets of each bar.
  runs() {
    const step = Math.ceil((this.width * BAR_PIXELS) / this.plotWidth);
    const end = this.first + this.width;
    const runs = [];
    for (let from = this.first; from < end; from += step)
      runs.push({ from, to: Math.min(end, from + step) });
    return runs;
  }

  drawAxis() {
    const [from, to] = [this.timeOf(this.first), this.timeOf(this.first + this.width)];
    const least = ((to - from) * 90) / this.plotWidth;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const digits = Math.max(0, Math.ceil(9 - Math.log10(step)));
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      const x = Math.round(this.left + ((tick * step - from) / (to - from)) * this.plotWidth);
      this.use("line", 0.6);
      this.pen.fillRect(x, 0, 1, this.bottom + 4);
      const align =
        x < 2 * MARGIN ? "left" : x > this.canvas.clientWidth - 2 * MARGIN ? "right" : "center";
      this.write(moment(tick * step, digits), x, this.bottom + 19, { align });
    }
  }

  /**
   * @param {ChartLane} lane
   * @param {Span[]} runs
   * @param {(value: number) => number} yOf
   */
  drawBars(lane, runs, yOf) {
    const sums = runs.map(() => 0);
    for (const series of lane.series) {
      this.use(series.colour);
      runs.forEach((run, i) => {
        const value = series.of(run);
        const [x, base] = [Math.round(this.xOf(run.from)), yOf(sums[i])];
        sums[i] += value;
        if (value)
          this.pen.fillRect(
            x,
            base,
            Math.max(1, Math.round(this.xOf(run.to)) - x - 1),
            Math.min(-1, yOf(sums[i]) - base),
          );
      });
    }
  }

  /**
   * @param {ChartLane} lane
   * @param {Span[]} runs
   * @param {(value: number) => number} yOf
   */
  drawLevel({ series: [series] }, runs, yOf) {
    const [line, area] = [new Path2D(), new Path2D()];
    let previous = 0;
    for (const run of runs) {
      const value = series.of(run);
      const [left, right, from, to] = [
        this.xOf(run.from),
        this.xOf(run.to),
        yOf(previous || value),
        yOf(value),
      ];
      previous = value;
      if (!value) continue;
      line.moveTo(left, from);
      line.lineTo(right, to);
      area.moveTo(left, yOf(0));
      area.lineTo(left, from);
      area.lineTo(right, to);
      area.lineTo(right, yOf(0));
    }
    this.use(series.colour, 0.16);
    this.pen.fill(area);
    this.use(series.colour);
    this.pen.lineWidth = 1.5;
    this.pen.stroke(line);
  }

  /**
   * @param {ChartLane} lane
   * @param {number} top
   * @param {Span} run
   */
  drawCaption(lane, top, run) {
    const titleWidth = this.write(lane.title, 16, top + 23, { bold: true });
    this.write(lane.describe(run), 16, top + 41);
    // A low lane has its key beside its title.
    let [x, y] = lane.height < 70 || this.isNarrow ? [26 + titleWidth, top + 23] : [16, top + 60];
    for (const series of lane.series.filter(({ name }) => name)) {
      this.use(series.colour);
      this.pen.fillRect(x, y - 8, 8, 8);
      x += 20 + this.write(series.name, x + 12, y);
    }
  }

  /**
   * @param {ChartLane} lane
   * @param {number} top
   * @param {Span[]} runs
   */
  drawLane(lane, top, runs) {
    const base = top + lane.height;
    const peak = Math.max(
      ...runs.map((run) => lane.series.reduce((sum, { of }) => sum + of(run), 0)),
    );
    /** @param {number} value */
    const yOf = (value) => base - (value / peak) * (lane.height - LANE_PADDING);
    this.use("line");
    this.pen.fillRect(0, base, this.canvas.clientWidth, 1);
    if (!peak) {
      this.write(lane.whyEmpty, this.left + this.plotWidth / 2, top + lane.height / 2 + 4, {
        align: "center",
      });
      return;
    }
    if (lane.isLevel) this.drawLevel(lane, runs, yOf);
    else this.drawBars(lane, runs, yOf);
    const right = this.left + this.plotWidth;
    if (this.isNarrow) this.write(lane.format(peak), right, top + 1, { align: "right" });
    else this.write(lane.format(peak), right + 8, top + LANE_PADDING + 6);
  }

  draw() {
    const { canvas, pen, pointerX, dragX } = this;
    canvas.style.height = `${this.bottom + AXIS_HEIGHT}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const runs = this.runs();
    const pointed = runs.find(
      (run) => pointerX !== null && pointerX >= this.xOf(run.from) && pointerX < this.xOf(run.to),
    );
    const dragged = dragX !== null &&
      pointerX !== null && { from: this.bucketAt(dragX), to: this.bucketAt(pointerX) };
    this.drawAxis();
    let top = 0;
    for (const lane of this.lanes) {
      this.drawLane(lane, top + this.captionHeight, runs);
      this.drawCaption(lane, top, pointed ?? { from: this.first, to: this.first + this.width });
      top += this.captionHeight + lane.height;
    }
    if (pointed && !this.isNarrow)
      this.write(`at ${moment(this.timeOf(pointed.from))}`, 16, this.bottom + 19, { bold: true });
    const marked = dragged || pointed;
    if (!marked) return;
    this.use("accent", 0.22);
    pen.fillRect(
      this.xOf(marked.from),
      0,
      this.xOf(marked.to) - this.xOf(marked.from),
      this.bottom,
    );
  }
}
