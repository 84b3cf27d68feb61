#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "controllers/operator.h"
#include "tests/sim/link.h"
#include "tests/sim/sample_checks.h"

namespace stowage::sim {

struct Instance {
  Settings settings;
  std::string ns;  // The one that it is in charge of, once all have started. Empty: all.
  std::shared_ptr<Process> process;
  std::unique_ptr<Link> link;
  std::unique_ptr<Operator> stowage;  // Null while it is down.
};

// The processes that run Stowage, and whatever starts them again.
class Instances {
 public:
  explicit Instances(World& world);

  void start_all(const Settings& flags = {}, std::optional<Arrangement> wanted = {});
  void restart_the_dead();
  [[nodiscard]] const Instance& any() { return all_[world_.dice.roll() % all_.size()]; }
  [[nodiscard]] const std::vector<Instance>& all() const { return all_; }

 private:
  void start(Instance& instance);

  World& world_;
  std::unique_ptr<Telemetry> telemetry_;
  SampleChecks sample_checks_;
  std::vector<Instance> all_;
  int starts_ = 0;
};

}  // namespace stowage::sim
