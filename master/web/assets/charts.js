// How evenly a job's work is spread: task times and partition sizes.

import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

const MOST_COLUMNS = 200;

function boxPlot({ stage, task_ms: ms }, longest) {
  const at = (value) => `${(value / longest) * 99}%`;
  const upright = (kind, value, y1, y2) =>
    h(`line.${kind}`, { x1: at(value), x2: at(value), y1, y2 });
  return h(
    `svg.box-plot.${stage}`,
    { "aria-hidden": true },
    h("line.whisker", { x1: at(ms.min), x2: at(ms.max), y1: 12, y2: 12 }),
    upright("whisker", ms.min, 7, 17),
    upright("whisker", ms.max, 7, 17),
    h("rect", { x: at(ms.p25), width: at(ms.p75 - ms.p25), y: 4, height: 16, rx: 2 }),
    upright("median", ms.median, 2, 22),
  );
}

export function taskTimesCard(job) {
  const stages = job.stages.filter((stage) => stage.done > 0 && stage.task_ms);
  if (stages.length === 0) return ui.card("Task times", null, ui.empty("No task has finished."));
  const longest = Math.max(1, ...stages.map((stage) => stage.task_ms.max));
  const quantile = (name) => (stage) => format.timeSpan(stage.task_ms[name]);
  const columns = {
    Stage: ({ stage }) => h("span.name.whole", format.words(stage)),
    ">Min": quantile("min"),
    ">25%": quantile("p25"),
    ">Median": quantile("median"),
    ">75%": quantile("p75"),
    ">95%": quantile("p95"),
    ">Max": quantile("max"),
  };
  const plots = stages.map((stage) => [
    h("span.quiet", format.words(stage.stage)),
    boxPlot(stage, longest),
  ]);
  return ui.card("Task times", null, h("div.box-plots", plots), ui.table(columns, stages));
}

// With many partitions a column stands for the largest of several, so no outlier is hidden.
function largestOfEachGroup(sizes) {
  const width = Math.ceil(sizes.length / MOST_COLUMNS);
  return Array.from({ length: Math.ceil(sizes.length / width) }, (_, column) => {
    const group = sizes.slice(column * width, (column + 1) * width);
    const size = Math.max(...group);
    return { size, partition: column * width + group.indexOf(size) };
  });
}

export function partitionsCard({ partition_bytes: sizes, stages, symptoms }) {
  const title = "Partition sizes";
  if (!stages.some(({ stage }) => stage === "reduce")) {
    return ui.card(title, null, ui.empty("This job has no reduce step."));
  }
  const largest = Math.max(0, ...sizes);
  if (largest === 0) return ui.card(title, null, ui.empty("No reducer has reported any data."));

  const median = symptoms?.skew?.median_bytes ?? largest;
  const column = ({ size, partition }) =>
    h(size > 3 * median ? "span.outlier" : "span.reduce", {
      style: `height: ${(size / largest) * 100}%`,
      title: `Partition ${partition}: ${format.bytes(size)}`,
    });
  const several = sizes.length > 1;
  const spread = several
    ? `largest ${format.bytes(largest)}, median ${format.bytes(median)}`
    : format.bytes(largest);
  return ui.card(
    title,
    h("span.quiet", `${format.plural(sizes.length, "partition")}: ${spread}`),
    h("div.columns", { role: "img", "aria-label": spread }, largestOfEachGroup(sizes).map(column)),
    several && h("div.ends.quiet", h("span", "0"), h("span", format.count(sizes.length - 1))),
  );
}
