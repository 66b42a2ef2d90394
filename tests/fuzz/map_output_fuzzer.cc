// Feeds any bytes to the decoders of a map's output: blocks, the index, and a shuffle's answer.
// Checksums are made right, since a fuzzer would otherwise never get past them.
#include <fuzzer/FuzzedDataProvider.h>
#include <glog/logging.h>
#include <mr/bytes.h>
#include <sys/mman.h>

#include "worker/engine/hash.h"
#include "worker/engine/run.h"
#include "worker/shuffle/answer.h"

namespace millrace {
namespace {

template <class T>
std::string BytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void FuzzBlock(FuzzedDataProvider& input) {
  const Layout layout{.key_width = input.PickValueInArray({mr::abi::kVariable, 0, 1, 8}),
                      .value_width = input.PickValueInArray({mr::abi::kVariable, 0, 8})};
  const auto count = input.ConsumeIntegralInRange<uint32_t>(0, 3000);
  const bool sealed = input.ConsumeBool();
  std::string block = input.ConsumeRemainingBytesAsString();
  if (sealed) {
    const auto size = static_cast<uint32_t>(block.size());
    const uint64_t checksum = Checksum(block) ^ (uint64_t{size} << 32 | count);
    block.insert(0, BytesOf(size) + BytesOf(count) + BytesOf(checksum));
  }

  // A string has room to spare, which would hide a read past its end.
  const std::vector<char> exact(block.begin(), block.end());
  std::string_view run(exact.data(), exact.size());
  std::vector<const char*> records;
  if (!ReadBlock(run, layout, records)) return;
  for (const char* start : records) {
    const mr::abi::Record record = mr::abi::ParseRecord(start, layout);
    CHECK_LE(record.bytes - exact.data() + uint64_t{record.key_size} + record.value_size,
             exact.size());
  }
}

IndexRow AnyRow(FuzzedDataProvider& input) {
  IndexRow row{.runs = std::vector<Extent>(input.ConsumeIntegralInRange(0, 3))};
  // Small numbers, and those that wrap round.
  for (Extent& run : row.runs) {
    run.offset = int64_t{input.ConsumeIntegral<int16_t>()};
    run.size = int64_t{input.ConsumeIntegral<int16_t>()};
  }
  return row;
}

void FuzzIndex(FuzzedDataProvider& input) {
  const std::vector<IndexRow> rows = {AnyRow(input), AnyRow(input)};
  std::string bytes = input.ConsumeRandomLengthString();
  bytes += EncodeIndex(rows, 1, bytes.size());
  bytes += input.ConsumeRandomLengthString();
  const File file(memfd_create("map", MFD_CLOEXEC), "map");
  CHECK(file.Write(bytes).ok());
  for (uint32_t partition = 0; partition < 3; ++partition) {
    for (const Extent& run : ReadRow(file, {1, partition}).value_or(IndexRow()).runs) {
      CHECK(run.offset <= bytes.size() && run.size <= bytes.size() - run.offset);
    }
  }
}

class CheckingSink final : public FetchSink {
 public:
  absl::Status Begin(uint32_t /*map*/, IndexRow row) override {
    CHECK_EQ(due_, 0);
    due_ = row.bytes();
    return absl::OkStatus();
  }

  absl::Status Append(uint32_t /*map*/, std::string_view bytes) override {
    CHECK_LE(bytes.size(), due_);
    due_ -= bytes.size();
    return absl::OkStatus();
  }

 private:
  uint64_t due_ = 0;
};

void FuzzAnswer(FuzzedDataProvider& input) {
  pb::Task task;
  task.mutable_map_locations()->add_attempts(1);
  const std::vector<uint32_t> maps(3, 0);
  CheckingSink sink;
  AnswerReader reader(task, maps, /*framed=*/input.ConsumeBool(), sink);
  while (input.remaining_bytes() > 0) {
    std::string bytes;
    if (input.ConsumeBool()) {
      bytes = EncodeRow(AnyRow(input), {1, 0});
      bytes.insert(0, BytesOf<uint32_t>(bytes.size()));
    }
    if (!reader.Read(bytes + input.ConsumeRandomLengthString()).ok()) return;
  }
}

}  // namespace
}  // namespace millrace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  input.PickValueInArray({millrace::FuzzBlock, millrace::FuzzIndex, millrace::FuzzAnswer})(input);
  return 0;
}
