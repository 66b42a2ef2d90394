#include "client/submit/options.h"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/program.h"
#include "common/text.h"

namespace millrace {
namespace {

constexpr char kExamples[] =
    R"(  mr-submit wordcount --input book.txt            Run here, and print the result
  mr-submit my_job.cc --input 'logs/*.gz' --output counts
  mr-submit sort --master head:7070 --input /data/in --output /data/out --reducers 8
  mr-submit grep --param pattern=ERROR --input logs --recursive
  mr-submit --list
  mr-submit earliest-hire --describe
  gdb --args mr-submit my_job.cc --debug --input sample.txt

Exit status: 0 succeeded; 1 failed or killed; 2 refused before any task ran; 3 lost the master,
and the job may still run.)";

// Each of these stores what it reads through `set`, into a message's field.

Target Text(std::function<void(const std::string&)> set) {
  return {[set = std::move(set)](const std::string& text) {
    std::string value;
    RETURN_IF_ERROR(Target(&value).store(text));
    set(value);
    return absl::OkStatus();
  }};
}

Target EscapedText(std::string* field) {
  return Text([field](const std::string& text) {
    *field = absl::StrReplaceAll(
        text, {{"\\t", "\t"}, {"\\n", "\n"}, {"\\r", "\r"}, {"\\0", absl::string_view("\0", 1)}});
  });
}

// `store` takes each NAME=VALUE, and returns false if it has that name already.
Target Assignments(std::string form, std::function<bool(std::string, std::string)> store) {
  const auto split = [form = std::move(form), store = std::move(store)](const std::string& text) {
    const size_t equals = text.find('=');
    const std::string name = PrintableLine(text.substr(0, equals));
    if (equals == std::string::npos || name.empty())
      return Invalid("write {}, not '{}'", form, text);
    if (!store(name, text.substr(equals + 1))) return Invalid("'{}' is given twice", name);
    return absl::OkStatus();
  };
  return {split, Target::Shape::kRepeated};
}

// The options that go into the JobSpec but cannot be stored straight into it.
struct Knobs {
  void CopyTo(pb::JobSpec& spec) const {
    spec.set_overwrite(overwrite);
    if (reducers >= 0) spec.set_reducers(reducers);
    spec.set_split_size(split_size);
    spec.set_max_attempts(max_attempts);
    spec.set_task_timeout_ms(absl::ToInt64Milliseconds(std::min(task_timeout, kLongestTimeout)));
    spec.set_no_backups(no_backups);
    pb::TaskSettings& settings = *spec.mutable_settings();
    settings.set_memory(memory);
    settings.set_skip_bad_records(skip_bad_records);
    settings.mutable_input()->set_recursive(recursive);
    settings.mutable_input()->set_multiline(multiline);
    if (header >= 0) settings.mutable_input()->set_header(header);
  }

  static constexpr absl::Duration kLongestTimeout = absl::Hours(24 * 365);

