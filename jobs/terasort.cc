// Binary records in and out.
#include <mr/job.h>

struct TeraSort {
  using Input = mr::FixedRecords<100>;
  using Key = std::array<char, 10>;
  using Value = std::array<char, 90>;
  static constexpr bool kTotalOrder = true;

  void Map(std::string_view record, mr::Emitter<TeraSort>& out) {
    out.Emit(mr::Load<Key>(record.data()), mr::Load<Value>(record.data() + sizeof(Key)));
  }

  void Write(const Key& key, const Value& value, mr::Output& out) { out.WriteRaw(key, value); }
};

MR_JOB(TeraSort, "terasort", "Sorts 100-byte binary records by their first 10 bytes.");
