// The parts of a worker that need no master.

#include <filesystem>
#include <map>

#include "common/crypto.h"
#include "common/file.h"
#include "tests/support/status.h"
#include "worker/agent/blob_cache.h"
#include "worker/agent/memory_pool.h"
#include "worker/agent/resources.h"

namespace millrace {
namespace {

class Blobs : public testing::Test {
 protected:
  absl::StatusOr<BlobCache::Hold> Get(const std::string& content, const std::string& served) {
    return cache_.Get(Sha256(content), [&](const BlobCache::Sink& sink) {
      ++downloads_;
      return sink(served);
    });
  }
  BlobCache::Hold Get(const std::string& content) { return Must(Get(content, content)); }

  bool Has(const std::string& content) const {
    return std::filesystem::exists(folder_.path() + "/" + Sha256(content));
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  BlobCache cache_{folder_.path(), /*capacity=*/8};
  int downloads_ = 0;
};

TEST_F(Blobs, AreDownloadedOnceUnlessTheyVanish) {
  EXPECT_EQ(Must(ReadFile(*Get("aaaa"))), "aaaa");
  std::filesystem::remove(*Get("aaaa"));
  EXPECT_EQ(downloads_, 1);
  EXPECT_EQ(Must(ReadFile(*Get("aaaa"))), "aaaa");
}

TEST_F(Blobs, TheLeastRecentlyUsedGoesUnlessItIsHeld) {
  Get("aaaa");
  Get("bbbb");
  Get("aaaa");
  const BlobCache::Hold held = Get("cccc");
  EXPECT_TRUE(Has("aaaa"));
  EXPECT_FALSE(Has("bbbb"));
  Get("larger than the cache");
  EXPECT_FALSE(Has("aaaa"));
  EXPECT_TRUE(Has("cccc"));
}

TEST_F(Blobs, ADamagedOneIsNotKept) {
  EXPECT_FALSE(Get("aaaa", "aaab").ok());
  EXPECT_FALSE(Has("aaaa"));
  EXPECT_EQ(Must(ReadFile(*Get("aaaa"))), "aaaa");
}

TEST_F(Blobs, ANameCannotLeaveTheFolder) {
  EXPECT_FALSE(cache_.Get("../x", [](const BlobCache::Sink& sink) { return sink(""); }).ok());
}

TEST(Memory, OnlyTheLargestGoesAndOnlyPastTheLimit) {
  MemoryPool pool(100);
  EXPECT_OK(pool.Charge(1, 90));
  EXPECT_OK(pool.Charge(2, 20));
  EXPECT_FALSE(pool.Charge(1, 90).ok());
  pool.Release(1);
  EXPECT_OK(pool.Charge(2, 100));
}

Resources MeasureWith(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root = Must(TemporaryFolder::Make());
  for (const auto& [name, content] : files) {
    const std::filesystem::path path = root.path() + name;
    create_directories(path.parent_path());
    EXPECT_OK(WriteFileAtomically(path, content));
  }
  return Resources::Measure(root.path());
}

TEST(Containers, TheTightestAncestorCountsUnderCgroupsV2) {
  const Resources resources = MeasureWith({
      {"/proc/self/cgroup", "0::/pod/worker\n"},
      {"/sys/fs/cgroup/pod/memory.max", "268435456\n"},
      {"/sys/fs/cgroup/pod/cpu.max", "max 100000\n"},
      {"/sys/fs/cgroup/pod/worker/memory.max", "max\n"},
      {"/sys/fs/cgroup/pod/worker/cpu.max", "50000 100000\n"},
  });
  EXPECT_EQ(resources.memory, 256 << 20);
  EXPECT_EQ(resources.cores, 1);
}

TEST(Containers, TheirOwnGroupIsMountedAtTheRootUnderCgroupsV1) {
  const Resources resources = MeasureWith({
      {"/proc/self/cgroup", "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n"},
      {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n"},
      {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
      {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
  });
  EXPECT_EQ(resources.memory, 256 << 20);
  EXPECT_EQ(resources.cores, 1);
}

TEST(Containers, SlotsFitBothCoresAndMemory) {
  EXPECT_EQ((Resources{16, uint64_t{64} << 30}).DefaultSlots(), 16);
  EXPECT_EQ((Resources{16, uint64_t{2} << 30}).DefaultSlots(), 2);
  EXPECT_EQ((Resources{16, 64 << 20}).DefaultSlots(), 1);
}

}  // namespace
}  // namespace millrace
