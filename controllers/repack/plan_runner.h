#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "controllers/context.h"
#include "reconcilers/repack/move_steps.h"

namespace stowage {

// Carries out one plan, a move at a time, and keeps its room meanwhile. All of it is in memory: if
// the process ends, the room is free, and the controllers of Deployments and of pull pods delete
// the pods that it had created.
class PlanRunner : public std::enable_shared_from_this<PlanRunner> {
 public:
  struct Observer {
    std::function<void()> on_change;  // Of the kept room, or of what `advance` would do.
    std::function<void(const ObjectKey&)> on_spare_released;  // With its Deployment.
    std::function<void(const Uid& deployment)> on_move_begun;
    std::function<void(const Uid& deployment)> on_move_failed;
  };

  PlanRunner(Context& context, std::string holder, RepackPlan plan, Observer observer);

  // Takes the next step, if one is due. Call it after each change, and every second.
  void advance();
  // Call this as soon as one of its pods changes, so that no room is counted twice.
  void keep_rooms();
  // Frees the room at once, and sends nothing more.
  void abandon();

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const RepackPlan& plan() const { return plan_; }  // With the moves that are left.
  // The name of the pod that the Deployment must not count yet; empty if there is none.
  [[nodiscard]] std::string spare_pod_of(const ObjectMeta& deployment) const;
  [[nodiscard]] bool has_created(const Pod& pod) const;

 private:
  struct Move {
    MovableWorkload workload;
    MoveStep step = MoveStep::Starting;
    SteadyTime step_began;
    ObjectKey created;       // The spare pod or the pull pod.
    std::set<Uid> siblings;  // Its controller's pods up to the eviction.
    SteadyTime next_eviction;
  };

  [[nodiscard]] MobilityJudge make_judge(const Uid& hidden = "") const;
  [[nodiscard]] bool is_gain_wanted() const;
  [[nodiscard]] bool may_evict_now();
  [[nodiscard]] Shared<Pod> find_new_pod() const;
  [[nodiscard]] bool has_workload_changed() const;
  void note_siblings();

  void begin_move();
  void start_pull();
  void create_pull_pod(const PodTemplate& pod_template);
  void create(CreatePod pod);
  void advance_move();
  void enter(MoveStep step);
  void evict();
  void end_move(const EndMove& end);
  void await_admission();

  // Calls `then` with the reply, unless the plan has been abandoned. Nothing advances until then.
  template <class Then>
  [[nodiscard]] auto when_answered(Then then);

  Context& context_;
  std::string holder_;
  RepackPlan plan_;
  Observer observer_;
  std::optional<Move> move_;  // The first of the plan's.
  SteadyTime last_move_ended_;
  bool busy_ = false;
  bool done_ = false;
};

// How the operator judges which pods may move.
[[nodiscard]] MobilityJudge::Sources mobility_sources(Context& context);

}  // namespace stowage
