#include "worker/engine/pattern.h"

#include <absl/container/inlined_vector.h>
#include <re2/re2.h>

#include <algorithm>

#include "common/text.h"

namespace millrace {
namespace {

constexpr int kLongestRest = 255;

// It errs towards yes.
bool HasAnchor(std::string_view expression) {
  static const RE2 anchor(R"((^|[^[])\^|\\\[\^|\$|\\[AbBz])", RE2::Latin1);
  return RE2::PartialMatch(expression, anchor);
}

bool Contains(std::string_view whole, std::string_view part) {
  return std::less_equal()(whole.begin(), part.begin()) &&
         std::less_equal()(part.end(), whole.end());
}

}  // namespace

Pattern::Pattern(std::string_view expression)
    : exact_(std::make_unique<RE2>(expression, RE2::Quiet)) {
  if (HasAnchor(expression)) return;
  RE2::Options options(RE2::Quiet);
  options.set_never_nl(true);
  scout_ = std::make_unique<RE2>(expression, options);
  if (!scout_->ok()) scout_.reset();
}

Pattern::~Pattern() = default;

absl::Status Pattern::Check() const {
  if (exact_->ok()) return absl::OkStatus();
  return Invalid("the pattern \"{}\" is not in RE2's syntax: {}", PrintableLine(exact_->pattern()),
                 exact_->error());
}

void Pattern::EnterBlock(std::string_view lines) {
  block_ = scout_ ? lines : std::string_view();
  clear_ = {};
}

bool Pattern::MayMatch(std::string_view text) {
  if (text.empty() || !Contains(block_, text)) return true;
  if (Contains(clear_, text.substr(0, 1))) return !Contains(clear_, text);
  if (resting_ > 0) {
    --resting_;
    return true;
  }
  const std::string_view ahead(text.begin(), block_.end());
  re2::StringPiece match;
  const bool found = scout_->Match(ahead, 0, ahead.size(), RE2::UNANCHORED, &match, 1);
  clear_ = {text.begin(), found ? match.data() : ahead.end()};
  const bool at_once = !Contains(clear_, text);
  resting_ = rest_ = at_once ? std::min(2 * rest_ + 1, kLongestRest) : 0;
  return at_once;
}

bool Pattern::Search(std::string_view text, std::span<mr::abi::Bytes> groups) {
  if (!MayMatch(text)) return false;
  // Asking for no groups, not even the whole match, lets RE2 stop at the first sign of one.
  absl::InlinedVector<re2::StringPiece, 8> found(groups.empty() ? 0 : groups.size() + 1);
  if (!exact_->Match(text, 0, text.size(), RE2::UNANCHORED, found.data(), found.size())) {
    return false;
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    groups[i] = std::string_view(found[i + 1].data(), found[i + 1].size());
  }
  return true;
}

}  // namespace millrace
