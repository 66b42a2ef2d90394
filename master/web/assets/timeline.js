// What each slot did, and when.

import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

const LEGEND = {
  sample: "Sample",
  map: "Map",
  sort: "Sort",
  shuffle: "Shuffle",
  reduce: "Reduce",
  failed: "Failed",
  lost: "Lost",
  killed: "Killed",
  retry: "↻ Retry",
  backup: "◆ Backup",
  death: "Worker died",
};
const PHASES = {
  sample: ["sample", "sample"],
  map: ["map", "sort"],
  reduce: ["shuffle", "reduce"],
};
// Past this many bars in a job, only the troubled ones get an element and a tooltip of their own.
const MOST_TOOLTIPS = 1500;
// A bar narrower than this, in hundredths of the chart, is not parted into phases.
const NARROWEST_SPLIT = 0.5;
const MS_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500];
const SECOND_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const STEPS = [...MS_STEPS, ...SECOND_STEPS.map((seconds) => seconds * 1000)];

// Places moments along the chart, from 0 to 100.
class Axis {
  constructor(job) {
    this.start = job.submitted_at_ms;
    this.span = Math.max(format.elapsed(job), 1);
    this.end = this.start + this.span;
  }

  at(ms) {
    return Math.max(0, Math.min(100, ((ms - this.start) / this.span) * 100));
  }

  // Milliseconds from the start, at round intervals.
  ticks() {
    const rough = this.span / 6;
    const step = STEPS.find((size) => size >= rough) ?? Math.ceil(rough / 3600000) * 3600000;
    return Array.from({ length: Math.ceil((this.span * 0.93) / step) }, (_, tick) => tick * step);
  }
}

const isTroubled = ({ state }) => state !== "running" && state !== "succeeded";

// The coloured stretches of one bar, each as [colour, from, to].
function stretches({ attempt, count }, axis) {
  const from = axis.at(attempt.started_at_ms);
  const end = axis.at(attempt.ended_at_ms || axis.end);
  // A sliver is left between neighbours, and the shortest attempt can still be seen.
  const to = Math.max(end - 0.12, from + 0.15);
  const [first, second] = PHASES[attempt.stage];
  if (isTroubled(attempt)) return [[attempt.state, from, to]];
  if (count > 1 || to - from < NARROWEST_SPLIT) return [[attempt.stage, from, to]];
  const inFirst = attempt.state === "running" && attempt.first_phase_ms === 0;
  const turn = inFirst ? to : Math.min(to, axis.at(attempt.started_at_ms + attempt.first_phase_ms));
  return [
    [first, from, turn],
    [second, turn, to],
  ].filter(([, left, right]) => right > left);
}

function remarkOn({ attempt }) {
  if (attempt.backup) return "backup";
  return attempt.number > 0 ? "retry" : null;
}

function tooltip({ attempt, count }, axis) {
  const took = format.timeSpan((attempt.ended_at_ms || axis.end) - attempt.started_at_ms);
  if (count > 1) return `${format.count(count)} tasks from ${format.taskName(attempt)} on: ${took}`;
  const name = `${format.taskName(attempt)}, attempt ${attempt.number + 1}`;
  return `${name}: ${attempt.state}, ${took}\n${attempt.error}`.trim();
}

// One path for each colour, however many bars there are.
function paint(bars, axis) {
  const paths = new Map();
  for (const [colour, from, to] of bars.flatMap((bar) => stretches(bar, axis))) {
    const box = `M${from.toFixed(2)} 3H${to.toFixed(2)}V21H${from.toFixed(2)}Z`;
    paths.set(colour, (paths.get(colour) ?? "") + box);
  }
  return h(
    "svg",
    { viewBox: "0 0 100 24", preserveAspectRatio: "none" },
    [...paths].map(([colour, d]) => h(`path.${colour}`, { d })),
  );
}

function overlay(bar, axis) {
  const parts = stretches(bar, axis);
  const [from, to] = [parts[0][1], parts.at(-1)[2]];
  const remark = remarkOn(bar);
  return [
    remark && h(`text.${remark}`, { x: `${from}%`, dx: 2, y: 16 }, LEGEND[remark][0]),
    h(
      "rect.hover",
      { x: `${from}%`, width: `${to - from}%`, y: 3, height: 18 },
      h("title", tooltip(bar, axis)),
    ),
  ];
}

function upright(kind, position, title) {
  const x = `${position}%`;
  return h(`line.${kind}`, { x1: x, x2: x, y1: 0, y2: 24 }, title && h("title", title));
}

function laneRow(lane, deaths, axis, crowded) {
  const noteworthy = (bar) => !crowded || isTroubled(bar.attempt) || remarkOn(bar);
  const own = deaths.filter((death) => death.worker === lane.worker);
  return [
    h(
      "div.lane-name",
      { title: lane.worker },
      h("span", lane.worker),
      h("span.quiet", lane.slot + 1),
    ),
    h(
      "svg.lane",
      { role: "img", "aria-label": `${lane.worker}, slot ${lane.slot + 1}` },
      axis.ticks().map((ms) => upright("grid", axis.at(axis.start + ms))),
      paint(lane.bars, axis),
      lane.bars.filter(noteworthy).map((bar) => overlay(bar, axis)),
      own.map((death) => upright("death", axis.at(death.at_ms), `${death.worker} was lost`)),
    ),
  ];
}

function axisRow(axis) {
  const label = (ms) => (ms === 0 ? "0" : format.timeSpan(ms).replace(/\.0| 0 \w+$/, ""));
  const tick = (ms) => h("span", { style: `left: ${axis.at(axis.start + ms)}%` }, label(ms));
  return [h("div"), h("div.axis", axis.ticks().map(tick))];
}

// Only what the chart shows is explained.
function legend(bars, deaths, axis) {
  const shown = new Set(
    bars.flatMap((bar) => [remarkOn(bar), ...stretches(bar, axis).map(([colour]) => colour)]),
  );
  if (deaths.length > 0) shown.add("death");
  const entries = Object.entries(LEGEND).filter(([kind]) => shown.has(kind));
  return h(
    "ul.legend",
    entries.map(([kind, label]) => h(`li.${kind}`, label)),
  );
}

export function timelineCard(job, { lanes, hidden_lanes: hidden, deaths }) {
  if (lanes.length === 0) return ui.card("Timeline", null, ui.empty("No task has started."));
  const axis = new Axis(job);
  const bars = lanes.flatMap((lane) => lane.bars);
  const rows = lanes.map((lane) => laneRow(lane, deaths, axis, bars.length > MOST_TOOLTIPS));
  return ui.card(
    "Timeline",
    legend(bars, deaths, axis),
    h("div.timeline", rows, axisRow(axis)),
    hidden > 0 && h("p.remark", `${format.plural(hidden, "more slot")} not shown.`),
  );
}
