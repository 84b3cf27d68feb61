#include <fmt/core.h>

#include <algorithm>

#include "adapters/codec/request.h"
#include "cli/plugin/cluster/deployment_client.h"
#include "cli/plugin/cluster/workload_patch.h"
#include "cli/plugin/commands/command.h"
#include "model/canary.h"
#include "model/text.h"

namespace stowage::plugin {
namespace {

struct UndoFlags {
  std::int64_t revision = 0;  // If this is 0, none was named.
};

Shared<ControllerRevision> find_previous_revision(DeploymentClient& client) {
  const Deployment& deployment = client.deployment();
  const std::vector<Shared<ControllerRevision>> revisions = client.list_revisions();
  if (Shared<ControllerRevision> previous = previous_revision(deployment, revisions)) {
    return previous;
  }
  const auto rejected =
      std::find_if(revisions.rbegin(), revisions.rend(), [&](const auto& revision) {
        return hash_of(*revision) != template_hash(deployment.spec.pod_template) &&
               is_rejected(*revision, deployment.status.rollout);
      });
  if (rejected != revisions.rend()) {
    client.fail(fmt::format(
        "has no earlier revision to go back to but {0}, which was rejected; to deploy that again, "
        "pass --to-revision={0}",
        (*rejected)->number));
  }
  client.fail("has no earlier revision to go back to");
}

// The change cause is restored too, or else the current one would be copied onto the revision.
std::vector<Json> restore_annotations(JsonView annotations, const ControllerRevision& revision,
                                      bool promote) {
  std::vector<Json> steps{patch_operation("add", "/metadata/annotations", Json::raw("{}"))
                              .only_if(!annotations.exists())};
  constexpr std::string_view cause_path = "/metadata/annotations/kubernetes.io~1change-cause";
  const std::string cause = change_cause_of(revision);
  steps.push_back(cause.empty() ? patch_operation("remove", cause_path)
                                      .only_if(annotations[change_cause_annotation].exists())
                                : patch_operation("add", cause_path, cause));
  steps.push_back(
      patch_operation("add", "/metadata/annotations/stowage.dev~1promote", hash_of(revision))
          .only_if(promote));
  return steps;
}

Exit run_undo(const Options& options, const UndoFlags& flags) {
  DeploymentClient client(options);
  client.require_unpaused();
  const Deployment& deployment = client.deployment();
  const Shared<ControllerRevision> revision =
      flags.revision != 0 ? client.get_revision(flags.revision) : find_previous_revision(client);
  if (hash_of(*revision) == template_hash(deployment.spec.pod_template)) {
    return client.print_result(fmt::format("is already at revision {}", revision->number));
  }
  const RolloutRecord& rollout = deployment.status.rollout;
  const std::string hash = hash_of(*revision);
  const std::optional<RevisionOutcome> outcome = outcome_of(*revision);
  const bool has_served = outcome > RevisionOutcome::Started || hash == rollout.proven ||
                          hash == rollout.stable ||
                          (rollout.reverted() && hash == rollout.target());
  // If the history does not record whether the revision ever completed, the undo also promotes it.
  const bool promote = !has_served && !outcome && !is_rejected(*revision, rollout) &&
                       !canary_steps_of(deployment.spec).empty();
  // The resourceVersion would be too strict a precondition, because the status changes all the
  // time.
  std::vector<Json> steps{
      patch_operation("test", "/metadata/uid", deployment.meta.uid),
      patch_operation("test", "/metadata/generation", deployment.meta.generation),
      patch_operation("replace", "/spec/template", Json::raw(*revision->pod_template.json))};
  for (Json& step :
       restore_annotations(client.json()["metadata"]["annotations"], *revision, promote)) {
    steps.push_back(std::move(step));
  }
  const std::string note = has_served || promote ? "" : client.describe_manual_promotion();
  return client.patch(
      Json::array(steps), media::json_patch,
      fmt::format("{} back to revision {} ({}){}", note.empty() ? "rolled" : "is going",
                  revision->number, joined(images_of(*revision), ", "), note));
}

}  // namespace

Command undo_command() {
  const auto flags = std::make_shared<UndoFlags>();
  return {.name = "undo",
          .group = "Rollouts",
          .summary = "Roll a Deployment back to an earlier revision",
          .kinds = {Kind::Deployment},
          .takes_dry_run = true,
          .flags = {{"--to-revision", &flags->revision,
                     "The revision to go back to, if not the previous one"}},
          .run = [flags](const Options& options) { return run_undo(options, *flags); }};
}

}  // namespace stowage::plugin
