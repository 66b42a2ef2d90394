#include "common/storage/hdfs/hdfs.h"

#include <limits>

#include "common/storage/folder_storage.h"
#include "common/storage/hdfs/answers.h"
#include "common/storage/hdfs/name_nodes.h"
#include "common/storage/hdfs/webhdfs.h"
#include "common/storage/hdfs/writer.h"
#include "common/storage/lease.h"
#include "common/storage/path.h"
#include "common/storage/remote_reader.h"
#include "common/storage/version.h"

namespace millrace {
namespace {

class HdfsStorage final : public FolderStorage {
 public:
  explicit HdfsStorage(std::vector<std::string> name_nodes) : service_(std::move(name_nodes)) {}

  absl::StatusOr<FileInfo> Stat(const std::string& path) override {
    ASSIGN_OR_RETURN(const HttpResponse answer, service_.Ask("GET", path, "op=GETFILESTATUS"));
    return ParseFileStatus(path, answer.body);
  }

  absl::StatusOr<std::vector<FileInfo>> List(const std::string& folder) override {
    absl::StatusOr<std::vector<FileInfo>> paged = ListInPages(folder);
    if (!absl::IsInvalidArgument(paged.status())) return paged;
    // An old server, or a gateway.
    ASSIGN_OR_RETURN(const HttpResponse answer, service_.Ask("GET", folder, "op=LISTSTATUS"));
    std::vector<FileInfo> entries;
    RETURN_IF_ERROR(ParseListing(folder, answer.body, entries).status());
    return entries;
  }

  absl::StatusOr<std::unique_ptr<Reader>> Open(const std::string& path,
                                               const ReadRange& range) override {
    // WebHDFS cannot ask for one version. If the file is unchanged once a response has begun,
    // then that response is of this version.
    const auto check = [this, path, version = range.version](const HttpResponse&) -> absl::Status {
      if (version.empty()) return absl::OkStatus();
      ASSIGN_OR_RETURN(const FileInfo now, Stat(path));
      return CheckVersion(now, version);
    };
    const auto request = [this, path, check](uint64_t begin,
                                             uint64_t end) -> absl::StatusOr<HttpRequest> {
      auto request = service_.DataRequest(
          "GET", path, fmt::format("op=OPEN&offset={}&length={}", begin, end - begin));
      if (!request.ok()) RETURN_IF_ERROR(check({}));  // It may have shrunk below `begin`.
      if (request.ok()) request->accept = check;
      return request;
    };
    return ReadRemote(service_.remote().Borrow(),
                      {.path = path,
                       .request = request,
                       .explain = std::bind_front(WebHdfs::Explain, path),
                       .request_size = std::numeric_limits<uint64_t>::max()},
                      range);
  }

  absl::StatusOr<std::vector<Block>> Blocks(const std::string& path) override {
    const auto answer = service_.Ask("GET", path, "op=GETFILEBLOCKLOCATIONS");
    if (absl::IsInvalidArgument(answer.status())) return std::vector<Block>();  // An old server.
    RETURN_IF_ERROR(answer.status());
    return ParseBlocks(path, answer->body);
  }

  absl::StatusOr<std::unique_ptr<Writer>> Create(const std::string& path) override {
    return WriteHdfs(service_,
                     {.path = JoinPath(ParentOf(path), NewRunName(".draft")), .final_path = path});
  }

  absl::Status MakeFolders(const std::string& path) override {
    return service_.Ask("PUT", path, "op=MKDIRS").status();
  }

  absl::Status Remove(const std::string& path) override {
    return service_.Ask("DELETE", path, "op=DELETE&recursive=true").status();
  }

  absl::StatusOr<bool> WantsTrash(const std::string& path) override {
    const PathParts parts = SplitPath(path);
    const std::string root = fmt::format("{}://{}/", parts.scheme, parts.authority);
    const auto answer = service_.Ask("GET", root, "op=GETSERVERDEFAULTS");
    // An old server or a gateway does not say, and a needless trash loses nothing.
    if (absl::IsInvalidArgument(answer.status())) return true;
    RETURN_IF_ERROR(answer.status());
    return ParseWantsTrash(root, answer->body);
  }

  absl::Status Rename(const std::string& from, const std::string& to) override {
    ASSIGN_OR_RETURN(const FileInfo source, Stat(from));
    // With an option, HDFS refuses an existing folder at `to`. Without, it moves `from` into it.
    const auto answer = service_.Ask(
        "PUT", from, "op=RENAME&renameoptions=NONE&destination=" + EscapedHdfsPath(to));
    if (answer.ok() && answer->body.empty()) return absl::OkStatus();
    // A try whose answer was lost may have done it, and a gateway may have ignored the option.
    ASSIGN_OR_RETURN(const auto target, StatIfExists(*this, to));
    if (target && target->identity == source.identity) return absl::OkStatus();
    return answer.ok() ? Invalid("cannot rename {} to {}", from, to) : answer.status();
  }

 private:
  absl::StatusOr<std::vector<FileInfo>> ListInPages(const std::string& folder) {
    std::vector<FileInfo> entries;
    for (bool more = true; more;) {
      const size_t had = entries.size();
      // Hadoop's guide spells it startAfter, which Hadoop 3.5 ignores.
      const std::string after =
          had == 0 ? "" : "&startafter=" + PercentEncode(BaseName(entries.back().path));
      ASSIGN_OR_RETURN(const HttpResponse page,
                       service_.Ask("GET", folder, "op=LISTSTATUS_BATCH" + after));
      ASSIGN_OR_RETURN(more, ParseListing(folder, page.body, entries));
      if (had > 0 && entries.size() > had && entries[had].path <= entries[had - 1].path) {
        return Invalid("{}: the server's pages overlap", folder);
      }
    }
    return entries;
  }

  absl::StatusOr<std::string> PrepareOutput(const std::string& output) override {
    return QualifyPath(output);
  }

  absl::StatusOr<std::unique_ptr<OutputLock>> Lock(const pb::Staging& staging) override {
    return TakeLease(*this, staging, [this, folder = ParentOf(staging.folder())] {
      service_.Ask("DELETE", folder, "op=DELETE&recursive=false").IgnoreError();
    });
  }

  absl::StatusOr<std::unique_ptr<Writer>> CreateStaged(const std::string& path, pb::Receipt receipt,
                                                       bool /*durable*/) override {
    return WriteHdfs(service_, {.path = path, .receipt = std::move(receipt)});
  }

  absl::Status Exchange(const std::string& /*fresh*/, const std::string& /*old*/) override {
    return absl::UnimplementedError("");
  }

  // The NameNode logs each change before it answers.
  absl::Status Sync(const std::string& /*folder*/) override { return absl::OkStatus(); }

  WebHdfs service_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Storage>> MakeHdfsStorage(const std::string& url) {
  ASSIGN_OR_RETURN(std::vector<std::string> name_nodes, FindNameNodes(url));
  return std::make_unique<HdfsStorage>(std::move(name_nodes));
}

}  // namespace millrace
