#include "worker/agent/work_folders.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "common/crypto.h"
#include "worker/shuffle/paths.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

void Clear(const File& folder) {
  for (const char* name : {"/jobs", "/blobs", "/trash"}) RemoveTree(folder.path() + name);
}

absl::StatusOr<File> Claim(const std::string& dir) {
  std::error_code error;
  fs::create_directories(dir, error);
  const std::string path = fs::canonical(dir, error) / "millrace-work";
  if (error || (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST)) {
    return SystemError("cannot use {} as a work folder (--work-dir)", dir);
  }
  ASSIGN_OR_RETURN(File folder, File::Open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  struct stat info;
  if (fstat(folder.fd(), &info) != 0 || info.st_uid != geteuid()) {
    return Invalid("{} belongs to another user; choose another --work-dir", path);
  }
  if (flock(folder.fd(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return SystemError("cannot lock {}", path);
    return absl::AlreadyExistsError(
        fmt::format("{} is in use by a worker; give each worker its own --work-dir", dir));
  }
  Clear(folder);
  return folder;
}

}  // namespace

void RemoveTree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  LOG_IF(WARNING, error) << "cannot remove " << path << ": " << error.message();
}

absl::StatusOr<std::unique_ptr<WorkFolders>> WorkFolders::Open(
    const std::vector<std::string>& dirs) {
  std::vector<File> folders;
  for (const std::string& dir : dirs) {
    ASSIGN_OR_RETURN(folders.emplace_back(), Claim(dir));
  }
  return std::unique_ptr<WorkFolders>(new WorkFolders(std::move(folders)));
}

WorkFolders::WorkFolders(std::vector<File> folders) : folders_(std::move(folders)) {
  for (const File& folder : folders_) job_roots_.push_back(folder.path() + "/jobs");
  janitor_ = std::thread(&WorkFolders::EmptyTrash, this);
}

WorkFolders::~WorkFolders() {
  {
    const absl::MutexLock lock(&mutex_);
    closing_ = true;
  }
  janitor_.join();
  for (const File& folder : folders_) Clear(folder);
}

pb::Disk WorkFolders::MeasureDisk() const {
  pb::Disk disk;
  std::set<uint64_t> counted;
  for (const File& folder : folders_) {
    struct statvfs system;
    if (fstatvfs(folder.fd(), &system) != 0 || !counted.insert(system.f_fsid).second) continue;
    disk.set_total(disk.total() + system.f_blocks * system.f_frsize);
    disk.set_free(disk.free() + system.f_bavail * system.f_frsize);
  }
  return disk;
}

void WorkFolders::AddJob(const std::string& job_id) {
  for (const std::string& root : job_roots_) {
    std::error_code error;
    fs::create_directories(JobFolder(root, job_id), error);
    LOG_IF(WARNING, error) << "cannot make " << JobFolder(root, job_id) << ": " << error.message();
  }
}

void WorkFolders::DiscardJob(const std::string& job_id) {
  for (size_t i = 0; i < folders_.size(); ++i) {
    const std::string trash = folders_[i].path() + "/trash";
    const std::string from = JobFolder(job_roots_[i], job_id);
    const std::string to = JobFolder(trash, RandomToken());
    mkdir(trash.c_str(), 0700);
    // A full disk may refuse even a rename.
    if (rename(from.c_str(), to.c_str()) != 0) RemoveTree(from);
    const absl::MutexLock lock(&mutex_);
    trash_.push_back(to);
  }
}

void WorkFolders::EmptyTrash() {
  const auto has_work = [this] { return closing_ || !trash_.empty(); };
  while (true) {
    std::vector<std::string> paths;
    {
      const absl::MutexLock lock(&mutex_, absl::Condition(&has_work));
      if (closing_) return;
      paths.swap(trash_);
    }
    for (const std::string& path : paths) RemoveTree(path);
  }
}

}  // namespace millrace
