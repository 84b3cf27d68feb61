#include "reconcilers/scheduling/cluster_sync.h"

#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {

std::vector<Kind> cluster_kinds() {
  std::vector<Kind> kinds(workload_kinds.begin(), workload_kinds.end());
  kinds.insert(kinds.end(), pod_group_kinds.begin(), pod_group_kinds.end());
  for_each_cluster_record([&]<class T>(const Shared<T>&) { kinds.push_back(T::kind); });
  return kinds;
}

void apply_change(Cluster& cluster, const AnyObject& before, const AnyObject& after) {
  for_each_cluster_record([&]<class T>(const Shared<T>&) {
    if (const Shared<T> current = after.as<T>()) {
      cluster.set(current);
    } else if (const Shared<T> gone = before.as<T>()) {
      cluster.remove(T::kind, gone->meta.key());
    }
  });
  if (const auto defined = group_defined_by(after)) {
    cluster.set_pod_group(defined->first, defined->second);
  } else if (const auto gone = group_defined_by(before)) {
    cluster.set_pod_group(gone->first, std::nullopt);
  }
}

bool is_foreign_nominee(const Pod& pod, bool in_charge) {
  return !in_charge && !pod.nominated_node.empty() && !pod.bound() && pod.active();
}

}  // namespace stowage
