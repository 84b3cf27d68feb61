#include "adapters/codec/pod.h"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/codec/common.h"
#include "adapters/codec/constraints.h"
#include "adapters/codec/csi_migration.h"
#include "adapters/codec/pull_pod.h"
#include "adapters/codec/stock.h"
#include "model/node.h"
#include "model/pod_cost.h"
#include "model/repack.h"
#include "model/text.h"

namespace stowage {
namespace {

// What cannot be read counts as vast, so that it never overcommits a node.
Amount decode_request(std::string_view name, JsonView quantity, ObjectMeta& meta) {
  return quantity.exists() ? decode_amount(name, quantity, meta).value_or(vast_amount) : 0;
}

Resources decode_requests(JsonView list, ObjectMeta& meta) {
  Resources requests;
  for (const auto& [name, quantity] : list.members()) {
    requests.set(name, decode_request(name, quantity, meta));
  }
  return requests;
}

Protocol decode_protocol(std::string_view name) {
  if (name == "UDP") {
    return Protocol::Udp;
  }
  return name == "SCTP" ? Protocol::Sctp : Protocol::Tcp;
}

std::vector<HostPort> decode_host_ports(JsonView ports, bool host_network) {
  std::vector<HostPort> taken;
  for (const JsonView port : ports.items()) {
    const std::int64_t number =
        port[host_network ? "containerPort" : "hostPort"].integer().value_or(0);
    if (number > 0 && number <= UINT16_MAX) {
      const std::string_view ip = port["hostIP"].view();
      taken.push_back({static_cast<std::uint16_t>(number), decode_protocol(port["protocol"].view()),
                       std::string(ip == "0.0.0.0" ? "" : ip)});
    }
  }
  return taken;
}

// `status` is a container's or a pod's. Empty until the kubelet reports resources there.
std::optional<Resources> decode_granted(JsonView status, ObjectMeta& meta) {
  if (!status["resources"].exists()) {
    return std::nullopt;
  }
  Resources granted = decode_requests(status["resources"]["requests"], meta);
  granted.raise_to(decode_requests(status["allocatedResources"], meta));
  return granted;
}

ContainerDemand decode_demand(JsonView spec, JsonView status, ObjectMeta& meta) {
  const JsonView requests = spec["resources"]["requests"];
  ContainerDemand demand{.requests = decode_requests(requests, meta)};
  for (const auto& [name, limit] : spec["resources"]["limits"].members()) {
    if (!requests[name].exists()) {
      demand.requests.set(name, decode_request(name, limit, meta));
    }
  }
  demand.granted = decode_granted(status, meta);
  return demand;
}

std::optional<Exited> decode_exit(JsonView terminated) {
  if (!terminated.exists()) {
    return std::nullopt;
  }
  Exited exited{.code = decode_int32(terminated["exitCode"]).value_or(0),
                .reason = terminated["reason"].string(),
                .started = decode_time(terminated["startedAt"]),
                .finished = decode_time(terminated["finishedAt"])};
  // A container that could not be started reports the epoch.
  if (exited.started <= WallTime()) {
    exited.started.reset();
  }
  return exited;
}

Container decode_container(JsonView spec, JsonView status, ContainerRole role) {
  Container container{.name = spec["name"].string(),
                      .image = spec["image"].string(),
                      .role = role,
                      .last_exit = decode_exit(status["lastState"]["terminated"]),
                      .restarts = decode_int32(status["restartCount"]).value_or(0),
                      .past_startup_probe = status["started"].boolean().value_or(false),
                      .ready = status["ready"].boolean().value_or(false),
                      .has_post_start_hook = spec["lifecycle"]["postStart"].exists()};
  const JsonView state = status["state"];
  if (std::optional<Exited> exited = decode_exit(state["terminated"])) {
    container.state = *std::move(exited);
  } else if (state["running"].exists()) {
    container.state = Running{decode_time(state["running"]["startedAt"]).value_or(WallTime())};
  } else {
    container.state =
        Waiting{state["waiting"]["reason"].string(), state["waiting"]["message"].string()};
  }
  return container;
}

JsonView item_named(JsonView list, std::string_view name) {
  for (const JsonView item : list.items()) {
    if (item["name"].view() == name) {
      return item;
    }
  }
  return {};
}

void read_containers(JsonView spec, JsonView status, Pod& pod) {
  const bool host_network = spec["hostNetwork"].boolean().value_or(false);
  PodDemand demand{.overhead = decode_requests(spec["overhead"], pod.meta)};
  const auto read = [&](JsonView container, JsonView statuses, ContainerRole role) {
    const JsonView reported = item_named(statuses, container["name"].view());
    pod.containers.push_back(decode_container(container, reported, role));
    auto& added = demand.containers.emplace_back(decode_demand(container, reported, pod.meta));
    added.role = role;
    added.ports = decode_host_ports(container["ports"], host_network);
  };
  for (const JsonView container : spec["initContainers"].items()) {
    const bool sidecar = container["restartPolicy"].view() == "Always";
    read(container, status["initContainerStatuses"],
         sidecar ? ContainerRole::Sidecar : ContainerRole::Init);
  }
  for (const JsonView container : spec["containers"].items()) {
    read(container, status["containerStatuses"], ContainerRole::App);
  }
  for (const auto& [name, quantity] : spec["resources"]["requests"].members()) {
    demand.pod_level.emplace_back(name, decode_request(name, quantity, pod.meta));
  }
  demand.granted = decode_granted(status, pod.meta);
  // Before 1.33 the verdict was a field of the status.
  const Condition* resize = find_condition(pod.conditions, "PodResizePending");
  demand.resize_infeasible =
      (resize != nullptr ? resize->reason.str() : status["resize"].string()) == "Infeasible";
  pod.containers.shrink_to_fit();
  pod.requests = requests_of(demand);
  pod.requests.resources.intern();
}

bool is_on_the_nodes_disk(JsonView volume) {
  const JsonView empty_dir = volume["emptyDir"];
  return volume["hostPath"].exists() ||
         (empty_dir.exists() && empty_dir["medium"].view() != "Memory");
}

void read_volume(JsonView volume, Pod& pod) {
  pod.has_local_data =
      pod.has_local_data || is_on_the_nodes_disk(volume) || volume["ephemeral"].exists();
  const auto use_disk = [&](JsonView disk, std::string id) {
    pod.disks.push_back({std::move(id), disk["readOnly"].boolean().value_or(false)});
  };
  if (std::optional<CsiVolume> migrated = decode_migrated_volume(volume)) {
    pod.migrated_volumes.push_back(*std::move(migrated));
  }
  if (const JsonView claim = volume["persistentVolumeClaim"]; claim.exists()) {
    pod.volume_claims.push_back({claim["claimName"].string(), false});
  } else if (volume["ephemeral"].exists()) {
    pod.volume_claims.push_back({pod.meta.name + '-' + volume["name"].string(), true});
  } else if (const JsonView gce = volume["gcePersistentDisk"]; gce.exists()) {
    use_disk(gce, "gce:" + gce["pdName"].string());
  } else if (const JsonView ebs = volume["awsElasticBlockStore"]; ebs.exists()) {
    pod.disks.push_back({"ebs:" + ebs["volumeID"].string(), false});
  } else if (const JsonView iscsi = volume["iscsi"]; iscsi.exists()) {
    use_disk(iscsi, "iscsi:" + iscsi["iqn"].string());
  } else if (const JsonView rbd = volume["rbd"]; rbd.exists()) {
    // Two images are the same if they have any monitor in common.
    for (const JsonView monitor : rbd["monitors"].items()) {
      use_disk(rbd, fmt::format("rbd:{}/{}/{}", monitor.view(), rbd["pool"].view(),
                                rbd["image"].view()));
    }
  }
}

Phase decode_phase(std::string_view name) {
  for (const auto& [known, phase] : {std::pair{"Running", Phase::Running},
                                     {"Succeeded", Phase::Succeeded},
                                     {"Failed", Phase::Failed},
                                     {"Pending", Phase::Pending},
                                     {"", Phase::Pending}}) {
    if (name == known) {
      return phase;
    }
  }
  return Phase::Unknown;
}

// Nearly every pod in a cluster is Ready, and these three would be a fifth of its record.
void drop_implied_conditions(Pod& pod) {
  if (pod.phase == Phase::Running && holds(pod.conditions, "Ready")) {
    std::erase_if(pod.conditions, [](const Condition& condition) {
      return condition.status == ConditionStatus::True &&
             (condition.type == "PodReadyToStartContainers" || condition.type == "Initialized" ||
              condition.type == "ContainersReady");
    });
  }
  pod.conditions.shrink_to_fit();
}

// "spec.containers{web}" gives "web".
std::string container_in(std::string_view field_path) {
  const std::size_t brace = field_path.find('{');
  if (brace == std::string_view::npos || !field_path.ends_with('}')) {
    return "";
  }
  return std::string(field_path.substr(brace + 1, field_path.size() - brace - 2));
}

Json with_labels(JsonView map, const Labels& added) {
  return with_members(map, {added.begin(), added.end()}).unless_empty();
}

Json with_environment(JsonView containers, const Labels& environment) {
  if (environment.empty() || !containers.exists()) {
    return {};
  }
  return Json::array(containers.map([&](JsonView container) {
    std::vector<Json> variables = container["env"].map([](JsonView v) { return v.json(); });
    for (const auto& [name, value] : environment) {
      if (!item_named(container["env"], name).exists()) {
        variables.push_back(Json::object({{"name", name}, {"value", value}}));
      }
    }
    return with_members(container, {{"env", Json::array(variables)}});
  }));
}

bool asks_for_devices(JsonView spec, const std::vector<std::string>& dra_resources) {
  for (const JsonView container : all_containers(spec)) {
    for (const char* list : {"requests", "limits"}) {
      for (const auto& [name, quantity] : container["resources"][list].members()) {
        ObjectMeta unused;
        if (is_dra_resource(name, dra_resources) && decode_request(name, quantity, unused) > 0) {
          return true;
        }
      }
    }
  }
  return spec["resourceClaims"].at(0).exists();
}

// cluster-autoscaler moves a stock Deployment's pods, but none of a controller that it doesn't know
// unless they say that it may. It leaves alone system pods and those with data on the node.
Labels annotations_for(const CreatePod& pod, JsonView metadata, JsonView spec) {
  const JsonView given = metadata["annotations"];
  const std::vector<std::string_view> expendable =
      split(given["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].view(), ',');
  const std::vector<JsonView> volumes = spec["volumes"].items();
  const bool has_local_data = std::any_of(volumes.begin(), volumes.end(), [&](JsonView volume) {
    return is_on_the_nodes_disk(volume) && std::find(expendable.begin(), expendable.end(),
                                                     volume["name"].view()) == expendable.end();
  });
  Labels annotations = pod.annotations;
  if (pod.owner.is(Kind::Deployment) && pod.key.ns != "kube-system" &&
      !given[safe_to_evict_annotation].exists() && !has_local_data) {
    annotations.set(safe_to_evict_annotation, "true");
  }
  return annotations;
}

}  // namespace

Pod decode_pod(JsonView object) {
  const JsonView spec = object["spec"];
  const JsonView status = object["status"];
  Pod pod{
      .meta = decode_meta(object["metadata"]),
      .node = spec["nodeName"].string(),
      .scheduler = spec["schedulerName"].string(),
      .priority = decode_int32(spec["priority"]).value_or(0),
      .may_preempt = spec["preemptionPolicy"].view() != "Never",
      .gated = spec["schedulingGates"].at(0).exists(),
      .has_resource_claims = spec["resourceClaims"].at(0).exists(),
      .runs_to_completion =
          spec["restartPolicy"].view() == "Never" || spec["restartPolicy"].view() == "OnFailure",
      .deletion_grace =
          decode_seconds(object["metadata"]["deletionGracePeriodSeconds"]).value_or(0s),
      .phase = decode_phase(status["phase"].view()),
      .reason = status["reason"].string(),
      .message = status["message"].string(),
      .nominated_node = status["nominatedNodeName"].string(),
      .started = decode_time(status["startTime"]),
      .conditions = decode_conditions(status["conditions"], ConditionStamp::LastProbeTime),
  };
  if (is_pull_pod(pod)) {
    pod.meta.controller.reset();
    pod.may_preempt = false;  // Admission refuses a preemptionPolicy that no PriorityClass gives.
  }
  if (pod.meta.annotations.get(replaces_annotation)) {
    pod.may_preempt = false;  // The pod that it replaces still runs, so nothing is short.
  }
  drop_implied_conditions(pod);
  pod.constraints = decode_constraints(spec);
  pod.constraints.intern(hash_with(0, pod.meta.controller->uid));
  if (const std::string part = pod.bound() ? "" : unjudged_part_of(spec); !part.empty()) {
    note_decode_error(pod.meta, "only kube-scheduler can judge " + part);
  }
  read_containers(spec, status, pod);
  pod.health = decode_health_annotation(pod.meta);
  for (const JsonView volume : spec["volumes"].items()) {
    read_volume(volume, pod);
  }
  return pod;
}

PodEvent decode_pod_event(JsonView object) {
  const JsonView series = object["series"];
  PodEvent event{
      .meta = decode_meta(object["metadata"]),
      .pod = object["involvedObject"]["uid"].string(),
      .container = container_in(object["involvedObject"]["fieldPath"].view()),
      .reason = object["reason"].string(),
      .message = object["message"].string(),
      .count = std::max({decode_int32(series["count"]).value_or(1),
                         decode_int32(object["count"]).value_or(1), 1}),
  };
  event.first_seen = decode_time(object["firstTimestamp"])
                         .value_or(decode_time(object["eventTime"]).value_or(event.meta.created));
  event.last_seen = decode_time(series["lastObservedTime"])
                        .value_or(decode_time(object["lastTimestamp"]).value_or(event.first_seen));
  return event;
}

bool is_for_stowage_to_place(JsonView spec, const std::vector<std::string>& dra_resources) {
  const std::string_view scheduler = spec["schedulerName"].view();
  return (scheduler.empty() || scheduler == "default-scheduler") &&
         spec["nodeName"].view().empty() && !asks_for_devices(spec, dra_resources) &&
         unjudged_part_of(spec).empty();
}

Json encode_pod(const CreatePod& pod) {
  if (pod.pull) {
    return encode_pull_pod(pod);
  }
  const JsonDocument from(pod.pod_template.json ? *pod.pod_template.json : "{}");
  const JsonView metadata = from["metadata"];
  const JsonView spec = from["spec"];

  std::vector<std::string> finalizers = metadata["finalizers"].strings();
  for (const std::string& finalizer : pod.finalizers) {
    std::erase(finalizers, finalizer);
    finalizers.push_back(finalizer);
  }
  return Json::object({
      {"apiVersion", "v1"},
      {"kind", "Pod"},
      {"metadata",
       Json::object({{"name", pod.key.name},
                     {"namespace", pod.key.ns},
                     {"labels", with_labels(metadata["labels"], pod.labels)},
                     {"annotations",
                      with_labels(metadata["annotations"], annotations_for(pod, metadata, spec))},
                     {"finalizers", Json::array_of(finalizers).unless_empty()},
                     {"ownerReferences",
                      Json::array({encode_owner(pod.owner)}).only_if(!pod.owner.uid.empty())}})},
      {"spec",
       with_members(
           spec,
           {{"schedulerName",
             Json(stowage_scheduler).only_if(is_for_stowage_to_place(spec, pod.dra_resources))},
            {"hostname", Json(pod.hostname).unless_empty()},
            {"initContainers", with_environment(spec["initContainers"], pod.environment)},
            {"containers", with_environment(spec["containers"], pod.environment)}})},
  });
}

Json encode_job(const CreateJob& job) {
  const JsonDocument spec(*job.spec);
  const JsonView pod = spec["template"]["spec"];
  const Json pod_spec = with_members(
      pod, {{"initContainers", with_environment(pod["initContainers"], job.environment)},
            {"containers", with_environment(pod["containers"], job.environment)}});
  const Json pod_template = with_members(spec["template"], {{"spec", pod_spec}});
  return Json::object(
      {{"apiVersion", stowage_api_version},
       {"kind", names_of(Kind::Job).kind},
       {"metadata", Json::object({{"name", job.key.name},
                                  {"namespace", job.key.ns},
                                  {"ownerReferences", Json::array({encode_owner(job.owner)})}})},
       {"spec", with_members(spec.root(), {{"template", pod_template}})}});
}

}  // namespace stowage
