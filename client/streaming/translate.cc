#include "client/streaming/translate.h"

#include <absl/strings/str_join.h>
#include <mr/task.h>

#include <algorithm>

#include "client/streaming/properties.h"
#include "client/streaming/shipment.h"
#include "common/limits.h"
#include "common/storage/operations.h"
#include "common/storage/path.h"

namespace millrace::streaming {
namespace {

// Hadoop's default block, which is the most that it gives a map unless told.
constexpr uint64_t kBlockSize = 128 << 20;
constexpr int64_t kYearMs = int64_t{365} * 24 * 3600 * 1000;
// Linux refuses to start a program that has a much longer variable.
constexpr size_t kMaxInputListSize = 32 << 10;

class Translation {
 public:
  Translation(const HadoopFlags& flags, Properties properties, std::string default_fs,
              JobRequest& request)
      : flags_(flags),
        default_fs_(std::move(default_fs)),
        request_(request),
        spec_(request.spec),
        settings_(Command("mapper"), Command("combiner"), Command("reducer"),
                  std::move(properties)) {}

  absl::Status Run() {
    RETURN_IF_ERROR(RefuseWhatIsLacking(properties()));
    RETURN_IF_ERROR(SetInput());
    SetOutput();
    SetTasks();
    RETURN_IF_ERROR(Ship());
    return SetParams();
  }

  const Properties& properties() const { return settings_.properties; }

 private:
  // The command that a failed job's page offers has parameters in place of flags.
  std::string Command(const std::string& role) const {
    const auto& params = spec_.settings().params();
    return flags_.Last(role).value_or(params.contains(role) ? params.at(role) : "");
  }

  absl::Status SetInput() {
    for (const std::string& path : SplitPathLists(flags_.All("input")))
      request_.inputs.push_back(path);
    if (request_.inputs.empty()) return Invalid("streaming has nothing to read; add -input PATH");
    pb::InputOptions& input = *spec_.mutable_settings()->mutable_input();
    if (properties().Flag("mapreduce.input.fileinputformat.input.dir.recursive", false)) {
      input.set_recursive(true);
    }
    const std::string delimiter = properties().Text("textinputformat.record.delimiter");
    if (input.record_delimiter().empty()) input.set_record_delimiter(delimiter);

    spec_.set_one_file_per_split(true);  // A mapper is told its file once, when it starts.
    if (settings_.input_format == InputFormat::kNLine) {
      const int64_t lines = properties().Count("mapreduce.input.lineinputformat.linespermap", 1);
      spec_.set_lines_per_split(std::max<int64_t>(lines, 1));
    } else if (spec_.split_size() == 0) {
      spec_.set_split_size(SplitSize());
    }
    return absl::OkStatus();
  }

  // Hadoop's rule, if the job asks for a number of maps or a least size. Otherwise 0.
  uint64_t SplitSize() const {
    const uint64_t least =
        properties().Count("mapreduce.input.fileinputformat.split.minsize", 0, INT64_MAX);
    const uint64_t maps = properties().Count("mapreduce.job.maps", 0);
    if (least <= 1 && maps == 0) return 0;
    const std::optional<uint64_t> size = InputSize();
    const uint64_t wanted = maps == 0 ? 2 : maps;
    return std::max(least, size ? std::min(*size / wanted + 1, kBlockSize) : kBlockSize);
  }

  // Nothing if this machine cannot see the input, as the cluster still may.
  std::optional<uint64_t> InputSize() const {
    uint64_t size = 0;
    for (const std::string& input : request_.inputs) {
      const absl::StatusOr<std::string> path = QualifyPath(input, default_fs_);
      if (!path.ok()) return std::nullopt;
      const auto files = ListFiles(*path, spec_.settings().input().recursive());
      if (!files.ok()) return std::nullopt;
      for (const FileInfo& file : *files) size += file.is_folder ? 0 : file.size;
    }
    return size;
  }

  void SetOutput() {
    if (request_.output.empty()) request_.output = flags_.Last("output").value_or("");
    properties().Class("mapred.output.format.class", {"TextOutputFormat"});
    pb::TaskSettings& settings = *spec_.mutable_settings();
    settings.set_plain_part_names(true);
    settings.set_lazy_output(flags_.Has("lazyOutput"));
    if (settings.compression() != pb::TaskSettings::NONE ||
        !properties().Flag("mapreduce.output.fileoutputformat.compress", false)) {
      return;
    }
    const bool gzip =
        properties().Class("mapreduce.output.fileoutputformat.compress.codec",
                           {"GzipCodec", "ZStandardCodec"}, "DefaultCodec") == "GzipCodec";
    settings.set_compression(gzip ? pb::TaskSettings::GZIP : pb::TaskSettings::ZSTD);
  }

