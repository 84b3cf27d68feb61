#include "tests/sim/instances.h"

#include <fmt/core.h>

#include "adapters/codec/pull_pod.h"

namespace stowage::sim {
namespace {

class NoTelemetry final : public Telemetry {
 public:
  void pod_bound(Duration /*since_creation*/) override {}
  void stage_ended(std::string_view /*stage*/, Duration /*spent*/) override {}
  void rollout_ended(std::string_view /*outcome*/) override {}
  void repack_move_ended(std::string_view /*outcome*/) override {}
  void pull_ahead_ended(std::string_view /*outcome*/, Duration /*spent*/) override {}
  void nacked(Operation operation) override {
    if (operation == Operation::Reconcile) {
      throw Violation("exception", "a reconcile threw; the instance's log has the cause");
    }
  }
  void followed_up(Operation /*operation*/) override {}
  void ledger_conflict() override {}
};

}  // namespace

Instances::Instances(World& world)
    : world_(world), telemetry_(std::make_unique<NoTelemetry>()), sample_checks_(world) {
  world.server.subscribe([this](const Change& change) {
    for (const Instance& instance : all_) {
      if (instance.stowage) {
        instance.link->carry(change);
      }
    }
  });
}

void Instances::start_all(const Settings& flags, std::optional<Arrangement> wanted) {
  Dice& dice = world_.dice;
  using enum Arrangement;
  const Arrangement arrangement = wanted.value_or(
      dice.one_of({Elected, Elected, Elected, Elected, Elected, Sidecars, Mixed, Rivals, Rivals}));
  world_.arrangement = arrangement;
  const int count =
      world_.is_split_by_namespace() ? 2 : dice.between(arrangement == Rivals ? 2 : 1, 3);
  all_.resize(static_cast<std::size_t>(count));
  world_.instances = all_.size();
  for (std::size_t i = 0; i < all_.size(); ++i) {
    Settings& settings = all_[i].settings;
    settings = flags;
    settings.health = health_limits;
    settings.back_pressure = {1s, 4s, 3, 5s, 10s};
    settings.faults.window = 60s;
    settings.max_pulls_ahead = world_.habits.max_pulls_ahead;
    if (world_.is_split_by_namespace()) {
      all_[i].ns = namespaces.at(i);
    }
    if (arrangement == Sidecars) {
      settings.scope.only = all_[i].ns;
    } else if (arrangement == Mixed && i == 0) {
      settings.scope.only = all_[i].ns;
      settings.election = ElectionSettings{.lease = {all_[i].ns, "stowage"}};
      world_.timeline.disturb(1s);  // Until the other has seen its Lease.
    } else if (arrangement != Rivals) {
      settings.election = ElectionSettings{.lease = {"system", "stowage"}};
    }
    start(all_[i]);
  }
}

// Each start is on another machine, with other clocks.
void Instances::start(Instance& instance) {
  const std::string name = fmt::format("stowage-{}", ++starts_);
  if (instance.settings.election) {
    instance.settings.election->identity = name;
  }
  world_.timeline.trace(fmt::format("{} starts: namespace '{}', elected {}", name,
                                    instance.settings.scope.only,
                                    instance.settings.election.has_value()));
  // Workloads here are small, so every other instance samples as few pods as it can.
  instance.settings.sampling = starts_ % 2 == 1 ? SamplePolicy{2, 1s} : SamplePolicy();
  instance.process = std::make_shared<Process>(world_.timeline, world_.dice.between(1min, 100h));
  instance.process->clock().step(world_.dice, world_.skews.operators, name);
  instance.link = std::make_unique<Link>(world_, *instance.process, name);
  instance.stowage = std::make_unique<Operator>(Environment{*instance.process,
                                                            *telemetry_,
                                                            [this] { return world_.dice.roll(); },
                                                            instance.settings,
                                                            {},
                                                            nullptr,
                                                            &sample_checks_,
                                                            preview_pod},
                                                *instance.link, *instance.link, "simulated");
  instance.stowage->start();
}

void Instances::restart_the_dead() {
  for (Instance& instance : all_) {
    if (instance.stowage && !instance.process->alive()) {
      instance.stowage.reset();
      const Duration downtime = world_.dice.between(10ms, 8s);
      world_.timeline.trace("an instance has ended");
      world_.timeline.disturb(downtime + (instance.settings.election ? 17s : 0s));
      world_.timeline.after(downtime, [this, &instance] { start(instance); });
    }
  }
}

}  // namespace stowage::sim
