#include "tests/sim/trace.h"

#include <fmt/core.h>

#include <array>

#include "adapters/codec/deployment.h"
#include "adapters/codec/job.h"
#include "adapters/codec/stock.h"
#include "model/admission.h"
#include "model/disruption_budget.h"
#include "model/lease.h"
#include "model/ledger.h"
#include "model/node.h"

namespace stowage::sim {
namespace {

std::string describe_steps(const RolloutSpec& rollout) {
  std::string text;
  for (const CanaryStep& step : rollout.steps) {
    text += fmt::format("[{}{} {} {}]", step.canaries.value, step.canaries.percent ? "%" : "",
                        step.hold ? format_duration(*step.hold) : "-", step.check);
  }
  return text;
}

std::string needs_of(const Pod& pod) {
  const Constraints& rules = *pod.constraints;
  return fmt::format("{}{}{}{}{}", pod.requests.ports.empty() ? "" : " port",
                     rules.affinity.required.empty() ? "" : " affinity",
                     rules.anti_affinity.required.empty() ? "" : " anti-affinity",
                     rules.spread.empty() ? "" : " spread",
                     pod.volume_claims.empty() ? "" : " claim=" + pod.volume_claims.front().claim);
}

std::string content_of(const Pod& pod) {
  constexpr std::array phases{"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  const Condition* scheduled = find_condition(pod.conditions, "PodScheduled");
  const Container& first = pod.containers.front();
  const auto* waiting = std::get_if<Waiting>(&first.state);
  return fmt::format("{} cpu={} priority={}{} node={}{} {}{}{} restarts={} {} {}", first.image,
                     pod.requests.resources[resource::cpu], pod.priority, needs_of(pod), pod.node,
                     pod.nominated_node.empty() ? "" : " nominated=" + pod.nominated_node,
                     phases.at(static_cast<std::size_t>(pod.phase)),
                     ready_since(pod) ? " ready" : "",
                     holds(pod.conditions, "DisruptionTarget") ? " disrupted" : "", first.restarts,
                     waiting != nullptr && !pod.terminal() ? waiting->reason : pod.reason.str(),
                     scheduled == nullptr ? "" : scheduled->message);
}

std::string content_of(const NodeLedger& ledger) {
  std::string text = ledger.summary.reason;
  for (const Reservation& reservation : ledger.reservations) {
    text += fmt::format(" {}@{}", reservation.uid, reservation.version);
  }
  return text;
}

std::string content_of(const AnyObject& object) {
  if (const auto pod = object.as<Pod>()) {
    return content_of(*pod) + (pod->health ? encode_health_annotation(*pod->health).text() : "");
  }
  if (const auto ledger = object.as<NodeLedger>()) {
    return content_of(*ledger);
  }
  if (const auto node = object.as<Node>()) {
    return fmt::format("cpu={} ready={}", node->allocatable[resource::cpu], node->ready);
  }
  if (const auto deployment = object.as<Deployment>()) {
    const DeploymentSpec& spec = deployment->spec;
    return fmt::format(
        "replicas={} floor={} ceiling={} recreate={} minReady={} template={} paused={} "
        "canaries={} steps={} autoPromote={} autoRevert={} {}",
        spec.replicas, bounds_of(spec, spec.replicas).floor, bounds_of(spec, spec.replicas).ceiling,
        spec.recreate, spec.min_ready / 1s, template_hash(spec.pod_template), spec.paused,
        spec.rollout.canaries, describe_steps(spec.rollout), spec.rollout.auto_promote,
        spec.rollout.auto_revert, encode_status(deployment->status).text());
  }
  if (const auto job = object.as<Job>()) {
    const JobSpec& spec = job->spec;
    return fmt::format("parallelism={} completions={} gang={} suspend={} {}", spec.parallelism,
                       spec.completions.value_or(-1), spec.gang, spec.suspend,
                       encode_status(job->status).text());
  }
  if (const auto stock = object.as<StockDeployment>()) {
    const Condition progressing = stock->progressing.value_or(Condition());
    return fmt::format("revision={} paused={} {} {} {}", stock->revision, stock->paused,
                       progressing.reason, format_time(progressing.updated.value_or(WallTime())),
                       progressing.message);
  }
  if (const auto set = object.as<ReplicaSet>()) {
    return fmt::format("revision={} replicas={}", set->revision, set->replicas);
  }
  if (const auto set = object.as<StatefulSet>()) {
    return fmt::format("replicas={} parallel={} onDelete={} partition={} current={} update={}",
                       set->replicas, set->parallel, set->on_delete, set->partition.value_or(0),
                       set->current_revision, set->update_revision);
  }
  if (const auto job = object.as<StockJob>()) {
    return fmt::format(
        "suspend={} backoffLimit={} rules={} active={} succeeded={} failed={} decided={}",
        job->suspend, job->backoff_limit, job->failure_rules.size(), job->active, job->succeeded,
        job->failed, job->outcome_decided);
  }
  if (const auto record = object.as<MoveRecord>()) {
    return encode_move_record(record->content).text();
  }
  if (const auto ns = object.as<Namespace>()) {
    return fmt::format("enabled={}", is_enabled(ns->meta));
  }
  if (const auto event = object.as<PodEvent>()) {
    return event->message;
  }
  if (const auto budget = object.as<PodDisruptionBudget>()) {
    return fmt::format("allows {}", budget->disruptions_allowed);
  }
  if (const auto lease = object.as<Lease>()) {
    return lease->holder;
  }
  return "";
}

}  // namespace

std::string describe(const Change& change) {
  const ObjectMeta& meta = change.after.meta();
  return fmt::format("  {} {} {} {}@{}{}{}{} {}",
                     change.removed ? '-' : (change.before ? '~' : '+'), names_of(change.kind).kind,
                     meta.key().text(), meta.uid, meta.resource_version,
                     meta.controller ? " of " + meta.controller->uid : "",
                     meta.deletion_requested_at ? " deleting" : "",
                     meta.finalizers.empty() ? "" : " finalizer", content_of(change.after));
}

std::string describe(const Write& write, const Outcome<AnyObject>& outcome) {
  constexpr std::array<std::string_view, std::variant_size_v<Write>> verbs{
      "create",     "create",        "renumber",    "delete",  "edit",  "set status",
      "set status", "bind",          "edit status", "reserve", "write", "write",
      "record",     "set condition", "annotate",    "write"};
  const ObjectRef target = target_of(write);
  const auto* error = std::get_if<ApiError>(&outcome);
  return fmt::format("{} {} {} {}@{}: {}", verbs.at(write.index()), names_of(target.kind).kind,
                     target.key.text(), target.uid, target.version,
                     error == nullptr ? "ok" : error->message);
}

}  // namespace stowage::sim
