#include "reconcilers/deployment/strategy.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/canary.h"

namespace stowage {
namespace {

// Takes up to `most` off the revision's size, and returns how many.
std::int64_t shrink(RevisionPods& revision_pods, std::int64_t most) {
  const std::int64_t taken = std::clamp<std::int64_t>(most, 0, revision_pods.size);
  revision_pods.size -= taken;
  return taken;
}

// Pods beyond the size are already on their way out.
std::int64_t staying_available(const RevisionPods& revision_pods) {
  return std::min(revision_pods.available, revision_pods.size);
}

// Sets how many pods each revision should have, as stock's Deployment controller scales
// ReplicaSets.
class RevisionScaler {
 public:
  RevisionScaler(const DeploymentSpec& spec, const RolloutRecord& rollout, Revisions& revisions)
      : spec_(spec),
        rollout_(rollout),
        revisions_(revisions),
        target_(revisions.at(rollout.target())),
        bounds_(bounds_of(spec, spec.replicas)) {
    for (RevisionPods& revision_pods : revisions.all) {
      if (&revision_pods != &target_) {
        old_.push_back(&revision_pods);
      }
    }
  }

  // Shrinks old revisions by their pods that have no node: all of them when a rollout begins, and
  // later only if some are unschedulable.
  void drop_unplaced_old_pods(bool rollout_begins) {
    for (RevisionPods* revision_pods : old_) {
      const std::vector<Shared<Pod>>& pods = revision_pods->active;
      // Below the minimum of available pods they stay, to restore the service when capacity
      // returns.
      if (rollout_begins || (available() >= bounds_.floor &&
                             std::any_of(pods.begin(), pods.end(), is_unschedulable))) {
        revision_pods->size = std::min(revision_pods->size, revision_pods->bound());
      }
    }
  }

  // Shares a change of `replicas` among the revisions in proportion, as stock does.
  void scale() {
    std::vector<RevisionPods*> sized;
    for (RevisionPods& revision_pods : revisions_.all) {
      if (revision_pods.size > 0) {
        sized.push_back(&revision_pods);
      }
    }
    if (sized.size() <= 1 || spec_.recreate) {
      (sized.empty() ? &target_ : sized.back())->size = spec_.replicas;
      return;
    }
    std::int64_t change = bounds_.ceiling - revisions_.sum(&RevisionPods::size);
    if (change > 0) {
      std::reverse(sized.begin(), sized.end());
    }
    std::stable_sort(sized.begin(), sized.end(), [](const RevisionPods* a, const RevisionPods* b) {
      return a->size > b->size;
    });
    const std::int64_t before =
        std::max(bounds_of(spec_, rollout_.sized_for).ceiling, revisions_.sum(&RevisionPods::size));
    const double ratio = static_cast<double>(bounds_.ceiling) / static_cast<double>(before);
    for (RevisionPods* revision_pods : sized) {
      const std::int64_t fair =
          std::llround(static_cast<double>(revision_pods->size) * ratio) - revision_pods->size;
      const std::int64_t share =
          std::clamp(fair, std::min<std::int64_t>(change, 0), std::max<std::int64_t>(change, 0));
      revision_pods->size += share;
      change -= share;
    }
    sized.front()->size = std::max<std::int64_t>(sized.front()->size + change, 0);
  }

  // Grows revisions so that their sizes cover the available pods that maxUnavailable requires. To
  // stay within maxSurge, pods that are not available are given up, oldest revision first.
  void keep_min_available() {
    const std::int64_t most = std::max(bounds_.ceiling, revisions_.sum(&RevisionPods::size));
    std::int64_t lacking = bounds_.floor - available();
    for (auto revision_pods = revisions_.all.rbegin();
         revision_pods != revisions_.all.rend() && lacking > 0; ++revision_pods) {
      const std::int64_t spared =
          std::min(lacking, revision_pods->available - staying_available(*revision_pods));
      revision_pods->size += spared;
      lacking -= spared;
    }
    trim_to(most);
  }

