#include "cli/plugin/plan/make_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "adapters/codec/common.h"
#include "adapters/codec/object.h"
#include "adapters/codec/request.h"
#include "cli/plugin/cluster/instances.h"
#include "cli/plugin/cluster/snapshot.h"
#include "model/workload_ref.h"

namespace stowage::plugin {
namespace {

bool any_pod(const std::vector<Shared<Pod>>& pods, bool (*test)(const Pod&)) {
  return std::ranges::any_of(pods, [&](const Shared<Pod>& pod) { return test(*pod); });
}

// Whether objects of this kind, had they been readable, could have changed the plan.
bool affects_plan(Kind kind, const PlanResult& planned) {
  switch (kind) {
    case Kind::PodDisruptionBudget:
      return !planned.preempted.empty();
    case Kind::PersistentVolumeClaim:
    case Kind::PersistentVolume:
    case Kind::StorageClass:
    case Kind::CsiNode:
    case Kind::CsiDriver:
    case Kind::CsiStorageCapacity:
    case Kind::VolumeAttachment:
      return any_pod(planned.placed, [](const Pod& pod) {
        return !pod.volume_claims.empty() || !pod.migrated_volumes.empty();
      });
    case Kind::CoschedulingPodGroup:
    case Kind::VolcanoPodGroup:
      return std::ranges::any_of(planned.unschedulable, [&](const Unschedulable& waiting) {
        return pod_group_kind_of(*waiting.pod) == kind;
      });
    case Kind::DeviceClass:
      return any_pod(planned.placed, [](const Pod& pod) {
        return std::ranges::any_of(pod.requests.resources, [](const Resources::Entry& request) {
          return request.first.find('/') != std::string::npos;
        });
      });
    default:
      return !planned.placed.empty();
  }
}

// Gathers the inputs of the simulation from the cluster, and notes those that it could not read.
class PlanBuilder {
 public:
  PlanBuilder(Session& session, const std::vector<DryRunResult>& dry_runs)
      : session_(session),
        dry_runs_(dry_runs),
        snapshot_(read_snapshot(session, Depth::Placement)) {
    for (const DryRunResult& dry_run : dry_runs) {
      namespaces_.insert(dry_run.workload.meta().ns);
    }
    instances_ = Instances::read(session, namespaces_);
  }

  Plan run(const std::vector<Manifest>& manifests) {
    use_operator_flags();
    add_pod_groups(manifests);
    for (const std::string& ns : namespaces_) {
      read_revisions(ns);
      read_quotas(ns);
    }
    check_object_count_quotas();
    std::vector<AnyObject> workloads;
    std::map<Uid, std::string> places;
    for (const DryRunResult& dry_run : dry_runs_) {
      workloads.push_back(dry_run.workload);
      places[dry_run.workload.meta().uid] = dry_run.place;
      if (dry_run.stock) {
        input_.stock.emplace(dry_run.workload.meta().uid, *dry_run.stock);
        places[dry_run.stock->pod_owner.uid] = dry_run.place;
      }
    }
    input_.admit = [&](const CreatePod& create) {
      try {
        return admit(session_, create, {snapshot_, manifests, quotas_});
      } catch (const RequestFailed& error) {
        throw std::runtime_error(fmt::format("{}: {}", places[create.owner.uid], error.what()));
      }
    };
    plan_.workloads = plan_workloads(snapshot_, workloads, input_);

    for (std::size_t i = 0; i < dry_runs_.size(); ++i) {
      check_flags(dry_runs_[i].workload.meta().ns, plan_.workloads[i]);
    }
    note_forbidden_kinds();
    if (std::ranges::any_of(dry_runs_, &DryRunResult::lacks_crd)) {
      plan_.unchecked.emplace_back(
          "Whether the server would take these workloads: Stowage is not installed.");
    }
    for (const Manifest& manifest : manifests) {
      if (std::string effect = describe_unplanned_effect(session_, manifest); !effect.empty()) {
        plan_.unchecked.push_back(std::move(effect));
      }
    }
    return plan_;
  }

