#pragma once

#include <gtest/gtest.h>

#include "adapters/codec/health.h"
#include "model/text.h"
#include "reconcilers/health/assess.h"
#include "tests/support/builders.h"

namespace stowage {

inline constexpr const char* no_such_tag = "rpc error: code = NotFound desc = app:1: not found";
inline constexpr const char* pull_denied = "failed to resolve reference: 401 Unauthorized";
inline constexpr const char* registry_down = "dial tcp 10.0.0.1:443: connect: connection refused";

inline WallTime after(Duration span) { return test_epoch() + span; }

// One workload's pods, assessed again and again. The record goes through its stored form each time,
// as if the operator had been restarted.
class HealthFixture {
 public:
  explicit HealthFixture(std::string_view nodes = "a,b") {
    for (const std::string_view name : split(nodes, ',')) {
      cluster_.set(share(a_node(std::string(name), "cpu=4")));
    }
  }

  void set_node(Node node) { cluster_.set(share(std::move(node))); }
  void set_limits(const HealthLimits& limits) { limits_ = limits; }
  void run_to_completion() { policy_ = job_health_policy; }
  void veto_moves() {
    may_move_ = [](const PodHealth&) { return false; };
  }
  void has_run() { has_run_ = true; }
  void revert_follows() { revert_follows_ = true; }

  void put(const Shared<Pod>& pod) {
    remove(pod->meta.name);
    pods_.push_back(pod);
  }
  void remove(const std::string& name) {
    std::erase_if(pods_, [&](const Shared<Pod>& pod) { return pod->meta.name == name; });
  }
  void put(const PodEvent& event) {
    PodEvents& events = events_[event.pod];
    std::erase_if(events, [&](const auto& old) { return old->meta.name == event.meta.name; });
    events.push_back(share(event));
  }

  // An Event that was first seen when the pod was made, and last at `last`.
  void event(const std::string& pod, const std::string& reason, const std::string& message,
             Duration last) {
    put(PodEvent{meta_named(pod + reason), "uid-" + pod, "main", reason, message, 1, test_epoch(),
                 after(last)});
  }

  // Its pulls fail from the start, and did so again at `last`.
  void put_failing_pull(const std::string& name, const std::string& node, const std::string& cause,
                        Duration last) {
    put(waiting(name, node, "ImagePullBackOff"));
    event(name, "Failed", "Failed to pull image: " + cause, last);
  }

  // The replacement of the last pod to be moved.
  [[nodiscard]] PodBuilder replacement(const std::string& name, const std::string& node,
                                       Duration made) const {
    return a_pod(name).created(after(made)).on(node).annotation(tried_nodes_annotation, tried_);
  }

  static PodBuilder waiting(const std::string& name, const std::string& node,
                            const std::string& reason, const std::string& message = "") {
    return a_pod(name).on(node).with([&](Pod& pod) {
      pod.containers[0].state = Waiting{reason, message};
    });
  }

  Assessment at(WallTime now) {
    Assessment result =
        assess_health({workload_, pods_, events_, cluster_, record_, limits_, 0s, policy_, has_run_,
                       false, revert_follows_, std::nullopt, may_move_},
                      now);
    const Json stored = Json::object({{"health", encode_health_record(result.record)}});
    record_ = decode_health_record(JsonDocument(stored.text())["health"]);
    EXPECT_EQ(record_, result.record);
    tried_ = result.tried_nodes;
    return result;
  }
  Assessment at(Duration elapsed) { return at(after(elapsed)); }

  // Such as "BadImage Reject"; "" if the pod is not judged.
  std::string judge(Duration elapsed, const std::string& name = "p") {
    return finding(at(elapsed), name);
  }

  static std::string finding(const Assessment& result, const std::string& name) {
    const std::vector<std::string> verdicts{"Wait", "Move", "Report", "Reject"};
    for (const PodHealth& health : result.pods) {
      if (health.pod->meta.name == name) {
        return std::string(name_of(health.stage)) + " " +
               verdicts.at(static_cast<std::size_t>(health.action));
      }
    }
    return "";
  }

 private:
  ObjectMeta workload_ = meta_named("web");
  Cluster cluster_;
  std::vector<Shared<Pod>> pods_;
  EventsByPod events_;
  HealthRecord record_;
  HealthLimits limits_;  // Healthy 10m, pull 30m, grace 2m.
  HealthPolicy policy_ = replica_health_policy;
  std::function<bool(const PodHealth&)> may_move_;
  bool has_run_ = false;
  bool revert_follows_ = false;
  std::string tried_;
};

}  // namespace stowage
