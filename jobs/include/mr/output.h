// Writing a job's results.
#pragma once

#include <mr/internal/host.h>
#include <mr/text.h>

#include <string_view>

namespace mr {

// A handle on one of this task's output files. It is cheap to copy.
class Output {
 public:
  // Writes one line: the fields, joined by tabs.
  template <Printable... Fields>
  MR_INLINE void Write(const Fields&... fields) {
    static_assert(sizeof...(fields) > 0);
    char* to = internal::BeginRecord(*window_, ((Text<Fields>::MaxSize(fields) + 1) + ...));
    ((to = Store(Text<Fields>::Put(to, fields), '\t')), ...);
    to[-1] = '\n';
    window_->at = to;
  }

  // Writes one record: the fields, with nothing between or after them.
  template <Printable... Fields>
  MR_INLINE void WriteRaw(const Fields&... fields) {
    char* to = internal::BeginRecord(*window_, (Text<Fields>::MaxSize(fields) + ...));
    ((to = Text<Fields>::Put(to, fields)), ...);
    window_->at = to;
  }

  // Under kTotalOrder: the current record's place among all that the maps emitted, from 1. In
  // Reduce, that of the key's first value; in BeginReduce, that of the reducer's first record.
  uint64_t rank() const { return rank_; }

 private:
  friend Output NamedOutput(std::string_view name);
  friend struct OutputAccess;

  explicit Output(std::string_view name)
      : window_(internal::OrStop(internal::host->open_output(internal::host->self, name))) {}

  abi::Window* window_;
  uint64_t rank_ = internal::host->first_rank;
};

// A further output, whose files are NAME-r-00000 and so on, or NAME-m-00000 from a map. A name is
// ASCII letters and digits. A task may use 100, and leaves a file only for those that it writes to.
inline Output NamedOutput(std::string_view name) {
  return Output(name.empty() ? "part" : name);  // The host refuses "part".
}

// What the SDK's record loops need of an Output.
struct OutputAccess {
  static Output OpenPart() { return Output(""); }
  static void Advance(Output& out, uint64_t records) { out.rank_ += records; }
};

}  // namespace mr
