// The job view: the diagnosis first, and then the evidence.

import { get } from "./api.js";
import { partitionsCard, taskTimesCard } from "./charts.js";
import { countersCard, settingsCard } from "./details.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { tasksCard } from "./tasks.js";
import { timelineCard } from "./timeline.js";
import * as ui from "./widgets.js";

function heading(job) {
  const submitted = format.moment(job.submitted_at_ms, job.now_ms);
  return h(
    "div.heading",
    h("nav.quiet", { "aria-label": "Breadcrumb" }, h("a", { href: "/" }, "Cluster"), " /"),
    h("h1", format.jobName(job)),
    ui.badge(job.state),
    h("p.quiet", `${job.job} · ${job.id} · submitted ${submitted}`),
  );
}

function jobVerdict(job) {
  if (job.diagnosis) return ui.verdict(job.state === "failed" ? "bad" : "warning", job.diagnosis);
  if (job.state === "succeeded") {
    const took = format.timeSpan(format.elapsed(job));
    return ui.verdict("good", `The job succeeded in ${took}, and nothing held it up.`);
  }
  const doing = { waiting: "about to start", committing: "publishing its output" }[job.state];
  return ui.verdict("busy", `The job is ${doing ?? "running normally"}.`);
}

function failureCard({ message, log_tail: log }, command) {
  const block = (title, text) => text !== "" && [h("h3", title), h("pre", { tabindex: 0 }, text)];
  return ui.card(
    "Failure",
    null,
    block("Error", message),
    block("The end of the task's log", log),
    block("To reproduce it on your own machine, in one process", command),
  );
}

function summary(job) {
  const counter = (name) => job.counters[name] ?? 0;
  const fetched = counter("shuffle_http_bytes");
  const remark = format.isFinished(job)
    ? `${format.timeSpan(counter("cpu_ms"))} of CPU`
    : `${format.percent(job.fraction)} done${"remaining_ms" in job ? `, ${format.timeLeft(job)} left` : ""}`;
  return ui.tiles(
    ["Elapsed", format.timeSpan(format.elapsed(job)), remark],
    ["Input", format.bytes(job.input_bytes), format.plural(job.input_files, "file")],
    [
      "Shuffled",
      format.bytes(fetched + counter("shuffle_local_bytes")),
      `${format.bytes(fetched)} between workers`,
    ],
    [
      "Output",
      format.bytes(counter("output_bytes")),
      format.plural(counter("output_records"), "record"),
    ],
  );
}

function stageCounts(stage) {
  const others = [
    [stage.running, "running"],
    [stage.failed_attempts, "failed"],
    [stage.lost_attempts, "lost"],
    [stage.backup_attempts, "backed up"],
  ];
  return [
    `${format.count(stage.done)} of ${format.plural(stage.tasks, "task")}`,
    ...others.filter(([many]) => many > 0).map(([many, what]) => `${format.count(many)} ${what}`),
  ].join(" · ");
}

function progressCard(job) {
  const row = (name, fraction, remark) => [
    h("span.name", format.words(name)),
    ui.meter(format.words(name), fraction, name),
    h("span.right", format.percent(fraction)),
    h("span.quiet", remark),
  ];
  const fetched = format.bytes(job.counters.reduce_input_bytes ?? 0);
  const rows = job.stages.map((stage) => [
    stage.stage === "reduce" &&
      row("shuffle", stage.shuffle_fraction, stage.done > 0 && `${fetched} fetched`),
    row(stage.stage, stage.fraction, stageCounts(stage)),
  ]);
  const notes = job.notes.map((note) => h("p.remark", note));
  return ui.card("Progress", null, h("div.stages", rows), notes);
}

export async function jobView(id) {
  const path = `jobs/${id}`;
  // The job is read first, so that once it is seen to have ended, the rest is final too.
  const job = await get(path);
  const [timeline, tasks, debug] = await Promise.all([
    get(`${path}/timeline`),
    tasksCard(job),
    job.failure && get(`${path}/debug`),
  ]);
  const state = job.state === "running" ? format.percent(job.fraction) : format.words(job.state);
  return {
    title: `${state} · ${format.jobName(job)}`,
    live: !format.isFinished(job),
    content: [
      heading(job),
      jobVerdict(job),
      job.failure && failureCard(job.failure, debug.command),
      summary(job),
      progressCard(job),
      timelineCard(job, timeline),
      h("div.pair", taskTimesCard(job), partitionsCard(job)),
      tasks,
      h("div.pair", countersCard(job), settingsCard(job)),
    ],
  };
}
