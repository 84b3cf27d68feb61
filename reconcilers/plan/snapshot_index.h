#pragma once

#include <map>
#include <string>
#include <vector>

#include "reconcilers/plan/snapshot.h"
#include "reconcilers/scheduling/lister.h"

namespace stowage {

// Looks a snapshot's objects up as the operator does in its caches.
class SnapshotIndex {
 public:
  explicit SnapshotIndex(const ClusterSnapshot& snapshot);
  SnapshotIndex(const SnapshotIndex&) = delete;
  SnapshotIndex& operator=(const SnapshotIndex&) = delete;
  ~SnapshotIndex() = default;

  [[nodiscard]] Lister lister() const;  // It refers to this index.

 private:
  Strategy default_strategy_;
  std::map<std::pair<Kind, ObjectKey>, AnyObject> objects_;
  std::map<std::pair<std::string, Uid>, std::vector<Shared<Pod>>> by_controller_;
  std::map<GroupId, std::vector<Shared<Pod>>> by_group_;
};

}  // namespace stowage
