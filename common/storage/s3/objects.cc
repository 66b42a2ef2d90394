#include "common/storage/s3/objects.h"

#include "common/storage/concurrently.h"
#include "common/storage/path.h"
#include "common/storage/remote_reader.h"
#include "common/storage/s3/upload.h"

namespace millrace {
namespace {

// One connection to S3 gives under 100 MB/s, which is far less than a map can parse.
constexpr uint64_t kReadSize = 8 << 20;
constexpr size_t kReadsAtOnce = 4;

// The URL that all of a folder's keys start with.
std::string PrefixOf(const std::string& folder) {
  return KeyOf(folder).empty() ? JoinPath(folder, "") : folder + "/";
}

std::string IdentityOf(const std::string& path) {
  return fmt::format("s3://{}/{}", SplitPath(path).authority, KeyOf(path));
}

FileInfo FolderAt(const std::string& path) {
  return {.path = path, .is_folder = true, .identity = IdentityOf(path)};
}

FileInfo ObjectAt(const std::string& path, const std::string& size, const std::string& etag,
                  const char* time_format, const std::string& time) {
  FileInfo info{.path = path,
                .size = strtoull(size.c_str(), nullptr, 10),
                .identity = IdentityOf(path),
                .version = etag};
  absl::ParseTime(time_format, time, &info.modified, nullptr);
  return info;
}

}  // namespace

absl::StatusOr<FileInfo> S3Objects::Stat(const std::string& path) {
  absl::Status no_object;
  if (!KeyOf(path).empty()) {
    const absl::StatusOr<HttpResponse> head = bucket_.Ask({.method = "HEAD", .path = path});
    if (head.ok()) {
      return ObjectAt(path, head->Header("content-length"), head->Header("etag"),
                      "%a, %d %b %Y %H:%M:%S GMT", head->Header("last-modified"));
    }
    no_object = head.status();
    if (absl::IsUnavailable(no_object)) return no_object;
  }
  // The answer to HEAD has no body, so this one also explains a refusal better.
  ASSIGN_OR_RETURN(const auto keys, ListKeys(path, Reach::kAnyOne));
  if (!keys.empty() || no_object.ok()) return FolderAt(path);
  return absl::IsNotFound(no_object) ? absl::NotFoundError(path + " does not exist") : no_object;
}

absl::StatusOr<std::vector<FileInfo>> S3Objects::List(const std::string& folder) {
  ASSIGN_OR_RETURN(std::vector<FileInfo> entries, ListKeys(folder, Reach::kEntries));
  // The empty object that keeps an empty folder in being is no entry of it.
  std::erase_if(entries, [prefix = PrefixOf(folder)](const FileInfo& entry) {
    return entry.path == prefix && (!entry.is_folder || KeyOf(prefix).empty());
  });
  return entries;
}

absl::StatusOr<std::vector<FileInfo>> S3Objects::ListKeys(const std::string& folder, Reach reach) {
  const PathParts parts = SplitPath(folder);
  const std::string root = fmt::format("{}://{}/", parts.scheme, parts.authority);
  S3Call call{
      .path = folder,
      .query = {{"encoding-type", "url"}, {"list-type", "2"}, {"prefix", KeyOf(PrefixOf(folder))}},
      .of_bucket = true,
      .answer_root = "ListBucketResult"};
  if (reach != Reach::kAllKeys) call.query["delimiter"] = "/";
  if (reach == Reach::kAnyOne) call.query["max-keys"] = "2";

  std::vector<FileInfo> found;
  while (true) {
    pugi::xml_document document;
    ASSIGN_OR_RETURN(const pugi::xml_node page, bucket_.Ask(call, document));
    for (const pugi::xml_node object : page.children("Contents")) {
      found.push_back(ObjectAt(root + KeyIn(object.child("Key")), object.child_value("Size"),
                               object.child_value("ETag"), absl::RFC3339_full,
                               object.child_value("LastModified")));
    }
    for (const pugi::xml_node common : page.children("CommonPrefixes")) {
      const std::string prefix = KeyIn(common.child("Prefix"));
      found.push_back(FolderAt(root + prefix.substr(0, prefix.size() - 1)));
    }
    if (!page.child("IsTruncated").text().as_bool() ||
        (reach == Reach::kAnyOne && !found.empty())) {
      return found;
    }
    const std::string token = page.child_value("NextContinuationToken");
    if (token.empty() || std::exchange(call.query["continuation-token"], token) == token) {
      return Invalid("{}: the server cut its listing short, and gave no way to go on", folder);
    }
  }
}

absl::StatusOr<std::unique_ptr<Reader>> S3Objects::Open(const std::string& path,
                                                        const ReadRange& range) {
  const auto request = [this, path, version = range.version](
                           uint64_t begin, uint64_t end) -> absl::StatusOr<HttpRequest> {
    S3Call call{.path = path, .headers = {fmt::format("Range: bytes={}-{}", begin, end - 1)}};
    if (!version.empty()) call.headers.push_back("If-Match: " + version);
    ASSIGN_OR_RETURN(HttpRequest request, bucket_.Sign(call));
    request.accept = [path, begin](const HttpResponse& response) {
      const bool starts_right =
          begin == 0 ||
          response.Header("content-range").starts_with(fmt::format("bytes {}-", begin));
      return starts_right ? absl::OkStatus() : Invalid("{}: the server ignored a range", path);
    };
    return request;
  };
  return ReadRemote(bucket_.remote().Borrow(),
                    {.path = path,
                     .request = request,
                     .explain = std::bind_front(&Bucket::Explain, &bucket_, path),
                     .request_size = kReadSize,
                     .requests_at_once = kReadsAtOnce},
                    range);
}

absl::StatusOr<std::unique_ptr<Writer>> S3Objects::Create(const std::string& path) {
  return WriteObject(bucket_, path);
}

absl::Status S3Objects::MakeFolders(const std::string& path) {
  ASSIGN_OR_RETURN(const auto existing, StatIfExists(*this, path));
  if (!existing) return bucket_.Ask({.method = "PUT", .path = PrefixOf(path)}).status();
  return existing->is_folder ? absl::OkStatus() : absl::AlreadyExistsError(path + " is a file");
}

absl::Status S3Objects::Remove(const std::string& path) {
  // An object hides the keys under its name, so they are not what the caller means.
  const absl::Status object = bucket_.Ask({.method = "HEAD", .path = path}).status();
  if (object.ok() && !KeyOf(path).empty()) return RemoveObject(path);
  if (!absl::IsNotFound(object)) RETURN_IF_ERROR(object);
  ASSIGN_OR_RETURN(const auto keys, ListKeys(path, Reach::kAllKeys));
  return ForEachConcurrently(keys.size(), [&](size_t i) { return RemoveObject(keys[i].path); });
}

absl::Status S3Objects::RemoveObject(const std::string& path) {
  const absl::Status removed = bucket_.Ask({.method = "DELETE", .path = path}).status();
  return absl::IsNotFound(removed) ? absl::OkStatus() : removed;
}

absl::Status S3Objects::Rename(const std::string& from, const std::string& /*to*/) {
  return absl::UnimplementedError(from + " cannot be renamed: S3 has no such operation");
}

}  // namespace millrace
