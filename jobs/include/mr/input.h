// Input formats, side files, and where the current record came from.
//
// A job picks its format with `using Input = ...;`. A format is a class with:
//
//   void Open(const mr::InputFile&);            // A piece of a file begins.
//   void Read(const mr::Line&, auto&& visit);   // visit(fields...) calls Map(fields..., out).
//   void Close();                               // The piece ends.
#pragma once

#include <mr/abi.h>
#include <mr/task.h>
#include <mr/text.h>

#include <span>
#include <string>
#include <string_view>

namespace mr {

class InputFile {
 public:
  explicit InputFile(const abi::File& file, const abi::Head* head = nullptr) : file_(&file) {
    if (head != nullptr) head_ = *head;
    has_head_ = head != nullptr;
  }

  std::string_view path() const { return file_->path; }
  // The path without its folders.
  std::string_view name() const { return path().substr(path().rfind('/') + 1); }
  // The byte range that this task was given.
  uint64_t offset() const { return file_->offset; }
  uint64_t length() const { return file_->length; }
  // Whether its folder holds _SUCCESS.
  bool is_job_output() const { return file_->job_output; }
  const abi::InputOptions& options() const { return internal::host->input; }

  // The first 25 lines, plus --header's count: the same in every task. For a format's Open, which
  // must ask if it relies on Line::index. They last until Close.
  std::span<const abi::Bytes> head() const { return {Head().lines, Head().count}; }
  bool head_is_whole_file() const { return Head().is_whole_file; }

 private:
  const abi::Head& Head() const {
    if (!has_head_) internal::OrStop(internal::host->read_head(internal::host->self, &head_));
    has_head_ = true;
    return head_;
  }

  const abi::File* file_;
  mutable abi::Head head_;
  mutable bool has_head_;
};

class Line {
 public:
  Line(std::string_view text, uint64_t index) : text_(text), index_(index) {}

  // Without its line end. It lasts until Read returns.
  std::string_view text() const { return text_; }
  // Counts from 0. Exact within the file's head, and otherwise some number past that.
  uint64_t index() const { return index_; }

 private:
  std::string_view text_;
  uint64_t index_;
};

// The default format: Map is given each line as a std::string_view.
struct Lines {
  void Open(const InputFile&) {}
  MR_INLINE void Read(const Line& line, auto&& visit) { visit(line.text()); }
  void Close() {}
};

// Binary records of one size, each as a std::string_view.
template <uint32_t kSize>
struct FixedRecords : Lines {
  static_assert(kSize > 0 && kSize <= 64 << 20);
  static constexpr uint32_t kRecordSize = kSize;
};

// In BeginMap: false if the job's input holds no file at all.
inline bool HasCurrentFile() { return internal::current_file != nullptr; }
// In Map: the file of the current record, and the offset of its first byte. In a compressed or
// converted file, the offset counts bytes after decoding.
inline InputFile CurrentFile() { return InputFile(*internal::current_file); }
inline uint64_t CurrentOffset() {
  return internal::current_block.offset + internal::current_block.starts[*internal::host->position];
}

// One of several kinds of input. Declare each as a member; users write --input NAME=PATH.
class InputTag {
 public:
  InputTag(std::string_view name, std::string_view help) : index_(internal::input_tags++) {
    internal::Declare({abi::Declaration::kInputTag, name, help, {}, true});
  }

  // In Map: whether the current record came from this input.
  bool is_current() const { return internal::current_file->tag == index_; }

 private:
  uint32_t index_;
};

// A small file that every task can read. Declare it as a member; users write --file NAME=PATH.
// Read it in a hook, not in the job's constructor.
class SideFile {
 public:
  [[gnu::noinline]] SideFile(std::string_view name, std::string_view help) : name_(name) {
    internal::Declare({abi::Declaration::kSideFile, name, help, {}, true});
  }

  // A read-only copy on this machine.
  std::string path() const { return std::string(Find(nullptr).local_path); }

  // Calls visit(record) on each record, whose text lasts for the attempt if it is a view of its
  // line. A bad record here always fails the job.
  template <class Format = Lines>
  [[gnu::noinline]] void ForEach(auto visit) const {
    abi::Head all;
    const abi::File file = Find(&all);
    size_t line = all.count;
    try {
      Format format;
      const InputFile input(file, &all);
      format.Open(input);
      for (line = 0; line < all.count; ++line) format.Read(Line(all.lines[line], line), visit);
      format.Close();
    } catch (const Error& error) {
      if (error.fault == abi::Fault::kJob) throw;
      if (line == all.count) Fail(internal::Concat({file.path, ": ", error.reason}));
      Fail(internal::Concat({file.path, ":", ToString(line + 1), ": ", error.reason, ": ",
                             std::string_view(all.lines[line]).substr(0, 200)}));
    }
  }

 private:
  abi::File Find(abi::Head* lines) const {
    using internal::host;
    abi::File file;
    internal::OrStop(host->side_file(host->self, std::string_view(name_), &file, lines));
    return file;
  }

  std::string name_;
};

}  // namespace mr
