#include "worker/engine/execution.h"

#include <absl/time/clock.h>

#include "common/counters.h"
#include "common/text.h"
#include "worker/engine/map_output.h"

namespace millrace {
namespace {

namespace abi = mr::abi;

constexpr int kMaxNotes = 10;
constexpr size_t kMaxMessageSize = 16 << 10;
constexpr size_t kMaxNoteSize = 500;
// Reading's part in a map's progress; the last sort is the rest.
constexpr double kReadShare = 0.97;

// A method of Execution as a plain function.
template <auto kMethod, class... Args>
auto Forward(void* self, Args... args) noexcept {
  return (static_cast<Execution*>(self)->*kMethod)(args...);
}
template <auto kMethod, class Result, class... Args>
void Bind(Result (*&slot)(void*, Args...)) {
  slot = Forward<kMethod, Args...>;
}

}  // namespace

Execution::Execution(const pb::Task& task, const abi::Plugin& plugin, std::span<char> memory,
                     Fetcher& fetcher, Meter& meter)
    : task_(task),
      plugin_(plugin),
      memory_(memory),
      fetcher_(fetcher),
      meter_(meter),
      start_(absl::Now()),
      services_(task),
      outputs_(task) {}

pb::TaskResult Execution::Run() {
  BindHost();
  if (Check(Prepare())) plugin_.run(&host_);
  if (status_.ok()) Check(outputs_.Close(result_));
  Report();
  return std::move(result_);
}

void Execution::BindHost() {
  const pb::InputOptions& input = task_.settings().input();
  host_ = {.self = this,
           .job_id = std::string_view(task_.job_id()),
           .scratch_folder = std::string_view(task_.local().scratch_dir()),
           .is_reduce = task_.stage() == pb::REDUCE,
           .index = task_.index(),
           .attempt = task_.attempt_number(),
           .maps = task_.maps(),
           .reducers = task_.reducers(),
           .input = {.separator = std::string_view(input.separator()),
                     .decimal_mark = std::string_view(input.decimal_mark()),
                     .header = input.has_header() ? int64_t{input.header()} : -1,
                     .multiline = input.multiline()},
           .position = meter_.position_cell()};
  Bind<&Execution::NextFile>(host_.next_file);
  Bind<&Execution::ReadHead>(host_.read_head);
  Bind<&Execution::NextBlock>(host_.next_block);
  Bind<&Execution::EndMap>(host_.end_map);
  Bind<&Execution::NextBatch>(host_.next_batch);
  Bind<&Execution::HottestKey>(host_.hottest_key);
  Bind<&Execution::OpenOutput>(host_.open_output);
  Bind<&Execution::Refill>(host_.refill);
  Bind<&Execution::Param>(host_.param);
  Bind<&Execution::SideFile>(host_.side_file);
  Bind<&Execution::Counter>(host_.counter);
  Bind<&Execution::CompilePattern>(host_.compile_pattern);
  Bind<&Execution::Note>(host_.note);
  Bind<&Execution::SetStatus>(host_.set_status);
  Bind<&Execution::Fault>(host_.fault);
  host_.sort = [](const char** records, size_t count, uint64_t* scratch) {
    Sorter(Layout{}).Sort({records, count}, scratch);
  };
  host_.match = [](void* pattern, abi::Bytes text, abi::Bytes* groups, size_t count) {
    return static_cast<Pattern*>(pattern)->Search(text, {groups, count});
  };
}

absl::Status Execution::Prepare() {
  meter_.SetStatus("");
  meter_.Set(host_.is_reduce ? pb::SHUFFLING : pb::MAPPING, 0);
  if (!host_.is_reduce) return PrepareMap();
  RETURN_IF_ERROR(partition_.emplace(task_, plugin_.layout, memory_, meter_).Gather(fetcher_));
  host_.first_rank = partition_->records_before() + 1;
  EndFirstPhase();
  return absl::OkStatus();
}

absl::Status Execution::PrepareMap() {
  const pb::InputOptions& options = task_.settings().input();
  if (task_.stage() == pb::SAMPLE) {
    sample_ = PlanSample(task_);
    split_.emplace(sample_.split, options, plugin_.record_size, sample_.bytes);
    sink_ = std::make_unique<Sampler>(plugin_.layout, task_.reducers(), [this] {
      return sample_.positions.empty() ? 0 : sample_.positions[split_->piece_index()];
    });
  } else {
    split_.emplace(task_.splits(0), options, plugin_.record_size);
    if (task_.reducers() == 0) return absl::OkStatus();
    // The combiner's table absorbs most records, so it gets most of the memory.
    host_.workspace = memory_.data();
    host_.workspace_size = memory_.size() / 256 *
                           (plugin_.combines  ? 192
                            : plugin_.buffers ? 64
                                              : 0);
    ASSIGN_OR_RETURN(sink_, MapOutput::Create(
                                task_, plugin_, memory_.subspan(host_.workspace_size),
                                [this] { return split_->fraction_read(); }, meter_));
  }
  host_.emitted = &sink_->window();
  return absl::OkStatus();
}

void Execution::EndFirstPhase() {
  result_.set_first_phase_ms(absl::ToInt64Milliseconds(absl::Now() - start_));
}

void Execution::Report() {
  if (!status_.ok()) {
    pb::Failure& failure = *result_.mutable_failure();
    failure.set_message(Message(status_));
    if (absl::IsInvalidArgument(status_)) failure.set_kind(pb::Failure::FATAL);
    if (partition_ && !partition_->lost_maps().empty()) {
      failure.set_kind(pb::Failure::MAP_LOST);
      for (const uint32_t map : partition_->lost_maps()) failure.add_lost_maps(map);
    }
  }
  if (task_.stage() == pb::SAMPLE) {
    result_.clear_counters();
    result_.clear_notes();
    return;
  }
  services_.Report(result_);
  if (partition_) partition_->Report(result_);
  if (split_) {
    auto& counts = *result_.mutable_counters();
    counts[counters::kMapInputRecords] = split_->records_read();
    counts[counters::kMapInputBytes] = split_->bytes_read();
    counts[counters::kBadRecords] = result_.bad_records_size();
    if (sink_ == nullptr) EndFirstPhase();
  }
}

const abi::File* Execution::NextFile() {
  const abi::File* const file = status_.ok() ? ValueOrEmpty(split_->NextPiece()) : nullptr;
  in_piece_ = file != nullptr;
  return file;
}

bool Execution::ReadHead(abi::Head* head) {
  *head = ValueOrEmpty(split_->ReadHead());
  return status_.ok();
}

bool Execution::NextBlock(abi::Block* block) {
  meter_.ResetPosition();
  *block = status_.ok() ? ValueOrEmpty(split_->NextBlock()) : abi::Block();
  meter_.Set(pb::MAPPING, kReadShare * split_->fraction_read());
  const bool lines = block->count != 0 && plugin_.record_size == 0 &&
                     task_.settings().input().record_delimiter().empty();
  services_.EnterBlock(lines ? std::string_view(block->text, block->ends[block->count - 1])
                             : std::string_view());
  return block->count != 0;
}

bool Execution::EndMap(uint64_t emit_calls) {
  (*result_.mutable_counters())[counters::kMapOutputRecords] = emit_calls;
  if (sink_ == nullptr || !status_.ok()) return status_.ok();
  EndFirstPhase();
  meter_.Set(pb::SORTING, kReadShare);
  return Check(sink_->Finish(result_));
}

abi::Batch Execution::NextBatch() {
  meter_.ResetPosition();
  batch_ = {};
  if (status_.ok()) batch_ = ValueOrEmpty(partition_->Next());
  return {batch_.data(), batch_.size()};
}

void Execution::HottestKey(abi::Bytes text, uint64_t records) {
  result_.set_hottest_key(PrintableLine(text));
  result_.set_hottest_key_records(records);
}

abi::Window* Execution::OpenOutput(abi::Bytes name) { return ValueOrEmpty(outputs_.Open(name)); }

bool Execution::Refill(abi::Window* window, size_t needed) {
  meter_.Step();
  if (!status_.ok()) return false;
  if (needed > kMaxEmittedSize) {
    return Check(Invalid("{}", WithContext(fmt::format("the job made a record of more than {}",
                                                       FormatBytes(kMaxEmittedSize)))));
  }
  return Check(window == host_.emitted ? sink_->Refill(needed) : outputs_.Refill(window, needed));
}

bool Execution::Param(abi::Bytes name, abi::Bytes* value) {
  const auto given = task_.settings().params().find(std::string(name));
  if (given == task_.settings().params().end()) return false;
  *value = std::string_view(given->second);
  return true;
}

bool Execution::SideFile(abi::Bytes name, abi::File* file, abi::Head* lines) {
  return Check(services_.FindSideFile(name, *file, lines));
}

int64_t* Execution::Counter(abi::Bytes name) { return ValueOrEmpty(services_.Counter(name)); }

void* Execution::CompilePattern(abi::Bytes pattern) {
  return ValueOrEmpty(services_.CompilePattern(pattern));
}

void Execution::Note(abi::Bytes text) {
  if (result_.notes_size() < kMaxNotes) result_.add_notes(PrintableLine(text, kMaxNoteSize));
}

void Execution::SetStatus(abi::Bytes text) { meter_.SetStatus(PrintableLine(text)); }

bool Execution::Fault(abi::Fault fault, abi::Bytes message) {
  const std::string_view text = std::string_view(message).substr(0, kMaxMessageSize);
  if (!status_.ok()) return false;
  switch (fault) {
    case abi::Fault::kAttempt:
      result_.set_spent(true);
      return Check(Unavailable("{}", WithContext(text)));
    case abi::Fault::kJob:
      return Check(Invalid("{}", text));
    default:
      return BadRecord(text, fault == abi::Fault::kBadRecord);
  }
}

bool Execution::BadRecord(std::string_view reason, bool may_skip) {
  const std::optional<CurrentRecord> record = current_record();
  if (!record || !split_) {
    if (in_piece_) return Check(Invalid("{}: {}", std::string_view(split_->file().path), reason));
    return Check(Invalid("{}", WithContext(reason)));
  }
  if (task_.stage() == pb::SAMPLE) return true;  // The map that owns it will say so.
  std::string report = fmt::format("{}: {}: {}", split_->Locate(meter_.position()), reason,
                                   PrintableLine(record->text));
  const uint32_t allowed = task_.settings().skip_bad_records();
  if (!may_skip || allowed == 0) return Check(Invalid("{}", report));
  if (static_cast<uint32_t>(result_.bad_records_size()) == allowed) {
    return Check(Invalid("{}\nThat is more bad records than --skip-bad-records {} allows.", report,
                         allowed));
  }
  result_.add_bad_records(std::move(report));
  return true;
}

std::string Execution::WithContext(std::string_view message) {
  const std::optional<CurrentRecord> record = current_record();
  if (!record) return std::string(message);
  return fmt::format("{}\nIt was on {}: {}", message,
                     split_ ? split_->Locate(meter_.position()) : "the key",
                     PrintableLine(record->text));
}

std::optional<Execution::CurrentRecord> Execution::current_record() const {
  const size_t i = meter_.position();
  if (i < batch_.size()) return CurrentRecord{abi::ParseRecord(batch_[i], plugin_.layout).key()};
  if (!split_ || i >= split_->block().count) return std::nullopt;
  const abi::Block& block = split_->block();
  return CurrentRecord{{block.text + block.starts[i], block.text + block.ends[i]},
                       split_->file().path,
                       block.offset + block.starts[i]};
}

}  // namespace millrace
