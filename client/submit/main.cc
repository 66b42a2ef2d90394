// mr-submit: runs a job, on a cluster or on an embedded one.

#include <iostream>

#include "client/console.h"
#include "client/run_job.h"
#include "client/streaming/options.h"
#include "client/submit/catalogue.h"
#include "client/submit/options.h"
#include "common/program.h"

namespace millrace {
namespace {

ExitStatus Answer(const absl::StatusOr<std::string>& text) {
  if (!text.ok()) {
    PrintError(text.status());
    return kRefused;
  }
  std::cout << *text;
  return kSucceeded;
}

ExitStatus Submit(const SubmitOptions& options) {
  Console console;
  if (options.list) return Answer(ListInstalledJobs(options));
  if (options.request.job.empty()) {
    return Answer(Invalid(
        "name a job first, as in `mr-submit wordcount --input FILE`; --list shows the installed "
        "ones, and --help says more"));
  }
  if (options.describe) return Answer(DescribeJob(options, console));

  const absl::Status checked = options.CheckJob();
  const Outcome outcome =
      checked.ok() ? RunJob(options.cluster, options.request, console) : Outcome::Refused(checked);
  if (options.request.detach && !options.json && outcome.exit_status == kSucceeded) {
    std::cout << outcome.job.id() << "\n";
  }
  return Conclude(outcome, options.json);
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  using millrace::LogLevel;
  const auto options = millrace::streaming::ParseOptions({argv + 1, argv + argc});
  if (!options.ok()) return millrace::Answer(options.status());
  millrace::StartProgram(options->cluster.verbose ? LogLevel::kVerbose : LogLevel::kQuiet);
  return millrace::Submit(*options);
}
