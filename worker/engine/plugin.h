// A job's shared library, loaded.
#pragma once

#include <mr/abi.h>

#include <memory>
#include <string>

#include "common/status.h"
#include "proto/job.pb.h"

namespace millrace {

class Plugin {
 public:
  // Refuses a library that is no job, or was built for another ABI.
  static absl::StatusOr<Plugin> Load(const std::string& path);
  // Whether the library is in this process. One that outlasts its Plugin has kept its globals.
  static bool IsLoaded(const std::string& path);

  const mr::abi::Plugin& abi() const { return *abi_; }
  absl::StatusOr<pb::JobInfo> Describe() const;

 private:
  explicit Plugin(void* library);

  std::unique_ptr<void, int (*)(void*)> library_;
  const mr::abi::Plugin* abi_ = nullptr;
};

}  // namespace millrace
