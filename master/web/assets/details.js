// A job's counters and settings.

import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

const JOB_PREFIX = "job/";

function builtInCounter([name, value]) {
  if (name === "cpu_ms") return ["CPU time", format.timeSpan(value)];
  const label = format.words(name).replace("http", "HTTP");
  const exact = format.count(value);
  return [
    label,
    name.endsWith("_bytes") ? h("span", { title: exact }, format.bytes(value)) : exact,
  ];
}

export function countersCard(job) {
  const counters = Object.entries(job.counters);
  if (counters.length === 0) return ui.card("Counters", null, ui.empty("No task has finished."));
  const builtIn = counters.filter(([name]) => !name.startsWith(JOB_PREFIX)).map(builtInCounter);
  const own = counters
    .filter(([name]) => name.startsWith(JOB_PREFIX))
    .map(([name, value]) => [name.slice(JOB_PREFIX.length), format.count(value)]);
  return ui.card(
    "Counters",
    null,
    ui.facts(builtIn),
    own.length > 0 && [h("h3", "The job's own"), ui.facts(own)],
  );
}

const MOST_INPUTS = 20;

function inputs(list) {
  const shown = list
    .slice(0, MOST_INPUTS)
    .map(({ tag, path }) => ["--input", tag ? `${tag}=${path}` : path]);
  const hidden = list.length - shown.length;
  return hidden > 0 ? [...shown, ["--input", `and ${format.count(hidden)} more`]] : shown;
}

// Each setting goes by its flag. Those that are off are left out.
export function settingsCard({ spec }) {
  const { params = {}, input = {}, ...settings } = spec.settings;
  const quoted = (text) => text && JSON.stringify(text);
  const flags = [
    ["Job", spec.plugin_origin || spec.job],
    ...inputs(spec.inputs),
    ["--output", spec.output],
    ["--overwrite", spec.overwrite && "on"],
    ...Object.entries(params).map(([name, value]) => ["--param", `${name}=${value}`]),
    ...spec.side_files.map((file) => ["--file", `${file.name}=${file.origin}`]),
    ["--reducers", spec.reducers?.toString()],
    ["--split-size", spec.split_size && format.bytes(spec.split_size)],
    ["--memory", format.bytes(settings.memory)],
    ["--max-attempts", spec.max_attempts],
    ["--task-timeout", spec.task_timeout_ms && format.timeSpan(spec.task_timeout_ms)],
    ["--no-backups", spec.no_backups && "on"],
    ["--skip-bad-records", settings.skip_bad_records],
    ["--compress", settings.compression !== "none" && settings.compression],
    ["--recursive", input.recursive && "on"],
    ["--encoding", input.encoding],
    ["--record-delimiter", quoted(input.record_delimiter)],
    ["--separator", quoted(input.separator)],
    ["--decimal-mark", quoted(input.decimal_mark)],
    ["--header", input.header?.toString()],
    ["--multiline", input.multiline && "on"],
  ];
  return ui.card("Settings", null, ui.facts(flags.filter(([, value]) => value)));
}
