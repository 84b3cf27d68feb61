#include "tests/sim/simulation.h"

#include <fmt/core.h>

#include "adapters/interfaces/log.h"
#include "model/text.h"
#include "tests/sim/canary_checks.h"
#include "tests/sim/convergence.h"
#include "tests/sim/deletion_checks.h"
#include "tests/sim/instances.h"
#include "tests/sim/job_checks.h"
#include "tests/sim/placement_checks.h"
#include "tests/sim/pull_checks.h"
#include "tests/sim/recount.h"
#include "tests/sim/rollout_checks.h"
#include "tests/sim/scenario.h"
#include "tests/sim/verdict_checks.h"

namespace stowage::sim {
namespace {

constexpr Duration longest_recovery = 30min;
constexpr Duration proof_of_silence = 70s;  // Longer than any wait that the settings allow.
constexpr std::size_t most_changes = 20'000;
constexpr Duration time_to_free_a_reservation = 15s;  // On a node that has left.
constexpr Duration time_to_record_a_step = 20s;

class Simulation {
 public:
  explicit Simulation(const Options& options)
      : world_(options.seed, options.traced),
        scenario_(options.stock ? stock_scenario(around_) : stowage_scenario(around_)) {
    world_.server.subscribe([this](const Change& change) { on_change(change); });
    world_.habits = draw_habits(world_.dice);
    world_.habits.max_pulls_ahead = options.seed % 3 == 0 ? 2 : world_.habits.max_pulls_ahead;
    if (options.faults) {
      world_.skews = draw_skews(world_.dice);
      forecast_ = draw_weather(world_.dice);
    }
  }

  Report run() && {
    try {
      set_up();
      storm();
      outlast_broken_nodes();
      around_.nodes.repair_all();
      around_.registry.repair();
      settle("after the faults");
      for (int added = 0; added < 3; ++added) {
        around_.nodes.add(8 * node_size_);
      }
      settle("with more nodes");
      scenario_->delete_everything();
      settle("with everything deleted");
    } catch (const std::exception& error) {
      report_.violation = error.what();
      world_.timeline.trace(report_.violation);
    }
    report_.judged = std::move(world_.judged);
    return std::move(report_);
  }

 private:
  void set_up() {
    Dice& dice = world_.dice;
    world_.server.clock().step(dice, world_.skews.server, "the API server");
    world_.weather.broken_node = forecast_.broken_node;
    // Priorities matter only where room is short.
    node_size_ = dice.one_of<Amount>({1000, 2000, world_.habits.priority > 0 ? 1000 : 4000});
    for (int left = dice.between(1, 5); left > 0; --left) {
      around_.nodes.add(node_size_);
    }
    if (world_.habits.volume > 0) {
      around_.controllers.create_storage();
    }
    for (const std::string_view ns : namespaces) {
      for (const char* app : {"web0", "job0", "bare"}) {
        if (dice.chance(world_.habits.budget)) {
          around_.controllers.create_budget({std::string(ns), app}, dice.between(1, 3));
        }
      }
    }
    scenario_->set_up();
    instances_.start_all();
    if (dice.chance(0.75)) {
      scenario_->move_in();
      run_for(20s);
    }
  }

  void storm() {
    Dice& dice = world_.dice;
    world_.weather = forecast_;
    const double busyness = dice.one_of({0.1, 0.15, 0.3, 0.7});
    const auto storm_length = dice.one_of<Duration>({40s, 70s, 120s});
    for (Duration elapsed = 0s; elapsed < storm_length; elapsed += 1s) {
      if (dice.chance(busyness)) {
        world_.timeline.after(dice.between(0ms, 999ms), [this] { scenario_->act(); });
      }
      world_.timeline.after(dice.between(0ms, 999ms), [this] {
        strike_the_cluster();
        strike_an_instance();
      });
      run_for(1s);
    }
    world_.weather = {};
    around_.registry.end_rate_limit();
  }

  void strike_the_cluster() {
    Dice& dice = world_.dice;
    const Weather& weather = world_.weather;
    if (dice.chance(weather.node_trouble)) {
      around_.nodes.make_trouble();
    }
    if (dice.chance(weather.registry_trouble)) {
      around_.registry.make_trouble();
    }
    if (dice.chance(weather.clock_step)) {
      around_.nodes.step_a_clock();
    }
    if (world_.skews.server > 0s && dice.chance(weather.clock_step)) {
      world_.server.clock().step(dice, world_.skews.server, "the API server");
      for (const Duration delay : {Duration(), time_to_record_a_step}) {
        world_.timeline.after(delay,
                              [this] { world_.server_clock_could_mislead |= !world_.calm(); });
      }
    }
  }

  void strike_an_instance() {
    Dice& dice = world_.dice;
    const Weather& weather = world_.weather;
    const Instance& instance = instances_.any();
    if (!instance.stowage) {
      return;
    }
    if (dice.chance(weather.clock_step)) {
      instance.process->clock().step(dice, world_.skews.operators, "an instance");
    }
    if (dice.chance(weather.freeze)) {
      // Just after an edit, it is likely to be in the middle of something.
      scenario_->act();
      // Compilers differ in which argument they evaluate first, so no call takes two rolls.
      const Duration span = dice.between(1s, 40s);
      world_.timeline.after(dice.between(0ms, 120ms),
                            [process = instance.process, span] { process->freeze(span); });
    } else if (dice.chance(weather.partition)) {
      instance.link->cut_for(dice.between(1s, 30s));
    } else if (dice.chance(weather.restart)) {
      world_.timeline.disturb(longest_aftermath);
      instance.stowage->stop([process = instance.process.get()] { process->kill(); });
      world_.timeline.after(10s, [process = instance.process] { process->kill(); });
    }
  }

