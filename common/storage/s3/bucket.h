// Signed, retried requests to one S3 bucket.
#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <map>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "common/storage/remote.h"

namespace millrace {

struct S3Call {
  std::string method = "GET";
  std::string path;  // A whole s3:// URL.
  std::map<std::string, std::string> query;
  std::vector<std::string> headers;
  std::string_view body;
  bool of_bucket = false;  // It goes to the bucket, and `path` is only for messages.
  // The root element that a good answer has, if it is XML. S3 can fail after it has sent 200.
  std::string_view answer_root;
};

// Safe to call from any thread.
class Bucket {
 public:
  explicit Bucket(std::string name) : name_(std::move(name)) {}

  // Anything but success is an error.
  absl::StatusOr<HttpResponse> Ask(const S3Call& call);
  // Returns the answer's root element, which lives in `document`.
  absl::StatusOr<pugi::xml_node> Ask(const S3Call& call, pugi::xml_document& document);

  // For callers that make the request themselves.
  absl::StatusOr<HttpRequest> Sign(const S3Call& call);
  // The error for a response that is not a success.
  absl::Status Explain(const std::string& path, const HttpResponse& response);

  Remote& remote() { return remote_; }

 private:
  bool LearnRegion(const HttpResponse& response);

  const std::string name_;
  Remote remote_;
  absl::Mutex mutex_;
  std::string region_ ABSL_GUARDED_BY(mutex_);  // Once the server has corrected the settings.
};

// The object's key in an s3:// URL.
std::string KeyOf(std::string_view path);

// An element's text, decoded if the answer that holds it says that its keys are URL-encoded.
std::string KeyIn(pugi::xml_node element);

}  // namespace millrace
