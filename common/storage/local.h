// Storage on a file system, local or mounted.
#pragma once

#include "common/storage/folder_storage.h"

namespace millrace {

class LocalStorage : public FolderStorage {
 public:
  absl::StatusOr<FileInfo> Stat(const std::string& path) override;
  absl::StatusOr<std::vector<FileInfo>> List(const std::string& folder) override;
  absl::StatusOr<std::unique_ptr<Reader>> Open(const std::string& path,
                                               const ReadRange& range) override;
  absl::StatusOr<std::unique_ptr<Writer>> Create(const std::string& path) override;
  absl::Status MakeFolders(const std::string& path) override;
  absl::Status Remove(const std::string& path) override;
  absl::Status Rename(const std::string& from, const std::string& to) override;

 protected:
  absl::StatusOr<std::string> PrepareOutput(const std::string& output) override;
  absl::StatusOr<std::unique_ptr<OutputLock>> Lock(const pb::Staging& staging) override;
  absl::StatusOr<std::unique_ptr<Writer>> CreateStaged(const std::string& path, pb::Receipt receipt,
                                                       bool durable) override;
  absl::Status Exchange(const std::string& fresh, const std::string& old) override;
  absl::Status Sync(const std::string& folder) override;
};

}  // namespace millrace
