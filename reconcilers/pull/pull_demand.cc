#include "reconcilers/pull/pull_demand.h"

#include <fmt/core.h>

#include <algorithm>

#include "reconcilers/pull/kinds.h"
#include "reconcilers/stock/settings.h"

namespace stowage {
namespace {

std::string deployment_pull_basis(const Deployment& deployment) {
  const DeploymentStatus& status = deployment.status;
  const bool has_old_pods = status.terminating_replicas > 0 ||
                            (status.rollout.reverted() ? status.state == RolloutState::Reverting
                                                       : status.updated_replicas < status.replicas);
  const bool has_new_template =
      status.observed_generation != deployment.meta.generation &&
      template_hash(deployment.spec.pod_template) != status.rollout.revision;
  if (deployment.spec.paused || (!has_old_pods && !has_new_template)) {
    return "";
  }
  return status.rollout.reverted() ? "reverted" : "rollout";
}

std::string own_pull_basis(const AnyObject& workload) {
  if (const auto deployment = workload.as<Deployment>()) {
    return deployment_pull_basis(*deployment);
  }
  if (const auto job = workload.as<Job>()) {
    return job->spec.gang && job->status.active > job->status.ready ? "gang" : "";
  }
  if (const auto stock = workload.as<StockDeployment>()) {
    return stock->rollout && !stock->paused ? std::to_string(stock->revision) : "";
  }
  if (const auto set = workload.as<StatefulSet>()) {
    return set->rollout ? set->update_revision : "";
  }
  const auto daemons = workload.as<DaemonSet>();
  return daemons && daemons->rollout ? daemons->template_generation : "";
}

}  // namespace

bool wants_pull_ahead(const AnyObject& workload, bool by_default) {
  const auto deployment = workload.as<Deployment>();
  return (deployment ? deployment->spec.rollout.pull_ahead
                     : read_stock_settings(workload.meta().annotations).pull_ahead)
      .value_or(by_default);
}

std::string pull_basis_of(const AnyObject& workload) {
  const ObjectMeta& meta = workload.meta();
  const std::string own =
      meta.deletion_requested_at || !meta.decode_error.empty() ? "" : own_pull_basis(workload);
  return own.empty() ? "" : fmt::format("{}/{}", meta.generation, own);
}

std::optional<PullDemand> pull_demand_of(const AnyObject& workload, const PullSources& sources,
                                         WallTime now) {
  switch (workload.kind()) {
    case Kind::Deployment:
      return pull::demand_of(*workload.as<Deployment>(), sources, now);
    case Kind::Job:
      return pull::demand_of(*workload.as<Job>(), sources);
    case Kind::StockDeployment:
      return pull::demand_of(*workload.as<StockDeployment>(), sources);
    case Kind::StatefulSet:
      return pull::demand_of(*workload.as<StatefulSet>(), sources);
    default:
      return pull::demand_of(*workload.as<DaemonSet>(), sources);
  }
}

bool has_new_image(const std::vector<std::string>& images, const std::vector<Shared<Pod>>& old) {
  return std::ranges::any_of(images, [&](const std::string& image) {
    return std::ranges::any_of(old, [&](const Shared<Pod>& pod) {
      return std::ranges::none_of(pod->containers,
                                  [&](const Container& one) { return one.image == image; });
    });
  });
}

}  // namespace stowage
