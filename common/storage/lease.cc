#include "common/storage/lease.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/synchronization/notification.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "common/file.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

constexpr absl::Duration kRenewal = absl::Seconds(10);
constexpr absl::Duration kTerm = absl::Minutes(1);

// The same for processes whose ids mean the same: one boot of one host, and one container.
std::string ThisMachine() {
  struct stat pids = {};
  stat("/proc/self/ns/pid", &pids);
  const std::string boot = ReadFile("/proc/sys/kernel/random/boot_id").value_or(NewRunName(""));
  return fmt::format("{}-{}", boot.substr(0, boot.find('\n')), pids.st_ino);
}

bool HasDied(const std::string& machine, const std::string& pid_text) {
  pid_t pid = 0;
  return machine == ThisMachine() && absl::SimpleAtoi(pid_text, &pid) && pid > 0 &&
         kill(pid, 0) != 0 && errno == ESRCH;
}

class Lease final : public OutputLock {
 public:
  Lease(Storage& storage, const pb::Staging& staging, std::function<void()> tidy)
      : storage_(storage),
        run_(BaseName(staging.folder())),
        path_(JoinPath(ParentOf(staging.folder()),
                       fmt::format("lock.{}.{}.{}", run_, ThisMachine(), getpid()))),
        tidy_(std::move(tidy)) {}

  ~Lease() override { StopRenewing(); }

  // Returns false if another job holds the lock.
  absl::StatusOr<bool> Take() {
    RETURN_IF_ERROR(Write());
    ASSIGN_OR_RETURN(const auto entries, storage_.List(ParentOf(path_)));
    const auto ours = std::ranges::find(entries, path_, &FileInfo::path);
    if (ours == entries.end()) return false;
    for (const FileInfo& entry : entries) {
      const std::vector<std::string> words = absl::StrSplit(std::string(BaseName(entry.path)), '.');
      if (entry.path == path_ || words.size() != 4 || words[0] != "lock") continue;
      // Both times are the server's, so this machine's clock does not matter.
      const bool expired = ours->modified - entry.modified > kTerm;
      if (words[1] != run_ && !expired && !HasDied(words[2], words[3])) return false;
      RETURN_IF_ERROR(storage_.Remove(entry.path));
    }
    renewer_ = std::thread([this] { Renew(); });
    return true;
  }

  absl::Status Release() override {
    StopRenewing();
    RETURN_IF_ERROR(storage_.Remove(path_));
    tidy_();
    return absl::OkStatus();
  }

 private:
  absl::Status Write() {
    ASSIGN_OR_RETURN(const auto writer, storage_.Create(path_));
    return writer->Close().status();
  }

  void Renew() {
    while (!ended_.WaitForNotificationWithTimeout(kRenewal)) {
      // One that has been taken over stays lost. Its job finds out when it commits.
      if (storage_.Stat(path_).ok()) Write().IgnoreError();
    }
  }

  void StopRenewing() {
    if (!renewer_.joinable()) return;
    ended_.Notify();
    renewer_.join();
  }

  Storage& storage_;
  const std::string run_;
  const std::string path_;
  const std::function<void()> tidy_;
  absl::Notification ended_;
  std::thread renewer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<OutputLock>> TakeLease(Storage& storage, const pb::Staging& staging,
                                                      std::function<void()> tidy) {
  auto lease = std::make_unique<Lease>(storage, staging, std::move(tidy));
  ASSIGN_OR_RETURN(const bool taken, lease->Take());
  if (taken) return lease;
  RETURN_IF_ERROR(lease->Release());
  return Invalid("{} (if it died on another machine, its lock ends within a minute)",
                 Message(OutputInUse(staging.output())));
}

}  // namespace millrace
