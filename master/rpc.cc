#include "master/rpc.h"

#include <thread>

#include "common/limits.h"
#include "common/rpc.h"
#include "master/front_desk.h"
#include "master/web/status_page.h"
#include "proto/services.grpc.pb.h"

namespace millrace {
namespace {

using Context = grpc::ServerContext;
using Parts = MasterRpc::Parts;

template <class Message>
grpc::Status Reply(absl::StatusOr<Message> answer, Message* reply) {
  if (!answer.ok()) return ToRpc(answer.status());
  *reply = *std::move(answer);
  return grpc::Status::OK;
}

absl::Status SendBlob(const BlobStore& blobs, const std::string& digest,
                      grpc::ServerWriter<pb::BlobChunk>& stream) {
  ASSIGN_OR_RETURN(const File file, blobs.Read(digest));
  ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  pb::BlobChunk chunk;
  uint64_t offset = 0;
  do {
    chunk.mutable_data()->resize(std::min<uint64_t>(limits::kBlobChunkSize, size - offset));
    RETURN_IF_ERROR(file.ReadAt(offset, *chunk.mutable_data()).status());
    offset += chunk.data().size();
  } while (stream.Write(chunk) && offset < size);
  return absl::OkStatus();
}

class WorkerService : public pb::WorkerService::Service {
 public:
  explicit WorkerService(const Parts& parts) : parts_(parts) {}

  grpc::Status Attach(
      Context* context,
      grpc::ServerReaderWriter<pb::MasterMessage, pb::WorkerMessage>* stream) override {
    Outbox outbox;
    const StreamId id = parts_.loop.Connect(outbox, [context] { context->TryCancel(); });
    std::jthread writer([&] {
      while (const auto message = outbox.Take()) stream->Write(*message);
    });
    for (pb::WorkerMessage message; stream->Read(&message);) {
      parts_.loop.With([&](Scheduler& scheduler, Millis now) { scheduler.Hear(id, message, now); });
    }
    parts_.loop.Disconnect(id);
    outbox.Close();
    context->TryCancel();  // The writer may be stuck in a write.
    return grpc::Status::OK;
  }

  grpc::Status FetchBlob(Context*, const pb::BlobName* name,
                         grpc::ServerWriter<pb::BlobChunk>* stream) override {
    return ToRpc(SendBlob(parts_.blobs, name->digest(), *stream));
  }

 private:
  const Parts parts_;
};

class ClientService : public pb::ClientService::Service {
 public:
  explicit ClientService(const Parts& parts)
      : desk_(parts.desk), view_(parts.view), page_(parts.page) {}

  grpc::Status ListInstalled(Context*, const pb::Nothing*, pb::InstalledJobs* reply) override {
    *reply = desk_.Installed();
    return grpc::Status::OK;
  }

  grpc::Status FindMissingBlobs(Context*, const pb::BlobNames* names,
                                pb::BlobNames* reply) override {
    *reply = desk_.FindMissingBlobs(*names);
    return grpc::Status::OK;
  }

  grpc::Status UploadBlob(Context*, grpc::ServerReader<pb::BlobChunk>* stream,
                          pb::Nothing*) override {
    pb::BlobChunk chunk;
    stream->Read(&chunk);
    return ToRpc(desk_.AddBlob(std::string(chunk.digest()), [&] {
      while (chunk.data().empty() && stream->Read(&chunk)) continue;
      return std::exchange(*chunk.mutable_data(), {});
    }));
  }

  grpc::Status Submit(Context*, const pb::SubmitRequest* request, pb::SubmitReply* reply) override {
    const absl::StatusOr<std::string> job_id = desk_.Submit(*request);
    if (!job_id.ok()) return ToRpc(job_id.status());
    reply->set_job_id(*job_id);
    reply->set_page_url(JobUrl(*job_id));
    return grpc::Status::OK;
  }

  grpc::Status WatchJob(Context*, const pb::JobName* name,
                        grpc::ServerWriter<pb::JobStatus>* stream) override {
    return ToRpc(desk_.Watch(name->job_id(), [&](pb::JobStatus status) {
      status.set_page_url(JobUrl(status.id()));
      return stream->Write(status);
    }));
  }

  grpc::Status ListJobs(Context*, const pb::JobQuery* query, pb::JobList* reply) override {
    return Reply(view_.Jobs(*query), reply);
  }

  grpc::Status GetJob(Context*, const pb::JobName* name, pb::JobStatus* reply) override {
    grpc::Status status = Reply(view_.Job(name->job_id()), reply);
    reply->set_page_url(JobUrl(reply->id()));
    return status;
  }

  grpc::Status ListTasks(Context*, const pb::TaskQuery* query, pb::TaskList* reply) override {
    return Reply(view_.Tasks(*query), reply);
  }

  grpc::Status GetLogs(Context*, const pb::LogQuery* query, pb::LogList* reply) override {
    return Reply(view_.Logs(*query), reply);
  }

  grpc::Status KillJob(Context*, const pb::JobName* name, pb::Nothing*) override {
    return ToRpc(desk_.Kill(name->job_id()));
  }

  grpc::Status GetCluster(Context*, const pb::Nothing*, pb::ClusterStatus* reply) override {
    *reply = view_.Cluster();
    return grpc::Status::OK;
  }

  grpc::Status DrainWorker(Context*, const pb::WorkerName* name, pb::Nothing*) override {
    return ToRpc(desk_.Drain(name->name()));
  }

  grpc::Status GetPageUrl(Context*, const pb::Nothing*, pb::PageUrl* reply) override {
    if (page_ != nullptr) reply->set_url(page_->ClusterUrl());
    return grpc::Status::OK;
  }

 private:
  std::string JobUrl(const std::string& job_id) const {
    return page_ == nullptr ? "" : page_->JobUrl(job_id);
  }

  FrontDesk& desk_;
  const ClusterView& view_;
  const StatusPage* page_;
};

class GrpcMasterRpc : public MasterRpc {
 public:
  explicit GrpcMasterRpc(const Parts& parts) : workers_(parts), clients_(parts) {}

  ~GrpcMasterRpc() override {
    if (server_.server != nullptr) server_.server->Shutdown(std::chrono::system_clock::now());
  }

  absl::Status Listen(const std::string& address, const Credentials& credentials) {
    ASSIGN_OR_RETURN(server_, StartRpcServer(address, credentials, {&workers_, &clients_}));
    return absl::OkStatus();
  }

  int port() const override { return server_.port; }

 private:
  WorkerService workers_;
  ClientService clients_;
  RpcServer server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<MasterRpc>> MasterRpc::Start(const std::string& address,
                                                            const Credentials& credentials,
                                                            const Parts& parts) {
  auto rpc = std::make_unique<GrpcMasterRpc>(parts);
  RETURN_IF_ERROR(rpc->Listen(address, credentials));
  return rpc;
}

}  // namespace millrace
