// Figures and names, spelt as the command-line programs spell them.

export const count = (value) => BigInt(value).toLocaleString("en-US");

export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (fraction) => `${Math.floor(fraction * 100)}%`;

export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function bytes(value) {
  if (value < 1024) return `${value} B`;
  let size = value / 1024;
  let unit = 0;
  for (; size >= 1023.5; unit++) size /= 1024;
  return `${size.toFixed(size < 9.95 ? 1 : 0)} ${"KMGTPE"[unit]}iB`;
}

export function timeSpan(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (seconds < 60) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// The time of day, with the date unless it is that of `nowMs`.
export function moment(ms, nowMs) {
  const date = new Date(ms);
  const today = date.toDateString() === new Date(nowMs).toDateString();
  return date.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "medium" });
}

export function taskName({ stage, index }) {
  return { sample: "Sampling", map: `Map ${index}`, reduce: `Reducer ${index}` }[stage];
}

export const jobName = (job) => job.label || job.job;

export const isFinished = (job) => job.ended_at_ms > 0;

export const elapsed = (job) => (job.ended_at_ms || job.now_ms) - job.submitted_at_ms;

export const timeLeft = (job) => ("remaining_ms" in job ? timeSpan(job.remaining_ms) : "–");
