// Hadoop Streaming as a job: its Map and Reduce pass records through other programs. The client
// turns Hadoop's flags into these parameters; docs/from-hadoop.md is the guide.

#include <mr/job.h>
#include <mr/sort_buffer.h>

#include <optional>

#include "jobs/streaming/aggregate.h"
#include "jobs/streaming/command.h"
#include "jobs/streaming/environment.h"
#include "jobs/streaming/settings.h"
#include "jobs/streaming/task_folder.h"

namespace millrace::streaming {
namespace {

// Each buffer costs a combiner's start, which may be an interpreter's. Without that cost, one that
// fits the cache is better.
constexpr size_t kBufferForCommand = 64 << 20;
constexpr size_t kBufferForAggregate = 16 << 20;

// The value of a combiner's line that is all key, and is passed on with no separator added. No
// line holds a line end.
constexpr std::string_view kNoValue = "\n";

class Streaming {
 public:
  using Key = std::string_view;
  using Value = std::string_view;
  using Emitter = mr::Emitter<Streaming>;
  static constexpr bool kOpenSideFiles = true;
  static constexpr bool kSortBuffer = true;

  void BeginMap(Emitter& out) {
    Prepare();
    if (shuffled_ && settings_.aggregate) uncombined_.emplace(kBufferForAggregate);
    if (shuffled_ && !settings_.combiner.empty()) uncombined_.emplace(kBufferForCommand);
    if (settings_.mapper.empty() || !mr::HasCurrentFile()) return;
    command_.emplace("mapper", settings_.mapper, surroundings_,
                     [this, &out](std::string_view lines) {
                       ForEachLine(lines, [&](std::string_view line) {
                         Collect(settings_.map_output_cut.Apply(line), out);
                       });
                     });
  }

  void Map(std::string_view line, Emitter& out) {
    if (command_ && !settings_.mapper_reads_keys &&
        settings_.input_format != InputFormat::kKeyValue) {
      return command_->Feed(line);
    }
    const KeyValue record = settings_.input_format == InputFormat::kKeyValue
                                ? settings_.input_cut.Apply(line)
                                : KeyValue{OffsetKey(), line};
    if (!command_) return Collect(record, out);
    if (!settings_.mapper_reads_keys) return command_->Feed(record.value);
    command_->Feed(record.key, std::string_view(settings_.map_input_separator), record.value);
  }

  void EndMap(Emitter& out) {
    if (command_) command_->Finish();
    if (uncombined_) RunCombiner(out);
  }

  int Partition(Key key, int reducers) const {
    return (Hash(Decode(key)) & INT32_MAX) % static_cast<uint32_t>(reducers);
  }

  void Reduce(Key encoded, mr::Values<Value>& values, mr::Output& out) {
    const Key key = Decode(encoded);
    if (settings_.aggregate) {
      Aggregate total(key);
      for (const Value value : values) total.Add(value);
      Write(total.id(), total.Result(), out);
    } else if (settings_.reducer.empty()) {
      for (const Value value : values) Write(key, value, out);
    } else {
      if (!command_) StartReducer(out);  // Hadoop keeps nothing from one that has no input.
      for (const Value value : values) Feed(*command_, key, value);
    }
  }

  void EndReduce() {
    if (command_) command_->Finish();
  }

  MR_INLINE void Write(Key key, Value value, mr::Output& out) const {
    if (IsNoValue(value)) return out.Write(key);
    out.WriteRaw(key, settings_.output_separator, value, '\n');
  }

 private:
  void Prepare() {
    shuffled_ = mr::Task().reducers != 0;
    surroundings_.environment = MakeEnvironment(settings_, ParseAssignments(*environment_));
    FillTaskFolder(ParseAssignments(*files_), ParseAssignments(*archives_), surroundings_);
  }

  // A file's first line is at 0, even behind a byte-order mark.
  Key OffsetKey() {
    const bool starts_file = offset_.empty() && mr::CurrentFile().offset() == 0;
    return offset_ = std::to_string(starts_file ? 0 : mr::CurrentOffset());
  }

  MR_INLINE Key Encode(Key key, std::string& buffer) const {
    return settings_.order && shuffled_ ? settings_.order->Encode(key, buffer) : key;
  }
  MR_INLINE Key Decode(Key key) const { return settings_.order ? KeyFields::Decode(key) : key; }

  MR_INLINE bool IsNoValue(Value value) const {
    return value.size() == 1 && value[0] == kNoValue[0] && !settings_.combiner.empty();
  }

