// Splitting text into words.
#pragma once

#include <mr/bytes.h>

#include <bit>
#include <string_view>

namespace mr {

// The runs of bytes between ASCII white space: `for (std::string_view word : mr::Words(line))`.
class Words {
 public:
  explicit Words(std::string_view text) : text_(text) {}

  struct End {};

  // Looks at 64 bytes at a time, and keeps a bit for each word's start and one for its end.
  class Iterator {
   public:
    MR_INLINE explicit Iterator(std::string_view text)
        : window_(text.data()), end_(text.data() + text.size()) {
      Scan();
    }

    MR_INLINE std::string_view operator*() const {
      const int start = std::countr_zero(starts_);
      if (ends_ == 0) [[unlikely]] {
        return {window_, LongWordSize(window_, end_)};
      }
      return {window_ + start, static_cast<size_t>(std::countr_zero(ends_) - start)};
    }
    MR_INLINE void operator++() {
      starts_ &= starts_ - 1;
      ends_ &= ends_ - 1;
      if (starts_ != 0) return;
      window_ = next_;
      Scan();
    }
    MR_INLINE bool operator!=(End) const { return starts_ != 0; }

   private:
    // Moves on to the next window that has a word, if there is one.
    MR_INLINE void Scan() {
      for (; window_ != end_; window_ = next_) {
        const size_t left = end_ - window_;
        uint64_t letters = Letters(window_, left);
        next_ = left < 64 ? end_ : window_ + 64;
        if (letters == ~0ULL) [[unlikely]] {
          next_ = window_ + LongWordSize(window_, end_);
          starts_ = 1;
          return;
        }
        // A word that reaches the window's edge is left for the next window.
        const int cut = std::countl_one(letters);
        next_ -= cut;
        letters &= ~0ULL >> cut;
        starts_ = letters & ~(letters << 1);
        ends_ = ~letters & letters << 1;
        if (starts_ != 0) return;
      }
    }

    // A bit for each of the first 64 bytes that exists and is not white space.
    MR_INLINE static uint64_t Letters(const char* text, size_t size) {
      struct Window {
        char bytes[64];
      } copy;
      if (!CanLoad(text, size, sizeof copy)) [[unlikely]] {
        copy = LoadExactly<Window>(text, size);
        text = copy.bytes;
      }
      asm("" : "+r"(text) : "m"(copy));  // Hides the text's bounds from the optimiser.
      uint64_t spaces = size < 64 ? ~0ULL << size : 0;
#pragma GCC unroll 4
      for (int i = 0; i < 64; i += 16) {
        const auto bytes = Load<Bytes16>(text + i);
        spaces |= uint64_t{BitMask((bytes == ' ') | ((bytes > '\t' - 1) & (bytes < '\r' + 1)))}
                  << i;
      }
      return ~spaces;
    }

    [[gnu::noinline]] static size_t LongWordSize(const char* word, const char* end) {
      for (const char* at = word;; at += 64) {
        const int letters = std::countr_one(Letters(at, end - at));
        if (letters < 64) return at + letters - word;
      }
    }

    const char* window_;
    const char* end_;
    const char* next_ = nullptr;
    uint64_t starts_ = 0;
    uint64_t ends_ = 0;  // Empty if the word fills the window.
  };

  MR_INLINE Iterator begin() const { return Iterator(text_); }
  End end() const { return {}; }

 private:
  std::string_view text_;
};

}  // namespace mr
