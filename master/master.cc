#include "master/master.h"

#include <filesystem>

#include "common/address.h"
#include "common/credentials.h"
#include "master/front_desk.h"
#include "master/live_view.h"
#include "master/rpc.h"
#include "master/web/status_page.h"

namespace millrace {
namespace {

// It holds secrets, so only its owner may look inside.
absl::Status MakeStateFolder(const std::string& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  if (error) return Invalid("cannot create the --state-dir {}: {}", folder, error.message());
  return absl::OkStatus();
}

std::string CredentialsPath(const Master::Options& options) {
  return options.credentials.empty() ? options.state_dir + "/credentials" : options.credentials;
}

class WholeMaster : public Master {
 public:
  ~WholeMaster() override {
    if (loop_ != nullptr) loop_->Stop();
  }

  absl::Status Open(const Options& options) {
    RETURN_IF_ERROR(MakeStateFolder(options.state_dir));
    // First, because it is the lock on the folder.
    ASSIGN_OR_RETURN(
        journal_, Journal::Open({.path = options.durable ? options.state_dir + "/journal.db" : "",
                                 .max_history_jobs = options.history}));
    ASSIGN_OR_RETURN(blobs_, BlobStore::Open(options.state_dir + "/blobs", options.durable));
    ASSIGN_OR_RETURN(loop_,
                     Loop::Start(*journal_, absl::ToInt64Milliseconds(options.worker_timeout)));
    view_ = std::make_unique<LiveView>(*loop_, *journal_);
    desk_ = std::make_unique<FrontDesk>(*loop_, *journal_, *blobs_, *view_);
    return Serve(options);
  }

  std::string address() const override { return address_; }
  std::string page_url() const override { return page_ == nullptr ? "" : page_->ClusterUrl(); }

  bool AwaitWorkers(int count, absl::Duration timeout) override {
    const auto enough = [&](const Scheduler& scheduler) {
      return std::cmp_greater_equal(scheduler.roster().connected(), count);
    };
    return loop_->Await(enough, timeout);
  }

 private:
  absl::Status Serve(const Options& options) {
    const bool on_socket = options.listen.starts_with("unix:");
    Credentials credentials;
    if (!on_socket || !options.http.empty()) {
      ASSIGN_OR_RETURN(credentials, ReadOrCreateCredentials(CredentialsPath(options)));
    }
    if (!options.http.empty()) {
      ASSIGN_OR_RETURN(const Address http, Address::Parse(options.http, {}));
      ASSIGN_OR_RETURN(
          page_, StatusPage::Start({http, credentials.view_token, options.public_url}, *view_));
    }
    ASSIGN_OR_RETURN(rpc_, MasterRpc::Start(options.listen, credentials,
                                            {*loop_, *desk_, *blobs_, *view_, page_.get()}));
    address_ = options.listen;
    if (!on_socket) address_.replace(address_.rfind(':') + 1, -1, std::to_string(rpc_->port()));
    return absl::OkStatus();
  }

  // Each stands on those above it.
  std::unique_ptr<Journal> journal_;
  std::unique_ptr<BlobStore> blobs_;
  std::unique_ptr<Loop> loop_;
  std::unique_ptr<LiveView> view_;
  std::unique_ptr<FrontDesk> desk_;
  std::unique_ptr<StatusPage> page_;
  std::unique_ptr<MasterRpc> rpc_;
  std::string address_;
};

}  // namespace

absl::StatusOr<std::string> Master::Initialize(const Options& options) {
  if (options.credentials.empty()) RETURN_IF_ERROR(MakeStateFolder(options.state_dir));
  RETURN_IF_ERROR(ReadOrCreateCredentials(CredentialsPath(options)).status());
  return CredentialsPath(options);
}

absl::StatusOr<std::unique_ptr<Master>> Master::Start(const Options& options) {
  auto master = std::make_unique<WholeMaster>();
  RETURN_IF_ERROR(master->Open(options));
  return master;
}

}  // namespace millrace
