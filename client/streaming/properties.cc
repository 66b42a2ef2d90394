#include "client/streaming/properties.h"

#include <algorithm>
#include <span>

namespace millrace::streaming {
namespace {

struct Renaming {
  std::string_view from;
  std::string_view to;
};

constexpr Renaming kOldNames[] = {
    {"fs.default.name", "fs.defaultFS"},
    {"key.value.separator.in.input.line",
     "mapreduce.input.keyvaluelinerecordreader.key.value.separator"},
    {"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
    {"mapred.cache.archives", "mapreduce.job.cache.archives"},
    {"mapred.cache.files", "mapreduce.job.cache.files"},
    {"mapred.input.dir", "mapreduce.input.fileinputformat.inputdir"},
    {"mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"},
    {"mapred.input.pathFilter.class", "mapreduce.input.pathFilter.class"},
    {"mapred.job.name", "mapreduce.job.name"},
    {"mapred.line.input.format.linespermap", "mapreduce.input.lineinputformat.linespermap"},
    {"mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength"},
    {"mapred.map.max.attempts", "mapreduce.map.maxattempts"},
    {"mapred.map.tasks", "mapreduce.job.maps"},
    {"mapred.map.tasks.speculative.execution", "mapreduce.map.speculative"},
    {"mapred.max.map.failures.percent", "mapreduce.map.failures.maxpercent"},
    {"mapred.max.reduce.failures.percent", "mapreduce.reduce.failures.maxpercent"},
    {"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
    {"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
    {"mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"},
    {"mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir"},
    {"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
    {"mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"},
    {"mapred.reduce.max.attempts", "mapreduce.reduce.maxattempts"},
    {"mapred.reduce.tasks", "mapreduce.job.reduces"},
    {"mapred.reduce.tasks.speculative.execution", "mapreduce.reduce.speculative"},
    {"mapred.skip.map.max.skip.records", "mapreduce.map.skip.maxrecords"},
    {"mapred.skip.reduce.max.skip.groups", "mapreduce.reduce.skip.maxgroups"},
    {"mapred.task.timeout", "mapreduce.task.timeout"},
    {"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
    {"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
    {"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
};

constexpr Renaming kFlagsThatSetOne[] = {
    {"fs", "fs.defaultFS"},
    {"inputformat", "mapred.input.format.class"},
    {"inputreader", "stream.recordreader.class"},
    {"io", "stream.map.input"},
    {"numReduceTasks", "mapreduce.job.reduces"},
    {"outputformat", "mapred.output.format.class"},
    {"partitioner", "mapred.partitioner.class"},
};

struct Lacking {
  std::string_view name;
  std::string_view harmless_value;
  std::string_view advice;
};

constexpr std::string_view kTextOnly = "commands read and print lines of text, so -io must be text";
constexpr std::string_view kAllOrNothing = "a job succeeds only if every record is processed";
constexpr std::string_view kS3 =
    "S3 is set up by the AWS_* variables of the master and the workers";
constexpr std::string_view kNoJava = "Java classes are not run";

constexpr Lacking kLacking[] = {
    {"aggregate.max.num.unique.values", "", "UniqValueCount counts every value"},
    {"fs.s3a.access.key", "", kS3},
    {"fs.s3a.endpoint", "", kS3},
    {"fs.s3a.secret.key", "", kS3},
    {"mapred.combiner.class", "", kNoJava},
    {"mapred.mapper.class", "", kNoJava},
    {"mapred.output.committer.class", "", kNoJava},
    {"mapred.reducer.class", "", kNoJava},
    {"mapreduce.fileoutputcommitter.marksuccessfuljobs", "true", "_SUCCESS is always written"},
    {"mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", "false",
     "name the files with a glob"},
    {"mapreduce.input.linerecordreader.line.maxlength", "2147483647", "no long line is skipped"},
    {"mapreduce.input.pathFilter.class", "", "name the files with a glob"},
    {"mapreduce.job.combiner.group.comparator.class", "", kNoJava},
    {"mapreduce.job.output.group.comparator.class", "", "a reducer's command finds its own groups"},
    {"mapreduce.map.failures.maxpercent", "0", kAllOrNothing},
    {"mapreduce.map.skip.maxrecords", "0", kAllOrNothing},
    {"mapreduce.reduce.failures.maxpercent", "0", kAllOrNothing},
    {"mapreduce.reduce.skip.maxgroups", "0", kAllOrNothing},
    {"stream.addenvironment", "", "use -cmdenv"},
    {"stream.combine.streamprocessor", "", "use -combiner"},
    {"stream.map.input", "text", kTextOnly},
    {"stream.map.output", "text", kTextOnly},
    {"stream.map.streamprocessor", "", "use -mapper"},
    {"stream.recordreader.class", "",
     "in place of -inputreader, try textinputformat.record.delimiter"},
    {"stream.reduce.input", "text", kTextOnly},
    {"stream.reduce.output", "text", kTextOnly},
    {"stream.reduce.streamprocessor", "", "use -reducer"},
};

constexpr std::string_view kClusterPrefixes[] = {"dfs.", "fs.",  "ha.",  "hadoop.",
                                                 "ipc.", "ssl.", "yarn."};
constexpr std::string_view kJobPrefixes[] = {"io.", "mapred.", "mapreduce.", "stream."};

bool HasPrefix(std::string_view name, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

std::string PresentName(std::string_view name) {
  const Renaming* const old = std::ranges::find(kOldNames, name, &Renaming::from);
  return std::string(old == std::end(kOldNames) ? name : old->to);
}

// A reference may use either name, so both are set.
void Set(HadoopConfiguration& all, std::string_view name, const std::string& value) {
  all.Set(std::string(name), value);
  all.Set(PresentName(name), value);
}

void Overlay(HadoopConfiguration& all, const HadoopConfiguration& layer) {
  for (const auto& [name, value] : layer.properties()) Set(all, name, value);
}

}  // namespace

absl::StatusOr<Properties> GatherProperties(const HadoopConfiguration& site,
                                            const HadoopFlags& flags) {
  HadoopConfiguration all;
  Overlay(all, site);
  for (const std::string& path : flags.All("conf")) {
    HadoopConfiguration file;
    RETURN_IF_ERROR(file.Read(path));
    Overlay(all, file);
  }
  for (const std::string& assignment : flags.All("D")) {
    const auto [name, value] = Cut{"="}.Apply(assignment);
    if (name == assignment) return Invalid("write -D NAME=VALUE, not -D {}", assignment);
    Set(all, Trim(name), std::string(value));
  }
  for (const auto& [flag, name] : kFlagsThatSetOne) {
    if (const auto value = flags.Last(std::string(flag))) Set(all, name, *value);
  }
  Properties properties;
  for (const auto& [name, unexpanded] : all.properties()) {
    if (name == PresentName(name)) properties.values[name] = all.GetUntrimmed(name);
  }
  return properties;
}

absl::Status RefuseWhatIsLacking(const Properties& properties) {
  for (const auto& [name, harmless_value, advice] : kLacking) {
    if (Trim(properties.Text(std::string(name), harmless_value)) == harmless_value) continue;
    return Invalid("{} would change the results, and Millrace does not have it: {}", name, advice);
  }
  return absl::OkStatus();
}

std::vector<std::string> IgnoredProperties(const Properties& properties,
                                           const HadoopConfiguration& site) {
  HadoopConfiguration usual;
  Overlay(usual, site);
  std::vector<std::string> ignored;
  for (const auto& [name, value] : properties.values) {
    if (properties.heeded.contains(name) || usual.GetUntrimmed(name) == value) continue;
    if (HasPrefix(name, kClusterPrefixes) || HasPrefix(name, kJobPrefixes)) ignored.push_back(name);
  }
  return ignored;
}

Assignments PropertiesForTasks(const Properties& properties) {
  Assignments told = properties.values;
  std::erase_if(told, [](const auto& entry) { return HasPrefix(entry.first, kClusterPrefixes); });
  for (const auto& [old, present] : kOldNames) {
    const auto found = told.find(std::string(present));
    if (found != told.end()) told.emplace(old, found->second);
  }
  return told;
}

}  // namespace millrace::streaming
