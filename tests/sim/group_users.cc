#include "tests/sim/group_users.h"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/codec/common.h"
#include "adapters/codec/job.h"
#include "adapters/codec/pod.h"
#include "model/pod_group.h"
#include "model/stock.h"
#include "tests/sim/builds.h"
#include "tests/sim/room.h"

namespace stowage::sim {
namespace {

Json member_template(const Run& run, Amount request) {
  const bool declared = !run.is_job && run.requests.size() > 1;
  const Json labels = Json::object(
      {{"app", run.key.name}, {kueue_group_label, Json(run.key.name).only_if(declared)}});
  const Json annotations =
      Json::object({{kueue_count_annotation, std::to_string(run.requests.size())},
                    {required_topology_annotation, Json(zone_label).only_if(run.in_one_zone)}});
  const Json requests = Json::object({{"cpu", fmt::format("{}m", request)}});
  const Json container = Json::object({{"name", "main"},
                                       {"image", image_named(Build::Endless, 1)},
                                       {"resources", Json::object({{"requests", requests}})}});
  return Json::object({{"metadata", Json::object({{"labels", labels},
                                                  {"annotations", annotations.only_if(declared)}})},
                       {"spec", Json::object({{"restartPolicy", "Never"},
                                              {"priority", run.priority},
                                              {"containers", Json::array({container})}})}});
}

// Members of each size have an owner of their own.
ObjectKey owner_of_members(const Run& run, Amount request) {
  return {run.key.ns, fmt::format("{}-{}", run.key.name, request)};
}

}  // namespace

void GroupUsers::start_run() {
  Dice& dice = world_.dice;
  Run run{.key = {std::string(dice.one_of(namespaces)), fmt::format("run{}", ++started_)},
          .is_job = dice.chance(0.4),
          .in_one_zone = dice.chance(0.5),
          .restarts_whole = dice.chance(0.4),
          .priority = dice.chance(world_.habits.priority) ? 10 : 0,
          .work_left = dice.between(5s, 40s)};
  const auto worker = dice.one_of<Amount>({1100, 1500});
  run.requests.assign(
      static_cast<std::size_t>(dice.between(2, nodes_in_zone_ * (run.in_one_zone ? 1 : 2))),
      worker);
  if (run.is_job) {
    create_job(run);
  } else if (dice.chance(0.2)) {
    run.requests.resize(1);  // A lone pod.
  } else {
    // Each worker leaves room for one of these.
    const auto helpers = static_cast<std::size_t>(dice.between(1, 2));
    run.requests.insert(run.requests.end(), helpers, group_node_size - worker);
  }
  world_.timeline.trace(fmt::format("start {}: {} members, job={} zone={} whole={} priority={}",
                                    run.key.text(), run.requests.size(), run.is_job,
                                    run.in_one_zone, run.restarts_whole, run.priority));
  runs_[run.key] = run;
}

void GroupUsers::create_job(const Run& run) {
  const Json placement = Json::object(
      {{"gang", true},
       {"gangRestart", run.restarts_whole ? "Whole" : "Member"},
       {"topology", Json::object({{run.in_one_zone ? "required" : "preferred", zone_label}})}});
  const Json spec = Json::object({{"template", member_template(run, run.requests.front())},
                                  {"parallelism", run.requests.size()},
                                  {"completions", run.requests.size()},
                                  {"completionMode", "Indexed"},
                                  {"backoffLimit", 1000},
                                  {"placement", placement}});
  const Json metadata = Json::object({{"name", run.key.name}, {"namespace", run.key.ns}});
  world_.server.create(decode_job(
      JsonDocument(Json::object({{"metadata", metadata}, {"spec", spec}}).text()).root()));
}

std::vector<Shared<Pod>> GroupUsers::active_members(const Run& run) const {
  std::vector<Shared<Pod>> pods = world_.server.all<Pod>();
  std::erase_if(pods,
                [&](const Shared<Pod>& pod) { return !pod->active() || app_of(*pod) != run.key; });
  return pods;
}

// A Job's pod that is deleted may exit with 0. As in stock, its index has then succeeded.
std::int64_t GroupUsers::size_of(const Run& run) const {
  const Shared<Job> job = world_.server.find<Job>(run.key);
  return std::ssize(run.requests) - (job ? job->status.succeeded : 0);
}

void GroupUsers::break_a_member() {
  std::vector<Shared<Pod>> pods = world_.server.all<Pod>();
  std::erase_if(pods, [](const Shared<Pod>& pod) { return !pod->active(); });
  if (pods.empty()) {
    return;
  }
  Pod pod = *world_.dice.one_of(pods);
  if (pod.phase != Phase::Running || world_.dice.chance(0.4)) {
    world_.server.remove(any_version_of(pod));
    return;
  }
  const WallTime now = world_.server.clock().stamp();
  pod.phase = Phase::Failed;
  pod.containers.back().state = Exited{1, "Error", now, now};
  pod.containers.back().ready = false;
  set_condition(pod.conditions, {"Ready", ConditionStatus::False}, now);
  world_.server.update(std::move(pod));
}

// It takes its time, so the members of different runs arrive interleaved.
void GroupUsers::replace_members(Run& run) {
  std::vector<Amount> missing = run.requests;
  for (const Shared<Pod>& member : active_members(run)) {
    missing.erase(std::ranges::find(missing, cpu_of(*member)));
  }
  for (const Amount request : missing) {
    if (world_.dice.chance(0.4)) {
      continue;
    }
    const ObjectKey owner = owner_of_members(run, request);
    world_.server.create(StockJob{{owner.ns, owner.name}});
    const JsonDocument pod_template(member_template(run, request).text());
    const CreatePod pod{
        .key = {run.key.ns, fmt::format("{}-{}", run.key.name, ++run.pods_made)},
        .owner = as_owner(Kind::StockJob, world_.server.find<StockJob>(owner)->meta),
        .pod_template = decode_pod_template(pod_template.root())};
    world_.server.create(decode_pod(JsonDocument(encode_pod(pod).text()).root()));
  }
}

void GroupUsers::end(const Run& run) {
  ++world_.judged[run.is_job ? "gang Job ended" : "declared group ended"];
  if (const Shared<Job> job = world_.server.find<Job>(run.key)) {
    world_.server.remove(any_version_of(*job));
  }
  for (const Amount request : run.requests) {
    if (const auto owner = world_.server.find<StockJob>(owner_of_members(run, request))) {
      world_.server.remove(any_version_of(*owner));
    }
  }
}

void GroupUsers::advance_runs() {
  for (auto& [key, run] : runs_) {
    const auto running = std::ranges::count(active_members(run), Phase::Running, &Pod::phase);
    if (running >= size_of(run)) {
      run.work_left -= 1s;
    } else if (!run.is_job) {
      replace_members(run);
    }
    if (run.work_left <= 0s) {
      end(run);
    }
  }
  std::erase_if(runs_, [](const auto& entry) { return entry.second.work_left <= 0s; });
}

}  // namespace stowage::sim
