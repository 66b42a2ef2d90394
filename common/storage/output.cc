#include "common/storage/output.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <random>

#include "common/storage/path.h"

namespace millrace {
namespace {

bool DropSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// part-00000, or NAME-m-00000 or NAME-r-00000, perhaps compressed.
bool IsPartName(std::string_view name) {
  for (const char* suffix : {".gz", ".zst", ".bz2", ".deflate", ".snappy", ".lz4", ".lzo"}) {
    if (DropSuffix(name, suffix)) break;
  }
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return name.size() - stem.size() >= 5 &&
         (stem == "part-" || stem.ends_with("-m-") || stem.ends_with("-r-"));
}

bool IsWrittenByJobs(const FileInfo& entry) {
  std::string_view name = BaseName(entry.path);
  if (entry.is_folder) return name == "_temporary" || name == "_logs";
  // Hadoop keeps a local file's checksums in .NAME.crc.
  if (name.starts_with('.') && DropSuffix(name, ".crc") && !name.empty()) name.remove_prefix(1);
  return name == kSuccessName || name == "_bad_records" || IsPartName(name);
}

}  // namespace

std::string NewRunName(const std::string& job_id) {
  std::random_device random;
  return fmt::format("{}-{:08x}{:08x}", job_id, random(), random());
}

absl::Status CheckOutputName(std::string_view name) {
  if (name.empty() || name.starts_with('.') || name == kSuccessName ||
      std::ranges::any_of(name, [](char c) { return c == '/' || absl::ascii_iscntrl(c); })) {
    return Invalid("an output file cannot be called \"{}\"", name);
  }
  return absl::OkStatus();
}

absl::Status CheckReceipts(const std::vector<pb::Receipt>& receipts) {
  absl::flat_hash_set<std::string> names;
  for (const pb::Receipt& receipt : receipts) {
    RETURN_IF_ERROR(CheckOutputName(receipt.name()));
    if (!names.insert(receipt.name()).second) {
      return Invalid("two tasks wrote an output file called {}", receipt.name());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckReplaceable(const pb::Staging& staging, const std::vector<FileInfo>& entries) {
  if (!staging.overwrite()) {
    return Invalid("the output {} already exists; choose another, or replace it with --overwrite",
                   staging.output());
  }
  const auto stranger = std::ranges::find_if_not(entries, IsWrittenByJobs);
  if (stranger == entries.end()) return absl::OkStatus();
  return Invalid(
      "--overwrite will not replace {}: it holds {}, which no job wrote; move that away or choose "
      "another output",
      staging.output(), BaseName(stranger->path));
}

Tally TallyParts(const pb::Staging& staging, const std::vector<pb::Receipt>& receipts,
                 std::vector<FileInfo> entries) {
  std::map<std::string_view, uint64_t> missing;
  for (const pb::Receipt& receipt : receipts) missing[receipt.name()] = receipt.size();
  Tally tally;
  for (FileInfo& entry : entries) {
    const auto wanted = missing.find(BaseName(entry.path));
    if (wanted == missing.end()) {
      tally.others.push_back(std::move(entry));
    } else if (wanted->second == entry.size) {
      missing.erase(wanted);
    }
  }
  if (!missing.empty()) tally.complete = PartLost(staging, missing.begin()->first);
  return tally;
}

absl::Status OutputIsNoFolder(std::string_view output) {
  return Invalid(
      "the output {} already exists and is not a folder, so even --overwrite will not replace it",
      output);
}

absl::Status OutputInUse(std::string_view output) {
  return Invalid("another job is writing to {}; wait for it, kill it or choose another output",
                 output);
}

absl::Status StagingLost(const pb::Staging& staging) {
  return Invalid(
      "the files staged for {} are gone: they were removed, or another job took the output over "
      "while the master was away; run the job again",
      staging.output());
}

absl::Status PartLost(const pb::Staging& staging, std::string_view name) {
  return Invalid("{} for {} was lost or changed after its task wrote it; run the job again", name,
                 staging.output());
}

absl::Status OutputLocks::Hold(const pb::Staging& staging, const Take& take) {
  if (const absl::MutexLock lock(&mutex_); held_.contains(staging.folder())) {
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(auto taken, take());
  const absl::MutexLock lock(&mutex_);
  held_.try_emplace(staging.folder(), std::move(taken));
  return absl::OkStatus();
}

absl::Status OutputLocks::Release(const pb::Staging& staging) {
  absl::ReleasableMutexLock lock(&mutex_);
  const auto held = held_.extract(staging.folder());
  lock.Release();
  return held ? held.mapped()->Release() : absl::OkStatus();
}

}  // namespace millrace
