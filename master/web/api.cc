#include "master/web/api.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/wrappers.pb.h>

#include "common/json.h"
#include "master/web/debug_command.h"
#include "master/web/secrets.h"

namespace millrace {
namespace {

using Fields = HttpServer::Fields;

HttpServer::Response JsonResponse(int status, const std::string& json) {
  return {.status = status, .headers = {{"Content-Type", "application/json"}}, .body = json + "\n"};
}

std::string OneMember(std::string_view name, const std::string& text) {
  google::protobuf::BytesValue value;
  value.set_value(text);
  return fmt::format(R"({{"{}":{}}})", name, FieldToJson(value, "value"));
}

template <class Message>
absl::StatusOr<std::string> AsJson(const absl::StatusOr<Message>& answer) {
  if (!answer.ok()) return answer.status();
  return ToJson(*answer);
}

// 0 if the query lacks it.
template <class T>
absl::StatusOr<T> Number(const Fields& query, std::string_view name) {
  const std::string text(query[name]);
  T number = 0;
  if (text.empty() || absl::SimpleAtoi(text, &number)) return number;
  return Invalid("{} must be a whole number, not '{}'", name, text);
}

template <class Query>
absl::StatusOr<Query> Paged(const Fields& query) {
  ASSIGN_OR_RETURN(const uint32_t offset, Number<uint32_t>(query, "offset"));
  ASSIGN_OR_RETURN(const uint32_t limit, Number<uint32_t>(query, "limit"));
  Query paged;
  paged.set_offset(offset);
  paged.set_limit(limit);
  return paged;
}

absl::StatusOr<pb::TaskQuery> ReadTaskQuery(const Fields& query) {
  ASSIGN_OR_RETURN(pb::TaskQuery tasks, Paged<pb::TaskQuery>(query));
  if (const std::string name(query["stage"]); !name.empty()) {
    pb::Stage stage{};
    if (!pb::Stage_Parse(absl::AsciiStrToUpper(name), &stage)) {
      return Invalid("stage must be sample, map or reduce, not '{}'", name);
    }
    tasks.set_stage(stage);
  }
  if (const std::string name(query["filter"]); !name.empty()) {
    pb::TaskQuery::Filter filter{};
    if (!pb::TaskQuery::Filter_Parse(absl::AsciiStrToUpper(name), &filter)) {
      return Invalid("filter must be all, running, troubled or slowest, not '{}'", name);
    }
    tasks.set_filter(filter);
  }
  return tasks;
}

absl::StatusOr<std::string> JobJson(const std::string& job_id, const std::string& part,
                                    const Fields& query, const ClusterView& view) {
  if (part.empty() || part == "debug") {
    ASSIGN_OR_RETURN(pb::JobStatus job, view.Job(job_id));
    const bool hidden = HideSecrets(*job.mutable_spec());
    if (part.empty()) return ToJson(job);
    const std::string hint = fmt::format("  # mr-ctl status {} gives the hidden values", job.id());
    return OneMember("command", DebugCommand(job) + (hidden ? hint : ""));
  }
  if (part == "timeline") return AsJson(view.Timeline(job_id));
  if (part == "tasks") {
    ASSIGN_OR_RETURN(pb::TaskQuery tasks, ReadTaskQuery(query));
    tasks.set_job_id(job_id);
    return AsJson(view.Tasks(tasks));
  }
  if (part == "logs") {
    ASSIGN_OR_RETURN(const uint64_t attempt_id, Number<uint64_t>(query, "attempt"));
    pb::LogQuery logs;
    logs.set_job_id(job_id);
    logs.set_attempt_id(attempt_id);
    return AsJson(view.Logs(logs));
  }
  return absl::NotFoundError("a job has only tasks, timeline, logs and debug");
}

absl::StatusOr<std::string> Json(const HttpServer::Request& request, const ClusterView& view,
                                 const std::string& view_token) {
  // "api", a collection, a job's id, and a part of that job.
  std::vector<std::string> path = absl::StrSplit(request.path, '/', absl::SkipEmpty());
  const size_t depth = path.size();
  path.resize(4);
  if (depth == 2 && path[1] == "cluster") return ToJson(view.Cluster());
  if (depth == 2 && path[1] == "token") return OneMember("token", view_token);
  if (depth > 4 || path[1] != "jobs") return absl::NotFoundError("try /api/cluster or /api/jobs");
  if (depth > 2) return JobJson(path[2], path[3], request.query, view);
  ASSIGN_OR_RETURN(const pb::JobQuery jobs, Paged<pb::JobQuery>(request.query));
  return AsJson(view.Jobs(jobs));
}

}  // namespace

HttpServer::Response AnswerApi(const HttpServer::Request& request, const ClusterView& view,
                               const std::string& view_token) {
  const absl::StatusOr<std::string> json = Json(request, view, view_token);
  return json.ok() ? JsonResponse(200, *json) : ApiError(json.status());
}

HttpServer::Response ApiError(const absl::Status& error) {
  int status = 500;
  if (absl::IsInvalidArgument(error)) status = 400;
  if (absl::IsPermissionDenied(error)) status = 403;
  if (absl::IsNotFound(error)) status = 404;
  return JsonResponse(status, OneMember("error", Message(error)));
}

}  // namespace millrace
