#include "master/web/metrics.h"

#include <fmt/core.h>

#include <array>
#include <vector>

namespace millrace {
namespace {

using Worker = pb::WorkerStatus;

struct Sample {
  std::string_view label;  // Such as state="active", or empty.
  uint64_t value;
};

// A name that ends in _total is a counter's.
std::string Family(std::string_view name, std::string_view help,
                   const std::vector<Sample>& samples) {
  std::string text = fmt::format("# HELP millrace_{0} {1}\n# TYPE millrace_{0} {2}\n", name, help,
                                 name.ends_with("_total") ? "counter" : "gauge");
  for (const auto& [label, value] : samples) {
    text += label.empty() ? fmt::format("millrace_{} {}\n", name, value)
                          : fmt::format("millrace_{}{{{}}} {}\n", name, label, value);
  }
  return text;
}

std::string WorkerMetrics(const pb::ClusterStatus& cluster) {
  std::array<uint64_t, Worker::State_ARRAYSIZE> in_state{};
  uint64_t slots = 0, busy_slots = 0, memory = 0, disk = 0, free_disk = 0;
  for (const Worker& worker : cluster.workers()) {
    if (worker.state() > Worker::DRAINING) continue;
    ++in_state[worker.state()];
    slots += worker.slots();
    busy_slots += worker.busy_slots();
    memory += worker.memory();
    disk += worker.disk().total();
    free_disk += worker.disk().free();
  }
  return Family("workers", "Live workers.",
                {{R"(state="active")", in_state[Worker::ACTIVE]},
                 {R"(state="set_aside")", in_state[Worker::SET_ASIDE]},
                 {R"(state="draining")", in_state[Worker::DRAINING]}}) +
         Family("workers_lost_total", "Workers that went without a drain.",
                {{"", cluster.lost_workers()}}) +
         Family("slots", "Slots on live workers.", {{"", slots}}) +
         Family("slots_busy", "Slots that are running an attempt.", {{"", busy_slots}}) +
         Family("worker_memory_bytes", "Memory of live workers.", {{"", memory}}) +
         Family("worker_disk_size_bytes", "Size of live workers' work disks.", {{"", disk}}) +
         Family("worker_disk_free_bytes", "Room on live workers' work disks.", {{"", free_disk}});
}

std::string JobMetrics(const pb::ClusterStatus& cluster) {
  return Family("jobs", "Unfinished jobs.",
                {{R"(state="waiting")", cluster.waiting_jobs()},
                 {R"(state="running")", cluster.running_jobs()}}) +
         Family("jobs_finished_total", "Jobs that have ended.",
                {{R"(state="succeeded")", cluster.succeeded_jobs()},
                 {R"(state="failed")", cluster.failed_jobs()},
                 {R"(state="killed")", cluster.killed_jobs()}}) +
         Family("attempts_finished_total", "Attempts that have succeeded or failed.",
                {{R"(state="succeeded")", cluster.succeeded_attempts()},
                 {R"(state="failed")", cluster.failed_attempts()}}) +
         Family("backup_attempts_total", "Attempts started beside a straggler.",
                {{"", cluster.backup_attempts()}});
}

}  // namespace

std::string FormatMetrics(const pb::ClusterStatus& cluster) {
  const std::string version = fmt::format(R"(version="{}")", cluster.version());
  const auto started_at = static_cast<uint64_t>(cluster.started_at_ms() / 1000);
  return Family("build_info", "The master's version.", {{version, 1}}) +
         Family("start_time_seconds", "When the master started, in Unix time.",
                {{"", started_at}}) +
         WorkerMetrics(cluster) + JobMetrics(cluster);
}

}  // namespace millrace
