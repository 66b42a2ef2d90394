#include "client/submission.h"

#include <unistd.h>

#include "client/job_code.h"
#include "client/shipped_file.h"
#include "common/crypto.h"
#include "common/limits.h"
#include "common/storage/path.h"
#include "common/text.h"

namespace millrace {
namespace {

// The TAG of what may be TAG=PATH, or nothing.
std::string PossibleTag(const std::string& input) {
  const size_t end = input.find_first_of("=/");
  return end != std::string::npos && input[end] == '=' ? input.substr(0, end) : "";
}

// Whether "day=3" is a tag and a path, and not just a path.
absl::StatusOr<bool> IsTagged(const std::string& input, const pb::SubmitRequest& message,
                              const MasterClient& master) {
  if (PossibleTag(input).empty()) return false;
  if (message.has_info()) return !message.info().input_tags().empty();
  ASSIGN_OR_RETURN(const pb::InstalledJobs installed, master.ListInstalled());
  if (const pb::JobInfo* job = FindJob(installed, message.spec().job())) {
    return !job->input_tags().empty();
  }
  // No worker is there yet to say. A wrong guess is refused once one is.
  return access(input.substr(0, input.find('/')).c_str(), F_OK) != 0;
}

}  // namespace

absl::StatusOr<Submission> Submission::Prepare(const JobRequest& request,
                                               const std::string& default_fs, Build build,
                                               Reporter& reporter) {
  Submission submission;
  submission.inputs_ = request.inputs;
  submission.default_fs_ = default_fs;
  submission.message_.set_request_id(RandomToken());
  pb::JobSpec& spec = *submission.message_.mutable_spec() = request.spec;
  if (!request.output.empty()) {
    ASSIGN_OR_RETURN(*spec.mutable_output(), QualifyPath(request.output, default_fs));
  }

  if (request.side_files.size() > limits::kMaxSideFiles) {
    return Invalid("a job may ship at most {}", FormatCount(limits::kMaxSideFiles, "side file"));
  }
  for (const auto& [name, typed] : request.side_files) {
    pb::JobSpec::SideFile& file = *spec.add_side_files();
    file.set_name(name);
    ASSIGN_OR_RETURN(*file.mutable_origin(), QualifyPath(typed));
    const absl::StatusOr<std::string> digest = submission.AddFile(file.origin());
    if (!digest.ok()) return Invalid("side file '{}': {}", name, Message(digest.status()));
    file.set_digest(*digest);
  }

  ASSIGN_OR_RETURN(const auto plugin, LoadOwnPlugin(request.job, build, reporter));
  spec.set_job(plugin ? plugin->info.name() : request.job);
  if (plugin) {
    ASSIGN_OR_RETURN(*spec.mutable_plugin_digest(), submission.AddFile(plugin->path));
    spec.set_plugin_origin(plugin->origin);
    *submission.message_.mutable_info() = plugin->info;
  }
  return submission;
}

absl::StatusOr<std::string> Submission::AddFile(const std::string& path) {
  ASSIGN_OR_RETURN(std::string digest, DigestShippedFile(path));
  paths_by_digest_[digest] = path;
  return digest;
}

void Submission::UseScratchOutput(const std::string& folder) {
  message_.mutable_spec()->set_output(folder);
  message_.mutable_spec()->set_scratch_output(true);
}

absl::Status Submission::AddInputs(const MasterClient& master, pb::JobSpec& spec) const {
  for (const std::string& typed : inputs_) {
    ASSIGN_OR_RETURN(const bool tagged, IsTagged(typed, message_, master));
    pb::JobSpec::Input& input = *spec.add_inputs();
    if (tagged) input.set_tag(PrintableLine(PossibleTag(typed)));
    const std::string path = tagged ? typed.substr(typed.find('=') + 1) : typed;
    ASSIGN_OR_RETURN(*input.mutable_path(), QualifyPath(path, default_fs_));
  }
  return absl::OkStatus();
}

absl::StatusOr<pb::SubmitRequest> Submission::Ship(const MasterClient& master) const {
  pb::SubmitRequest message = message_;
  RETURN_IF_ERROR(AddInputs(master, *message.mutable_spec()));
  if (paths_by_digest_.empty()) return message;

  pb::BlobNames names;
  for (const auto& [digest, path] : paths_by_digest_) names.add_digests(digest);
  ASSIGN_OR_RETURN(const pb::BlobNames missing, master.FindMissingBlobs(names));
  for (const std::string& digest : missing.digests()) {
    const std::string& path = paths_by_digest_.at(digest);
    const absl::Status sent = master.UploadBlob(digest, path);
    if (!sent.ok()) return Invalid("cannot ship {}: {}", path, Message(sent));
  }
  return message;
}

}  // namespace millrace
