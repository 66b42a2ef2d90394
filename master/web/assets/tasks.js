// One page of a job's tasks, with their attempts, errors and logs.

import { get } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

function inputCell({ pieces, piece_count: files }) {
  if (pieces.length === 0) return "";
  const [{ path, offset, length, file_size: size }] = pieces;
  let remark = length < size ? ` from ${format.bytes(offset)}` : "";
  if (files > 1) remark = ` and ${format.count(files - 1)} more`;
  const title = pieces.map((piece) => piece.path).join("\n");
  return h("span.path", { title }, path.split("/").at(-1), h("span.quiet", remark));
}

function logLink(attempt, open) {
  const href = ui.withChoices({ log: open ? "" : attempt.id });
  return h("a", { href, "aria-expanded": String(open) }, open ? "Hide log" : "Show log");
}

function attemptLine(attempt, now, openLog) {
  const open = openLog?.attempt.id === attempt.id;
  const progress = attempt.state === "running" && attempt.progress;
  const words = [
    attempt.backup && "backup",
    format.timeSpan((attempt.ended_at_ms || now) - attempt.started_at_ms),
    progress && `${progress.phase} ${format.percent(progress.fraction)}`,
    progress?.status,
  ];
  return h(
    "li",
    h(
      "div.attempt",
      ui.badge(attempt.state),
      h("span", attempt.worker),
      h("span.quiet", words.filter(Boolean).join(" · ")),
      attempt.has_log && logLink(attempt, open),
    ),
    attempt.error !== "" && h("div.remark.error", attempt.error),
    open && h("pre", { tabindex: 0 }, openLog.tail),
  );
}

function filters(job) {
  const stages = job.stages.map(({ stage }) => [stage, format.words(stage)]);
  const kinds = { "": "All", running: "Running", troubled: "Troubled", slowest: "Slowest" };
  return h(
    "div.filters",
    ui.tabs("stage", { "": "All stages", ...Object.fromEntries(stages) }, "page"),
    ui.tabs("filter", kinds, "page"),
  );
}

export async function tasksCard(job) {
  const [list, logs] = await Promise.all([
    get(`jobs/${job.id}/tasks`, {
      stage: ui.choice("stage"),
      filter: ui.choice("filter"),
      offset: ui.offsetOf("page"),
      limit: ui.PAGE_SIZE,
    }),
    ui.choice("log") && get(`jobs/${job.id}/logs`, { attempt: ui.choice("log") }),
  ]);
  const line = (attempt) => attemptLine(attempt, job.now_ms, logs.logs?.[0]);
  const unstarted = h(
    "span.quiet",
    format.isFinished(job) ? "Never started" : "Waiting for a slot",
  );
  const columns = {
    Task: (task) => h("span.name.whole", format.taskName(task)),
    Input: inputCell,
    ">Size": (task) => task.input_bytes > 0 && format.bytes(task.input_bytes),
    Attempts: ({ attempts }) =>
      attempts.length > 0 ? h("ol.attempts", attempts.map(line)) : unstarted.cloneNode(true),
  };
  const content = list.total === 0 ? ui.empty("No task matches.") : ui.table(columns, list.tasks);
  return ui.card("Tasks", filters(job), content, ui.pager("page", list.total));
}