 private:
  // All workloads share one simulation, which uses the flags of the first workload's instance.
  void use_operator_flags() {
    const Settings* first = instances_.in_charge_of(dry_runs_.front().workload.meta().ns);
    if (first != nullptr) {
      apply_flags(*first, snapshot_);
    }
    input_.may_preempt = [this](const Pod& victim) {
      return std::ranges::any_of(namespaces_, [&](const std::string& ns) {
        const Settings* own = instances_.in_charge_of(ns);
        return own == nullptr || own == instances_.in_charge_of(victim.meta.ns);
      });
    };
    for (const ObjectKey& ignored : instances_.ignored_leases()) {
      plan_.notes.push_back(fmt::format(
          "The Lease {} was ignored: an older one claims the whole cluster too.", ignored.text()));
    }
    if (instances_.empty() && instances_.saw_every_lease()) {
      plan_.notes.emplace_back(
          "No instance of Stowage has published its flags on a Lease, so the defaults were "
          "assumed.");
    }
  }

  void add_pod_groups(const std::vector<Manifest>& manifests) {
    for (const Manifest& manifest : manifests) {
      if (const std::optional<Kind> kind = pod_group_kind_in(manifest)) {
        const ObjectKey key = key_of(manifest, session_);
        const Json metadata = with_members(
            manifest.object["metadata"],
            {{"namespace", key.ns}, {"creationTimestamp", encode_time(snapshot_.now)}});
        const JsonDocument object(
            with_members(manifest.object.root(), {{"metadata", metadata}}).text());
        // Of two objects with one key, the later counts.
        snapshot_.objects.push_back(decode_object(*kind, object.root()));
      }
    }
  }

  // Each dry run checked only its own workload against the quotas, so this checks them together.
  void check_object_count_quotas() const {
    std::map<std::pair<std::string, Kind>, std::int64_t> added;
    for (const DryRunResult& dry_run : dry_runs_) {
      if (dry_run.live) {
        continue;
      }
      const std::string& ns = dry_run.workload.meta().ns;
      const std::int64_t count = ++added[{ns, dry_run.kind}];
      const KindNames& names = names_of(dry_run.kind);
      const std::string entry =
          fmt::format("count/{}.{}", names.plural, api_group_of(names.api_version));
      for (const JsonView quota : quotas_) {
        const std::optional<Amount> left = objects_left(quota, entry);
        if (quota["metadata"]["namespace"].view() == ns && left && count > *left) {
          throw std::runtime_error(fmt::format(
              "{}: exceeded quota {} on {}: it has room for {} more, and this would be number {}",
              dry_run.place, quota["metadata"]["name"].view(), entry, *left, count));
        }
      }
    }
  }

  void check_flags(const std::string& ns, PlanResult& planned) const {
    const Settings* own = instances_.in_charge_of(ns);
    if (const std::optional<ObjectKey> lease = instances_.unpublished_for(ns)) {
      planned.unchecked.push_back(
          fmt::format("The operator's flags: the holder of the Lease {} does not publish them.",
                      lease->text()));
    } else if (own == nullptr && !instances_.saw_every_lease()) {
      planned.unchecked.emplace_back("The operator's flags: you may not list Leases.");
    } else if (own == nullptr && !instances_.empty()) {
      planned.unchecked.push_back(fmt::format(
          "Whether it would run at all: no instance of Stowage is in charge of namespace {}.", ns));
    }
    if (own != nullptr && own->bind_volumes != snapshot_.bind_volumes &&
        affects_plan(Kind::PersistentVolume, planned)) {
      planned.unchecked.emplace_back(
          "Which volumes it would get: its instance has another --bind-volumes than the first "
          "workload's.");
    }
    if (own != nullptr && own->placement_strategy != snapshot_.default_strategy &&
        !planned.placed.empty()) {
      planned.unchecked.emplace_back(
          "Which nodes it would get: its instance has another --placement-strategy than the first "
          "workload's.");
    }
    const auto limits = [](const FaultPolicy& faults) {
      return std::tuple(faults.threshold, faults.workloads, faults.window);
    };
    const bool policy_was_used = own != nullptr && limits(own->faults) == limits(snapshot_.faults);
    if (!policy_was_used && std::ranges::any_of(planned.placed, [&](const Shared<Pod>& pod) {
          return has_failures(pod->node);
        })) {
      planned.unchecked.emplace_back(
          "Whether its nodes count as faulty: pods have failed there, and the operator's flags "
          "decide.");
    }
    if (std::ranges::any_of(planned.preempted, [&](const Shared<Pod>& victim) {
          return victim->meta.ns != ns &&
                 (own == nullptr || own != instances_.in_charge_of(victim->meta.ns));
        })) {
      planned.unchecked.emplace_back(
          "Whether the operator may preempt in other namespaces: its flags decide.");
    }
  }

