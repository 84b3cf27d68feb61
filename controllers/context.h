#pragma once

#include "controllers/cache/caches.h"
#include "controllers/client/client.h"
#include "controllers/runtime/environment.h"
#include "controllers/runtime/event_recorder.h"
#include "controllers/sidecar_watch.h"
#include "packer/cluster.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {

class PullAheadController;
class RepackController;
class StockWatches;

// What the controllers of one instance share.
struct Context {
  Environment& environment;
  Caches& caches;
  Client& client;
  EventRecorder& events;
  Cluster& cluster;
  const SidecarWatch* sidecars = nullptr;  // None in an instance that manages one namespace.
  const StockWatches* stock = nullptr;
  PullAheadController* pulls = nullptr;
  const RepackController* repack = nullptr;

  [[nodiscard]] EventLoop& loop() const { return environment.loop; }
  [[nodiscard]] const Settings& settings() const { return environment.settings; }

  [[nodiscard]] Lister lister() const {
    return {[this](Kind kind, const ObjectKey& key) { return caches.of(kind).find(key); },
            std::bind_front(&Caches::pods_of, &caches), settings().placement_strategy,
            [this](const GroupId& group) { return caches.declared_members(group); }};
  }

  // Whether this instance is the one to act in the namespace. When that changes, every controller
  // gets `set_active` again.
  [[nodiscard]] bool in_charge_of(const std::string& ns) const {
    return settings().scope.includes(ns) && (sidecars == nullptr || !sidecars->has_sidecar(ns));
  }

  // Whether this instance is the one to place `pod`.
  [[nodiscard]] bool in_charge_of(const Pod& pod) const {
    return pod.scheduler == stowage_scheduler && in_charge_of(pod.meta.ns);
  }
};

}  // namespace stowage
