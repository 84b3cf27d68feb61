#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/pod.h"

namespace stowage::packing {

// Tells the pods that are leaving their nodes from those that should have and are stuck. It times
// them from when it learns of them, so no other machine's clock has a say.
class TerminationTracker {
 public:
  void expect(const Pod& terminating);
  // Counts the pod as stuck: for good if it is terminating, and else until its deletion is worth
  // another try.
  void give_up_on(const Pod& pod);
  void forget(const Uid& pod);

  // Returns the nodes on which a pod has become slow or stuck, or is worth another try.
  std::vector<std::string> advance_to(SteadyTime now);
  [[nodiscard]] std::optional<SteadyTime> next_deadline() const;

  [[nodiscard]] bool is_stuck(const Uid& pod) const { return stuck_.contains(pod); }
  // Whether it has been terminating for long, though perhaps within its grace period.
  [[nodiscard]] bool is_slow(const Uid& pod) const;
  [[nodiscard]] bool any_stuck() const { return !stuck_.empty(); }
  [[nodiscard]] std::set<std::string> nodes_with_stuck_pods() const;

 private:
  struct Wait {
    std::string node;
    Duration length{};
    bool terminating = false;
    std::optional<SteadyTime> deadline;  // The next one. Empty until it is timed.
    bool slow = false;
  };

  void start_wait(const Pod& pod, Duration length);

  std::unordered_map<Uid, Wait> waits_;
  std::set<Uid> untimed_;
  std::set<std::pair<SteadyTime, Uid>> deadlines_;
  std::set<Uid> stuck_;
};

}  // namespace stowage::packing
