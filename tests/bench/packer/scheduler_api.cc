#include "tests/bench/packer/scheduler_api.h"

#include <fmt/core.h>

#include <functional>
#include <utility>

#include "adapters/json/json_view.h"
#include "model/text.h"
#include "tests/rig/process.h"

namespace stowage::bench {
namespace {

Json quantities_of(const Resources& resources, bool with_pods) {
  std::vector<Json::Member> members;
  for (const auto& [name, amount] : resources) {
    if (with_pods || name != resource::pods) {
      members.emplace_back(name, fmt::format("{}{}", amount, name == resource::cpu ? "m" : ""));
    }
  }
  return Json::object(members);
}

Json node_document(const Shared<Node>& node) {
  std::vector<Json::Member> labels;
  for (const auto& [name, value] : node->meta.labels) {
    labels.emplace_back(name, value);
  }
  const Json taints = Json::array_of(node->taints, [](const Taint& taint) {
    return Json::object({{"key", taint.key}, {"effect", "NoSchedule"}});
  });
  return Json::object(
      {{"metadata", Json::object({{"name", node->meta.name}, {"labels", Json::object(labels)}})},
       {"spec", Json::object({{"taints", taints}})},
       {"status", Json::object({{"allocatable", quantities_of(node->allocatable, true)}})}});
}

Json affinity_document(const NodeTerms& terms) {
  const auto expression = [](const Requirement& requirement) {
    const Json values =
        Json::array_of(requirement.values, [](const std::string& value) { return Json(value); });
    return Json::object({{"key", requirement.key}, {"operator", "In"}, {"values", values}});
  };
  const Json list = Json::array_of(terms, [&](const NodeTerm& term) {
    return Json::object(
        {{"matchExpressions", Json::array_of(term.labels.requirements, expression)}});
  });
  return Json::object(
      {{"nodeAffinity", Json::object({{"requiredDuringSchedulingIgnoredDuringExecution",
                                       Json::object({{"nodeSelectorTerms", list}})}})}});
}

Json pod_document(const Pod& pod, const std::string& node, int version) {
  const Constraints& constraints = *pod.constraints;
  const Json container = Json::object(
      {{"name", "main"},
       {"resources", Json::object({{"requests", quantities_of(pod.requests.resources, false)}})}});
  const Json tolerations = Json::array_of(constraints.tolerations, [](const Toleration& one) {
    return Json::object({{"key", one.key}, {"operator", "Exists"}});
  });
  const Json spec = Json::object(
      {{"schedulerName", "default-scheduler"},
       {"preemptionPolicy", "Never"},
       {"nodeName", node},
       {"containers", Json::array({container})},
       {"tolerations", tolerations},
       {"affinity",
        constraints.required_nodes ? affinity_document(*constraints.required_nodes) : Json()}});
  return Json::object({{"apiVersion", "v1"},
                       {"kind", "Pod"},
                       {"metadata", Json::object({{"namespace", pod.meta.ns},
                                                  {"name", pod.meta.name},
                                                  {"uid", pod.meta.uid},
                                                  {"resourceVersion", std::to_string(version)}})},
                       {"spec", spec}});
}

std::string list_document(std::string_view item_kind, const Json& items) {
  return fmt::format(
      R"({{"apiVersion":"v1","kind":"{}List","metadata":{{"resourceVersion":"1"}},"items":{}}})",
      item_kind, items.text());
}

rig::HttpReply reply_of(int status, std::string body) {
  return {status, std::move(body), {{"content-type", "application/json"}}};
}

}  // namespace

SchedulerApi::SchedulerApi(const Nodes& nodes)
    : node_list_(list_document("Node", Json::array_of(nodes, node_document))) {
  const std::string folder = rig::scratch_folder("scheduler-api");
  const std::string cert = folder + "/tls.crt";
  const std::string key = folder + "/tls.key";
  rig::output_of({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                  "-nodes", "-keyout", key, "-out", cert, "-subj", "/CN=bench", "-addext",
                  "subjectAltName=IP:127.0.0.1"});
  server_.emplace(cert, key, std::bind_front(&SchedulerApi::serve, this));
  kubeconfig_ = rig::scratch_file("kubeconfig", fmt::format(R"(apiVersion: v1
kind: Config
current-context: bench
clusters: [{{name: bench, cluster: {{server: "https://127.0.0.1:{}", certificate-authority: {}}}}}]
users: [{{name: bench, user: {{token: anyone}}}}]
contexts: [{{name: bench, context: {{cluster: bench, user: bench}}}}]
)",
                                                            server_->port(), cert));
}

SchedulerApi::~SchedulerApi() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  announced_.notify_all();
  closed_.notify_all();
}

void SchedulerApi::announce(std::string_view type, const Pod& pod, const std::string& node) {
  const std::scoped_lock lock(mutex_);
  unsent_events_ +=
      Json::object({{"type", type}, {"object", pod_document(pod, node, ++version_)}}).text() + '\n';
  announced_.notify_all();
}

std::optional<std::string> SchedulerApi::await_decision(const Pod& pod, bool accept_refusal,
                                                        rig::Duration limit) {
  std::unique_lock lock(mutex_);
  const auto is_decided = [&] {
    const auto found = decisions_.find(pod.meta.name);
    return found != decisions_.end() && (accept_refusal || !found->second.empty());
  };
  if (!decided_.wait_for(lock, limit, is_decided)) {
    return std::nullopt;
  }
  return decisions_.extract(pod.meta.name).mapped();
}

void SchedulerApi::note_decision(const std::string& pod, const std::string& node) {
  const std::scoped_lock lock(mutex_);
  decisions_[pod] += node;  // A late report of an earlier refusal must not undo a bind.
  decided_.notify_all();
}

void SchedulerApi::serve(const rig::HttpRequest& request, rig::HttpConnection& connection) {
  const std::string_view path = split(request.target, '?').at(0);
  const std::vector<std::string_view> parts = split(path, '/');
  const auto pod = [&] { return std::string(parts.at(parts.size() - 2)); };
  if (request.target.find("watch=true") != std::string::npos) {
    watch(path == "/api/v1/pods", connection);
  } else if (path == "/api/v1/nodes") {
    connection.write_reply(reply_of(200, node_list_));
  } else if (request.method == "GET") {
    connection.write_reply(
        reply_of(200, list_document(path == "/api/v1/pods" ? "Pod" : "", Json::array({}))));
  } else if (path.ends_with("/binding")) {
    connection.write_reply(reply_of(201, request.body));
    note_decision(pod(), JsonDocument(request.body)["target"]["name"].string());
  } else {
    connection.write_reply(reply_of(200, "{}"));
    if (path.ends_with("/status") && request.body.find("\"Unschedulable\"") != std::string::npos) {
      note_decision(pod(), "");
    }
  }
}

// A watch never ends before the server does, so kube-scheduler never lists the pods again.
void SchedulerApi::watch(bool of_pods, rig::HttpConnection& connection) {
  connection.write_head(reply_of(200, ""));
  std::unique_lock lock(mutex_);
  if (!of_pods) {
    closed_.wait(lock, [&] { return closing_; });
  }
  while (!closing_) {
    if (unsent_events_.empty()) {
      announced_.wait(lock);
    } else {
      const std::string events = std::exchange(unsent_events_, {});
      lock.unlock();
      connection.write_piece(events);
      lock.lock();
    }
  }
}

}  // namespace stowage::bench