  MR_INLINE uint32_t Hash(Key key) const {
    switch (settings_.partitioning) {
      case Partitioning::kKeyFields:
        return settings_.partition_fields->Hash(key);
      case Partitioning::kJavaString:
        return HashAsJavaString(key);
      case Partitioning::kOffset:
        return ParseNumber<uint64_t>(key).value_or(0);
      default:
        return HashBytes(key);
    }
  }

  // Takes one record of the map's output.
  MR_INLINE void Collect(KeyValue record, Emitter& out) {
    const Key key = Encode(record.key, collected_key_);
    if (uncombined_) {
      if (uncombined_->Add(key, record.value)) return;
      RunCombiner(out);
      if (uncombined_->Add(key, record.value)) return;
    }
    out.Emit(key, record.value);
  }

  [[gnu::noinline]] void RunCombiner(Emitter& out) {
    const int64_t given = uncombined_->size();
    if (given == 0) return;
    int64_t kept = 0;
    const auto emit = [&](Key key, Value value) {
      out.Emit(Encode(key, combined_key_), value);
      ++kept;
    };
    settings_.aggregate ? CombineByAggregate(emit) : CombineByCommand(emit);
    out.CountCombinedAway(given - kept);
    mr::Counter("Map-Reduce Framework,Combine input records") += given;
    mr::Counter("Map-Reduce Framework,Combine output records") += kept;
  }

  void CombineByAggregate(const auto& emit) {
    std::optional<Aggregate> total;
    const auto end_key = [&] {
      if (total) total->ForEachPartial([&](Value value) { emit(total->key(), value); });
    };
    uncombined_->Drain([&](Key key, Value value) {
      if (!total || Decode(key) != total->key()) {
        end_key();
        total.emplace(Decode(key));
      }
      total->Add(value);
    });
    end_key();
  }

  void CombineByCommand(const auto& emit) {
    const auto take = [&](std::string_view line) {
      const auto [key, value] = settings_.combine_output_cut.Apply(line);
      const bool all_key =
          key.size() == line.size() && settings_.reduce_output_cut.Find(line) != line.npos;
      emit(key, all_key ? kNoValue : value);
    };
    Command combiner("combiner", settings_.combiner, surroundings_,
                     [&](std::string_view lines) { ForEachLine(lines, take); });
    uncombined_->Drain([&](Key key, Value value) { Feed(combiner, Decode(key), value); });
    combiner.Finish();
  }

  MR_COLD void StartReducer(mr::Output& out) {
    Prepare();
    command_.emplace("reducer", settings_.reducer, surroundings_,
                     [this, out](std::string_view lines) { WriteLines(lines, out); });
  }

  void WriteLines(std::string_view lines, mr::Output out) const {
    ForEachLine(lines, [&](std::string_view line) {
      const auto [key, value] = settings_.reduce_output_cut.Apply(line);
      Write(key, value, out);
    });
  }

  MR_INLINE void Feed(Command& reducer, Key key, Value value) const {
    if (IsNoValue(value)) return reducer.Feed(key);
    reducer.Feed(key, std::string_view(settings_.reduce_input_separator), value);
  }

  using Text = mr::Param<std::string>;
  Text mapper_{"mapper", "The command that maps, as -mapper gives it.", ""};
  Text combiner_{"combiner", "The command that combines, as -combiner gives it.", ""};
  Text reducer_{"reducer", "The command that reduces, or `aggregate`, as -reducer gives it.", ""};
  Text properties_{"properties", "Hadoop's properties, as lines of NAME=VALUE.", ""};
  Text environment_{"environment", "The commands' variables, as lines of NAME=VALUE.", ""};
  Text files_{"files", "Where side files go in a task's folder, as lines of PATH=NAME.", ""};
  Text archives_{"archives", "The same, for side files that are unpacked.", ""};

  const Settings settings_{*mapper_, *combiner_, *reducer_, {ParseAssignments(*properties_)}};
  Surroundings surroundings_{settings_};
  bool shuffled_ = true;
  std::optional<Command> command_;  // The mapper or the reducer.
  std::optional<mr::SortBuffer> uncombined_;
  // Room for keys that are made here.
  std::string offset_;
  std::string collected_key_;
  std::string combined_key_;
};

}  // namespace
}  // namespace millrace::streaming

MR_JOB(millrace::streaming::Streaming, "streaming",
       "Runs a Hadoop Streaming job; see `mr-submit streaming --help`.");
