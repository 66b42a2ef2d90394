// Sending records from Map to the reducers.
#pragma once

#include <mr/codec.h>
#include <mr/internal/combiner.h>
#include <mr/internal/traits.h>
#include <mr/output.h>
#include <mr/record.h>

#include <optional>
#include <string>

namespace mr {

template <class Job>
class Emitter {
 public:
  using Key = internal::KeyOf<Job>;
  using Value = internal::ValueOf<Job>;

  explicit Emitter(Job& job)
      : job_(job), combiner_(internal::host->workspace, internal::host->workspace_size) {}

  // Copies the record, so the text behind `key` and `value` need not outlive the call.
  MR_INLINE void Emit(const Key& key, const Value& value) {
    if constexpr (internal::HasCombine<Job>) {
      if (combiner_.Add(Encode(key), value)) [[likely]] {
        return;
      }
      EmitPastCombiner(key, value);
    } else {
      EmitUncombined(key, value);
    }
  }

  MR_INLINE void Emit(const Key& key) {
    static_assert(!internal::HasValue<Job>, "this job has a Value: call Emit(key, value)");
    Emit(key, Value{});
  }

  // For a job that combines by itself: map_output_records counts these records too.
  void CountCombinedAway(int64_t records) { combined_away_ += records; }

  // For the SDK, after the last Emit.
  void Finish() {
    using internal::host;
    const uint64_t folded = combiner_.Finish() + combined_away_;
    internal::OrStop(host->end_map(host->self, window_ ? window_->records + folded : unshuffled_));
  }

 private:
  static constexpr abi::Layout kLayout = internal::kLayout<Job>;

  struct Sink {
    // K is the job's key, or that key's bytes.
    template <class K>
    MR_INLINE static void Put(abi::Window& window, const K& key, const Value& value) {
      const size_t key_size = EncodedSize(key, internal::kKeyIsLast<Job>);
      const size_t value_size = EncodedSize(value, true);
      char* to = internal::BeginRecord(window, abi::kMaxRecordHeader + key_size + value_size);
      to = abi::PutSize(to, kLayout.key_width, key_size);
      to = abi::PutSize(to, kLayout.value_width, value_size);
      to = Codec<K>::Put(to, key, internal::kKeyIsLast<Job>);
      window.at = Codec<Value>::Put(to, value, true);
    }
    static void Put(std::string_view key, const Value& value) {
      Put(*internal::host->emitted, key, value);
    }
  };

  struct NoCombiner {
    NoCombiner(char*, size_t) {}
    uint64_t Finish() { return 0; }
  };

  MR_INLINE std::string_view Encode(const Key& key) {
    if constexpr (std::is_convertible_v<Key, std::string_view>) {
      return key;
    } else {
      const size_t size = EncodedSize(key, true);
      if (key_bytes_.size() < size + abi::Window::kSlack) key_bytes_.resize(size + 64);
      Codec<Key>::Put(key_bytes_.data(), key, true);
      return {key_bytes_.data(), size};
    }
  }

  MR_INLINE void EmitUncombined(const Key& key, const Value& value) {
    if (window_ == nullptr) [[unlikely]] {
      return WriteUnshuffled(key, value);
    }
    Sink::Put(*window_, key, value);
  }

  // These two take copies, so that the inlined caller can keep a small record in registers.
  // NOLINTBEGIN(performance-unnecessary-value-param)
  [[gnu::noinline]] void EmitPastCombiner(Key key, Value value) { EmitUncombined(key, value); }

  // The user dropped the reduce step.
  MR_COLD void WriteUnshuffled(Key key, Value value) {
    if (unshuffled_++ == 0) part_ = OutputAccess::OpenPart();
    internal::WriteRecord(job_, key, value, *part_);
  }
  // NOLINTEND(performance-unnecessary-value-param)

  Job& job_;
  abi::Window* const window_ = internal::host->emitted;  // Null if there are no reducers.
  std::string key_bytes_;
  std::optional<Output> part_;
  uint64_t unshuffled_ = 0;
  int64_t combined_away_ = 0;
  std::conditional_t<internal::HasCombine<Job>, internal::Combiner<Job, Sink>, NoCombiner>
      combiner_;
};

}  // namespace mr
