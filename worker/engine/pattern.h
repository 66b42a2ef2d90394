// A job's regular expression.
//
// Starting a search costs more than scanning a line. So one search runs ahead through the block of
// lines that the job is on, and any text that ends before its match is known to have none.
#pragma once

#include <mr/abi.h>

#include <memory>
#include <span>
#include <string_view>

#include "common/status.h"

namespace re2 {
class RE2;
}

namespace millrace {

class Pattern {
 public:
  explicit Pattern(std::string_view expression);
  ~Pattern();

  // Refuses an expression that did not compile.
  absl::Status Check() const;
  // `lines` may be empty. It must not change until the next call, and no text within it that is
  // searched may hold an LF.
  void EnterBlock(std::string_view lines);
  bool Search(std::string_view text, std::span<mr::abi::Bytes> groups);

 private:
  bool MayMatch(std::string_view text);

  std::unique_ptr<re2::RE2> exact_;
  std::unique_ptr<re2::RE2> scout_;  // Null if a match depends on where the text starts or ends.
  std::string_view block_;
  std::string_view clear_;  // A stretch of the block in which no match starts.
  // Where most texts match, the scout only adds work, and so it rests for longer each time.
  int rest_ = 0;
  int resting_ = 0;
};

}  // namespace millrace
