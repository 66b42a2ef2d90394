#include "common/storage/hdfs/writer.h"

namespace millrace {
namespace {

constexpr size_t kMaxHeld = 4 << 20;

class HdfsWriter final : public Writer {
 public:
  HdfsWriter(WebHdfs& service, HdfsWrite write) : service_(service), write_(std::move(write)) {}

  ~HdfsWriter() override {
    // A staged file goes with its folder, but nothing else would remove a draft.
    if (stream_ == nullptr || write_.final_path.empty()) return;
    stream_.reset();
    service_.Ask("DELETE", write_.path, "op=DELETE").IgnoreError();
  }

  absl::Status Write(std::string_view bytes) override {
    size_ += bytes.size();
    if (size_ <= kMaxHeld) {
      held_ += bytes;
      return absl::OkStatus();
    }
    if (stream_ == nullptr) {
      ASSIGN_OR_RETURN(HttpRequest request, Request());
      request.streams_body = true;
      client_ = service_.remote().Borrow();
      stream_ = client_->Start(std::move(request));
      RETURN_IF_ERROR(Send(std::exchange(held_, {})));
    }
    return Send(bytes);
  }

  absl::StatusOr<pb::Receipt> Close() override {
    RETURN_IF_ERROR(stream_ != nullptr ? Judge(stream_->Wait()).status() : SendWhole());
    if (!write_.final_path.empty()) RETURN_IF_ERROR(Rename());
    stream_.reset();
    write_.receipt.set_size(size_);
    return write_.receipt;
  }

 private:
  // The name is this writer's alone, so all that it can overwrite is an earlier try.
  absl::StatusOr<HttpRequest> Request() {
    return service_.DataRequest(
        "PUT", write_.path,
        fmt::format("op=CREATE&overwrite=true&createparent={}", !write_.final_path.empty()));
  }

  absl::StatusOr<HttpResponse> Judge(absl::StatusOr<HttpResponse> response) const {
    const std::string& path = write_.final_path.empty() ? write_.path : write_.final_path;
    if (!response.ok()) return About(path, response.status());
    if (!response->ok()) return WebHdfs::Explain(path, *response);
    return response;
  }

  absl::Status Send(std::string_view bytes) {
    if (stream_->Send(bytes)) return absl::OkStatus();
    RETURN_IF_ERROR(Judge(stream_->Wait()).status());
    return Unavailable("{}: the DataNode ended the write early", write_.path);
  }

  absl::Status SendWhole() {
    for (Backoff backoff;;) {
      ASSIGN_OR_RETURN(HttpRequest request, Request());
      request.body = held_;
      absl::Status sent = Judge(service_.remote().Fetch(std::move(request))).status();
      if (!absl::IsUnavailable(sent) || !backoff.Wait()) return sent;
    }
  }

  absl::Status Rename() {
    absl::Status renamed = service_
                               .Ask("PUT", write_.path,
                                    "op=RENAME&renameoptions=OVERWRITE&destination=" +
                                        EscapedHdfsPath(write_.final_path))
                               .status();
    // The draft is gone if a try whose answer was lost has renamed it.
    if (!absl::IsNotFound(renamed)) return renamed;
    return service_.Ask("GET", write_.final_path, "op=GETFILESTATUS").status();
  }

  WebHdfs& service_;
  HdfsWrite write_;
  uint64_t size_ = 0;
  std::string held_;
  std::shared_ptr<HttpClient> client_;
  std::unique_ptr<HttpCall> stream_;
};

}  // namespace

std::unique_ptr<Writer> WriteHdfs(WebHdfs& service, HdfsWrite write) {
  return std::make_unique<HdfsWriter>(service, std::move(write));
}

}  // namespace millrace
