#include "reconcilers/deployment/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/pods/naming.h"

namespace stowage {
namespace {

constexpr std::size_t max_revision_name_length = 217;

ControllerRevision new_revision(const Deployment& deployment, const RolloutRecord& rollout,
                                const PodTemplate& pod_template) {
  const ObjectMeta& owner = deployment.meta;
  // The last part keeps clear of what an earlier Deployment of this name has left behind.
  const std::string suffix =
      fmt::format("-{}-{}", rollout.revision, name_fragment(stable_hash(owner.uid), 5));
  ObjectMeta meta{.ns = owner.ns,
                  .name = child_name(owner.name, suffix, max_revision_name_length),
                  .labels = pod_template.labels,
                  .controller = as_owner(Kind::Deployment, owner)};
  meta.labels.set(revision_label, rollout.revision);
  meta.annotations.set(outcome_annotation, name_of(RevisionOutcome::Started));
  if (const auto cause = owner.annotations.get(change_cause_annotation)) {
    meta.annotations.set(change_cause_annotation, *cause);
  }
  return {std::move(meta), rollout.number, pod_template};
}

// Why the revision has just been rejected, or stands reverted. Empty otherwise.
std::string rejection_of(const RevisionPods& revision_pods, const RolloutRecord& before,
                         const RolloutProgress& progress) {
  if (revision_pods.hash != progress.rollout.revision) {
    return revision_pods.hash == before.revision ? before.rejection : "";
  }
  return progress.failure && progress.failure->action == HealthAction::Reject
             ? progress.failure->message
             : progress.rollout.rejection;
}

// Empty if there is nothing new to say.
std::optional<RevisionOutcome> new_outcome_of(const RevisionPods& revision_pods,
                                              const RolloutProgress& progress, bool rejected) {
  const bool current = revision_pods.hash == progress.rollout.revision;
  if (revision_pods.hash == progress.rollout.proven ||
      revision_pods.outcome() == RevisionOutcome::Proven) {
    return RevisionOutcome::Proven;
  }
  // A revision whose pods crash after turning ready may have been marked as completed. That is
  // taken back.
  if (rejected || std::any_of(revision_pods.active.begin(), revision_pods.active.end(),
                              [](const Shared<Pod>& pod) {
                                return has_restarted(*pod) && !ready_since(*pod);
                              })) {
    return current || outcome_of(*revision_pods.revision) ? std::optional(RevisionOutcome::Started)
                                                          : std::nullopt;
  }
  const bool has_just_completed =
      current && progress.rollout.completed && progress.settled &&
      std::none_of(revision_pods.active.begin(), revision_pods.active.end(),
                   [](const Shared<Pod>& pod) { return has_restarted(*pod); });
  return has_just_completed ? std::optional(RevisionOutcome::Completed) : std::nullopt;
}

void record_outcome(const RevisionPods& revision_pods, const RolloutRecord& before,
                    const RolloutProgress& progress, std::vector<Write>& writes) {
  const std::string rejection = rejection_of(revision_pods, before, progress);
  const std::optional<RevisionOutcome> outcome =
      new_outcome_of(revision_pods, progress, !rejection.empty());
  EditMetadata edit{.target = any_version_of(*revision_pods.revision)};
  if (outcome && outcome != outcome_of(*revision_pods.revision)) {
    edit.annotations.emplace_back(outcome_annotation, name_of(*outcome));
  }
  const bool marked = revision_pods.revision->meta.annotations.get(rejected_annotation).has_value();
  if (outcome > RevisionOutcome::Started ? marked : !rejection.empty() && !marked) {
    edit.annotations.emplace_back(rejected_annotation,
                                  marked ? std::nullopt : std::optional(rejection));
  }
  if (!edit.annotations.empty()) {
    writes.emplace_back(std::move(edit));
  }
}

void prune_history(const Deployment& deployment, const RolloutRecord& rollout,
                   const Revisions& revisions, std::vector<Write>& writes) {
  const auto is_past = [&](const RevisionPods& revision_pods) {
    return revision_pods.revision && revision_pods.revision->meta.controller &&
           revision_pods.hash != rollout.revision;
  };
  std::int64_t surplus = std::count_if(revisions.all.begin(), revisions.all.end(), is_past) -
                         deployment.spec.revision_history_limit;
  for (const RevisionPods& revision_pods : revisions.all) {
    if (!is_past(revision_pods) || surplus-- <= 0) {
      continue;
    }
    const bool needed = revision_pods.size > 0 || !revision_pods.active.empty() ||
                        revision_pods.hash == rollout.proven ||
                        revision_pods.hash == rollout.stable ||
                        revision_pods.hash == rollout.revert_target();
    if (!needed) {
      writes.emplace_back(Delete{any_version_of(*revision_pods.revision)});
    }
  }
}

}  // namespace

std::int64_t newest_number(const Revisions& revisions, const std::string& hash) {
  std::int64_t others = 0;
  for (const RevisionPods& revision_pods : revisions.all) {
    if (revision_pods.hash != hash) {
      others = std::max(others, revision_pods.number());
    }
  }
  return std::max(revisions.at(hash).number(), others + 1);
}

std::vector<Write> sync_history(const Deployment& deployment, const RolloutProgress& progress,
                                const Revisions& revisions) {
  const RolloutRecord& rollout = progress.rollout;
  std::vector<Write> writes;
  const RevisionPods& current = revisions.at(rollout.revision);
  if (!current.revision && current.pod_template) {
    writes.emplace_back(CreateRevision{new_revision(deployment, rollout, *current.pod_template)});
  } else if (current.revision && current.number() != rollout.number) {
    writes.emplace_back(RenumberRevision{any_version_of(*current.revision), rollout.number});
  } else if (const auto cause = deployment.meta.annotations.get(change_cause_annotation);
             cause && current.revision && current.hash == revisions.spec_hash &&
             cause != current.revision->meta.annotations.get(change_cause_annotation)) {
    // People often annotate after they apply.
    writes.emplace_back(
        EditMetadata{.target = any_version_of(*current.revision),
                     .annotations = {{std::string(change_cause_annotation), std::string(*cause)}}});
  }
  for (const RevisionPods& revision_pods : revisions.all) {
    if (revision_pods.revision) {
      record_outcome(revision_pods, deployment.status.rollout, progress, writes);
    }
  }
  prune_history(deployment, rollout, revisions, writes);
  return writes;
}

}  // namespace stowage
