#include "client/ctl/fs.h"

#include <unistd.h>

#include <algorithm>

#include "common/file.h"
#include "common/json.h"
#include "common/storage/glob.h"
#include "common/storage/operations.h"
#include "common/storage/path.h"
#include "common/text.h"
#include "proto/files.pb.h"

namespace millrace::ctl {
namespace {

struct FsRequest {
  absl::StatusOr<std::vector<std::string>> Qualified() const {
    std::vector<std::string> paths;
    for (const std::string& path : typed.paths) {
      ASSIGN_OR_RETURN(paths.emplace_back(), QualifyPath(path, default_fs));
    }
    return paths;
  }

  const FsInvocation& typed;
  const std::string& default_fs;
  bool json = false;
  File output;
};

absl::Status Show(const FsRequest& request, const std::vector<FileInfo>& files,
                  std::string (*columns)(const FileInfo&)) {
  std::string text;
  pb::FileListing listing;
  for (const FileInfo& file : files) {
    text += fmt::format("{}  {}\n", columns(file), PrintableLine(file.path, 4 * file.path.size()));
    pb::FileListing::File& entry = *listing.add_files();
    entry.set_path(file.path);
    entry.set_folder(file.is_folder);
    entry.set_size(file.size);
    entry.set_modified_ms(absl::ToUnixMillis(file.modified));
  }
  return request.output.Write(request.json ? FieldToJson(listing, "files", 2) + "\n" : text);
}

absl::Status Ls(const FsRequest& request) {
  ASSIGN_OR_RETURN(const auto patterns, request.Qualified());
  std::vector<FileInfo> files;
  for (const std::string& pattern : patterns) {
    ASSIGN_OR_RETURN(const auto found, ListFiles(pattern, request.typed.recursive));
    files.insert(files.end(), found.begin(), found.end());
  }
  return Show(request, files, [](const FileInfo& file) {
    return fmt::format("{:>13}  {:16}", file.is_folder ? "folder" : std::to_string(file.size),
                       file.modified == absl::UnixEpoch()
                           ? ""
                           : absl::FormatTime("%F %R", file.modified, absl::LocalTimeZone()));
  });
}

absl::Status Du(const FsRequest& request) {
  ASSIGN_OR_RETURN(const auto patterns, request.Qualified());
  std::vector<FileInfo> files;
  for (const std::string& pattern : patterns) {
    ASSIGN_OR_RETURN(const auto matches, Glob(pattern, HiddenNames::kMatch));
    for (const FileInfo& match : matches) {
      ASSIGN_OR_RETURN(files.emplace_back(match).size, TotalSize(match));
    }
  }
  return Show(request, files, [](const FileInfo& file) {
    return fmt::format("{:>13}  {:>9}", file.size, FormatBytes(file.size));
  });
}

absl::Status Cat(const FsRequest& request) {
  ASSIGN_OR_RETURN(const auto patterns, request.Qualified());
  for (const std::string& pattern : patterns) {
    RETURN_IF_ERROR(ReadFiles(pattern, std::bind_front(&File::Write, &request.output)));
  }
  return absl::OkStatus();
}

// A bare path lies on --default-fs only on the side that is remote.
absl::Status Copy(const FsRequest& request, std::string_view source_fs,
                  std::string_view target_fs) {
  std::vector<std::string> sources = request.typed.paths;
  if (sources.size() < 2) return Invalid("name what to copy, and then where to");
  ASSIGN_OR_RETURN(const std::string target, QualifyPath(sources.back(), target_fs));
  const bool into_folder = sources.back().ends_with('/');
  sources.pop_back();
  const bool from_input = sources == std::vector<std::string>{"-"};
  for (std::string& source : sources) {
    ASSIGN_OR_RETURN(source, QualifyPath(source, source_fs));
  }
  if (into_folder) {
    ASSIGN_OR_RETURN(Storage* const storage, StorageFor(target));
    RETURN_IF_ERROR(storage->MakeFolders(target));
  }
  absl::Status copied = from_input ? CopyStream(STDIN_FILENO, target, request.typed.force)
                                   : CopyFiles(sources, target, request.typed.force);
  return absl::IsAlreadyExists(copied) && !request.typed.force
             ? Invalid("{}; add -f to replace files", Message(copied))
             : copied;
}

absl::Status Put(const FsRequest& request) { return Copy(request, "", request.default_fs); }
absl::Status Get(const FsRequest& request) { return Copy(request, request.default_fs, ""); }

absl::Status Rm(const FsRequest& request) {
  ASSIGN_OR_RETURN(const auto patterns, request.Qualified());
  for (const std::string& pattern : patterns) {
    const absl::Status removed = RemoveFiles(pattern, request.typed.recursive);
    if (!absl::IsNotFound(removed) || !request.typed.force) RETURN_IF_ERROR(removed);
  }
  return absl::OkStatus();
}

absl::Status Mkdir(const FsRequest& request) {
  ASSIGN_OR_RETURN(const auto paths, request.Qualified());
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(Storage* const storage, StorageFor(path));
    RETURN_IF_ERROR(storage->MakeFolders(path));
  }
  return absl::OkStatus();
}

struct FsCommand {
  const char* name;
  const char* purpose;
  absl::Status (*run)(const FsRequest&);
  const char* paths = "Files, folders or globs";
  // The help for -r and for -f. Null if it takes none.
  const char* recursive = nullptr;
  const char* force = nullptr;
};

constexpr FsCommand kFsCommands[] = {
    {.name = "ls", .purpose = "List files", .run = Ls, .recursive = "Those in sub-folders too"},
    {.name = "cat", .purpose = "Print files, or the parts in a job's output", .run = Cat},
    {.name = "put",
     .purpose = "Copy local files and folders to a store",
     .run = Put,
     .paths = "The sources, or - for standard input; then the target",
     .force = "Replace files that exist"},
    {.name = "get",
     .purpose = "Copy files and folders from a store",
     .run = Get,
     .paths = "The sources; then the target",
     .force = "Replace files that exist"},
    {.name = "rm",
     .purpose = "Remove files for good",
     .run = Rm,
     .recursive = "Folders too, with all that they hold",
     .force = "A path that is missing is no error"},
    {.name = "mkdir",
     .purpose = "Make folders and their parents",
     .run = Mkdir,
     .paths = "Folders"},
    {.name = "du", .purpose = "Show the total size of files and folders", .run = Du},
};

}  // namespace

void FsInvocation::Declare(CommandLine& line) {
  CommandLine& fs = line.Subcommand("fs", "List, copy and remove files: local, on HDFS or on S3");
  for (const FsCommand& each : kFsCommands) {
    CommandLine& own = fs.Subcommand(each.name, each.purpose);
    lines.push_back(&own);
    own.Argument("PATH", &paths, each.paths);
    if (each.recursive != nullptr) {
      own.Option("recursive,-r,-R", "", &recursive, each.recursive);
    }
    if (each.force != nullptr) own.Option("force,-f", "", &force, each.force);
  }
}

void FsInvocation::NoteChoice() {
  command = std::ranges::find_if(lines, &CommandLine::chosen) - lines.begin();
  lines.clear();
}

absl::Status FsInvocation::Run(const std::string& default_fs, bool json) const {
  return kFsCommands[command].run(
      {*this, default_fs, json, File(dup(STDOUT_FILENO), "standard output")});
}

}  // namespace millrace::ctl
