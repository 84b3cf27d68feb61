#include <fmt/core.h>

#include "model/admission.h"
#include "model/node.h"
#include "tests/sim/manifests.h"
#include "tests/sim/scenario.h"
#include "tests/sim/stock_checks.h"

namespace stowage::sim {
namespace {

class StockScenario final : public Scenario {
 public:
  explicit StockScenario(Surroundings& around)
      : controllers_(around.controllers),
        world_(around.world),
        dice_(world_.dice),
        checks_(around, workloads_) {}

  void set_up() override {
    for (const std::string_view ns : namespaces) {
      world_.server.create(
          Namespace{{.name = std::string(ns), .labels = {{std::string(enabled_label), "true"}}}});
      if (dice_.chance(world_.habits.budget)) {
        controllers_.create_budget({std::string(ns), "db0"}, dice_.between(1, 3));
      }
    }
  }

  void move_in() override {
    for (const std::string_view ns : namespaces) {
      for (const std::string name : {"web0", "db0"}) {
        if (dice_.chance(0.5)) {
          workloads_.apply({std::string(ns), name},
                           draw_spec(name, manifests_.sound_release(name)));
        }
      }
    }
  }

  void act() override {
    const std::string ns(dice_.one_of(namespaces));
    if (dice_.chance(0.02)) {
      toggle_label(ns);
    } else if (dice_.chance(0.08)) {
      world_.server.create(manifests_.bare_pod({ns, fmt::format("bare{}", dice_.between(0, 1))}));
    } else if (dice_.chance(0.08) && !world_.server.all<Pod>().empty()) {
      world_.server.remove(any_version_of(*dice_.one_of(world_.server.all<Pod>())));
    } else {
      edit({ns, dice_.one_of({"web0", "web0", "db0", "db0", "job0", "job1"})});
    }
  }

  void delete_everything() override {
    while (!workloads_.all().empty()) {
      workloads_.remove(ObjectKey(workloads_.all().begin()->first));
    }
    for (const Shared<Pod>& pod : world_.server.all<Pod>()) {
      if (!pod->meta.controller && !is_pull_pod(*pod)) {
        world_.server.remove(any_version_of(*pod));
      }
    }
  }

  void check_deadlines() override { checks_.check_deadlines(); }
  [[nodiscard]] Business stranded_pod() const override { return checks_.stranded_pod(); }
  [[nodiscard]] Business unfinished_business() const override {
    return checks_.unfinished_business();
  }

 private:
  void toggle_label(const std::string& name) {
    Namespace ns = *world_.server.find<Namespace>({"", name});
    ns.meta.labels.set(enabled_label, is_enabled(ns.meta) ? "false" : "true");
    world_.server.update(std::move(ns));
  }

  // A stock controller replaces an evicted pod without end, so no run with such a build would
  // settle.
  PodTemplate draw_release(const std::string& name) {
    using enum Build;
    const bool is_job = name.starts_with("job");
    const Build bad = is_job ? dice_.one_of({Missing, Missing, Denied, Hanging})
                             : dice_.one_of({Missing, Missing, Denied, Hanging, Unready, Crashing});
    const Build sound = dice_.one_of({Quick, Quick, Slow, Slow, Staged, is_job ? Flaky : Quick});
    return manifests_.pod_template(name, dice_.chance(world_.habits.bad_build) ? bad : sound,
                                   is_job);
  }

  StockSpec draw_spec(const std::string& name, PodTemplate pod_template) {
    const Kind replicated = name == "web0" ? Kind::StockDeployment : Kind::StatefulSet;
    return {.kind = name.starts_with("job") ? Kind::StockJob : replicated,
            .pod_template = std::move(pod_template),
            .replicas = dice_.between(1, 4),
            .max_surge = dice_.between(1, 2),
            .max_unavailable = dice_.between(0, 1),
            .parallel = dice_.chance(0.3),
            .on_delete = dice_.chance(0.15),
            .partition = dice_.one_of({0, 0, 0, 1}),
            .backoff_limit = dice_.one_of({0, 1, 3, 6, 6}),
            .ignores_disruptions = dice_.chance(0.25)};
  }

  void edit(const ObjectKey& key) {
    const StockApp* app = workloads_.find(key);
    if (app == nullptr) {
      workloads_.apply(key, draw_spec(key.name, draw_release(key.name)));
      return;
    }
    StockSpec spec = app->spec;
    const bool is_job = spec.kind == Kind::StockJob;
    if (dice_.chance(is_job ? 0.3 : 0.08)) {
      workloads_.remove(key);
      return;
    }
    if (spec.paused || (spec.kind != Kind::StatefulSet && dice_.chance(0.12))) {
      spec.paused = !spec.paused;
    } else if (is_job) {
      return;
    } else if (dice_.chance(0.2)) {
      spec.replicas = dice_.between(0, 5);
    } else if (dice_.chance(world_.habits.command)) {
      spec.pod_template = dice_.one_of(app->templates).second;  // An undo.
    } else {
      spec.pod_template = draw_release(key.name);
    }
    workloads_.apply(key, spec);
  }

  StockControllers& controllers_;
  World& world_;
  Dice& dice_;
  Manifests manifests_{world_};
  StockWorkloads workloads_{world_};
  StockChecks checks_;
};

}  // namespace

std::unique_ptr<Scenario> stock_scenario(Surroundings& around) {
  return std::make_unique<StockScenario>(around);
}

}  // namespace stowage::sim
