#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/any_object.h"
#include "model/pod_group.h"
#include "model/workload.h"

namespace stowage {

// Reads objects from the operator's caches, or from the plugin's snapshot.
struct Lister {
  std::function<AnyObject(Kind, const ObjectKey&)> find;
  std::function<std::vector<Shared<Pod>>(const std::string& ns, const Uid& controller)> pods_of;
  Strategy default_strategy = Strategy::Pack;  // The operator's, for a workload that sets none.
  // The pods that name the group by a label or an annotation, finished ones too.
  std::function<std::vector<Shared<Pod>>(const GroupId&)> declared_members;

  template <class T>
  [[nodiscard]] Shared<T> get(const ObjectKey& key) const {
    return find(T::kind, key).template as<T>();
  }

  // The T that controls `owned`, if it is one and is in view.
  template <class T>
  [[nodiscard]] Shared<T> owner_of(const ObjectMeta& owned) const {
    if (!owned.controller || !owned.controller->is(T::kind)) {
      return nullptr;
    }
    const Shared<T> owner = get<T>({owned.ns, owned.controller->name});
    return owner && owned.owned_by(owner->meta) ? owner : nullptr;
  }
};

}  // namespace stowage
