#pragma once

#include <map>
#include <string>
#include <vector>

#include "packer/scheduler.h"

namespace stowage::bench {

using Nodes = std::vector<Shared<Node>>;
using Pods = std::vector<Shared<Pod>>;

// A scheduler with a cluster of its own, so that several can be given the same work.
class Contender {
 public:
  virtual ~Contender() = default;

  // The pods arrive together, the oldest first. One that is refused is dropped.
  virtual void place(const Pods& pods) = 0;
  // Does nothing for a pod that was refused.
  void remove(const Pod& pod);
  // A contender that moves running pods does so here, and keeps `placed_` current.
  virtual void between_ticks() {}
  [[nodiscard]] virtual std::size_t moves() const { return 0; }  // Those given up count too.

  [[nodiscard]] const std::map<Uid, Assignment>& placed() const { return placed_; }
  [[nodiscard]] std::map<std::string, Resources> used() const;  // Of the nodes that have a pod.

 protected:
  virtual void release(const Assignment& assignment) = 0;

  std::map<Uid, Assignment> placed_;
};

// Stowage's scheduler with the default settings. Pods that arrive together are one batch.
class StowagePacker : public Contender {
 public:
  explicit StowagePacker(const Nodes& nodes);
  void place(const Pods& pods) override;

 protected:
  void release(const Assignment& assignment) override;

  Cluster cluster_;
  Scheduler scheduler_{cluster_};
};

// Gives each pod the first node that has room and meets its required node affinity.
class FirstFit : public Contender {
 public:
  explicit FirstFit(Nodes nodes) : nodes_(std::move(nodes)) {}
  void place(const Pods& pods) override;

 private:
  void release(const Assignment& assignment) override;
  [[nodiscard]] bool takes(const Node& node, const Pod& pod);

  Nodes nodes_;
  std::map<std::string, Resources> used_;
};

}  // namespace stowage::bench
