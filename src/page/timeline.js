// Zooms and moves the timeline by pointer, wheel and keys.
import { Chart } from "./chart.js";
import { byId, fill, onKeys } from "./dom.js";
import { moment, period } from "./format.js";
import { changeView, viewed, watchView } from "./view.js";

const FEWEST_BUCKETS = 8;
const SHORTEST_DRAG = 5; // pixels

/**
 * The nearest stretch of buckets that the timeline has.
 * @param {Timeline} timeline
 * @param {number} first
 * @param {number} wanted width
 */
function fitted({ compilations: { length } }, first, wanted) {
  const width = Math.min(length, Math.max(FEWEST_BUCKETS, Math.round(wanted)));
  return { first: Math.min(length - width, Math.max(0, Math.round(first))), width };
}

/** @param {Timeline} timeline */
function bucketsInView(timeline) {
  const [, first = 0, width = Infinity] = /^(\d+)_(\d+)$/.exec(viewed("time") ?? "") ?? [];
  return fitted(timeline, Number(first), Number(width));
}

/**
 * Null if all is in view.
 * @param {Timeline} timeline
 * @returns {Span | null}
 */
export function zoomedRange(timeline) {
  const { first, width } = bucketsInView(timeline);
  const from = timeline.start_ns + first * timeline.bucket_ns;
  return width < timeline.compilations.length
    ? { from, to: from + width * timeline.bucket_ns }
    : null;
}

export class TimelineView {
  /** @param {Summary} summary */
  constructor(summary) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("chart"));
    this.chart = new Chart(canvas, summary);
    this.watchPointer(canvas);
    const [zoomIn, zoomOut, reset] = [() => this.zoom(0.5), () => this.zoom(2), () => this.reset()];
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("zoom-reset").addEventListener("click", reset);
    onKeys(canvas, {
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      0: reset,
      Escape: reset,
      ArrowLeft: () => this.move(-0.25),
      ArrowRight: () => this.move(0.25),
    });
    addEventListener("resize", () => this.chart.draw());
    addEventListener("themechange", () => this.chart.draw());
    const dropped = Math.max(0, ...summary.processes.map((process) => process.detail_from_ns ?? 0));
    fill(
      byId("chart-note"),
      dropped > 0 &&
        `The recording dropped its detail from before ${moment(dropped)}, so only the totals, findings and sites cover that time.`,
    );
    watchView(["time"], () => this.draw());
  }

  /** @param {HTMLCanvasElement} canvas */
  watchPointer(canvas) {
    const { chart } = this;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      chart.dragX = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      chart.pointerX = event.offsetX;
      chart.draw();
    });
    canvas.addEventListener("pointerleave", () => {
      chart.pointerX = chart.dragX = null;
      chart.draw();
    });
    canvas.addEventListener("pointerup", (event) => {
      const start = chart.dragX;
      chart.dragX = null;
      if (start === null || Math.abs(event.offsetX - start) < SHORTEST_DRAG) return;
      const [a, b] = [chart.bucketAt(start), chart.bucketAt(event.offsetX)];
      this.show(Math.min(a, b), Math.abs(b - a));
    });
    // A plain wheel always scrolls the page.
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.deltaY || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        this.zoom(event.deltaY < 0 ? 0.8 : 1.25, chart.bucketAt(event.offsetX));
      },
      { passive: false },
    );
  }

  reset() {
    this.show(0, this.chart.buckets);
  }

  /** @param {number} factor */
  zoom(factor, centre = this.chart.first + this.chart.width / 2) {
    const { first, width } = this.chart;
    const wanted = Math.max(FEWEST_BUCKETS, width * factor);
    this.show(centre - ((centre - first) * wanted) / width, wanted);
  }

  /** @param {number} share of what is in view */
  move(share) {
    this.show(this.chart.first + this.chart.width * share, this.chart.width);
  }

  /**
   * @param {number} first bucket
   * @param {number} width in buckets
   */
  show(first, width) {
    const stretch = fitted(this.chart.timeline, first, width);
    const isZoomed = stretch.width < this.chart.buckets;
    changeView("timeline", {
      time: isZoomed ? `${stretch.first}_${stretch.width}` : null,
      "methods-page": null,
    });
  }

  draw() {
    const chart = Object.assign(this.chart, bucketsInView(this.chart.timeline));
    chart.draw();
    const range = { from: chart.timeOf(chart.first), to: chart.timeOf(chart.first + chart.width) };
    fill(byId("timeline-range"), period(range));
  }
}
