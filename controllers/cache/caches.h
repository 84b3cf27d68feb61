#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "controllers/cache/indexer.h"
#include "controllers/cache/object_cache.h"
#include "controllers/settings.h"
#include "model/job.h"
#include "model/pod.h"
#include "model/storage.h"
#include "model/workload.h"
#include "reconcilers/job/settled_pods.h"

namespace stowage {

// Everything that the controllers know of the cluster. The indexes are current by the time any
// other listener hears of a change.
class Caches {
 public:
  Caches();
  Caches(const Caches&) = delete;
  Caches& operator=(const Caches&) = delete;

  // What must be watched to fill them.
  [[nodiscard]] static std::vector<ListOptions> sources(const NamespaceScope& scope);
  // The objects of one kind in the scope that match these label and field selectors.
  [[nodiscard]] static ListOptions in_scope(const NamespaceScope& scope, Kind kind,
                                            std::string labels, std::vector<std::string> fields);

  [[nodiscard]] ObjectCache& of(Kind kind) { return caches_[kind]; }
  [[nodiscard]] std::map<std::string_view, std::size_t> sizes() const;  // By kind.

  template <class T>
  void subscribe(std::function<void(const Shared<T>& before, const Shared<T>& after)> listener) {
    of(T::kind).subscribe(
        [listener = std::move(listener)](const AnyObject& before, const AnyObject& after) {
          listener(before.as<T>(), after.as<T>());
        });
  }

  template <class T>
  [[nodiscard]] Shared<T> find(const ObjectKey& key) {
    return of(T::kind).find(key).template as<T>();
  }

  template <class T>
  [[nodiscard]] std::vector<Shared<T>> all() {
    std::vector<Shared<T>> objects;
    objects.reserve(of(T::kind).size());
    of(T::kind).for_each([&](const AnyObject& object) { objects.push_back(object.as<T>()); });
    return objects;
  }

  // The T that controls `owned`, if it is one and is in view.
  template <class T>
  [[nodiscard]] Shared<T> owner_of(const ObjectMeta& owned) {
    if (!owned.controller || !owned.controller->is(T::kind)) {
      return nullptr;
    }
    const Shared<T> owner = find<T>({owned.ns, owned.controller->name});
    return owner && owned.owned_by(owner->meta) ? owner : nullptr;
  }

  [[nodiscard]] Shared<Pod> pod(const Uid& uid) const;
  // Without a Job's settled pods, which can be very many.
  [[nodiscard]] std::vector<Shared<Pod>> pods_of(const std::string& ns, const Uid& owner) const;
  // The pods that name the group, or any group, by a label or an annotation.
  [[nodiscard]] std::vector<Shared<Pod>> declared_members(const GroupId& group) const {
    return pods_by_group_[group];
  }
  [[nodiscard]] std::vector<Shared<Pod>> declared_members() const { return pods_by_group_.all(); }
  [[nodiscard]] std::vector<Shared<Pod>> unbound_pods() const;
  [[nodiscard]] std::vector<Shared<Pod>> pods_with_job_finalizer() const;
  [[nodiscard]] const SettledPods& settled_pods() const { return settled_pods_; }
  [[nodiscard]] std::vector<Shared<Pod>> ownerless_pods(const std::string& ns) const;
  [[nodiscard]] std::vector<Shared<ControllerRevision>> revisions_of(const std::string& ns,
                                                                     const Uid& owner) const;
  [[nodiscard]] std::vector<Shared<ControllerRevision>> ownerless_revisions(
      const std::string& ns) const;
  [[nodiscard]] std::vector<Shared<Job>> jobs_of(const std::string& ns, const Uid& owner) const;
  [[nodiscard]] std::vector<Shared<PodEvent>> events_of(const Pod& pod) const;
  [[nodiscard]] std::vector<Shared<PersistentVolume>> volumes_reserved_for(
      const ObjectKey& claim) const;

 private:
  template <class T>
  void maintain(Indexer<T>& index);

  std::map<Kind, ObjectCache> caches_;
  std::unordered_map<std::string_view, Shared<Pod>> pods_by_uid_;  // A key points into its pod.
  Indexer<Pod> pods_by_owner_;
  Indexer<Pod> pods_by_group_;
  // These two spare a new leader a walk over every pod.
  Indexer<Pod> unbound_pods_;
  Indexer<Pod> pods_with_job_finalizer_;
  SettledPods settled_pods_;
  Indexer<ControllerRevision> revisions_by_owner_;
  Indexer<Job> jobs_by_owner_;
  Indexer<PodEvent> events_by_pod_;
  Indexer<PersistentVolume> volumes_by_claim_;
};

}  // namespace stowage
