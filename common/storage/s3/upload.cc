#include "common/storage/s3/upload.h"

#include <absl/strings/str_split.h>

#include <deque>
#include <future>
#include <sstream>

#include "common/storage/path.h"

namespace millrace {
namespace {

constexpr size_t kPartsAtOnce = 3;

// An upload has at most 10,000 parts, so they double after each thousand.
size_t SizeOfPart(size_t index) { return size_t{8} << (20 + index / 1000); }

// A token has the upload's id on its first line, and a part's ETag on each of the others.
std::string IdIn(const std::string& token) { return token.substr(0, token.find('\n')); }

class UploadWriter final : public Writer {
 public:
  using Begin = std::function<absl::StatusOr<std::string>()>;

  UploadWriter(Bucket& bucket, std::string path, Begin begin, bool completes)
      : bucket_(bucket), path_(std::move(path)), begin_(std::move(begin)), completes_(completes) {}

  ~UploadWriter() override {
    sending_.clear();  // Waits for them.
    if (!closed_ && !token_.empty()) AbortUpload(bucket_, path_, IdIn(token_)).IgnoreError();
  }

  absl::Status Write(std::string_view bytes) override {
    size_ += bytes.size();
    while (!bytes.empty()) {
      if (filling_.size() == SizeOfPart(parts_)) RETURN_IF_ERROR(SendPart());
      const std::string_view fitting = bytes.substr(0, SizeOfPart(parts_) - filling_.size());
      filling_ += fitting;
      bytes.remove_prefix(fitting.size());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<pb::Receipt> Close() override {
    if (completes_ && parts_ == 0) {
      RETURN_IF_ERROR(bucket_.Ask({.method = "PUT", .path = path_, .body = filling_}).status());
    } else {
      RETURN_IF_ERROR(SendPart());
      while (!sending_.empty()) RETURN_IF_ERROR(AwaitPart());
      if (completes_) RETURN_IF_ERROR(CompleteUpload(bucket_, path_, token_));
    }
    closed_ = true;
    pb::Receipt receipt;
    receipt.set_name(std::string(BaseName(path_)));
    receipt.set_size(size_);
    receipt.set_token(token_);
    return receipt;
  }

 private:
  struct Part {
    std::string bytes;
    std::future<absl::StatusOr<HttpResponse>> response;
  };

  absl::Status SendPart() {
    if (token_.empty()) {
      ASSIGN_OR_RETURN(token_, begin_());
    }
    if (sending_.size() == kPartsAtOnce) RETURN_IF_ERROR(AwaitPart());
    Part& part = sending_.emplace_back(std::exchange(filling_, std::exchange(spare_, {})));
    filling_.clear();
    const S3Call call{
        .method = "PUT",
        .path = path_,
        .query = {{"partNumber", std::to_string(++parts_)}, {"uploadId", IdIn(token_)}},
        .body = part.bytes};
    part.response = std::async(std::launch::async, [this, call] { return bucket_.Ask(call); });
    return absl::OkStatus();
  }

  absl::Status AwaitPart() {
    const absl::StatusOr<HttpResponse> response = sending_.front().response.get();
    spare_ = std::move(sending_.front().bytes);
    sending_.pop_front();
    RETURN_IF_ERROR(response.status());
    token_ += "\n" + response->Header("etag");
    return absl::OkStatus();
  }

  Bucket& bucket_;
  const std::string path_;
  const Begin begin_;
  const bool completes_;

  std::string token_;
  uint64_t size_ = 0;
  size_t parts_ = 0;
  std::string filling_;
  std::string spare_;  // Memory for the next part.
  std::deque<Part> sending_;
  bool closed_ = false;
};

}  // namespace

absl::StatusOr<std::string> BeginUpload(Bucket& bucket, const std::string& path,
                                        std::vector<std::string> headers) {
  pugi::xml_document document;
  ASSIGN_OR_RETURN(const pugi::xml_node answer,
                   bucket.Ask({.method = "POST",
                               .path = path,
                               .query = {{"uploads", ""}},
                               .headers = std::move(headers),
                               .answer_root = "InitiateMultipartUploadResult"},
                              document));
  return answer.child_value("UploadId");
}

absl::Status CheckUpload(Bucket& bucket, const std::string& path, const std::string& token) {
  return bucket.Ask({.path = path, .query = {{"max-parts", "1"}, {"uploadId", IdIn(token)}}})
      .status();
}

absl::Status CompleteUpload(Bucket& bucket, const std::string& path, const std::string& token) {
  const std::vector<std::string> lines = absl::StrSplit(token, '\n');
  pugi::xml_document document;
  pugi::xml_node parts = document.append_child("CompleteMultipartUpload");
  for (size_t number = 1; number < lines.size(); ++number) {
    pugi::xml_node part = parts.append_child("Part");
    part.append_child("PartNumber").text() = number;
    part.append_child("ETag").text() = lines[number].c_str();
  }
  std::ostringstream body;
  document.save(body, "", pugi::format_raw);
  return bucket
      .Ask({.method = "POST",
            .path = path,
            .query = {{"uploadId", lines[0]}},
            .body = body.view(),
            .answer_root = "CompleteMultipartUploadResult"})
      .status();
}

absl::Status AbortUpload(Bucket& bucket, const std::string& path, const std::string& id) {
  const absl::Status aborted =
      bucket.Ask({.method = "DELETE", .path = path, .query = {{"uploadId", id}}}).status();
  return absl::IsNotFound(aborted) ? absl::OkStatus() : aborted;
}

absl::Status AbortUploadsAt(Bucket& bucket, const std::string& path) {
  // The exact key sorts first, and a task has far fewer attempts than a page has entries.
  pugi::xml_document document;
  ASSIGN_OR_RETURN(
      const pugi::xml_node answer,
      bucket.Ask({.path = path,
                  .query = {{"encoding-type", "url"}, {"prefix", KeyOf(path)}, {"uploads", ""}},
                  .of_bucket = true,
                  .answer_root = "ListMultipartUploadsResult"},
                 document));
  for (const pugi::xml_node upload : answer.children("Upload")) {
    if (KeyIn(upload.child("Key")) != KeyOf(path)) continue;
    RETURN_IF_ERROR(AbortUpload(bucket, path, upload.child_value("UploadId")));
  }
  return absl::OkStatus();
}

std::unique_ptr<Writer> WritePending(Bucket& bucket, std::string path,
                                     std::function<absl::StatusOr<std::string>()> begin) {
  return std::make_unique<UploadWriter>(bucket, std::move(path), std::move(begin), false);
}

std::unique_ptr<Writer> WriteObject(Bucket& bucket, std::string path) {
  const auto begin = [&bucket, path] { return BeginUpload(bucket, path, {}); };
  return std::make_unique<UploadWriter>(bucket, std::move(path), begin, true);
}

}  // namespace millrace