  // For steps that are all numbers: the canaries come at once, on top of the old pods.
  void add_canaries(std::int64_t canaries) {
    RevisionPods& stable = revisions_.at(rollout_.stable);
    std::int64_t spare = available() - staying_available(target_) - bounds_.floor;
    // Pods beyond the canaries stay for as long as the floor needs them.
    target_.size = std::max(canaries, std::min(target_.available, -spare));
    std::int64_t surplus = revisions_.sum(&RevisionPods::size) - canaries - spec_.replicas;
    for (RevisionPods* revision_pods : old_) {
      if (revision_pods != &stable) {
        surplus -= shrink(*revision_pods, std::min(surplus, revision_pods->size -
                                                                staying_available(*revision_pods)));
        const std::int64_t taken = shrink(*revision_pods, std::min(surplus, spare));
        surplus -= taken;
        spare -= taken;
      }
    }
    stable.size = std::max<std::int64_t>(stable.size - surplus, 0);
  }

  // For steps that have a percentage: a rolling update that stops at the step. The canaries of an
  // earlier template may be many, so their places go back to the stable revision.
  void roll_to_step(StepSize step) {
    RevisionPods& stable = revisions_.at(rollout_.stable);
    const std::int64_t ceiling = bounds_.ceiling + step.extra;
    const std::int64_t stable_pods = spec_.replicas + step.extra - step.canaries;
    shrink_within_floor(target_, step.canaries);
    for (RevisionPods* revision_pods : old_) {
      if (revision_pods != &stable) {
        shrink_within_floor(*revision_pods, 0);
      }
    }
    const std::int64_t for_floor = bounds_.floor - (available() - staying_available(stable));
    shrink_within_floor(stable, std::max(stable_pods, for_floor));
    grow_within(ceiling, stable, for_floor);
    // Stable pods that are not available give way to canaries, since they may never start.
    if (const std::int64_t missing = step.canaries - target_.size; missing > 0) {
      shrink(stable, std::min(revisions_.sum(&RevisionPods::size) + missing - ceiling,
                              stable.size - std::max(for_floor, staying_available(stable))));
    }
    grow_within(ceiling, target_, step.canaries);
    grow_within(ceiling, stable, stable_pods);
  }

  // The way back must not need more room than it would without canaries.
  void make_room_for_going_back() {
    if (!spec_.paused && target_.outcome() != RevisionOutcome::Started &&
        std::ranges::any_of(target_.active, is_unschedulable)) {
      shrink_within_floor(revisions_.at(rollout_.stable), 0);
    }
  }

  // A paused rollout gets no further canary, so the stable revision makes up the difference.
  void scale_paused_step(StepSize step) {
    const std::int64_t canaries = std::min(step.canaries, target_.size);
    roll_to_step({canaries, std::min(step.extra, canaries)});
  }

  [[nodiscard]] bool holds_old_pods() const {
    return std::any_of(old_.begin(), old_.end(), [](const RevisionPods* revision_pods) {
      return revision_pods->held > 0 && staying_available(*revision_pods) > 0;
    });
  }

  void recreate() {
    for (RevisionPods* revision_pods : old_) {
      revision_pods->size = 0;
    }
    const bool clear = std::all_of(old_.begin(), old_.end(), [](const RevisionPods* revision_pods) {
      return revision_pods->active.empty() && revision_pods->terminating.empty();
    });
    target_.size = clear ? spec_.replicas : std::min<std::int64_t>(target_.count(), spec_.replicas);
  }

  void rolling_update() {
    grow_target();
    shrink_old();
    grow_target();
    trim_to(bounds_.ceiling + most_extra_pods(spec_));  // A late create can revive a revision.
  }

 private:
  [[nodiscard]] std::int64_t available() const {
    std::int64_t total = 0;
    for (const RevisionPods& revision_pods : revisions_.all) {
      total += staying_available(revision_pods);
    }
    return total;
  }

  // Replacing adopted pods is not a new version, so it gives up no availability.
  [[nodiscard]] std::int64_t floor() const {
    const bool takes_over =
        std::any_of(old_.begin(), old_.end(), [](const RevisionPods* revision_pods) {
          return !revision_pods->pod_template && revision_pods->size > 0;
        });
    return takes_over && bounds_.ceiling > spec_.replicas ? spec_.replicas : bounds_.floor;
  }

  void trim_to(std::int64_t most) {
    std::int64_t excess = revisions_.sum(&RevisionPods::size) - most;
    for (RevisionPods& revision_pods : revisions_.all) {
      excess -= shrink(revision_pods,
                       std::min(excess, revision_pods.size - staying_available(revision_pods)));
    }
  }

