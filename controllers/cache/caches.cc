#include "controllers/cache/caches.h"

#include <algorithm>

#include "model/job.h"
#include "model/text.h"
#include "reconcilers/scheduling/cluster_sync.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {
namespace {

// With the namespace, so that an object can't reach into another by naming a UID there.
std::string group_key(const std::string& ns, const Uid& uid) { return ns + '/' + uid; }

template <class T>
std::string owner_group(const T& object) {
  return group_key(object.meta.ns, object.meta.controller ? object.meta.controller->uid : "");
}

}  // namespace

Caches::Caches()
    : pods_by_owner_(
          [](const Pod& pod) { return is_settled_job_pod(pod) ? "" : owner_group(pod); }),
      pods_by_group_(
          [](const Pod& pod) { return declares_group(pod) ? pod_group_id_of(pod) : ""; }),
      unbound_pods_([](const Pod& pod) { return key_if(!pod.bound()); }),
      pods_with_job_finalizer_(
          [](const Pod& pod) { return key_if(pod.meta.has_finalizer(job_tracking_finalizer)); }),
      revisions_by_owner_(owner_group<ControllerRevision>),
      jobs_by_owner_([](const Job& job) { return job.meta.controller ? owner_group(job) : ""; }),
      events_by_pod_([](const PodEvent& event) { return group_key(event.meta.ns, event.pod); }),
      volumes_by_claim_(
          [](const PersistentVolume& volume) { return volume.claim ? volume.claim->text() : ""; }) {
  subscribe<Pod>([this](const Shared<Pod>& before, const Shared<Pod>& after) {
    settled_pods_.update(before, after);
    if (before) {
      pods_by_uid_.erase(before->meta.uid);
    }
    if (after) {
      pods_by_uid_.emplace(after->meta.uid, after);
    }
  });
  maintain(pods_by_owner_);
  maintain(pods_by_group_);
  maintain(unbound_pods_);
  maintain(pods_with_job_finalizer_);
  maintain(revisions_by_owner_);
  maintain(jobs_by_owner_);
  maintain(events_by_pod_);
  maintain(volumes_by_claim_);
}

template <class T>
void Caches::maintain(Indexer<T>& index) {
  subscribe<T>(
      [&index](const Shared<T>& before, const Shared<T>& after) { index.update(before, after); });
}

ListOptions Caches::in_scope(const NamespaceScope& scope, Kind kind, std::string labels,
                             std::vector<std::string> fields) {
  for (const std::string& ns : scope.excluded) {
    fields.push_back("metadata.namespace!=" + ns);
  }
  return {kind, scope.only, std::move(labels), joined(fields, ",")};
}

std::vector<ListOptions> Caches::sources(const NamespaceScope& scope) {
  std::vector<ListOptions> watched{
      in_scope(scope, Kind::Deployment, "", {}),
      in_scope(scope, Kind::Job, "", {}),
      in_scope(scope, Kind::ControllerRevision, "stowage.dev/revision", {}),
      in_scope(scope, Kind::PodEvent, "",
               {"involvedObject.kind=Pod", "reason!=Scheduled", "reason!=FailedScheduling"}),
      {Kind::NodeLedger},
      {Kind::Pod},
  };
  for (const Kind kind : cluster_kinds()) {
    if (std::ranges::find(watched, kind, &ListOptions::kind) == watched.end() &&
        std::ranges::count(pod_group_kinds, kind) == 0) {
      watched.push_back({kind});
    }
  }
  return watched;
}

std::map<std::string_view, std::size_t> Caches::sizes() const {
  std::map<std::string_view, std::size_t> sizes;
  for (const auto& [kind, cache] : caches_) {
    sizes[names_of(kind).kind] += cache.size();
  }
  return sizes;
}

Shared<Pod> Caches::pod(const Uid& uid) const {
  const auto found = pods_by_uid_.find(uid);
  return found == pods_by_uid_.end() ? nullptr : found->second;
}

std::vector<Shared<Pod>> Caches::pods_of(const std::string& ns, const Uid& owner) const {
  return pods_by_owner_[group_key(ns, owner)];
}

std::vector<Shared<Pod>> Caches::unbound_pods() const { return unbound_pods_[key_if(true)]; }

std::vector<Shared<Pod>> Caches::pods_with_job_finalizer() const {
  return pods_with_job_finalizer_[key_if(true)];
}

std::vector<Shared<Pod>> Caches::ownerless_pods(const std::string& ns) const {
  return pods_of(ns, "");
}

std::vector<Shared<ControllerRevision>> Caches::revisions_of(const std::string& ns,
                                                             const Uid& owner) const {
  return revisions_by_owner_[group_key(ns, owner)];
}

std::vector<Shared<ControllerRevision>> Caches::ownerless_revisions(const std::string& ns) const {
  return revisions_of(ns, "");
}

std::vector<Shared<Job>> Caches::jobs_of(const std::string& ns, const Uid& owner) const {
  return jobs_by_owner_[group_key(ns, owner)];
}

std::vector<Shared<PodEvent>> Caches::events_of(const Pod& pod) const {
  return events_by_pod_[group_key(pod.meta.ns, pod.meta.uid)];
}

std::vector<Shared<PersistentVolume>> Caches::volumes_reserved_for(const ObjectKey& claim) const {
  return volumes_by_claim_[claim.text()];
}

}  // namespace stowage
