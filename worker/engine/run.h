// A run is a sorted sequence of records, kept as blocks:
//
//   [size of the records: 4 bytes] [their count: 4] [XXH3 of all that: 8] records
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/file.h"
#include "common/status.h"
#include "worker/engine/sort.h"
#include "worker/engine/spool.h"
#include "worker/shuffle/map_file.h"

namespace millrace {

// Writes runs one after another in a file.
class RunWriter {
 public:
  // `file` must outlive the writer.
  RunWriter(const File& file, const Layout& layout);

  // Adds to the current run.
  absl::Status Add(Records records);
  // Ends it, and starts another.
  Extent EndRun();
  absl::Status Flush() { return spool_.Flush(); }

  uint64_t size() const { return spool_.size(); }
  // Of every record so far, and of where the runs end.
  uint64_t digest() const { return digest_; }

 private:
  // Returns how many of the records it took.
  absl::StatusOr<size_t> AddBlock(Records records);
  void AddToDigest(uint64_t value);

  const Layout layout_;
  Spool spool_;
  uint64_t run_start_ = 0;
  uint64_t digest_ = 0;
};

// Checks the first block of `run`, removes it, and appends its records' addresses. Safe on any
// bytes: it returns false if they are not a sound block.
bool ReadBlock(std::string_view& run, const Layout& layout, std::vector<const char*>& records);

}  // namespace millrace
