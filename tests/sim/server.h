#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "adapters/interfaces/api_server.h"
#include "model/pod.h"
#include "tests/sim/timeline.h"

namespace stowage::sim {

inline constexpr Duration termination_grace = 30s;  // No pod sets its own.

// One entry of the server's history. Its version is its place there, from 1.
struct Change {
  Kind kind = Kind::Pod;
  AnyObject before;  // Nothing for a creation.
  AnyObject after;   // For a removal, the object as it last was.
  bool removed = false;
  std::string author;  // Empty unless Stowage made it.
  WallTime at;

  [[nodiscard]] WatchEvent as_event() const {
    return {removed ? WatchEvent::Type::Deleted : WatchEvent::Type::Changed,
            after.meta().resource_version, after};
  }
};

[[nodiscard]] bool selects(const ListOptions& source, const Change& change);

// What a kube-apiserver stores and how it answers, with no network in between.
class Server {
 public:
  explicit Server(const Timeline& timeline) : timeline_(timeline), clock_(timeline) {}

  [[nodiscard]] Clock& clock() { return clock_; }

  // Stowage's requests.
  [[nodiscard]] Outcome<AnyObject> get(Kind kind, const ObjectKey& key) const;
  [[nodiscard]] Page list(const ListOptions& source) const;
  Outcome<AnyObject> write(const Write& write, const std::string& author);

  // Everyone else's, who always see the latest state.
  template <class T>
  [[nodiscard]] Shared<T> find(const ObjectKey& key) const {
    const auto found = objects_[T::kind].find(key);
    return found == objects_[T::kind].end() ? nullptr : found->second.template as<T>();
  }
  template <class T>
  [[nodiscard]] std::vector<Shared<T>> all() const {
    std::vector<Shared<T>> objects;
    for (const auto& [key, object] : objects_[T::kind]) {
      objects.push_back(object.template as<T>());
    }
    return objects;
  }
  template <class T>
  [[nodiscard]] Shared<T> owner_of(const ObjectMeta& owned) const {
    const Shared<T> owner =
        owned.controller ? find<T>({owned.ns, owned.controller->name}) : nullptr;
    return owner && owned.owned_by(owner->meta) ? owner : nullptr;
  }
  template <class T>
  Outcome<AnyObject> create(T object);
  // Stores the next version, or removes the object if nothing holds up its deletion any longer.
  template <class T>
  AnyObject update(T object);
  Outcome<AnyObject> remove(const ObjectRef& target);
  void remove_without_grace(const Pod& pod);

  [[nodiscard]] const std::vector<Change>& history() const { return history_; }
  // Listeners must not write from inside the call.
  void subscribe(std::function<void(const Change&)> listener);

 private:
  template <class T, class Edit>
  Outcome<AnyObject> edit(const ObjectRef& target, Edit change);
  template <class T>
  AnyObject commit(T object, bool removed);

  Outcome<AnyObject> apply(const CreatePod& write);
  Outcome<AnyObject> apply(const CreateJob& write);
  Outcome<AnyObject> apply(const CreateRevision& write);
  Outcome<AnyObject> apply(const RenumberRevision& write);
  Outcome<AnyObject> apply(const Delete& write);
  Outcome<AnyObject> apply(const Evict& write);
  Outcome<AnyObject> apply(const EditMetadata& write);
  Outcome<AnyObject> apply(const WriteDeploymentStatus& write);
  Outcome<AnyObject> apply(const WriteJobStatus& write);
  Outcome<AnyObject> apply(const SetStockCondition& write);
  Outcome<AnyObject> apply(const WriteHealthAnnotation& write);
  Outcome<AnyObject> apply(const WriteMoveRecord& write);
  Outcome<AnyObject> apply(const Bind& write);
  Outcome<AnyObject> apply(const EditPodStatus& write);
  Outcome<AnyObject> apply(const ReserveVolume& write);
  Outcome<AnyObject> apply(const WriteLedger& write);
  Outcome<AnyObject> apply(const WriteLease& write);

  const Timeline& timeline_;
  Clock clock_;
  mutable std::map<Kind, std::map<ObjectKey, AnyObject>> objects_;
  std::set<Uid> in_grace_;
  std::vector<Change> history_;
  std::vector<std::function<void(const Change&)>> listeners_;
  std::string author_;  // Of the write that is being served.
};

}  // namespace stowage::sim
