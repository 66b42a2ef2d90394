// The boundary between a plugin and the engine. Job authors never need it.
//
// Only plain structs and function pointers cross it, a block at a time, and no exception does. A
// host call that fails returns false or null and remembers why; the plugin then unwinds. Any change
// to this file or to mr/record.h takes a new kVersion.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mr::abi {

inline constexpr uint32_t kVersion = 1;

struct Bytes {
  const char* data = nullptr;
  size_t size = 0;

  Bytes() = default;
  constexpr Bytes(std::string_view text) : data(text.data()), size(text.size()) {}
  constexpr operator std::string_view() const { return {data, size}; }
};

inline constexpr int kVariable = -1;

// The shape of a job's emitted records; see mr/record.h.
struct Layout {
  int32_t key_width = kVariable;
  int32_t value_width = kVariable;
  bool sort_values = false;  // Order records by key and then value.
};

// Room for the plugin to write in. kSlack bytes past `end` may be scribbled on.
struct Window {
  static constexpr size_t kSlack = 32;

  char* at = nullptr;
  char* end = nullptr;
  uint64_t records = 0;  // The plugin counts what it writes.
};

struct InputOptions {
  Bytes separator;     // Empty if not given.
  Bytes decimal_mark;  // Empty if not given.
  int64_t header = -1;
  bool multiline = false;
};

// A piece of an input file, or a side file.
struct File {
  Bytes path;        // As the user knows it.
  Bytes local_path;  // A side file's copy on this machine.
  uint64_t offset = 0;
  uint64_t length = 0;
  uint32_t tag = 0;
  bool job_output = false;
};

// A file's first lines, or all of a side file's.
struct Head {
  const Bytes* lines = nullptr;
  size_t count = 0;
  bool is_whole_file = false;
};

// Consecutive input records. Record i is text[starts[i], ends[i]).
struct Block {
  static constexpr size_t kSlack = 64;   // Readable bytes after any record, or line of a Head.
  static constexpr size_t kMargin = 16;  // And before it.

  const char* text = nullptr;
  const uint32_t* starts = nullptr;
  const uint32_t* ends = nullptr;
  size_t count = 0;
  uint64_t offset = 0;       // Of `text` in its file.
  uint64_t first_index = 0;  // Of record 0 in its file. Once past the head, a lower bound.
};

// Consecutive records of a reducer's partition. The array lasts until the next batch, and so do
// records whose widths are fixed. Other records last as long as the attempt.
struct Batch {
  const char* const* records = nullptr;
  size_t count = 0;  // 0 at the end.
};

// How much of the job an error ends.
enum class Fault : uint8_t {
  kAttempt,        // Try again.
  kJob,            // Trying again cannot help.
  kBadRecord,      // The current record is bad, which ends the job unless it may be skipped.
  kRefusedRecord,  // The same, but never skipped.
};

struct Host {
  void* self = nullptr;  // The first argument of every call.

  Bytes job_id;
  Bytes scratch_folder;
  bool is_reduce = false;
  uint32_t index = 0;
  uint32_t attempt = 0;
  uint32_t maps = 0;
  uint32_t reducers = 0;
  uint64_t first_rank = 1;
  InputOptions input;
  char* workspace = nullptr;  // For the combiner or a SortBuffer; aligned to 64 bytes.
  size_t workspace_size = 0;
  // The plugin keeps the current record's number within its block or batch here. Another thread
  // watches it, so stores are atomic.
  size_t* position = nullptr;

  // The map side. Null and false also mean the end.
  const File* (*next_file)(void*) = nullptr;
  bool (*read_head)(void*, Head*) = nullptr;  // Before the file's first block.
  bool (*next_block)(void*, Block*) = nullptr;
  Window* emitted = nullptr;
  bool (*end_map)(void*, uint64_t emit_calls) = nullptr;  // The last use of Plugin::partition.
  // Sorts records of the default Layout, stably. `scratch` has a word for each.
  void (*sort)(const char** records, size_t count, uint64_t* scratch) = nullptr;

  // The reduce side.
  Batch (*next_batch)(void*) = nullptr;
  void (*hottest_key)(void*, Bytes text, uint64_t records) = nullptr;

  // Both sides.
  Window* (*open_output)(void*, Bytes name) = nullptr;       // The empty name is the task's part.
  bool (*refill)(void*, Window*, size_t needed) = nullptr;   // Takes what was written.
  bool (*param)(void*, Bytes name, Bytes* value) = nullptr;  // False if it was not given.
  bool (*side_file)(void*, Bytes name, File*, Head* lines_or_null) = nullptr;
  int64_t* (*counter)(void*, Bytes name) = nullptr;
  void* (*compile_pattern)(void*, Bytes pattern) = nullptr;
  bool (*match)(void* pattern, Bytes text, Bytes* groups, size_t group_count) = nullptr;
  void (*note)(void*, Bytes text) = nullptr;
  void (*set_status)(void*, Bytes text) = nullptr;
  bool (*fault)(void*, Fault, Bytes message) = nullptr;  // True if the plugin should go on.
};

// One member of a job that users can see.
struct Declaration {
  enum Kind : uint8_t { kText, kInteger, kReal, kFlag, kSideFile, kInputTag, kHook, kError };

  Kind kind = kText;
  Bytes name;
  Bytes help;  // For kError, why the job object could not be made.
  Bytes default_value;
  bool required = false;
};

struct Declarations {
  void* self = nullptr;
  void (*add)(void*, const Declaration*) = nullptr;
};

struct Plugin {
  uint32_t version = kVersion;  // First in every version.
  Bytes name;
  Bytes help;
  Layout layout;
  bool map_only = false;
  bool total_order = false;
  bool groups = false;    // Equal keys must meet in one reducer.
  bool combines = false;  // It needs Host::workspace.
  bool buffers = false;   // It needs a smaller one, for a SortBuffer.
  bool open_side_files = false;
  uint32_t reducers = 0;     // 0 leaves it to the user.
  uint32_t record_size = 0;  // 0 for lines.

  void (*describe)(const Declarations*) = nullptr;
  void (*run)(const Host*) = nullptr;  // One attempt.
  // The job's own partitioner, or null. Only within `run`.
  bool (*partition)(const char* const* records, size_t count, uint32_t* partitions) = nullptr;
};

// A plugin exports `extern "C" const Plugin* millrace_plugin()`.
inline constexpr char kEntryPoint[] = "millrace_plugin";

}  // namespace mr::abi
