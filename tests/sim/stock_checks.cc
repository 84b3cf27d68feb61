#include "tests/sim/stock_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/admission.h"
#include "model/node.h"
#include "model/text.h"
#include "tests/sim/builds.h"
#include "tests/sim/verdict_checks.h"

namespace stowage::sim {
namespace {

constexpr Duration time_to_pass = 10s + 2 * rounding;
// A pull deadline on the first node, moves to the others, and the kubelet's slowest retry on each.
constexpr Duration time_to_give_up = 2 * health_limits.image_pull_deadline + 2 * longest_retry;

std::int64_t ordinal_of(const Pod& pod) {
  return parse_integer(pod.meta.name.substr(pod.meta.name.rfind('-') + 1)).value();
}

bool is_newest(const Pod& pod, const StockApp& app) {
  return app.spec.kind == Kind::StockJob || revision_of(pod) == revision_of(app.spec.pod_template);
}

bool is_pulling(const Pod& pod) {
  const auto* waiting = std::get_if<Waiting>(&pod.containers.front().state);
  return pod.active() && pod.bound() && waiting != nullptr &&
         waiting->reason == "ContainerCreating";
}

}  // namespace

StockChecks::StockChecks(Surroundings& around, const StockWorkloads& workloads)
    : around_(around), world_(around.world), workloads_(workloads) {
  world_.server.subscribe([this](const Change& change) { on_change(change); });
}

void StockChecks::on_change(const Change& change) {
  const ObjectMeta& meta = change.after.meta();
  const bool is_workload = change.kind == Kind::StockDeployment ||
                           change.kind == Kind::StatefulSet || change.kind == Kind::StockJob;
  const bool edited =
      !change.before || change.removed || change.before.meta().generation != meta.generation;
  if (change.kind == Kind::Namespace || (is_workload && edited)) {
    edited_[meta.key()] = change.at;
  }
  if (const Shared<Pod> pod = change.before.as<Pod>(); pod && serves(*pod)) {
    Duration& longest = longest_service_[meta.uid];
    longest = std::max(longest, change.at - around_.pods.at(meta.uid).ready.value());
  }
  if (change.kind == Kind::StockDeployment && change.before && !change.removed) {
    check_progressing(change);
  }
  if (change.author.empty() || is_pull_pod(meta)) {
    return;
  }
  if ((is_workload && edited) || change.kind == Kind::ReplicaSet) {
    throw Violation("stock workload edited", meta.key().text());
  }
  const Shared<Pod> pod = change.before.as<Pod>();
  const bool deleted = is_deletion_by_stowage(change) && !is_preempted(*pod);
  if (is_deletion_by_stowage(change) && !deleted) {
    check_victim(*pod);
  }
  if (is_workload || deleted) {
    check_label(change);
  }
  if (deleted) {
    check_deletion(*pod);
  } else if (const Shared<StockJob> job = change.after.as<StockJob>()) {
    check_job_failure(*job);
  }
}

bool StockChecks::is_enabled(const std::string& ns) const {
  return stowage::is_enabled(world_.server.find<Namespace>({"", ns})->meta);
}

bool StockChecks::edit_is_known(const ObjectKey& key) const {
  return edited_.at(key) < world_.timeline.horizon();
}

void StockChecks::check_label(const Change& change) const {
  const ObjectMeta& meta = change.after.meta();
  if (!is_enabled(meta.ns) && edit_is_known({"", meta.ns})) {
    throw Violation("acted without the label", meta.key().text());
  }
}

void StockChecks::check_victim(const Pod& victim) const {
  const WallTime horizon = world_.timeline.horizon() - longest_aftermath;
  const auto& pods = around_.pods.all();
  if (std::none_of(pods.begin(), pods.end(), [&](const auto& entry) {
        const Pod& other = *entry.second.last;
        return entry.second.waited_since(horizon) && other.priority > victim.priority &&
               !are_siblings(other, victim);
      })) {
    throw Violation("preempted by its own workload", victim.meta.key().text());
  }
}

void StockChecks::check_deletion(const Pod& pod) {
  const std::string name = pod.meta.key().text();
  if (!pod.meta.controller) {
    throw Violation("bare pod deleted", name);
  }
  if (serves(pod)) {
    throw Violation("ready pod deleted", name);
  }
  // Its status tells how long it served only by its node's clock.
  if (longest_service_[pod.meta.uid] > time_to_pass && world_.skews.nodes == 0s &&
      world_.skews.server == 0s && build_of(pod) != Build::Crashing &&
      pod.containers.back().restarts == 0) {
    throw Violation("pod that had passed deleted", name);
  }
  const StockApp* app = workloads_.app_of(pod);
  if (app == nullptr || !edit_is_known(app_of(pod))) {
    return;
  }
  is_newest(pod, *app) ? check_move(pod, *app) : check_superseded(pod, *app);
}

void StockChecks::check_move(const Pod& pod, const StockApp& app) {
  ++world_.judged["stock move"];
  const std::string name = pod.meta.key().text();
  check_was_overdue(around_, around_.pods.at(pod.meta.uid), "moved");
  if (app.spec.paused) {
    throw Violation("pod of a paused workload moved", name);
  }
  const Shared<StockJob> job = world_.server.owner_of<StockJob>(pod.meta);
  if (!job) {
    return;
  }
  if (pod.phase != Phase::Pending) {
    throw Violation("running pod of a Job deleted", name);
  }
  // A pod may fail while the delete is on its way, and rivals may each spend the last retry.
  const std::vector<const PodFacts*> pods = around_.pods.of(job->meta);
  const bool count_is_known = std::none_of(pods.begin(), pods.end(), [&](const PodFacts* facts) {
    return facts->last->meta.uid != pod.meta.uid &&
           std::max(facts->deleted, facts->ended) >= world_.timeline.now() - 1s;
  });
  if (job->failed >= job->backoff_limit && !holds(pod.conditions, "DisruptionTarget") &&
      count_is_known && world_.calm()) {
    throw Violation("move fails a Job", name);
  }
}

void StockChecks::check_superseded(const Pod& pod, const StockApp& app) {
  ++world_.judged["superseded pod"];
  const StockSpec& spec = app.spec;
  if (spec.kind != Kind::StatefulSet || spec.on_delete || ordinal_of(pod) < spec.partition) {
    throw Violation("old pod deleted that stock would keep", pod.meta.key().text());
  }
  // Stamps are whole seconds, so a moment of readiness right at the start leaves no trace.
  const PodFacts& facts = around_.pods.at(pod.meta.uid);
  if (facts.ready && facts.unready > facts.bound.value() + 2 * rounding &&
      world_.skews.nodes == 0s) {
    throw Violation("superseded pod deleted that had been ready", pod.meta.key().text());
  }
}

std::vector<const PodFacts*> StockChecks::newest_pods_of(const ObjectKey& key) const {
  const StockApp& app = *workloads_.find(key);
  const Shared<ReplicaSet> set =
      world_.server.find<ReplicaSet>({key.ns, key.name + '-' + revision_of(app.spec.pod_template)});
  return around_.pods.of(set ? set->meta : ObjectMeta{.uid = app.uid});
}

void StockChecks::check_progressing(const Change& change) {
  const Shared<StockDeployment> deployment = change.after.as<StockDeployment>();
  const Condition before = change.before.as<StockDeployment>()->progressing.value_or(Condition());
  const Condition after = deployment->progressing.value_or(Condition());
  const ObjectKey key = deployment->meta.key();
  const StockApp& app = *workloads_.find(key);
  const bool fails = after.reason == "ProgressDeadlineExceeded" && after.reason != before.reason;
  if (change.author.empty()) {
    if (fails) {
      check_time_out(*deployment, app);
    }
    return;
  }
  if (before.reason == "NewReplicaSetAvailable" || before.reason == "ProgressDeadlineExceeded" ||
      deployment->paused) {
    throw Violation("finished or paused rollout touched", key.text());
  }
  ++world_.judged[fails ? "stock rollout failed" : "deadline kept fresh"];
  const std::vector<const PodFacts*> pods = newest_pods_of(key);
  // A budget can forbid the move that would have given a second opinion.
  const bool held = std::any_of(pods.begin(), pods.end(), [&](const PodFacts* facts) {
    return facts->started && around_.controllers.min_available(*facts->last) &&
           around_.kubelets.mishaps_of(facts->last->meta.uid).like_a_bad_template;
  });
  if (fails && around_.registry.is_sound(image_of(app.spec.pod_template)) && !held &&
      !world_.server_clock_could_mislead && !nodes_could_mislead(around_, pods)) {
    throw Violation("sound revision rejected", key.text() + ": " + after.message);
  }
}

void StockChecks::check_time_out(const StockDeployment& deployment, const StockApp& app) {
  const std::string& ns = deployment.meta.ns;
  const WallTime deadline_ago = world_.timeline.now() - progress_deadline;
  if (world_.timeline.undisturbed_for() < longest_aftermath + progress_deadline ||
      world_.skews.server > 0s || !is_enabled(ns) || edited_.at({"", ns}) > deadline_ago) {
    return;
  }
  for (const Shared<Pod>& pod : workloads_.pods_of(app)) {
    if (is_newest(*pod, app) && is_pulling(*pod) &&
        around_.pods.at(pod->meta.uid).bound < world_.timeline.now() - rounding &&
        !around_.kubelets.mishaps_of(pod->meta.uid).any && around_.nodes.is_well(pod->node)) {
      throw Violation("rollout timed out in a pull", pod->meta.key().text());
    }
  }
}

void StockChecks::check_job_failure(const StockJob& job) {
  ++world_.judged["stock Job failed by health"];
  const std::string image = image_of(workloads_.find(job.meta.key())->spec.pod_template);
  if (around_.registry.is_sound(image) || build_of(image) == Build::Denied) {
    throw Violation("sound Job failed", job.meta.key().text());
  }
  const std::vector<const PodFacts*> pods = around_.pods.of(job.meta);
  // One that its policy ignores leaves no trace if it goes while no instance is watching.
  const auto is_known_to_have_run = [&](const PodFacts* facts) {
    return facts->deleted ? facts->known_to_have_run && !facts->preempted
                          : facts->started && facts->started < world_.timeline.horizon();
  };
  if (job.suspend || std::any_of(pods.begin(), pods.end(), is_known_to_have_run)) {
    throw Violation("Job that has run failed", job.meta.key().text());
  }
}

// Whether a rollout is failed is the stock controller's to say, so Stowage must stop holding it up.
void StockChecks::check_deadlines() {
  const WallTime now = world_.timeline.now();
  for (const auto& [key, app] : workloads_.all()) {
    const Shared<StockDeployment> deployment = world_.server.find<StockDeployment>(key);
    if (!deployment) {
      continue;
    }
    const Build build = build_of(image_of(app.spec.pod_template));
    const Condition progressing = deployment->progressing.value_or(Condition());
    const bool is_held_up = !works(build) && build != Build::Crashing &&
                            progressing.status == ConditionStatus::True &&
                            progressing.reason != "NewReplicaSetAvailable" && world_.calm() &&
                            around_.nodes.all_well() && world_.skews.server == 0s;
    WallTime& since = hopeless_since_[key];
    since = is_held_up ? std::max(since, edited_.at(key)) : now;
    if (now - since > time_to_give_up) {
      throw Violation("bad rollout never fails", key.text());
    }
  }
}

bool StockChecks::may_be_moved(const Pod& pod) const {
  const StockApp* app = workloads_.app_of(pod);
  if (app == nullptr || !is_enabled(pod.meta.ns) || app->spec.paused || !is_newest(pod, *app) ||
      (pod.phase != Phase::Pending && around_.controllers.min_available(pod))) {
    return false;
  }
  const StockSpec& spec = app->spec;
  if (const Shared<StockJob> job = world_.server.owner_of<StockJob>(pod.meta)) {
    return spec.ignores_disruptions || job->failed < job->backoff_limit / 2;
  }
  if (spec.kind != Kind::StatefulSet) {
    return true;
  }
  const std::vector<Shared<Pod>> pods = workloads_.pods_of(*app);
  const auto ready_before = std::count_if(pods.begin(), pods.end(), [&](const Shared<Pod>& other) {
    return serves(*other) && ordinal_of(*other) < ordinal_of(pod);
  });
  return (spec.parallel || ready_before == ordinal_of(pod)) && ordinal_of(pod) < spec.replicas &&
         (spec.on_delete || ordinal_of(pod) >= spec.partition);
}

Business StockChecks::stranded_pod() const {
  return sim::stranded_pod(around_, [this](const Pod& pod) { return may_be_moved(pod); });
}

std::string StockChecks::business_of(const ObjectKey& key, const StockApp& app) const {
  const StockSpec& spec = app.spec;
  const std::vector<Shared<Pod>> pods = workloads_.pods_of(app);
  const Build build = build_of(image_of(spec.pod_template));
  if (spec.paused || std::any_of(pods.begin(), pods.end(), [&](const Shared<Pod>& pod) {
        return waits(*pod) && is_newest(*pod, app);
      })) {
    return "";
  }
  if (const Shared<StockJob> job = world_.server.find<StockJob>(key)) {
    // Stowage can't know that the pods which others have deleted never ran.
    const std::vector<const PodFacts*> past = around_.pods.of(job->meta);
    const bool in_doubt = std::any_of(past.begin(), past.end(), [](const PodFacts* facts) {
      return facts->deleted_by_others || (facts->vacated && !facts->deleted);
    });
    const bool must_end = works(build) || (build == Build::Missing && !in_doubt &&
                                           edited_.at({"", key.ns}) == Timeline::start);
    return job->outcome_decided || !must_end ? "" : "has not ended";
  }
  if (const Shared<StockDeployment> deployment = world_.server.find<StockDeployment>(key)) {
    return works(build) && deployment->progressing.value().reason != "NewReplicaSetAvailable"
               ? "has not rolled out"
               : "";
  }
  const auto blocks_the_fix = [&](const Shared<Pod>& pod) {
    const Build stuck = build_of(*pod);
    return !is_newest(*pod, app) && !serves(*pod) && stuck != Build::Crashing &&
           ordinal_of(*pod) >= spec.partition && ordinal_of(*pod) < spec.replicas;
  };
  return is_enabled(key.ns) && !spec.on_delete &&
                 std::any_of(pods.begin(), pods.end(), blocks_the_fix)
             ? "waits behind a superseded pod"
             : "";
}

Business StockChecks::unfinished_business() const {
  for (const auto& [key, app] : workloads_.all()) {
    if (const std::string business = business_of(key, app); !business.empty()) {
      return {fmt::format("stock {} {}", names_of(app.spec.kind).kind, business), key.text()};
    }
  }
  for (const Shared<Pod>& pod : world_.server.all<Pod>()) {
    const StockApp* app = workloads_.app_of(*pod);
    const bool is_judged = app != nullptr && !app->spec.paused && is_newest(*pod, *app);
    if (pod->health && pod->active() &&
        (!is_enabled(pod->meta.ns) || (is_judged && serves(*pod) && works(build_of(*pod))))) {
      return {"Pod keeps its annotation", pod->meta.key().text()};
    }
  }
  return sim::unfinished_business(around_);
}

}  // namespace stowage::sim
