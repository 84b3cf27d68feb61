#pragma once

#include <map>
#include <optional>
#include <string>

#include "tests/sim/stock_workloads.h"
#include "tests/sim/surroundings.h"

namespace stowage::sim {

// A Deployment of either kind, as its user has written it. Its pods have its name as `app` label.
struct Service {
  enum class Pin { None, Annotation, LocalData, Recreate };
  enum class Rule { None, AntiAffinity, ZoneSpread, FollowsLeader, FirstZone };

  bool stock = false;
  std::int32_t replicas = 1;
  std::int32_t max_surge = 1;
  std::int32_t max_unavailable = 0;
  Amount cpu = 0;
  Pin pin = Pin::None;
  Rule rule = Rule::None;
  std::string image;
  WallTime edited;

  [[nodiscard]] bool evicts_first() const { return stock || max_surge == 0; }
};

// In each namespace, the service that others may require in their zone.
inline constexpr std::string_view leader_service = "svc0";

// Users whose services come, go and scale, which leaves holes on the nodes.
class ServiceUsers {
 public:
  ServiceUsers(Surroundings& around, Amount node_size);

  void move_in();
  void act();
  void apply(const ObjectKey& key, Service service);
  // A pod without an owner, which may be bound to any node unless `node` names one.
  void create_bare_pod(const ObjectKey& key, Amount cpu, const std::string& node = "");

  [[nodiscard]] const std::map<ObjectKey, Service>& services() const { return services_; }
  // When the pod, or its node, was annotated against eviction while it ran.
  [[nodiscard]] std::optional<WallTime> pinned_since(const Pod& pod) const;

 private:
  [[nodiscard]] Service draw_service(const ObjectKey& key);
  [[nodiscard]] std::int32_t draw_replicas(const ObjectKey& key);
  void edit(const ObjectKey& key);
  void apply_stock(const ObjectKey& key, const Service& service, const PodTemplate& pod_template);
  void remove(const ObjectKey& key);
  template <class T>
  void pin_one();

  World& world_;
  Amount node_size_;
  StockWorkloads stock_{world_};
  std::map<ObjectKey, Service> services_;
  std::map<ObjectKey, std::int32_t> fewest_replicas_;  // What its budget asks for.
  std::map<Uid, WallTime> pinned_;
  int tags_ = 0;
};

}  // namespace stowage::sim
