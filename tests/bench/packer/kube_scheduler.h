#pragma once

#include "tests/bench/packer/contender.h"
#include "tests/bench/packer/scheduler_api.h"
#include "tests/rig/process.h"

namespace stowage::bench {

// The kube-scheduler on the PATH, with its client's rate limit lifted. It gets each pod only once
// it has decided on the one before, and has taken in every removal. It breaks ties at random.
class KubeScheduler : public Contender {
 public:
  enum class Scoring {
    AsShipped,
    MostAllocated,  // A GPU weighs three times as much as CPU or memory, and every node is scored.
  };

  KubeScheduler(const Nodes& nodes, Scoring scoring);
  void place(const Pods& pods) override;

 private:
  void release(const Assignment& assignment) override;
  void wait_for_removals();
  [[nodiscard]] std::string submit(const Pod& pod, bool accept_refusal);

  SchedulerApi api_;
  rig::Process process_;
  Shared<Pod> marker_;
  std::size_t markers_ = 0;
  bool has_removals_ = false;
};

}  // namespace stowage::bench
