#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "reconcilers/health/moves.h"

namespace stowage {

// Chooses what to do about each pod whose deadline has run out. A failure is held against the
// template only once other nodes have shown it too, or no other node can be tried.
class ActionChooser {
 public:
  ActionChooser(const HealthInput& input, const std::vector<TimedPod>& pods,
                Rescheduler& rescheduler, WallTime now)
      : input_(input), pods_(pods), rescheduler_(rescheduler), now_(now) {}

  // Sets the pod's action, and may correct its stage in the light of its siblings.
  void choose(TimedPod& timed);

 private:
  // What the other pods of the template show about one stage.
  struct Siblings {
    std::set<std::string> failing_nodes;  // Where pods fail at it, or were moved for failing.
    // When pods got past it and on which nodes, latest first.
    std::set<std::pair<WallTime, std::string>, std::greater<>> passed_stage_at;
    std::set<std::string> quick_nodes;  // Where a pod needed at most half of the time allowed.
  };

  [[nodiscard]] const Siblings& siblings_at(Stage stage);
  [[nodiscard]] std::optional<WallTime> last_success_elsewhere(const PodHealth& health);
  [[nodiscard]] bool sibling_passed_since_bind(const PodHealth& health);
  [[nodiscard]] bool has_quick_sibling(const PodHealth& health);

  [[nodiscard]] HealthAction choose_for_overdue(TimedPod& timed);
  [[nodiscard]] HealthAction choose_for_slow_pull(const PodHealth& health);
  [[nodiscard]] HealthAction choose_for_pull_error(TimedPod& timed);
  [[nodiscard]] HealthAction choose_for_node_or_template(const TimedPod& timed);
  [[nodiscard]] HealthAction report_as_fetching(TimedPod& timed) const;
  [[nodiscard]] HealthAction reject(Stage stage);

  // Empty if the pod can't be moved, or has nowhere left to try.
  [[nodiscard]] std::optional<HealthAction> move(const PodHealth& health,
                                                 const std::set<std::string>& failing_nodes = {});
  [[nodiscard]] bool may_move(const PodHealth& health) const;
  [[nodiscard]] bool image_is_on_another_node(const PodHealth& health);

  const HealthInput& input_;
  const std::vector<TimedPod>& pods_;
  Rescheduler& rescheduler_;
  WallTime now_;
  std::map<Stage, Siblings> siblings_;
  std::map<std::string, bool> image_is_elsewhere_;
};

}  // namespace stowage