  [[nodiscard]] bool has_failures(const std::string& node) const {
    return std::ranges::any_of(snapshot_.ledgers, [&](const Shared<NodeLedger>& ledger) {
      return !ledger->failures.empty() && ledger->meta.name == node;
    });
  }

  void note_forbidden_kinds() {
    for (const Kind kind : snapshot_.forbidden) {
      if (std::ranges::any_of(plan_.workloads, std::bind_front(affects_plan, kind))) {
        plan_.unchecked.push_back(
            fmt::format("The cluster's {}: you may not list them.", names_of(kind).plural));
      }
    }
  }

  void read_or_note_forbidden(const std::string& what, const std::function<void()>& read) {
    try {
      read();
    } catch (const RequestFailed& error) {
      if (error.code != 403) {
        throw;
      }
      plan_.unchecked.push_back(what + ": you may not list them.");
    }
  }

  void read_revisions(const std::string& ns) {
    read_or_note_forbidden("The earlier revisions in namespace " + ns, [&] {
      const auto more = session_.list<ControllerRevision>(ns, std::string(revision_label));
      input_.revisions.insert(input_.revisions.end(), more.begin(), more.end());
    });
  }

  void read_quotas(const std::string& ns) {
    read_or_note_forbidden("The quotas of namespace " + ns, [&] {
      const JsonDocument& list = quota_lists_.emplace_back(
          session_.request({.target = collection_path({"v1", "", "resourcequotas", true}, ns)}));
      const std::vector<JsonView> quotas = list["items"].items();
      if (quotas.empty()) {
        return;
      }
      for (const JsonView quota : quotas) {
        quotas_.push_back(quota);
        input_.quotas.push_back(decode_quota_headroom(quota));
      }
      // The Pod type lacks limits and some fields that quota scopes select on, so this reads the
      // JSON.
      const JsonDocument pods =
          session_.request({.target = collection_path(names_of(Kind::Pod), ns)});
      for (const JsonView pod : pods["items"].items()) {
        input_.charges[pod["metadata"]["uid"].string()] = charges_for(pod, quotas);
      }
    });
  }

  Session& session_;
  const std::vector<DryRunResult>& dry_runs_;
  ClusterSnapshot snapshot_;
  std::set<std::string> namespaces_;
  Instances instances_;
  std::vector<JsonDocument> quota_lists_;
  std::vector<JsonView> quotas_;  // These point into quota_lists_.
  PlanInput input_;
  Plan plan_;
};

}  // namespace

std::vector<WorkloadPlan> plan_workloads(const ClusterSnapshot& snapshot,
                                         const std::vector<AnyObject>& workloads, PlanInput input) {
  Cluster cluster;
  std::vector<WorkloadPlan> plans;
  for (PlanResult& result : simulate_plan(cluster, snapshot, workloads, std::move(input))) {
    WorkloadPlan& planned = plans.emplace_back(WorkloadPlan{std::move(result)});
    for (const Unschedulable& waiting : planned.unschedulable) {
      add_finding(planned.findings, explain_unschedulable(waiting, cluster), *waiting.pod);
    }
    if (!planned.refusal.empty()) {
      planned.findings.push_back({"Refused", "The API server would refuse its pods",
                                  planned.refusal,
                                  "Change the template, or the quota or policy that refuses it."});
    }
  }
  return plans;
}

Plan make_plan(Session& session, const std::vector<DryRunResult>& dry_runs,
               const std::vector<Manifest>& manifests) {
  return PlanBuilder(session, dry_runs).run(manifests);
}

}  // namespace stowage::plugin