  // How many of `spare` available pods may stop while images are pulled ahead. A pod that the
  // Deployment can lose without being short has its successor already.
  [[nodiscard]] std::int64_t unless_held(const RevisionPods& revision_pods,
                                         std::int64_t spare) const {
    const std::int64_t released = std::max(staying_available(revision_pods) - revision_pods.held,
                                           available() - spec_.replicas);
    return revision_pods.held > 0 ? std::min(spare, released) : spare;
  }

  // Pods that are not available go first.
  void shrink_within_floor(RevisionPods& revision_pods, std::int64_t size) const {
    shrink(revision_pods, revision_pods.size - std::max(size, staying_available(revision_pods)));
    shrink(revision_pods, std::min(revision_pods.size - size,
                                   unless_held(revision_pods, available() - bounds_.floor)));
  }

  void grow_within(std::int64_t ceiling, RevisionPods& revision_pods, std::int64_t size) const {
    const std::int64_t room = ceiling - revisions_.sum(&RevisionPods::size);
    revision_pods.size += std::max<std::int64_t>(std::min(room, size - revision_pods.size), 0);
  }

  void grow_target() {
    const std::int64_t room =
        std::max<std::int64_t>(bounds_.ceiling - revisions_.sum(&RevisionPods::size), 0);
    target_.size = std::min<std::int64_t>(target_.size + room, spec_.replicas);
  }

  void shrink_old() {
    const std::int64_t least = floor();
    const std::int64_t coming = target_.size - staying_available(target_);
    std::int64_t budget = revisions_.sum(&RevisionPods::size) - least - coming;
    for (RevisionPods* revision_pods : old_) {
      budget -= shrink(*revision_pods,
                       std::min(budget, revision_pods->size - staying_available(*revision_pods)));
    }
    std::int64_t spare = available() - least;
    for (RevisionPods* revision_pods : old_) {
      spare -= shrink(*revision_pods, unless_held(*revision_pods, spare));
    }
  }

  const DeploymentSpec& spec_;
  const RolloutRecord& rollout_;
  Revisions& revisions_;
  RevisionPods& target_;
  RolloutBounds bounds_;
  std::vector<RevisionPods*> old_;
};

void store_sizes(const DeploymentSpec& spec, Revisions& revisions, RolloutRecord& rollout) {
  rollout.sized_for = spec.replicas;
  rollout.sizes.clear();
  for (RevisionPods& revision_pods : revisions.all) {
    revision_pods.size = std::min<std::int64_t>(
        revision_pods.size, revision_pods.pod_template ? std::numeric_limits<std::int32_t>::max()
                                                       : revision_pods.count());
    if (revision_pods.pod_template && (revision_pods.size > 0 || !revision_pods.active.empty())) {
      rollout.sizes.push_back({revision_pods.hash, revision_pods.size});
    }
  }
}

}  // namespace

void size_revisions(const Deployment& deployment, RolloutRecord& rollout, Revisions& revisions) {
  const DeploymentSpec& spec = deployment.spec;
  const RolloutRecord& before = deployment.status.rollout;
  const bool scaled = rollout.sized_for != spec.replicas && !before.revision.empty();
  RevisionScaler scaler(spec, rollout, revisions);

  if (rollout.in_canary()) {
    scaler.keep_min_available();
    const StepSize step = current_step_size(spec, rollout);
    if (std::ranges::none_of(spec.rollout.steps,
                             [](const CanaryStep& any) { return any.canaries.percent; })) {
      scaler.add_canaries(step.canaries);
    } else if (!spec.paused) {
      scaler.roll_to_step(step);
    } else if (scaled) {
      scaler.scale_paused_step(step);
    }
    scaler.make_room_for_going_back();
  } else if (spec.paused) {
    // Recreate may have been paused while its old pods are still ending.
    const bool idle = revisions.sum(&RevisionPods::size) == 0;
    if (idle ? !spec.recreate || revisions.count() + revisions.terminating() == 0 : scaled) {
      scaler.scale();
    }
    if (!spec.recreate) {
      scaler.keep_min_available();
    }
  } else if (spec.recreate && scaler.holds_old_pods()) {
    if (scaled) {
      scaler.scale();
    }
  } else if (spec.recreate) {
    scaler.recreate();
  } else {
    scaler.drop_unplaced_old_pods(rollout.target() != before.target());
    if (scaled && !before.in_canary()) {
      scaler.scale();
    }
    scaler.keep_min_available();
    scaler.rolling_update();
  }
  store_sizes(spec, revisions, rollout);
}

}  // namespace stowage
