#pragma once

#include <string>
#include <vector>

#include "tests/sim/repack_services.h"

namespace stowage::sim {

// Throws a Violation when Stowage stops a serving pod against a pin, a budget or a hard rule, or
// leaves too few replicas serving. It judges by the pods alone, whatever request has stopped one.
class RepackChecks {
 public:
  // With `requests_go_astray`, a write may arrive long after the reads that it rests on.
  RepackChecks(Surroundings& around, const ServiceUsers& users, bool requests_go_astray);

  // A pod that a move has created and that should be gone by now; empty if there is none.
  [[nodiscard]] std::string find_leftover() const;

 private:
  using Pods = std::vector<Shared<Pod>>;

  void check_stop(const Pod& stopped);
  void check_gain(const Pod& spare) const;
  void check_pin(const Pod& moved, const Service& service) const;
  void check_zone_rules(const Pod& moved, const Pod& replacement, const Service& service) const;
  [[nodiscard]] std::int64_t count_serving(const Pod& stopped) const;
  [[nodiscard]] Pods active_pods_in(const ObjectKey& app) const;
  [[nodiscard]] std::string zone_of(const Pod& pod) const;
  [[nodiscard]] WallTime known_until() const;

  Surroundings& around_;
  World& world_;
  const ServiceUsers& users_;
  bool requests_go_astray_;
};

}  // namespace stowage::sim
