#include "adapters/codec/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "adapters/codec/admission.h"
#include "adapters/codec/common.h"
#include "adapters/codec/deployment.h"
#include "adapters/codec/job.h"
#include "adapters/codec/pod.h"
#include "adapters/codec/stock.h"
#include "adapters/http/url.h"
#include "model/lease.h"
#include "model/ledger.h"
#include "model/text.h"

namespace stowage {
namespace {

using Members = std::vector<Json::Member>;

constexpr int page_size = 500;
constexpr Duration list_time_limit = 70s;  // The server gives up after 60 s.
constexpr std::size_t longest_event_message = 1024;

Members operator+(Members first, const Members& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string parameter(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format("&{}={}", name, url_escaped(value));
}

std::string query_of(const ListOptions& source, std::string_view first_parameter) {
  return fmt::format("{}?{}{}{}", collection_path(names_of(source.kind), source.ns),
                     first_parameter, parameter("labelSelector", source.label_selector),
                     parameter("fieldSelector", source.field_selector));
}

std::string path_of(const ObjectRef& target) {
  return object_path(names_of(target.kind), target.key);
}

Members preconditions(const ObjectRef& target) {
  return {{"uid", Json(target.uid).unless_empty()},
          {"resourceVersion", Json(target.version).unless_empty()}};
}

Members identity_of(const ObjectRef& target) {
  return Members{{"name", target.key.name}, {"namespace", Json(target.key.ns).unless_empty()}} +
         preconditions(target);
}

Members type_of(Kind kind) {
  return {{"apiVersion", names_of(kind).api_version}, {"kind", names_of(kind).kind}};
}

Json reference_to(const ObjectRef& target) {
  return Json::object(type_of(target.kind) + identity_of(target));
}

// Creates the object if it has no version, and else replaces that version.
template <class T>
HttpRequest save(const T& object, const Members& fields, const Members& more_metadata = {}) {
  const ObjectMeta& meta = object.meta;
  const ObjectRef target = this_version_of(object);
  const Members metadata{
      {"labels", Json::object_of(meta.labels).unless_empty()},
      {"annotations", Json::object_of(meta.annotations).unless_empty()},
      {"finalizers", Json::array_of(meta.finalizers).unless_empty()},
      {"ownerReferences",
       meta.controller ? Json::array({encode_owner(*meta.controller)}) : Json()}};
  const Json body = Json::object(
      type_of(T::kind) + fields +
      Members{{"metadata", Json::object(identity_of(target) + metadata + more_metadata)}});
  return meta.resource_version.empty()
             ? request_with_body("POST", collection_path(names_of(T::kind), meta.ns), body)
             : request_with_body("PUT", path_of(target), body);
}

HttpRequest patch(const ObjectRef& target, std::string_view media_type, const Members& metadata,
                  const Members& fields) {
  const Json body =
      Json::object(Members{{"metadata", Json::object(preconditions(target) + metadata)}} + fields);
  return request_with_body("PATCH", path_of(target), body, media_type);
}

// Setting the version makes it a precondition. A version is never reused, so it implies the UID.
HttpRequest replace_status(const ObjectRef& target, const Json& status) {
  const auto set = [](std::string_view path, const Json& value) {
    return Json::object({{"op", "add"}, {"path", path}, {"value", value}});
  };
  return request_with_body(
      "PATCH", path_of(target) + "/status",
      Json::array({set("/metadata/resourceVersion", target.version), set("/status", status)}),
      media::json_patch);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json::null() : Json(text); }

Json encode_edits(const MetadataEdits& edits) {
  Members members;
  for (const auto& [name, value] : edits) {
    members.emplace_back(name, value ? Json(*value) : Json::null());
  }
  return Json::object(members).unless_empty();
}

// A revision's data is immutable byte for byte, and any patch makes the server write it out again.
// So it must start out with the escapes that Go uses.
std::string with_go_escapes(std::string_view json) {
  std::string escaped;
  while (!json.empty()) {
    std::size_t taken = 1;
    if (json.starts_with("\\u")) {
      taken = 6;
      for (const char c : json.substr(0, taken)) {
        escaped += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      }
    } else if (json.starts_with("\u2028") || json.starts_with("\u2029")) {
      taken = 3;
      escaped += json.starts_with("\u2028") ? "\\u2028" : "\\u2029";
    } else if (json[0] == '<' || json[0] == '>' || json[0] == '&') {
      escaped += fmt::format("\\u{:04x}", static_cast<int>(json[0]));
    } else {
      taken = json[0] == '\\' ? 2 : 1;
      escaped += json.substr(0, taken);
    }
    json.remove_prefix(std::min(taken, json.size()));
  }
  return escaped;
}

HttpRequest encode(const CreatePod& write) {
  return request_with_body("POST", collection_path(names_of(Kind::Pod), write.key.ns),
                           encode_pod(write));
}

HttpRequest encode(const CreateJob& write) {
  return request_with_body("POST", collection_path(names_of(Kind::Job), write.key.ns),
                           encode_job(write));
}

HttpRequest encode(const CreateRevision& write) {
  const Shared<std::string>& json = write.revision.pod_template.json;
  const Json spec = Json::object({{"template", Json::raw(with_go_escapes(json ? *json : "{}"))}});
  return save(write.revision,
              {{"revision", write.revision.number}, {"data", Json::object({{"spec", spec}})}});
}

HttpRequest encode(const RenumberRevision& write) {
  return patch(write.revision, media::merge_patch, {}, {{"revision", write.number}});
}

HttpRequest encode(const Delete& write) {
  return request_with_body(
      "DELETE", path_of(write.target),
      Json::object({{"apiVersion", "v1"},
                    {"kind", "DeleteOptions"},
                    {"propagationPolicy", "Background"},
                    {"preconditions", Json::object(preconditions(write.target))}}));
}

HttpRequest encode(const Evict& write) {
  const ObjectKey& key = write.pod.key;
  return request_with_body(
      "POST", path_of(write.pod) + "/eviction",
      Json::object({{"apiVersion", "policy/v1"},
                    {"kind", "Eviction"},
                    {"metadata", Json::object({{"name", key.name}, {"namespace", key.ns}})},
                    {"deleteOptions",
                     Json::object({{"preconditions", Json::object(preconditions(write.pod))}})}}));
}

HttpRequest encode(const EditMetadata& write) {
  const Json owners = Json::array(
      {write.add_owner ? encode_owner(*write.add_owner) : Json(),
       write.remove_owner ? Json::object({{"$patch", "delete"}, {"uid", write.remove_owner}})
                          : Json()});
  const bool edits_lists =
      write.add_finalizer || write.remove_finalizer || write.add_owner || write.remove_owner;
  return patch(write.target, edits_lists ? media::strategic_patch : media::merge_patch,
               {{"labels", encode_edits(write.labels)},
                {"annotations", encode_edits(write.annotations)},
                {"finalizers", Json::array({Json(write.add_finalizer)}).unless_empty()},
                {"$deleteFromPrimitiveList/finalizers",
                 Json::array({Json(write.remove_finalizer)}).unless_empty()},
                {"ownerReferences", owners.unless_empty()}},
               {});
}

HttpRequest encode(const WriteDeploymentStatus& write) {
  return replace_status(this_version_of(*write.deployment),
                        encode_status(write.deployment->status));
}

HttpRequest encode(const WriteJobStatus& write) {
  return replace_status(this_version_of(*write.job), encode_status(write.job->status));
}

HttpRequest encode(const Bind& write) {
  return request_with_body(
      "POST", path_of(write.pod) + "/binding",
      Json::object({{"apiVersion", "v1"},
                    {"kind", "Binding"},
                    {"metadata", Json::object(identity_of(write.pod))},
                    {"target", reference_to({Kind::Node, {"", write.node}})}}));
}

// A patch merges into the old condition of that type, so what is absent must be cleared.
Json::Member condition_patch(const Condition& condition, ConditionStamp stamp) {
  const JsonDocument encoded(encode_condition(condition, stamp).text());
  Members members;
  for (const char* name :
       {"type", "status", "reason", "message", "lastTransitionTime",
        stamp == ConditionStamp::LastUpdateTime ? "lastUpdateTime" : "lastProbeTime"}) {
    members.emplace_back(name, text_or_null(encoded[name].string()));
  }
  return {"conditions", Json::array({Json::object(members)})};
}

HttpRequest patch_status(const ObjectRef& target, const Members& status) {
  HttpRequest request =
      patch(target, media::strategic_patch, {}, {{"status", Json::object(status)}});
  request.target += "/status";
  return request;
}

HttpRequest encode(const EditPodStatus& write) {
  Members status;
  if (write.condition) {
    status.push_back(condition_patch(*write.condition, ConditionStamp::LastProbeTime));
  }
  if (write.nominated_node) {
    status.emplace_back("nominatedNodeName", text_or_null(*write.nominated_node));
  }
  return patch_status(write.pod, status);
}

HttpRequest encode(const SetStockCondition& write) {
  const ConditionStamp stamp = write.workload.kind == Kind::StockDeployment
                                   ? ConditionStamp::LastUpdateTime
                                   : ConditionStamp::LastProbeTime;
  return patch_status(write.workload, {condition_patch(write.condition, stamp)});
}

HttpRequest encode(const WriteHealthAnnotation& write) {
  const std::optional<std::string> value =
      write.annotation ? std::optional(encode_health_annotation(*write.annotation).text())
                       : std::nullopt;
  return encode(EditMetadata{.target = write.pod,
                             .annotations = {{std::string(HealthAnnotation::name), value}}});
}

// A ControllerRevision's data can't be changed, so the content is in an annotation.
HttpRequest encode(const WriteMoveRecord& write) {
  const std::string content = encode_move_record(write.record->content).text();
  if (!write.record->meta.resource_version.empty()) {
    return encode(EditMetadata{.target = this_version_of(*write.record),
                               .annotations = {{std::string(MoveRecord::marker), content}}});
  }
  MoveRecord record = *write.record;
  record.meta.labels.set(MoveRecord::marker, "true");
  record.meta.annotations.set(MoveRecord::marker, content);
  return save(record, {{"revision", 0}, {"data", Json::raw("{}")}});
}

HttpRequest encode(const ReserveVolume& write) {
  return patch(write.volume, media::merge_patch,
               {{"annotations", Json::object({{"pv.kubernetes.io/bound-by-controller", "yes"}})}},
               {{"spec", Json::object({{"claimRef", reference_to(write.claim)}})}});
}

HttpRequest encode(const WriteLedger& write) {
  const NodeLedger& ledger = *write.ledger;
  std::vector<std::string> reservations = ledger.unreadable_reservations;
  for (const Reservation& reservation : ledger.reservations) {
    reservations.push_back(format_reservation(reservation));
  }
  const Json failures = Json::array_of(
      ledger.failures, [](const NodeFailure& failure) { return Json(format_failure(failure)); });
  const Json spec = Json::object({{"claims", Json::array_of(reservations).unless_empty()},
                                  {"failures", failures.unless_empty()}});
  const Json status = Json::object({{"claims", reservations.size()},
                                    {"faulty", Json(ledger.summary.faulty).unless_empty()},
                                    {"reason", Json(ledger.summary.reason).unless_empty()},
                                    {"until", Json(ledger.summary.until).unless_empty()}});
  // A ledger has one writer, so the server is spared from tracking who owns each field.
  return save(ledger, {{"spec", spec}, {"status", status}}, {{"managedFields", Json::raw("[{}]")}});
}

HttpRequest encode(const WriteLease& write) {
  const Lease& lease = *write.lease;
  const auto micro_time = [](std::optional<WallTime> time) {
    return time ? Json(format_micro_time(*time)) : Json();
  };
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(lease.duration).count();
  return save(lease,
              {{"spec", Json::object({{"holderIdentity", lease.holder},
                                      {"leaseDurationSeconds", Json(seconds).only_if(seconds > 0)},
                                      {"acquireTime", micro_time(lease.acquired)},
                                      {"renewTime", micro_time(lease.renewed)},
                                      {"leaseTransitions", lease.transitions}})}});
}

HttpRequest encode(const WriteCaBundle& write) {
  return patch(write.configuration, media::strategic_patch,
               {{"annotations", encode_edits(write.annotations)}},
               {{"webhooks", encode_ca_bundles(write).unless_empty()}});
}

Members occurrences_of(const WriteEvent& event) {
  return {{"message", shortened(event.event.message, longest_event_message)},
          {"count", event.count},
          {"lastTimestamp", encode_time(event.last_seen)}};
}

Json involved_object(const WriteEvent& event) {
  if (!event.controller) {
    return reference_to(event.about);
  }
  return Json::object({{"apiVersion", event.controller->api_version},
                       {"kind", event.controller->kind},
                       {"namespace", event.about.key.ns},
                       {"name", event.controller->name},
                       {"uid", event.controller->uid}});
}

HttpRequest encode(const WriteEvent& write) {
  return write.count > 1
             ? patch({Kind::PodEvent, write.key}, media::merge_patch, {}, occurrences_of(write))
             : new_event_request(write);
}

}  // namespace

std::string collection_path(const KindNames& kind, std::string_view ns) {
  return fmt::format("/{}/{}/{}{}", kind.api_version == "v1" ? "api" : "apis", kind.api_version,
                     kind.namespaced && !ns.empty() ? "namespaces/" + url_escaped(ns) + '/' : "",
                     kind.plural);
}

std::string object_path(const KindNames& kind, const ObjectKey& key) {
  // Without a name the path would be the collection's, and a DELETE would empty it.
  return collection_path(kind, key.ns) + '/' + url_escaped(key.name.empty() ? " " : key.name);
}

HttpRequest request_with_body(std::string method, std::string target, const Json& body,
                              std::string_view content_type) {
  return {.method = std::move(method),
          .target = std::move(target),
          .content_type = std::string(content_type),
          .body = body.text()};
}

HttpRequest list_request(const ListOptions& source, std::string_view page_token) {
  return {.target = query_of(source, fmt::format("limit={}", page_size)) +
                    parameter("continue", page_token),
          .timeout = list_time_limit};
}

HttpRequest watch_request(const ListOptions& source, const ResourceVersion& from,
                          Duration timeout) {
  const auto seconds = std::max(std::chrono::ceil<std::chrono::seconds>(timeout), 1s);
  return {.target = query_of(source, "watch=true&allowWatchBookmarks=true") +
                    parameter("timeoutSeconds", std::to_string(seconds.count())) +
                    parameter("resourceVersion", from),
          // A watch that the server has not ended by then has a dead connection.
          .timeout = seconds + std::clamp<Duration>(timeout / 10, 5s, 30s)};
}

HttpRequest write_request(const Write& write) {
  return std::visit([](const auto& alternative) { return encode(alternative); }, write);
}

HttpRequest new_event_request(const WriteEvent& event) {
  const Members fields{
      {"metadata", Json::object(identity_of({Kind::PodEvent, event.key}))},
      {"involvedObject", involved_object(event)},
      {"type", event.event.event_type == EventType::Warning ? "Warning" : "Normal"},
      {"reason", event.event.reason},
      {"firstTimestamp", encode_time(event.first_seen)},
      {"source", Json::object({{"component", "stowage"}})},
      {"reportingComponent", "stowage"},
  };
  return request_with_body("POST", collection_path(names_of(Kind::PodEvent), event.key.ns),
                           Json::object(type_of(Kind::PodEvent) + fields + occurrences_of(event)));
}

}  // namespace stowage