  void SetTasks() {
    const Properties& given = properties();
    request_.detach |= flags_.Has("background");
    const int64_t reducers = given.Count("mapreduce.job.reduces", 1, limits::kMaxReducers);
    if (!spec_.has_reducers()) spec_.set_reducers(reducers);
    if (Command("reducer") == "NONE") spec_.set_reducers(0);
    if (spec_.label().empty())
      spec_.set_label(given.Text("mapreduce.job.name").substr(0, limits::kMaxLabelSize));
    if (spec_.max_attempts() == 0) {
      const int64_t most = std::max(given.Count("mapreduce.map.maxattempts", 0),
                                    given.Count("mapreduce.reduce.maxattempts", 0));
      spec_.set_max_attempts(std::min<int64_t>(most, limits::kMaxAttempts));
    }
    if (spec_.task_timeout_ms() == 0 && given.Has("mapreduce.task.timeout")) {
      const int64_t timeout = given.Count("mapreduce.task.timeout", 0, INT64_MAX);
      spec_.set_task_timeout_ms(timeout == 0 ? kYearMs : std::min(timeout, kYearMs));
    }
    for (const char* name : {"mapreduce.map.speculative", "mapreduce.reduce.speculative"}) {
      if (!given.Flag(name, true)) spec_.set_no_backups(true);
    }
  }

  absl::Status Ship() {
    const auto& params = spec_.settings().params();
    if (params.contains("files") || params.contains("archives")) return absl::OkStatus();
    for (const auto& [name, typed] : request_.side_files) {
      ASSIGN_OR_RETURN(const std::string source, QualifyPath(typed));
      RETURN_IF_ERROR(shipment_.Add(source, name));
    }
    for (const std::string& item : flags_.All("file")) RETURN_IF_ERROR(shipment_.AddFiles(item));
    for (const auto& [kind, add] :
         {std::pair("files", &Shipment::AddFiles), {"archives", &Shipment::AddArchives}}) {
      for (const std::string& item : SplitPathLists(flags_.All(kind))) {
        RETURN_IF_ERROR((shipment_.*add)(item, ""));
      }
      const std::string cached = properties().Text(fmt::format("mapreduce.job.cache.{}", kind));
      for (const std::string& item : SplitPathLists({cached})) {
        RETURN_IF_ERROR((shipment_.*add)(item, default_fs_));
      }
    }
    request_.side_files = shipment_.side_files();
    return absl::OkStatus();
  }

  absl::Status SetParams() {
    Assignments variables;
    for (const std::string& assignment : flags_.All("cmdenv")) {
      const auto [name, value] = Cut{"="}.Apply(assignment);
      if (name == assignment)
        return Invalid("write -cmdenv NAME=VALUE, not -cmdenv {}", assignment);
      variables[std::string(name)] = value;
    }
    auto& params = *spec_.mutable_settings()->mutable_params();
    for (const char* role : {"mapper", "combiner", "reducer"}) {
      const std::string command = shipment_.Localize(Command(role));
      if (!command.empty()) params[role] = command;
    }
    const auto add = [&](const char* name, const Assignments& lines) {
      if (!lines.empty()) params.insert({name, PrintAssignments(lines)});
    };
    add("properties", PropertiesForTasks(WithPaths()));
    add("environment", variables);
    add("files", shipment_.files());
    add("archives", shipment_.archives());
    return absl::OkStatus();
  }

  Properties WithPaths() const {
    const auto as_url = [&](std::string* to, const std::string& typed) {
      const std::string path = QualifyPath(typed, default_fs_).value_or("");
      to->append(path.starts_with('/') ? "file:" : "").append(path);
    };
    Properties all = properties();
    as_url(&(all.values["mapreduce.output.fileoutputformat.outputdir"] = ""), request_.output);
    const std::string inputs = absl::StrJoin(request_.inputs, ",", as_url);
    if (inputs.size() <= kMaxInputListSize)
      all.values["mapreduce.input.fileinputformat.inputdir"] = inputs;
    return all;
  }

  const HadoopFlags& flags_;
  const std::string default_fs_;
  JobRequest& request_;
  pb::JobSpec& spec_;
  const Settings settings_;
  Shipment shipment_;
};

}  // namespace

absl::Status Translate(const HadoopFlags& flags, const HadoopConfiguration& site,
                       std::string& default_fs, JobRequest& request) try {
  ASSIGN_OR_RETURN(Properties properties, GatherProperties(site, flags));
  default_fs = DefaultFileSystem(properties, default_fs);
  Translation translation(flags, std::move(properties), default_fs, request);
  RETURN_IF_ERROR(translation.Run());

  std::vector<std::string> ignored = flags.Ignored();
  for (const std::string& name : IgnoredProperties(translation.properties(), site))
    ignored.push_back(name);
  if (!ignored.empty()) {
    request.notes.push_back("These have no effect on this job in Millrace: " +
                            absl::StrJoin(ignored, ", "));
  }
  return absl::OkStatus();
} catch (const mr::Error& error) {
  return Invalid("{}", error.reason);
}

std::string DefaultFileSystem(const Properties& properties, const std::string& fallback) {
  const std::string given(Trim(properties.Text("fs.defaultFS")));
  if (given.empty()) return fallback;
  if (given == "local" || given.starts_with("file:")) return "file:///";
  return IsUrl(given) ? given : "hdfs://" + given;
}

}  // namespace millrace::streaming
