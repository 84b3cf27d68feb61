#include "cli/plugin/plan/dry_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adapters/codec/common.h"
#include "adapters/codec/object.h"
#include "adapters/codec/pod.h"
#include "adapters/codec/request.h"
#include "cli/plugin/cluster/resolve.h"
#include "cli/plugin/plan/apply_merge.h"
#include "cli/plugin/plan/stock_workload.h"
#include "model/admission.h"
#include "model/text.h"
#include "model/workload_ref.h"

namespace stowage::plugin {
namespace {

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

// The user lacks the RBAC permission for a dry run, or the namespace or CRD does not exist yet.
bool is_dry_run_unavailable(const RequestFailed& error) {
  return error.type == ApiError::Type::NotFound ||
         (error.code == 403 && mentions(error.what(), "\" cannot "));
}

JsonDocument send_dry_run(Session& session, const std::string& method, const std::string& path,
                          const Json& object) {
  return session.request(
      request_with_body(method, path + "?dryRun=All&fieldValidation=Strict", object));
}

// Returns the first field that an error message of the API server names.
std::string_view find_field_in_error(std::string_view message) {
  for (const std::string_view lead : {"unknown field \"", " is invalid: [", " is invalid: "}) {
    if (const std::size_t start = message.find(lead); start != std::string_view::npos) {
      message.remove_prefix(start + lead.size());
      return message.substr(0, message.find_first_of(":\""));
    }
  }
  return "";
}

Json object_to_send(const Manifest& manifest, Kind kind, const std::string& ns, JsonView live) {
  const JsonDocument applied(merge_as_kubectl_apply(manifest.object.root(), live).text());
  // A manifest that was exported from a cluster has these fields, but a new object must not.
  const auto as_live = [&](std::string_view field) {
    const JsonView value = live["metadata"][field];
    return Json::Member(field, value.exists() ? value.json() : Json::null());
  };
  const Json metadata = with_members(
      applied["metadata"],
      {{"namespace", ns}, as_live("uid"), as_live("resourceVersion"), as_live("managedFields")});
  return with_members(applied.root(), {{"apiVersion", names_of(kind).api_version},
                                       {"metadata", metadata},
                                       {"status", Json::null()}});
}

void check_version(const Manifest& manifest, JsonView live) {
  const std::string_view wanted = manifest.object["metadata"]["resourceVersion"].view();
  const std::string_view current = live["metadata"]["resourceVersion"].view();
  if (manifest.object["apiVersion"].view() == live["apiVersion"].view() && !wanted.empty() &&
      wanted != current) {
    throw std::runtime_error(fmt::format(
        "{}: the object has been modified since version {}, so kubectl would not apply this; "
        "remove resourceVersion, or make it {}",
        manifest.place("metadata.resourceVersion"), wanted, in_quotes(current)));
  }
}

// Adds the metadata that the API server would, for when no dry run is possible.
JsonDocument simulate_server_defaults(const Json& object, const Manifest& manifest, JsonView live) {
  const JsonDocument sent(object.text());
  const JsonView given = sent["metadata"];
  const bool changed = sent["spec"].json().text() != live["spec"].json().text();
  const std::string name = given["name"].string() + given["generateName"].string();
  const Json metadata = with_members(
      given,
      {{"name", name},
       {"uid", Json("new-" + name + manifest.place()).only_if(!live.exists())},
       {"creationTimestamp", encode_time(wall_clock())},
       {"generation", live["metadata"]["generation"].integer().value_or(0) + (changed ? 1 : 0)}});
  return JsonDocument(
      with_members(sent.root(), {{"metadata", metadata}, {"status", live["status"].json()}})
          .text());
}

// Says what the plan of a stock workload assumes, since Stowage would not place its pods as it is.
void plan_without_label(const std::string& ns, bool label_is_known, DryRunResult& dry_run) {
  dry_run.notes.push_back(fmt::format(
      "{}, so kube-scheduler {} place its pods. To send them to Stowage, run `{}`.",
      label_is_known ? "Its namespace is not labelled for Stowage" : "Its namespace can't be read",
      label_is_known ? "would" : "may", label_command(ns)));
  if (dry_run.kind == Kind::StockDeployment || dry_run.kind == Kind::StockJob) {
    dry_run.kind = dry_run.kind == Kind::StockJob ? Kind::Job : Kind::Deployment;
  } else {
    dry_run.notes.emplace_back("Planned as if the namespace had that label.");
  }
}

bool is_served(Session& session, Kind kind) {
  try {
    std::ignore = session.list_all({kind, session.ns(), "", "metadata.name=none"});
    return true;
  } catch (const RequestFailed& error) {
    return error.type != ApiError::Type::NotFound;
  }
}

// A missing CRD is the same for every workload, so the plan names it once, at its end.
void note_missing_dry_run(Session& session, const RequestFailed& error, DryRunResult& dry_run) {
  dry_run.lacks_crd = error.type == ApiError::Type::NotFound && !is_stock_kind(dry_run.kind) &&
                      !is_served(session, dry_run.kind);
  if (!dry_run.lacks_crd) {
    dry_run.unchecked.push_back(fmt::format("Whether the server would take it: {}.", error.what()));
  }
}

void note_stock_namesake(Session& session, const Manifest& manifest, DryRunResult& dry_run) {
  const std::string_view api_version = manifest.object["apiVersion"].view();
  const Shared<Deployment> deployment = dry_run.workload.as<Deployment>();
  const bool recreates = deployment && deployment->spec.recreate;
  if (api_version != stowage_api_version) {
    dry_run.notes.push_back(fmt::format("Planned as if its apiVersion were {}, not {}.",
                                        stowage_api_version, api_version));
  } else if (!recreates) {
    return;
  }
  const KindNames& stock = names_of(deployment ? Kind::StockDeployment : Kind::StockJob);
  const JsonDocument twin = session.find(stock, dry_run.workload.meta().key());
  if (recreates && twin["status"]["replicas"].integer() > 0) {
    dry_run.unchecked.emplace_back(
        "When it would start: with Recreate, it waits while the stock one of this name has pods.");
  } else if (twin.root().exists()) {
    dry_run.notes.emplace_back("The stock one of this name keeps its pods, and their room.");
  }
}

// Whether the pod was refused only for lack of an object that would be applied along with it.
bool needs_unapplied_object(std::string_view refusal, const std::vector<Manifest>& manifests) {
  return std::any_of(manifests.begin(), manifests.end(), [&](const Manifest& manifest) {
    return !workload_kind(manifest) && mentions(refusal, "found") &&
           mentions(refusal, manifest.object["metadata"]["name"].view());
  });
}

void drop_uncreated_claims(const ClusterSnapshot& snapshot, const std::vector<Manifest>& manifests,
                           DryRunPod& admission) {
  Pod& pod = admission.pod;
  const auto is_future = [&](const PodVolumeClaim& use) {
    const bool exists =
        std::any_of(snapshot.objects.begin(), snapshot.objects.end(), [&](auto& object) {
          return object.template as<PersistentVolumeClaim>() &&
                 object.meta().key() == ObjectKey{pod.meta.ns, use.claim};
        });
    return use.ephemeral ||
           (!exists && std::any_of(manifests.begin(), manifests.end(), [&](const Manifest& other) {
             return other.object["kind"].view() == "PersistentVolumeClaim" &&
                    other.object["metadata"]["name"].view() == use.claim;
           }));
  };
  if (std::erase_if(pod.volume_claims, is_future) > 0) {
    admission.unchecked.emplace_back(uncreated_claims_note);
  }
}

void prepare_for_scheduler(const ClusterSnapshot& snapshot, DryRunPod& admission) {
  Pod& pod = admission.pod;
  if (pod.bound()) {
    const Requirement named{"metadata.name", Requirement::Operator::In, {pod.node}};
    pod.constraints =
        Constraints{.tolerations = {Toleration()}, .required_nodes = {{{.fields = {{named}}}}}};
    pod.node.clear();
  } else if (pod.scheduler != stowage_scheduler &&
             std::ranges::count(snapshot.scheduler_names, pod.scheduler.str()) == 0) {
    admission.unchecked.emplace_back(
        "Where its pods would go: another scheduler places them, by its own rules.");
    leave_out_devices(pod, snapshot);
  }
  if (std::exchange(pod.gated, false)) {
    admission.notes.emplace_back("Its pods would first wait for their scheduling gates.");
  }
  pod.scheduler = stowage_scheduler;
}

constexpr std::string_view admission_api = "admissionregistration.k8s.io/v1";

// These kinds are not planned, but they take capacity or change which pods are admitted.
constexpr auto kinds_with_effect = std::to_array<KindNames>({
    {"v1", "LimitRange", "limitranges", true},
    {"v1", "ResourceQuota", "resourcequotas", true},
    {"v1", "Pod", "pods", true},
    {"v1", "ReplicationController", "replicationcontrollers", true},
    {"apps/v1", "ReplicaSet", "replicasets", true},
    {"v1", "Namespace", "namespaces", false},
    {"v1", "Node", "nodes", false},
    {"node.k8s.io/v1", "RuntimeClass", "runtimeclasses", false},
    {"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", false},
    {admission_api, "MutatingAdmissionPolicy", "mutatingadmissionpolicies", false},
    {admission_api, "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", false},
    {admission_api, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", false},
    {admission_api, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", false},
    {admission_api, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", false},
    {admission_api, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", false},
});

// Returns every part of an object that could affect admission or placement.
std::string comparable_text(JsonView object) {
  const JsonView metadata = object["metadata"];
  return with_members(object, {{"metadata", Json::null()}, {"status", Json::null()}}).text() +
         with_members(metadata["labels"], {}).text() +
         with_members(metadata["annotations"],
                      {{"kubectl.kubernetes.io/last-applied-configuration", Json::null()}})
             .text();
}

// These kinds have no `spec` to compare, so this compares whole objects. The dry run fills in the
// defaults.
bool would_change_cluster_object(Session& session, const Manifest& manifest,
                                 const KindNames& kind) {
  const ObjectKey key{"", manifest.object["metadata"]["name"].string()};
  const JsonDocument live = session.find(kind, key);
  if (!live.root().exists()) {
    return kind.kind != "Namespace";  // A new namespace affects no workload outside it.
  }
  const Json applied = merge_as_kubectl_apply(manifest.object.root(), live.root());
  const std::string before = comparable_text(live.root());
  return comparable_text(JsonDocument(applied.text()).root()) != before &&
         comparable_text(send_dry_run(session, "PUT", object_path(kind, key), applied).root()) !=
             before;
}

// Returns true if the answer can't be found out.
bool would_change(Session& session, const Manifest& manifest, const KindNames& kind) {
  const ObjectKey key = key_of(manifest, session);
  try {
    if (!kind.namespaced) {
      return would_change_cluster_object(session, manifest, kind);
    }
    const JsonDocument live = session.find(kind, key);
    const Json patch = Json::object({{"spec", manifest.object["spec"].json()}});
    return !live.root().exists() ||
           session.request(request_with_body("PATCH", object_path(kind, key) + "?dryRun=All", patch,
                                             media::strategic_patch))["spec"]
                   .json()
                   .text() != live["spec"].json().text();
  } catch (const RequestFailed&) {
    return true;
  }
}

}  // namespace

DryRunResult dry_run_workload(Session& session, const Manifest& manifest, Kind kind,
                              std::optional<bool> enabled) {
  const ObjectKey key = key_of(manifest, session);
  DryRunResult dry_run{kind, manifest.place()};
  if (is_stock_kind(kind) && enabled != true &&
      !names_stowage_as_scheduler(manifest.object.root())) {
    plan_without_label(key.ns, enabled.has_value(), dry_run);
    kind = dry_run.kind;
  }
  JsonDocument stored;
  // A status write between the read and the dry run makes the version stale.
  for (int tries = 5; !stored.root().exists(); --tries) {
    const JsonDocument live = session.find(names_of(kind), key);
    check_version(manifest, live.root());
    const Json object = object_to_send(manifest, kind, key.ns, live.root());
    dry_run.live = live.root().exists() ? decode_object(kind, live.root()) : AnyObject();
    try {
      stored = dry_run.live
                   ? send_dry_run(session, "PUT", object_path(names_of(kind), key), object)
                   : send_dry_run(session, "POST", collection_path(names_of(kind), key.ns), object);
    } catch (const RequestFailed& error) {
      if (is_dry_run_unavailable(error)) {
        stored = simulate_server_defaults(object, manifest, live.root());
        note_missing_dry_run(session, error, dry_run);
      } else if (error.type != ApiError::Type::Conflict || tries == 1) {
        throw std::runtime_error(
            fmt::format("{}: {}", manifest.place(find_field_in_error(error.what())), error.what()));
      }
    }
  }
  dry_run.workload = decode_object(kind, stored.root());
  if (is_stock_kind(kind)) {
    dry_run.stock = read_stock_workload(session, {kind, dry_run.workload, stored});
  } else {
    note_stock_namesake(session, manifest, dry_run);
  }
  return dry_run;
}

DryRunPod admit(Session& session, const CreatePod& create, const AdmissionContext& context) {
  CreatePod trial = create;
  trial.owner = {};  // Setting an owner can need permissions that only the operator has.
  trial.dra_resources = dra_resources_in(context.snapshot);
  const Json object = encode_pod(trial);
  JsonDocument pod(object.text());
  DryRunPod admission;
  try {
    pod =
        send_dry_run(session, "POST", collection_path(names_of(Kind::Pod), create.key.ns), object);
  } catch (const RequestFailed& error) {
    const std::string_view why = error.what();
    if (is_dry_run_unavailable(error) || needs_unapplied_object(why, context.manifests)) {
      admission.unchecked.push_back(fmt::format("What admission would make of its pods: {}.", why));
    } else if (error.code != 403) {
      throw;
    } else {
      admission.refusal = why;
      admission.lacks_quota = mentions(why, "exceeded quota");
    }
  }
  admission.pod = decode_pod(pod.root());
  // encode_pod names Stowage as the webhook would, except that the webhook skips exempt pods.
  if (create.owner.api_version != stowage_api_version && is_exempt(admission.pod) &&
      JsonDocument(*create.pod_template.json)["spec"]["schedulerName"].view() !=
          stowage_scheduler) {
    admission.pod.scheduler = default_scheduler;
  }
  admission.charges = charges_for(pod.root(), context.quotas);
  drop_uncreated_claims(context.snapshot, context.manifests, admission);
  prepare_for_scheduler(context.snapshot, admission);
  return admission;
}

std::string describe_unplanned_effect(Session& session, const Manifest& manifest) {
  const std::string_view version = manifest.object["apiVersion"].view();
  for (KindNames kind : kinds_with_effect) {
    if (api_group_of(version) != api_group_of(kind.api_version) ||
        manifest.object["kind"].view() != kind.kind) {
      continue;
    }
    kind.api_version = version;
    if (would_change(session, manifest, kind)) {
      return fmt::format("What {}/{} would leave for these pods: it is not applied yet.", kind.kind,
                         manifest.object["metadata"]["name"].view());
    }
  }
  return "";
}

}  // namespace stowage::plugin
