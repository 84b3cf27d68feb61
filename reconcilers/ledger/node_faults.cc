#include "reconcilers/ledger/node_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "model/pull_pod.h"
#include "model/text.h"
#include "model/workload_ref.h"

namespace stowage {
namespace {

using Level = NodeFaultLevels::Level;
using Failures = std::vector<NodeFailure>;

WallTime expiry_of(const NodeFailure& failure, const FaultPolicy& policy) {
  return std::max(failure.at + policy.window, failure.until.value_or(failure.at));
}

// An eviction, or a container that exits badly, may be the workload's own doing; the rest is the
// node's.
bool is_caused_by_node(const NodeFailure& failure) {
  return failure.type == NodeFailure::Type::Rejected || failure.type == NodeFailure::Type::Moved;
}

bool is_lost_race(const NodeFailure& failure) {
  return failure.type == NodeFailure::Type::Rejected &&
         (failure.reason.starts_with("OutOf") || failure.reason == "NodePorts");
}

std::optional<WallTime> became_ready_at(const Pod& pod) {
  if (pod.phase == Phase::Succeeded && !pod.containers.empty()) {
    const auto* exit = std::get_if<Exited>(&pod.containers.back().state);
    return exit != nullptr ? exit->started : std::nullopt;
  }
  return ready_since(pod);
}

// Requires: `failures` are of one revision, oldest first.
std::optional<Fault> revision_fault(const Failures& failures, const FaultPolicy& policy,
                                    WallTime now) {
  Fault fault{.revision = failures.back().revision, .workload = failures.back().workload};
  if (failures.size() >= policy.threshold) {
    fault.until = failures[failures.size() - policy.threshold].at + policy.window;
    fault.reason = fmt::format("{} {} within {} ({})", counted(std::ssize(failures), "pod"),
                               is_caused_by_node(failures.back()) ? "rejected or moved" : "failed",
                               format_duration(policy.window), failures.back().reason);
  }
  for (const NodeFailure& failure : failures) {
    if (failure.until && *failure.until > fault.until) {
      fault.until = *failure.until;
      fault.reason = fmt::format("a pod stuck here came up elsewhere ({})", failure.reason);
    }
  }
  return fault.until > now ? std::optional(fault) : std::nullopt;
}

std::optional<Fault> node_wide_fault(const std::string& node, const Failures& failures,
                                     const LastReadyTimes& last_ready, const FaultPolicy& policy,
                                     WallTime now) {
  std::set<std::string> workloads;
  std::optional<Fault> fault;
  WallTime first_seen = now;
  for (auto failure = failures.rbegin(); failure != failures.rend(); ++failure) {
    if (!is_caused_by_node(*failure) || failure->at + policy.window <= now) {
      continue;
    }
    first_seen = failure->at;
    workloads.insert(failure->workload);
    if (!fault && workloads.size() == policy.workloads) {
      fault = Fault{.reason = fmt::format("pods of {} rejected or moved within {} ({})",
                                          counted(std::ssize(workloads), "workload"),
                                          format_duration(policy.window), failure->reason),
                    .until = failure->at + policy.window};
    }
  }
  // If no pod has become ready anywhere since, the fault is the cluster's and not this node's.
  return last_ready.elsewhere_than(node, first_seen) ? fault : std::nullopt;
}

// Trying the next pod elsewhere is how the cause of any failure is found out. Packing would send it
// to the same node, which the failure has just left with room.
Level revision_level(const Failures& failures, bool faulty) {
  if (faulty) {
    return std::ranges::any_of(failures, is_caused_by_node) ? Level::Probation : Level::Faulty;
  }
  const auto exited = [](const NodeFailure& failure) {
    return failure.type == NodeFailure::Type::Failed;
  };
  return std::ranges::all_of(failures, exited) ? Level::HadFailure : Level::Suspect;
}

}  // namespace

bool LastReadyTimes::note(const Pod& pod) {
  const std::optional<WallTime> time = became_ready_at(pod);
  return time && pod.bound() && note(pod.node, *time);
}

bool LastReadyTimes::note_change(const Pod& before, const Pod& after, WallTime now) {
  return !became_ready_at(before) && became_ready_at(after) && after.bound() &&
         note(after.node, whole_seconds(now));
}

bool LastReadyTimes::note(const std::string& node, WallTime time) {
  if (on(node, time)) {
    return false;
  }
  by_node_[node] = time;
  return true;
}

bool LastReadyTimes::on(const std::string& node, WallTime since) const {
  const auto found = by_node_.find(node);
  return found != by_node_.end() && found->second >= since;
}

bool LastReadyTimes::elsewhere_than(const std::string& node, WallTime since) const {
  return std::any_of(by_node_.begin(), by_node_.end(), [&](const auto& entry) {
    return entry.second >= since && entry.first != node;
  });
}

std::optional<NodeFailure> failure_of(const Pod& pod) {
  const bool rejected = was_rejected(pod);
  // A kubelet under pressure also gives the reason Evicted to the pods that it refuses.
  const bool evicted = !rejected && pod.reason == "Evicted";
  const bool disrupted = (!rejected && pod.terminating()) || pod.reason == "Preempting" ||
                         pod.reason == "DeadlineExceeded" ||
                         (!evicted && holds(pod.conditions, "DisruptionTarget"));
  if (pod.phase != Phase::Failed || !pod.bound() || disrupted || is_pull_pod(pod)) {
    return std::nullopt;
  }
  using enum NodeFailure::Type;
  const NodeFailure::Type ending = evicted ? Evicted : Failed;
  NodeFailure failure{.type = rejected ? Rejected : ending,
                      .pod = pod.meta.uid,
                      .revision = revision_id(pod),
                      .workload = pod.meta.ns + '/' + workload_of(pod).name,
                      .reason = pod.reason,
                      .at = pod.started.value_or(bound_since(pod).value_or(pod.meta.created))};
  for (const Container& container : pod.containers) {
    if (const auto* exit = std::get_if<Exited>(&container.state);
        exit != nullptr && exit->code != 0) {
      failure.at = std::max(failure.at, exit->finished.value_or(failure.at));
      failure.reason = failure.reason.empty() ? exit->reason : failure.reason;
    }
  }
  failure.reason = failure.reason.empty() ? "Error" : shortened(failure.reason, 64);
  return failure;
}

Failures current_failures(Failures failures, const FaultPolicy& policy, WallTime now) {
  std::stable_sort(failures.begin(), failures.end(), [](const auto& a, const auto& b) {
    return std::tie(b.at, b.pod) < std::tie(a.at, a.pod);
  });
  Failures kept;
  std::set<Uid> pods;
  std::map<std::pair<std::string, NodeFailure::Type>, std::size_t> counts;
  for (NodeFailure& failure : failures) {
    // The newest `threshold` decide a revision's fault, and a noisy one can't crowd out the rest.
    // One that lies far ahead was timed before the clock was set back.
    if (expiry_of(failure, policy) > now && failure.at < now + policy.window &&
        kept.size() < most_failures_kept && pods.insert(failure.pod).second &&
        ++counts[{failure.revision, failure.type}] <= policy.threshold) {
      kept.push_back(std::move(failure));
    }
  }
  std::reverse(kept.begin(), kept.end());
  return kept;
}

NodeFaultState node_fault_state(const std::string& node, const Failures& failures,
                                const LastReadyTimes& last_ready, const FaultPolicy& policy,
                                WallTime now) {
  Failures current = current_failures(failures, policy, now);
  NodeFaultState state;
  for (const NodeFailure& failure : current) {
    wake_by(state.changes_at, expiry_of(failure, policy));
  }
  // One race for room that is lost to another scheduler is no fault, but repeats are.
  if (std::count_if(current.begin(), current.end(), is_lost_race) == 1) {
    std::erase_if(current, is_lost_race);
  }
  if (auto fault = node_wide_fault(node, current, last_ready, policy, now)) {
    const bool ready_since_failure = last_ready.on(node, current.back().at + 1s);
    state.fault_levels.for_all = ready_since_failure ? Level::Faulty : Level::Probation;
    state.faults.push_back(std::move(*fault));
  }
  std::map<std::string, Failures> by_revision;
  for (const NodeFailure& failure : current) {
    by_revision[failure.revision].push_back(failure);
  }
  for (const auto& [revision, own] : by_revision) {
    std::optional<Fault> fault = revision_fault(own, policy, now);
    state.fault_levels.by_revision[revision] = revision_level(own, fault.has_value());
    if (fault) {
      state.faults.push_back(std::move(*fault));
    }
  }
  for (const Fault& fault : state.faults) {
    wake_by(state.changes_at, fault.until);
  }
  return state;
}

FaultSummary summarize(const std::vector<Fault>& faults) {
  if (faults.empty()) {
    return {};
  }
  const Fault& first = faults.front();
  if (first.revision.empty()) {
    return {"all", first.reason, format_time(first.until)};
  }
  const Fault& longest =
      *std::max_element(faults.begin(), faults.end(),
                        [](const Fault& a, const Fault& b) { return a.until < b.until; });
  const std::string others = faults.size() > 1 ? fmt::format(" +{}", faults.size() - 1) : "";
  return {longest.workload + others, longest.reason, format_time(longest.until)};
}

std::string describe(const Fault& fault) {
  return fmt::format("Faulty for {} until {}: {}",
                     fault.revision.empty() ? "all pods" : fault.workload, format_time(fault.until),
                     fault.reason);
}

}  // namespace stowage
