#include "reconcilers/deployment/revisions.h"

#include <algorithm>
#include <functional>
#include <map>
#include <stdexcept>

#include "reconcilers/health/stage.h"
#include "reconcilers/pods/adoption.h"

namespace stowage {
namespace {

void add_pod(const Shared<Pod>& pod, RevisionPods& revision_pods, Duration min_ready, WallTime now,
             std::optional<WallTime>& next_available) {
  if (pod->terminating()) {
    if (!pod->terminal()) {
      revision_pods.terminating.push_back(pod);
    }
    return;
  }
  if (pod->terminal()) {
    revision_pods.finished.push_back(pod);
    return;
  }
  revision_pods.active.push_back(pod);
  if (const std::optional<WallTime> available = available_from(*pod, min_ready)) {
    ++revision_pods.ready;
    revision_pods.passed += has_passed(*pod, min_ready, now) ? 1 : 0;
    if (is_available(*pod, min_ready, now)) {
      ++revision_pods.available;
    } else {
      wake_by(next_available, *available);
    }
  }
}

void add_omitted(const OmittedPods& omitted, std::map<std::string, RevisionPods>& by_hash) {
  for (const auto& [hash, counts] : omitted.by_revision) {
    RevisionPods& revision_pods = by_hash[hash];
    revision_pods.omitted = counts;
    revision_pods.ready += counts.passed;
    revision_pods.available += counts.passed;
    revision_pods.passed += counts.passed;
  }
}

template <class List>
auto& revision_named(List& all, const std::string& hash) {
  for (auto& revision_pods : all) {
    if (revision_pods.hash == hash) {
      return revision_pods;
    }
  }
  throw std::out_of_range("unknown revision " + hash);
}

}  // namespace

std::int64_t RevisionPods::bound() const {
  return omitted.bound + std::count_if(active.begin(), active.end(), std::mem_fn(&Pod::bound));
}

const RevisionPods& Revisions::at(const std::string& hash) const {
  return revision_named(all, hash);
}

RevisionPods& Revisions::at(const std::string& hash) { return revision_named(all, hash); }

std::int64_t Revisions::sum(std::int64_t RevisionPods::*field) const {
  std::int64_t total = 0;
  for (const RevisionPods& revision_pods : all) {
    total += revision_pods.*field;
  }
  return total;
}

std::int64_t Revisions::count() const {
  std::int64_t total = 0;
  for (const RevisionPods& revision_pods : all) {
    total += revision_pods.count();
  }
  return total;
}

std::int64_t Revisions::terminating() const {
  std::int64_t total = 0;
  for (const RevisionPods& revision_pods : all) {
    total += std::ssize(revision_pods.terminating) + revision_pods.omitted.terminating;
  }
  return total;
}

Revisions group_by_revision(const Observed<Deployment>& observed, WallTime now) {
  const auto& [meta, spec, status] = *observed.workload;
  Revisions revisions{.spec_hash = template_hash(spec.pod_template)};
  std::map<std::string, RevisionPods> by_hash;

  for (const Shared<ControllerRevision>& revision : observed.revisions) {
    const std::optional<std::string_view> hash = revision->meta.labels.get(revision_label);
    if (!hash || revision->meta.deletion_requested_at) {
      continue;
    }
    if (!revision->meta.controller) {
      revisions.ownership.emplace_back(adopt(*revision, *observed.workload));
    }
    RevisionPods& revision_pods = by_hash[std::string(*hash)];
    revision_pods.revision = revision;
    revision_pods.pod_template = revision->pod_template;
  }
  by_hash[revisions.spec_hash].pod_template = spec.pod_template;

  const auto add = [&, min_ready = spec.min_ready](const Shared<Pod>& pod) {
    const std::string hash(pod->meta.labels.get(template_hash_label).value_or(""));
    add_pod(pod, by_hash[hash], min_ready, now, revisions.next_available);
  };
  for (const Shared<Pod>& pod : observed.pods) {
    if (spec.selector.matches(pod->meta.labels)) {
      add(pod);
    } else if (!pod->terminating()) {
      revisions.ownership.emplace_back(release(this_version_of(*pod), meta));
    }
  }
  add_omitted(observed.omitted, by_hash);
  for (const Shared<Pod>& pod : observed.orphans) {
    // As in stock, a pod that no Deployment made is somebody else's, whatever its labels.
    if (pod->active() && !pod->meta.labels.get(template_hash_label).value_or("").empty()) {
      revisions.ownership.emplace_back(adopt(*pod, *observed.workload));
      add(pod);
    }
  }

  const RolloutRecord& rollout = status.rollout;
  for (const std::string& hash :
       {rollout.revision, rollout.stable, rollout.proven, rollout.revert_target()}) {
    by_hash.try_emplace(hash);
  }
  for (auto& [hash, revision_pods] : by_hash) {
    const auto stored =
        std::find_if(rollout.sizes.begin(), rollout.sizes.end(),
                     [&name = hash](const RevisionSize& size) { return size.revision == name; });
    revision_pods.hash = hash;
    revision_pods.size = stored != rollout.sizes.end() && revision_pods.pod_template
                             ? stored->replicas
                             : revision_pods.count();
    revisions.all.push_back(std::move(revision_pods));
  }
  std::stable_sort(revisions.all.begin(), revisions.all.end(),
                   [&](const RevisionPods& a, const RevisionPods& b) {
                     return std::pair(a.hash == revisions.spec_hash, a.number()) <
                            std::pair(b.hash == revisions.spec_hash, b.number());
                   });
  return revisions;
}

bool is_available(const Pod& pod, Duration min_ready, WallTime now) {
  const std::optional<WallTime> available = available_from(pod, min_ready);
  return available && (min_ready == 0s || *available <= now);
}

bool is_unschedulable(const Shared<Pod>& pod) {
  const Condition* scheduled = find_condition(pod->conditions, "PodScheduled");
  return !pod->bound() && scheduled != nullptr && scheduled->reason == "Unschedulable";
}

}  // namespace stowage
