#include "worker/agent/master_link.h"

#include "common/rpc.h"
#include "proto/services.grpc.pb.h"

namespace millrace {
namespace {

class GrpcStream final : public MasterLink::Stream {
 public:
  explicit GrpcStream(pb::WorkerService::Stub& stub) : stream_(stub.Attach(&context_)) {}

  bool Read(pb::MasterMessage& message) override { return stream_->Read(&message); }
  bool Write(const pb::WorkerMessage& message) override { return stream_->Write(message); }
  void Cancel() override { context_.TryCancel(); }
  absl::Status Finish() override { return FromRpc(stream_->Finish()); }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<pb::WorkerMessage, pb::MasterMessage>> stream_;
};

class GrpcLink final : public MasterLink {
 public:
  GrpcLink(std::string address, Credentials credentials)
      : address_(std::move(address)),
        credentials_(std::move(credentials)),
        channel_(OpenChannel(address_, credentials_)),
        stub_(channel_) {}

  absl::Status Connect(absl::Duration patience) override {
    return AwaitMaster(*channel_, address_, credentials_, patience);
  }

  std::unique_ptr<Stream> Attach() override { return std::make_unique<GrpcStream>(stub_); }

  absl::Status FetchBlob(const std::string& digest,
                         const std::function<absl::Status(std::string_view)>& sink) override {
    grpc::ClientContext context;
    pb::BlobName name;
    name.set_digest(digest);
    const auto reader = stub_.FetchBlob(&context, name);
    absl::Status status;
    for (pb::BlobChunk chunk; status.ok() && reader->Read(&chunk);) status = sink(chunk.data());
    if (!status.ok()) context.TryCancel();
    status.Update(FromRpc(reader->Finish()));
    return status;
  }

 private:
  const std::string address_;
  const Credentials credentials_;
  const std::shared_ptr<grpc::Channel> channel_;
  pb::WorkerService::Stub stub_;
};

}  // namespace

std::unique_ptr<MasterLink> MasterLink::Open(const std::string& address, Credentials credentials) {
  return std::make_unique<GrpcLink>(address, std::move(credentials));
}

}  // namespace millrace