  bool overwrite = false;
  bool recursive = false;
  bool multiline = false;
  bool no_backups = false;
  int header = -1;
  int skip_bad_records = 0;
  int reducers = -1;
  int max_attempts = 0;
  uint64_t split_size = 0;
  uint64_t memory = 0;
  absl::Duration task_timeout;
};

void DeclareJob(CommandLine& line, JobRequest& request) {
  line.Argument("JOB", &request.job,
                "An installed job's name, a .cc file, a .so file, or `streaming`",
                /*required=*/false);
  line.Section("Job");
  line.Option("name", "TEXT", request.spec.mutable_label(),
              "A label for the status page and mr-ctl");
  auto& params = *request.spec.mutable_settings()->mutable_params();
  line.Option("param", "KEY=VALUE",
              Assignments("KEY=VALUE",
                          [&](const auto& key, const auto& value) {
                            return params.insert({key, value}).second;
                          }),
              "One of the job's parameters; see --describe");
  auto& files = request.side_files;
  line.Option(
      "file", "NAME=PATH",
      Assignments("NAME=PATH", [&](const auto& name,
                                   const auto& path) { return files.emplace(name, path).second; }),
      "A side file, shipped from this machine");
}

void DeclareInput(CommandLine& line, JobRequest& request, Knobs& knobs) {
  pb::InputOptions& input = *request.spec.mutable_settings()->mutable_input();
  line.Section("Input");
  line.List("input", "PATH...", &request.inputs,
            "A file, folder, glob or URL; TAG=PATH if the job tags its inputs");
  line.Option("recursive", "", &knobs.recursive, "Read sub-folders too");
  line.Option("encoding", "NAME",
              Text([&](const std::string& name) { input.set_encoding(PrintableLine(name)); }),
              "Convert from this encoding, such as gbk or utf-16");
  line.Option("record-delimiter", "TEXT", EscapedText(input.mutable_record_delimiter()),
              R"(What ends a record (default LF, CRLF or CR); \t \n \r \0 are escapes)");
  line.Option("separator", "C", EscapedText(input.mutable_separator()),
              "What parts a table's fields (default worked out from each file)");
  line.Option("decimal-mark", "C", input.mutable_decimal_mark(),
              "A point or a comma (default worked out)");
  line.Option("header", "N", Target::Number(&knobs.header, 0),
              "Heading lines in each table file (default worked out)");
  line.Option("multiline", "", &knobs.multiline, "Quoted fields may hold line breaks");
  line.Option("skip-bad-records", "N",
              Target::Number(&knobs.skip_bad_records, 0, limits::kMaxSkippedRecords),
              "Tolerate this many, and list them in _bad_records");
}

void DeclareOutput(CommandLine& line, JobRequest& request, Knobs& knobs) {
  const auto compress = [settings = request.spec.mutable_settings()](const std::string& name) {
    if (name != "gzip" && name != "zstd") return Invalid("write gzip or zstd, not '{}'", name);
    settings->set_compression(name == "gzip" ? pb::TaskSettings::GZIP : pb::TaskSettings::ZSTD);
    return absl::OkStatus();
  };
  line.Section("Output");
  line.Option("output", "DIR", &request.output,
              "A new folder for the parts (default standard output, if embedded)");
  line.Option("overwrite", "", &knobs.overwrite, "Replace an earlier job's output, on success");
  line.Option("compress", "gzip|zstd", Target(compress), "Compress the parts");
}

void DeclareTasks(CommandLine& line, Knobs& knobs) {
  line.Section("Tasks");
  line.Option("reducers", "N", Target::Number(&knobs.reducers, 0, limits::kMaxReducers),
              "How many parts (default from the input's size)");
  line.Setting("split-size", "SIZE", Target::Size(&knobs.split_size),
               "Input for each map, such as 64M (default from size and slots)");
  line.Setting("memory", "SIZE", Target::Size(&knobs.memory, limits::kMinTaskMemory),
               "Each task's buffer budget (default 512M)");
  line.Setting("max-attempts", "N", Target::Number(&knobs.max_attempts, 1, limits::kMaxAttempts),
               "Tries for each task (default 4)");
  const auto timeout = [&knobs](const std::string& text) -> absl::Status {
    ASSIGN_OR_RETURN(knobs.task_timeout, ParseDuration(text));
    if (knobs.task_timeout == absl::ZeroDuration()) knobs.task_timeout = Knobs::kLongestTimeout;
    knobs.task_timeout = std::max(knobs.task_timeout, absl::Milliseconds(1));
    return absl::OkStatus();
  };
  line.Setting("task-timeout", "TIME", Target(timeout),
               "Time without progress that fails an attempt; 0 for none (default 10m)");
  line.Setting("no-backups", "", &knobs.no_backups, "Never run a second copy of a slow task");
}

}  // namespace

SubmitOptions SubmitOptions::Parse(int argc, char** argv) {
  SubmitOptions options;
  Knobs knobs;
  CommandLine line("mr-submit", "Runs a MapReduce job, on a cluster or on this machine.",
                   kExamples);
  line.Option("list", "", &options.list, "List the installed jobs");
  line.Option("describe", "", &options.describe, "Show what JOB takes, and the hooks that it has");
  line.Option("detach", "", &options.request.detach, "Print the job's id and leave it running");
  line.Option("json", "", &options.json, "Print the summary as JSON on standard output");
  DeclareJob(line, options.request);
  DeclareInput(line, options.request, knobs);
  DeclareOutput(line, options.request, knobs);
  DeclareTasks(line, knobs);
  options.cluster.Declare(line);
  line.ParseOrExit(argc, argv);
  knobs.CopyTo(options.request.spec);
  // In `--input a b JOB`, the list has taken every word.
  if (JobRequest& request = options.request; request.job.empty() && request.inputs.size() > 1) {
    request.job = request.inputs.back();
    request.inputs.pop_back();
  }
  if (const absl::Status checked = options.cluster.Check(line); !checked.ok()) {
    PrintError(checked);
    exit(kUsageExitStatus);
  }
  return options;
}

absl::Status SubmitOptions::CheckJob() const {
  if (request.inputs.empty())
    return Invalid("{} has nothing to read; add --input PATH", request.job);
  if (!request.output.empty()) return absl::OkStatus();
  if (json) return Invalid("--json needs --output DIR, since the summary takes standard output");
  if (request.detach) return Invalid("--detach needs --output DIR");
  if (request.spec.overwrite()) return Invalid("--overwrite needs --output DIR");
  if (request.spec.settings().compression() != pb::TaskSettings::NONE && isatty(STDOUT_FILENO)) {
    return Invalid("--compress would garble the terminal; add --output DIR, or redirect to a file");
  }
  return absl::OkStatus();
}

}  // namespace millrace
