#include "reconcilers/deployment/revert_target.h"

#include <algorithm>

#include "reconcilers/health/stage.h"

namespace stowage {
namespace {

bool is_unfit_for_revert(const RevisionPods& revision_pods) {
  const auto restarted = [](const Shared<Pod>& pod) { return has_restarted(*pod); };
  const bool is_down =
      revision_pods.bound() > 0 && revision_pods.passed == 0 &&
      (revision_pods.available == 0 || std::ranges::any_of(revision_pods.active, restarted));
  return is_down || !revision_pods.pod_template || revision_pods.is_marked_rejected();
}

}  // namespace

void set_revert_target(const std::string& hash, RolloutRecord& rollout) {
  rollout.reverts_to = hash == rollout.proven || hash == rollout.revision ? "" : hash;
}

void update_revert_target(const Revisions& revisions, RolloutRecord& rollout) {
  if (rollout.reverted()) {
    return;
  }
  const bool goes_back = rollout.revision == rollout.proven;
  if (goes_back || is_unfit_for_revert(revisions.at(rollout.revert_target()))) {
    rollout.reverts_to.clear();
  }
  if (goes_back) {
    return;
  }
  const std::int64_t old_available =
      revisions.sum(&RevisionPods::available) - revisions.at(rollout.revision).available;
  for (const RevisionPods& old : revisions.all) {
    if (old.hash != rollout.revision && old.available == old_available &&
        2 * old.passed > old.bound() && !is_unfit_for_revert(old)) {
      set_revert_target(old.hash, rollout);
    }
  }
}

}  // namespace stowage
