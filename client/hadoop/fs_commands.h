// The commands of `hadoop fs`.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/storage/storage.h"

namespace millrace::hadoop {

struct FsCall {
  bool Has(const std::string& option) const { return options.contains(option); }
  // The files and folders that `typed` matches. None is kNotFound.
  absl::StatusOr<std::vector<FileInfo>> Match(const std::string& typed) const;

  std::set<std::string> options;  // With their dashes.
  std::vector<std::string> paths;
  std::string default_fs;
  bool keeps_trash = false;
};

// `path` is one of the call's, as it was typed. A command that copies is given only the last, which
// is where to. An error with no message only sets the exit status.
using FsCommand = absl::Status(const FsCall& call, const std::string& path);

FsCommand Cat, Count, DiskUsage, Head, List, Tail, Test, Text;
FsCommand Copy, Get, GetMerged, MakeFolder, Move, MoveFromLocal, Put, Remove, RemoveFolder, Touch;

}  // namespace millrace::hadoop
