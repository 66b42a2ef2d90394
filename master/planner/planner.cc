#include "master/planner/planner.h"

#include <algorithm>
#include <bit>
#include <map>

#include "common/input_format.h"
#include "common/limits.h"
#include "common/storage/concurrently.h"
#include "common/storage/path.h"
#include "common/text.h"
#include "master/planner/input.h"
#include "master/planner/splits.h"

namespace millrace {
namespace {

// The size alone decides, so that a job's parts are the same on any cluster.
uint32_t DefaultReducers(uint64_t input_size) {
  constexpr uint64_t kOneReducerBelow = 64 << 20;
  constexpr uint64_t kInputPerReducer = 256 << 20;
  if (input_size < kOneReducerBelow) return 1;
  return std::clamp<uint64_t>(std::bit_ceil((input_size - 1) / kInputPerReducer + 1), 2, 1024);
}

absl::Status CheckReducers(const pb::JobSpec& spec, const pb::JobInfo& info) {
  if (!spec.has_reducers()) return absl::OkStatus();
  if (info.map_only() && spec.reducers() != 0) {
    return Invalid("{} has no reduce step, so leave out --reducers", info.name());
  }
  if (info.reducers() != 0 && spec.reducers() != info.reducers()) {
    return Invalid("{} fixes its number of reducers at {}, so leave out --reducers", info.name(),
                   info.reducers());
  }
  return absl::OkStatus();
}

absl::StatusOr<uint32_t> CountReducers(const pb::JobSpec& spec, const pb::JobInfo& info,
                                       uint64_t input_size) {
  if (info.map_only()) return 0;
  uint32_t reducers = info.reducers() != 0 ? info.reducers() : DefaultReducers(input_size);
  if (spec.has_reducers()) reducers = spec.reducers();
  if (reducers > limits::kMaxReducers) {
    return Invalid("--reducers is at most {}, not {}", limits::kMaxReducers, reducers);
  }
  return reducers;
}

const pb::Piece& LargestPiece(const pb::Split& split) {
  return *std::ranges::max_element(split.pieces(), {}, &pb::Piece::length);
}

// Gives each split the hosts that store the middle of its largest piece.
absl::Status AddHosts(std::vector<pb::Split>& splits) {
  std::map<std::string, std::vector<pb::Split*>> by_file;
  for (pb::Split& split : splits) {
    if (split.pieces().empty()) continue;
    const std::string& path = LargestPiece(split).path();
    if (IsUrl(path)) by_file[path].push_back(&split);
  }
  const std::vector<std::pair<std::string, std::vector<pb::Split*>>> files(by_file.begin(),
                                                                           by_file.end());
  return ForEachConcurrently(files.size(), [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(Storage* const storage, StorageFor(files[i].first));
    ASSIGN_OR_RETURN(const std::vector<Block> blocks, storage->Blocks(files[i].first));
    for (pb::Split* split : files[i].second) {
      const pb::Piece& piece = LargestPiece(*split);
      const auto after =
          std::ranges::upper_bound(blocks, piece.offset() + piece.length() / 2, {}, &Block::offset);
      if (after == blocks.begin()) continue;
      for (const std::string& host : std::prev(after)->hosts) split->add_hosts(host);
    }
    return absl::OkStatus();
  });
}

// Tells of the largest file that cannot be cut, if it will hold the job up.
void NoteUncutFile(const std::vector<InputFile>& files, const pb::JobSpec& spec, int slots,
                   Plan& plan) {
  constexpr uint64_t kWorthTelling = 32 << 20;
  uint64_t largest = std::max(kWorthTelling, plan.input_size / std::max(slots, 2));
  std::string note;
  for (const InputFile& file : files) {
    if (file.size <= largest || CanCut(file.path, spec.settings().input())) continue;
    largest = file.size;
    note =
        fmt::format("One task reads all of {} ({}), as {}; several smaller files would be faster",
                    file.path, FormatBytes(file.size),
                    CompressionOf(file.path) != Compression::kNone
                        ? "a compressed file cannot be split"
                        : "it cannot be split with these input options");
  }
  if (!note.empty()) plan.notes.push_back(note);
}

}  // namespace

absl::StatusOr<Plan> PlanJob(const pb::JobSpec& spec, const pb::JobInfo& info, int slots) {
  RETURN_IF_ERROR(CheckInputOptions(spec.settings().input()));
  RETURN_IF_ERROR(CheckReducers(spec, info));
  ASSIGN_OR_RETURN(const std::vector<InputFile> files, ListInput(spec, info));
  RETURN_IF_ERROR(CheckInputFiles(files, info));

  Plan plan;
  plan.input_files = files.size();
  for (const InputFile& file : files) plan.input_size += file.size;
  ASSIGN_OR_RETURN(plan.reducers, CountReducers(spec, info, plan.input_size));
  ASSIGN_OR_RETURN(Splits cut, CutIntoSplits(files, spec, slots));
  plan.splits = std::move(cut.splits);
  plan.split_size = cut.size;
  RETURN_IF_ERROR(AddHosts(plan.splits));
  if (files.empty()) plan.notes.emplace_back("The input holds no file to read");
  NoteUncutFile(files, spec, slots, plan);
  return plan;
}

}  // namespace millrace
