#include "cli/plugin/cluster/snapshot.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/plugin/output/terminal.h"
#include "reconcilers/scheduling/cluster_sync.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage::plugin {
namespace {

// The server refuses a kind before it looks whether that exists, and most clusters have neither.
bool is_unused_pod_group_kind(Kind kind, const ClusterSnapshot& snapshot) {
  return std::ranges::count(pod_group_kinds, kind) > 0 &&
         std::ranges::none_of(snapshot.pods, [&](const Shared<Pod>& pod) {
           return pod_group_kind_of(*pod) == kind;
         });
}

std::vector<AnyObject> list_if_served(Session& session, Kind kind, ClusterSnapshot& snapshot) {
  try {
    return session.list_all({kind}).objects;
  } catch (const RequestFailed& error) {
    if (error.code == 403 && is_unused_pod_group_kind(kind, snapshot)) {
      return {};
    }
    if (error.code == 403) {
      snapshot.forbidden.push_back(kind);
      print_error(
          fmt::format("warning: you may not list {} in the whole cluster, so they are left out",
                      names_of(kind).plural));
    } else if (error.type != ApiError::Type::NotFound) {
      throw;
    }
    return {};
  }
}

}  // namespace

ClusterSnapshot read_snapshot(Session& session, Depth depth) {
  ClusterSnapshot snapshot{.objects = session.list_all({Kind::Node}).objects};
  snapshot.now = session.now();
  // Ledgers come before pods, so that a pod that is missing proves its reservation dead.
  snapshot.ledgers = cast_records<NodeLedger>(list_if_served(session, Kind::NodeLedger, snapshot));
  snapshot.pods = session.list<Pod>();
  for (const Depth next : {Depth::Placement, Depth::Owners}) {
    if (depth >= next) {
      deepen_snapshot(session, next, snapshot);
    }
  }
  return snapshot;
}

void deepen_snapshot(Session& session, Depth depth, ClusterSnapshot& snapshot) {
  std::vector<Kind> kinds = depth == Depth::Owners
                                ? std::vector{Kind::StockDeployment, Kind::ReplicaSet}
                                : cluster_kinds();
  std::erase(kinds, Kind::Node);
  for (const Kind kind : kinds) {
    const std::vector<AnyObject> more = list_if_served(session, kind, snapshot);
    snapshot.objects.insert(snapshot.objects.end(), more.begin(), more.end());
  }
}

void apply_flags(const Settings& flags, ClusterSnapshot& snapshot) {
  snapshot.faults = flags.faults;
  snapshot.bind_volumes = flags.bind_volumes;
  snapshot.default_strategy = flags.placement_strategy;
  snapshot.default_health = flags.health;
  snapshot.scheduler_names = flags.scheduler_names;
  for (Shared<Pod>& pod : snapshot.pods) {
    pod = with_own_scheduler_name(pod, flags.scheduler_names);
  }
}

RepackScope repack_scope_of(const Instances& instances, const std::string& ns) {
  const Settings* own = instances.in_charge_of(ns);
  return {.manages =
              [&instances, own](const std::string& other) {
                const Settings* theirs = instances.in_charge_of(other);
                return instances.empty() ||
                       (theirs != nullptr && (own == nullptr || theirs == own));
              },
          .has_webhook = instances.flags_for(ns).serves_webhook};
}

}  // namespace stowage::plugin
