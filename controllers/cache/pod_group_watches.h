#pragma once

#include <functional>
#include <map>
#include <set>

#include "controllers/cache/caches.h"
#include "controllers/cache/reflector.h"

namespace stowage {

// Watches each kind of PodGroup from when a pod first names one. So a cluster that uses none needs
// neither their CRDs nor the permission to read them.
class PodGroupWatches {
 public:
  // `on_change` is called when `loading` may have changed.
  PodGroupWatches(Environment& environment, ApiServer& api, Caches& caches,
                  std::function<void()> on_change);

  // Whether a first list is under way, and has not failed.
  [[nodiscard]] bool loading() const;

 private:
  void start(Kind kind);
  void on_attempt(Kind kind, const std::optional<ApiError>& error);

  Environment& environment_;
  ApiServer& api_;
  Caches& caches_;
  std::function<void()> on_change_;
  std::map<Kind, Reflector> reflectors_;
  std::set<Kind> failed_;
};

}  // namespace stowage
