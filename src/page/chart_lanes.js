// What each lane of the timeline shows of a run of buckets.
import { count, counted, duration, size } from "./format.js";

/**
 * @typedef {object} Lane
 * @property {string} title
 * @property {number} height in pixels
 * @property {boolean} isLevel drawn as a line, not as bars
 * @property {{name: string, colour: string, of: (run: Span) => number}[]} series stacked
 * @property {(value: number) => string} format
 * @property {(run: Span) => string} describe
 * @property {string} whyEmpty
 */

/** @param {number[]} values */
function runningSums(values) {
  const sums = [0];
  for (const value of values) sums.push(sums[sums.length - 1] + value);
  return sums;
}

/** @param {number[]} values */
function summing(values) {
  const sums = runningSums(values);
  return (/** @type {Span} */ run) => sums[run.to] - sums[run.from];
}

/** @param {number[]} levels */
function highest(levels) {
  return (/** @type {Span} */ run) => Math.max(0, ...levels.slice(run.from, run.to));
}

/**
 * Of all processes together, for each bucket, joining each one's samples by straight lines.
 * @param {Summary} summary
 */
function residentLevels({ memory, timeline }) {
  const levels = timeline.compilations.map(() => 0);
  /** @param {number} ns */
  const bucketOf = (ns) => Math.floor((ns - timeline.start_ns) / timeline.bucket_ns);
  memory.forEach((sample, index) => {
    const following = memory[index + 1];
    const next = following?.pid === sample.pid ? following : sample;
    const [from, to] = [bucketOf(sample.time_ns), bucketOf(next.time_ns) + Number(next === sample)];
    for (let i = Math.max(from, 0); i < Math.min(to, levels.length); i++) {
      levels[i] +=
        sample.resident_bytes +
        ((next.resident_bytes - sample.resident_bytes) * (i - from)) / (to - from);
    }
  });
  return levels;
}

/**
 * @param {Summary} summary
 * @returns {Lane[]}
 */
export function chartLanes(summary) {
  const { timeline } = summary;
  const [compilations, generated, ordinary, gen0, gen1, gen2] = [
    timeline.compilations,
    timeline.generated_ns,
    timeline.ordinary_ns,
    timeline.gen0,
    timeline.gen1,
    timeline.gen2,
  ].map(summing);
  const live = highest(runningSums(timeline.live_change).slice(1));
  const resident = highest(residentLevels(summary));
  return [
    {
      title: "JIT time",
      height: 96,
      isLevel: false,
      format: duration,
      whyEmpty: "Nothing was compiled in this time",
      series: [
        { name: "generated", colour: "generated", of: generated },
        { name: "ordinary", colour: "ordinary", of: ordinary },
      ],
      describe: (run) =>
        `${duration(generated(run) + ordinary(run))} in ${counted(compilations(run), "compilation")}`,
    },
    {
      title: "Live generated code",
      height: 76,
      isLevel: true,
      format: size,
      whyEmpty: "No generated code lived in this time",
      series: [{ name: "", colour: "live", of: live }],
      describe: (run) => `up to ${size(live(run))}`,
    },
    {
      title: "Resident memory",
      height: 76,
      isLevel: true,
      format: size,
      whyEmpty: "Memory was not sampled in this time",
      series: [{ name: "", colour: "resident", of: resident }],
      describe: (run) => (resident(run) ? `up to ${size(resident(run))}` : "not sampled"),
    },
    {
      title: "Collections",
      height: 54,
      isLevel: false,
      format: count,
      whyEmpty: "No collection was seen in this time",
      series: [
        { name: "full", colour: "alarm", of: gen2 },
        { name: "younger", colour: "muted", of: (run) => gen0(run) + gen1(run) },
      ],
      describe: (run) => `${count(gen2(run))} full, ${count(gen0(run) + gen1(run))} younger`,
    },
  ];
}
