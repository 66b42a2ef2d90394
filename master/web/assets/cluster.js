// The cluster view: jobs and workers.

import { get } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

// How long the loss of a worker stays the headline.
const NEWS_MS = 10 * 60 * 1000;

const isLive = (worker) => worker.state !== "lost" && worker.state !== "left";

const sum = (workers, measure) => workers.reduce((total, worker) => total + measure(worker), 0);

function clusterVerdict(cluster) {
  const live = cluster.workers.filter(isLive);
  const justLost = (worker) =>
    worker.state === "lost" && cluster.now_ms - worker.heard_at_ms < NEWS_MS;
  const troubled = cluster.workers.find(
    (worker) => worker.state === "set_aside" || justLost(worker),
  );
  const full = live.find(({ disk }) => disk && disk.free < disk.total / 20);
  if (live.length === 0) {
    return ui.verdict(
      "bad",
      "No workers are connected, so no job can run; start one with mr-worker.",
    );
  }
  if (troubled) {
    const state = troubled.state === "lost" ? "was lost" : "is set aside";
    return ui.verdict("warning", `Worker ${troubled.name} ${state}: ${troubled.reason}.`);
  }
  if (full) {
    const room = format.bytes(full.disk.free);
    return ui.verdict("warning", `Worker ${full.name} has only ${room} of disk left.`);
  }
  const running = cluster.running_jobs;
  const work = running > 0 ? `running ${format.plural(running, "job")}` : "ready for a job";
  return ui.verdict("good", `The cluster is healthy and ${work}.`);
}

function summary(cluster) {
  const live = cluster.workers.filter(isLive);
  const slots = sum(live, (worker) => worker.slots);
  const busy = sum(live, (worker) => worker.busy_slots);
  const { succeeded_jobs: succeeded, failed_jobs: failed, killed_jobs: killed } = cluster;
  return ui.tiles(
    ["Running jobs", format.count(cluster.running_jobs), `${cluster.waiting_jobs} waiting`],
    ["Succeeded since start", format.count(succeeded), `${failed} failed, ${killed} killed`],
    ["Workers", format.count(live.length), `${cluster.lost_workers} lost since start`],
    ["Busy slots", format.count(busy), `of ${format.count(slots)}`],
  );
}

function jobCell(job) {
  return [
    h("a.name", { href: `/jobs/${job.id}` }, format.jobName(job)),
    h("span.quiet.id", job.id),
    job.diagnosis !== "" && h("div.remark", job.diagnosis),
  ];
}

function jobsCard(list) {
  const columns = {
    Job: jobCell,
    State: (job) => ui.badge(job.state),
    Progress: (job) => ui.gauge("Progress", job.fraction, job.state, format.percent(job.fraction)),
    ">Input": (job) => format.bytes(job.input_bytes),
    ">Submitted": (job) => format.moment(job.submitted_at_ms, job.now_ms),
    ">Elapsed": (job) => format.timeSpan(format.elapsed(job)),
    ">Time left": (job) => (format.isFinished(job) ? "" : format.timeLeft(job)),
  };
  const content =
    list.total === 0
      ? ui.empty("No jobs yet. Start one with ", h("code", "mr-submit"), ".")
      : ui.table(columns, list.jobs);
  return ui.card("Jobs", null, content, ui.pager("page", list.total));
}

function slotsCell({ busy_slots: busy, slots }) {
  return ui.gauge("Busy slots", busy / Math.max(slots, 1), "running", `${busy} of ${slots}`);
}

function diskCell({ disk }) {
  if (!disk?.total) return "";
  return ui.gauge(
    "Disk used",
    1 - disk.free / disk.total,
    "idle",
    `${format.bytes(disk.free)} free`,
  );
}

function workersCard({ workers, now_ms: now }) {
  const columns = {
    Worker: (worker) => [
      h("span.name", worker.name),
      worker.reason !== "" && h("div.remark", worker.reason),
    ],
    State: (worker) => ui.badge(worker.state),
    "Busy slots": (worker) => isLive(worker) && slotsCell(worker),
    Disk: (worker) => isLive(worker) && diskCell(worker),
    ">Memory": (worker) => format.bytes(worker.memory),
    ">Tasks done": (worker) => format.count(worker.succeeded_attempts),
    ">Failed": (worker) => format.count(worker.failed_attempts),
    ">Last contact": (worker) => `${format.timeSpan(now - worker.heard_at_ms)} ago`,
  };
  const offset = ui.offsetOf("workers");
  const content =
    workers.length === 0
      ? ui.empty("No worker has joined.")
      : ui.table(columns, workers.slice(offset, offset + ui.PAGE_SIZE));
  return ui.card("Workers", null, content, ui.pager("workers", workers.length));
}

export async function clusterView() {
  const [cluster, jobs] = await Promise.all([
    get("cluster"),
    get("jobs", { offset: ui.offsetOf("page"), limit: ui.PAGE_SIZE }),
  ]);
  const uptime = format.timeSpan(cluster.now_ms - cluster.started_at_ms);
  return {
    title: "Cluster",
    live: true,
    content: [
      h(
        "div.heading",
        h("h1", "Cluster"),
        h("p.quiet", `Millrace ${cluster.version} · up ${uptime}`),
      ),
      clusterVerdict(cluster),
      summary(cluster),
      jobsCard(jobs),
      workersCard(cluster),
    ],
  };
}
