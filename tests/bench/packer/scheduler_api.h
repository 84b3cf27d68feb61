#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "tests/bench/packer/contender.h"
#include "tests/rig/http_server.h"
#include "tests/rig/wait.h"

namespace stowage::bench {

// The least of the Kubernetes API on which kube-scheduler runs, over HTTPS and in JSON: a fixed
// list of nodes, and one watch of pods. Every other collection is empty. Of a pod it shows the
// name, the requests, the tolerated taint keys and the required node affinity with `In`.
class SchedulerApi {
 public:
  explicit SchedulerApi(const Nodes& nodes);
  SchedulerApi(const SchedulerApi&) = delete;
  SchedulerApi& operator=(const SchedulerApi&) = delete;
  ~SchedulerApi();

  [[nodiscard]] const std::string& kubeconfig() const { return kubeconfig_; }

  // Sends a watch event of that type. `node` is empty for a pod that is not bound.
  void announce(std::string_view type, const Pod& pod, const std::string& node);
  // The node to which the pod was bound, or empty if it was reported unschedulable and
  // `accept_refusal` is set. Nothing if neither happens in time.
  [[nodiscard]] std::optional<std::string> await_decision(const Pod& pod, bool accept_refusal,
                                                          rig::Duration limit);

 private:
  void serve(const rig::HttpRequest& request, rig::HttpConnection& connection);
  void watch(bool of_pods, rig::HttpConnection& connection);
  void note_decision(const std::string& pod, const std::string& node);

  std::string node_list_;
  std::string kubeconfig_;

  std::mutex mutex_;
  std::condition_variable announced_;
  std::condition_variable decided_;
  std::condition_variable closed_;
  std::string unsent_events_;
  std::map<std::string, std::string> decisions_;  // By the pod's name.
  int version_ = 1;
  bool closing_ = false;

  std::optional<rig::HttpServer> server_;
};

}  // namespace stowage::bench
