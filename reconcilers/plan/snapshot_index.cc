#include "reconcilers/plan/snapshot_index.h"

namespace stowage {
namespace {

template <class Map>
typename Map::mapped_type value_or_none(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : typename Map::mapped_type();
}

}  // namespace

SnapshotIndex::SnapshotIndex(const ClusterSnapshot& snapshot)
    : default_strategy_(snapshot.default_strategy) {
  for (const AnyObject& object : snapshot.objects) {
    objects_[{object.kind(), object.meta().key()}] = object;
  }
  for (const Shared<Pod>& pod : snapshot.pods) {
    if (pod->meta.controller) {
      by_controller_[{pod->meta.ns, pod->meta.controller->uid}].push_back(pod);
    }
    if (declares_group(*pod)) {
      by_group_[pod_group_id_of(*pod)].push_back(pod);
    }
  }
}

Lister SnapshotIndex::lister() const {
  return {.find =
              [this](Kind kind, const ObjectKey& key) {
                return value_or_none(objects_, {kind, key});
              },
          .pods_of =
              [this](const std::string& ns, const Uid& uid) {
                return value_or_none(by_controller_, {ns, uid});
              },
          .default_strategy = default_strategy_,
          .declared_members = [this](const GroupId& id) { return value_or_none(by_group_, id); }};
}

}  // namespace stowage
