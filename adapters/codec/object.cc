#include "adapters/codec/object.h"

#include <algorithm>

#include "adapters/codec/admission.h"
#include "adapters/codec/common.h"
#include "adapters/codec/constraints.h"
#include "adapters/codec/deployment.h"
#include "adapters/codec/job.h"
#include "adapters/codec/pod.h"
#include "adapters/codec/pod_group.h"
#include "adapters/codec/pull_pod.h"
#include "adapters/codec/stock.h"
#include "adapters/codec/storage.h"
#include "model/disruption_budget.h"
#include "model/lease.h"
#include "model/ledger.h"
#include "model/node.h"

namespace stowage {
namespace {

std::vector<NodeImage> decode_node_images(JsonView list) {
  std::vector<NodeImage> images;
  for (const JsonView image : list.items()) {
    const std::int64_t mebibytes = image["sizeBytes"].integer().value_or(0) / (1 << 20);
    for (const JsonView name : image["names"].items()) {
      images.push_back({image_id(name.view()), static_cast<std::uint32_t>(std::clamp<std::int64_t>(
                                                   mebibytes, 0, UINT32_MAX))});
    }
  }
  std::sort(images.begin(), images.end());
  images.shrink_to_fit();
  return images;
}

Node decode_node(JsonView object) {
  Node node{
      .meta = decode_meta(object["metadata"]),
      .taints = object["spec"]["taints"].map(decode_taint),
      .cordoned = object["spec"]["unschedulable"].boolean().value_or(false),
      .ready =
          holds(decode_conditions(object["status"]["conditions"], ConditionStamp::LastProbeTime),
                "Ready"),
      .declared_features = object["status"]["declaredFeatures"].strings(),
      .images = decode_node_images(object["status"]["images"]),
  };
  for (const auto& [name, quantity] : object["status"]["allocatable"].members()) {
    node.allocatable.set(name, decode_amount(name, quantity, node.meta).value_or(0));
  }
  return node;
}

DeviceClass decode_device_class(JsonView object) {
  return {decode_meta(object["metadata"]), object["spec"]["extendedResourceName"].string()};
}

Namespace decode_namespace(JsonView object) { return {decode_meta(object["metadata"])}; }

ControllerRevision decode_controller_revision(JsonView object) {
  return {.meta = decode_meta(object["metadata"]),
          .number = object["revision"].integer().value_or(0),
          .pod_template = decode_pod_template(object["data"]["spec"]["template"])};
}

NodeLedger decode_ledger(JsonView object) {
  const JsonView status = object["status"];
  NodeLedger ledger{
      .meta = decode_meta(object["metadata"]),
      .summary = {status["faulty"].string(), status["reason"].string(), status["until"].string()}};
  const std::vector<JsonView> reservations = object["spec"]["claims"].items();
  ledger.reservations.reserve(reservations.size());
  for (const JsonView line : reservations) {
    if (std::optional<Reservation> reservation = parse_reservation(line.view())) {
      ledger.reservations.push_back(*std::move(reservation));
    } else {
      ledger.unreadable_reservations.push_back(line.string());
    }
  }
  for (const JsonView line : object["spec"]["failures"].items()) {
    if (std::optional<NodeFailure> failure = parse_failure(line.view())) {
      ledger.failures.push_back(*std::move(failure));
    }
  }
  return ledger;
}

Lease decode_lease(JsonView object) {
  const JsonView spec = object["spec"];
  return {.meta = decode_meta(object["metadata"]),
          .holder = spec["holderIdentity"].string(),
          .duration = decode_seconds(spec["leaseDurationSeconds"]).value_or(0s),
          .acquired = decode_time(spec["acquireTime"]),
          .renewed = decode_time(spec["renewTime"]),
          .transitions = decode_int32(spec["leaseTransitions"]).value_or(0)};
}

PodDisruptionBudget decode_disruption_budget(JsonView object) {
  PodDisruptionBudget budget{
      .meta = decode_meta(object["metadata"]),
      .selector = decode_selector(object["spec"]["selector"]),
      .disruptions_allowed = decode_int32(object["status"]["disruptionsAllowed"]).value_or(0)};
  const std::int64_t desired = object["status"]["desiredHealthy"].integer().value_or(0);
  budget.satisfied = object["status"]["currentHealthy"].integer().value_or(0) >= desired;
  budget.unready_pods_are_free =
      object["spec"]["unhealthyPodEvictionPolicy"].view() == "AlwaysAllow" ||
      (desired > 0 && budget.satisfied);
  for (const auto& [name, since] : object["status"]["disruptedPods"].members()) {
    budget.disrupted_pods.emplace_back(name);
  }
  return budget;
}

template <class T>
AnyObject decode_with(T (*decode)(JsonView), JsonView object) {
  try {
    return AnyObject(share(decode(object)));
  } catch (const std::exception& error) {
    T undecoded{.meta = decode_meta(object["metadata"])};
    note_decode_error(undecoded.meta, error.what());
    return AnyObject(share(std::move(undecoded)));
  }
}

}  // namespace

AnyObject decode_object(Kind kind, JsonView object) {
  switch (kind) {
    case Kind::Pod:
      return decode_with(decode_pod, object);
    case Kind::Node:
      return decode_with(decode_node, object);
    case Kind::Namespace:
      return decode_with(decode_namespace, object);
    case Kind::PodEvent:
      return decode_with(decode_pod_event, object);
    case Kind::Deployment:
      return decode_with(decode_deployment, object);
    case Kind::Job:
      return decode_with(decode_job, object);
    case Kind::ControllerRevision:
      return decode_with(decode_controller_revision, object);
    case Kind::StockDeployment:
      return decode_with(decode_stock_deployment, object);
    case Kind::ReplicaSet:
      return decode_with(decode_replica_set, object);
    case Kind::StatefulSet:
      return decode_with(decode_stateful_set, object);
    case Kind::DaemonSet:
      return decode_with(decode_daemon_set, object);
    case Kind::StockJob:
      return decode_with(decode_stock_job, object);
    case Kind::CronJob:
      return decode_with(decode_cron_job, object);
    case Kind::MoveRecord:
      return decode_with(decode_move_record, object);
    case Kind::NodeLedger:
      return decode_with(decode_ledger, object);
    case Kind::Lease:
      return decode_with(decode_lease, object);
    case Kind::WebhookConfiguration:
      return decode_with(decode_webhook_configuration, object);
    case Kind::PodDisruptionBudget:
      return decode_with(decode_disruption_budget, object);
    case Kind::PersistentVolumeClaim:
      return decode_with(decode_volume_claim, object);
    case Kind::PersistentVolume:
      return decode_with(decode_volume, object);
    case Kind::StorageClass:
      return decode_with(decode_storage_class, object);
    case Kind::CsiNode:
      return decode_with(decode_csi_node, object);
    case Kind::CsiDriver:
      return decode_with(decode_csi_driver, object);
    case Kind::VolumeAttachment:
      return decode_with(decode_volume_attachment, object);
    case Kind::DeviceClass:
      return decode_with(decode_device_class, object);
    case Kind::CsiStorageCapacity:
      return decode_with(decode_storage_capacity, object);
    case Kind::LimitRange:
      return decode_with(decode_limit_range, object);
    case Kind::CoschedulingPodGroup:
      return decode_with(decode_coscheduling_pod_group, object);
    case Kind::VolcanoPodGroup:
      return decode_with(decode_volcano_pod_group, object);
    case Kind::ReplicaSetTemplate:
      return decode_with(decode_replica_set_template, object);
  }
  return {};
}

}  // namespace stowage
