#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/workload.h"
#include "packer/cache/cache.h"
#include "packer/filters/pod_affinity.h"
#include "packer/filters/pod_anti_affinity.h"
#include "packer/filters/topology_spread.h"
#include "packer/filters/volume_binding.h"
#include "packer/filters/volume_limits.h"
#include "packer/framework/confinement.h"
#include "packer/framework/filter_table.h"
#include "packer/scoring/image_locality.h"
#include "packer/scoring/preferred_affinity.h"
#include "packer/scoring/replica_spread.h"
#include "packer/scoring/selective_demand.h"

namespace stowage::packing {

// Why a filter turned down a node, or the pod as a whole.
struct FilterFailure {
  const Cause* cause = nullptr;
  std::string_view subject;  // See FilterResult.
  std::size_t position = 0;  // The filter's, in filter_table.
};

// All that is worked out once to judge nodes for a pod, or for a run of identical pods. Its
// constructor is kube-scheduler's PreFilter. It stays valid as long as it is told of each pod that
// comes or goes, and nothing else in the cache changes.
struct CycleState {
  CycleState(Cache& its_cache, Shared<Pod> its_pod, std::shared_ptr<PodClass> its_class,
             Strategy wanted = Strategy::Pack, Confinement its_confinement = {});
  CycleState(const CycleState&) = delete;
  CycleState& operator=(const CycleState&) = delete;

  // These change only this state, so they can also ask "what if" without touching the cache.
  void add_pod(const PodInfo& other, const NodeInfo& node_info) { count(other, node_info, 1); }
  void remove_pod(const PodInfo& other, const NodeInfo& node_info) { count(other, node_info, -1); }

  // Whether any inter-pod rule bears on the pod, be it its own or another pod's.
  [[nodiscard]] bool has_inter_pod_rules() const;
  // Whether the nomination is room that is kept for this pod, or for any like it.
  [[nodiscard]] bool may_use(const Nomination& nomination) const;
  // The positions in filter_table of the filters that have a node check to run for this pod.
  [[nodiscard]] std::span<const std::uint8_t> applicable_filters() const {
    return {filters_.data(), filter_count_};
  }

  Cache& cache;
  Shared<Pod> pod;
  std::shared_ptr<PodClass> pod_class;
  ResourceVector request;
  Resources unindexed_request;
  Strategy strategy;
  bool names_nodes;  // Its node affinity can tell apart two nodes of one class.
  std::optional<std::vector<std::string>> pinned_nodes;
  std::vector<std::string_view> tried_nodes;
  Confinement confinement;
  std::vector<NodeInfo*> kept_nodes;  // Where room of its size is kept for it, by name.

  VolumeBinding volumes;
  VolumeLimits volume_limits;
  TopologySpread spread;
  PodAffinity affinity;
  PodAntiAffinity anti_affinity;
  PreferredAffinity preferred_affinity;
  ReplicaSpread replica_spread;
  SelectiveDemand selective_demand;
  ImageLocality image_locality;

  std::optional<FilterFailure> prefilter_failure;  // What keeps the pod off every node.

  WallTime since = WallTime::max();        // When it began to wait.
  ResourceVector backlog{};                // What is about to be placed, this pod included.
  bool uses_siblings_nominations = false;  // Room held for pods of its revision counts as free.
  mutable bool found_room = false;         // The last select_node met a node with the resources.

 private:
  void count(const PodInfo& other, const NodeInfo& node_info, std::int64_t change);
  [[nodiscard]] PodClasses::List find_related_classes() const;
  [[nodiscard]] CountEffects find_effects(const PodClass& other);
  void count_placed_pods();
  void count_nominees();
  void choose_filters();

  CountEffects own_effects_;
  std::array<std::uint8_t, filter_table.size()> filters_{};
  std::size_t filter_count_ = 0;
};

// The class check for a static check that reads only what the nodes of a class have in common:
// labels other than the hostname, taints, the cordon, allocatable and declared features.
template <FilterResult (*check)(const Pod&, const Node&)>
bool check_sample_node(const CycleState& state, const NodeClass& node_class) {
  return !check(*state.pod, *node_class.sample().node);
}

}  // namespace stowage::packing