  // The network has healed and the users rest, but nodes stay broken and tags stay withdrawn.
  void outlast_broken_nodes() {
    world_.timeline.trace("the storm is over");
    if (around_.nodes.all_well() && !around_.registry.has_withdrawn_any()) {
      return;
    }
    const WallTime deadline = world_.timeline.now() + longest_recovery;
    const WallTime earliest_end = world_.timeline.now() + world_.dice.one_of<Duration>({40s, 100s});
    while (true) {
      run_for(5s);
      const Business stranded = scenario_->stranded_pod();
      world_.judged["stranded pod"] += stranded ? 1U : 0U;
      if (!stranded && world_.timeline.now() >= earliest_end) {
        return;
      }
      if (world_.timeline.now() >= deadline) {
        throw Violation("among broken nodes, " + stranded.kind, stranded.object);
      }
    }
  }

  // Runs until the cluster is as it should be and Stowage has stopped writing.
  void settle(std::string_view when) {
    world_.timeline.trace(fmt::format("settling {}", when));
    const WallTime deadline = world_.timeline.now() + longest_recovery;
    const WallTime begun = world_.timeline.now();
    while (true) {
      run_for(5s);
      const WallTime now = world_.timeline.now();
      const bool silent = now - std::max(begun, last_stir()) >= proof_of_silence;
      if (!silent && now < deadline) {
        continue;
      }
      const Business business = scenario_->unfinished_business();
      if (silent && !business) {
        return;
      }
      if (now >= deadline) {
        throw Violation(business ? business.kind : "endless writes",
                        fmt::format("{} {}", when, business.object));
      }
    }
  }

  // The last change, or attempt at one.
  [[nodiscard]] WallTime last_stir() const {
    WallTime last = changed_at_;
    for (const Instance& instance : instances_.all()) {
      last = std::max(last, instance.link->wrote_at());
    }
    return last;
  }

  void run_for(Duration span) {
    world_.timeline.after(span, [] {});  // A step even when nothing else happens.
    world_.timeline.run_for(span, [this] {
      ++report_.steps;
      instances_.restart_the_dead();
      if (world_.timeline.instant_is_over()) {
        check_gauges_against_own_caches();
        recount_blocked_demand();
      }
    });
    rollout_checks_.check_deadlines();
    scenario_->check_deadlines();
  }

  void check_gauges_against_own_caches() {
    if (recounted_at_ > last_stir()) {
      return;  // Nothing has happened since the stricter check.
    }
    for (const Instance& instance : instances_.all()) {
      if (instance.stowage && !instance.process->frozen() && instance.process->has_worked()) {
        check_blocked_pods_wait(instance.stowage->blocked_pods());
      }
    }
  }

  // A gauge can be exact only once its instance has had the time to hear of the last change.
  void recount_blocked_demand() {
    const WallTime due = last_stir() + 700ms;
    if (!world_.calm() || world_.timeline.now() < node_left_at_ + time_to_free_a_reservation ||
        world_.timeline.now() < (recounted_at_ < due ? due : recounted_at_ + 10s)) {
      return;
    }
    recounted_at_ = world_.timeline.now();
    std::size_t leaders = 0;
    for (const Instance& instance : instances_.all()) {
      const Gauges gauges = compute_gauges(instance.stowage->metrics_input());
      if (gauges.leader) {
        ++leaders;

        world_.judged["blocked demand"] += check_blocked_demand(world_.server, gauges, instance.ns);
      }
    }
    if (leaders != (world_.arrangement == Arrangement::Elected ? 1 : world_.instances)) {
      throw Violation("leadership", fmt::format("{} instances lead", leaders));
    }
  }

  void on_change(const Change& change) {
    const ObjectMeta& meta = change.after.meta();
    report_.fingerprint = report_.fingerprint * 31 + stable_hash(meta.name) +
                          static_cast<std::uint64_t>(change.at.time_since_epoch().count());
    if (change.kind == Kind::Node && change.removed) {
      node_left_at_ = change.at;
    }
    if (change.kind != Kind::Lease) {
      changed_at_ = change.at;
      if (++changes_ > most_changes) {
        throw Violation("endless writes", meta.key().text());
      }
    }
  }

  World world_;
  Surroundings around_{world_};
  std::unique_ptr<Scenario> scenario_;
  Instances instances_{world_};
  PlacementChecks placement_checks_{around_};
  DeletionChecks deletion_checks_{around_};
  JobChecks job_checks_{around_};
  RolloutChecks rollout_checks_{around_};
  CanaryChecks canary_checks_{around_};
  VerdictChecks verdict_checks_{around_};
  PullChecks pull_checks_{around_};
  Weather forecast_;
  Amount node_size_ = 0;
  std::size_t changes_ = 0;
  WallTime changed_at_;
  WallTime node_left_at_;
  WallTime recounted_at_;
  Report report_;
};

}  // namespace

Report simulate(const Options& options) {
  log::configure(options.traced ? log::Level::Debug : log::Level::Silent, log::Format::Text);
  return Simulation(options).run();
}

}  // namespace stowage::sim
