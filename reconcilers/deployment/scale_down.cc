#include "reconcilers/deployment/scale_down.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/repack.h"
#include "model/text.h"
#include "packer/scoring/default_spread.h"
#include "reconcilers/deployment/revisions.h"

namespace stowage {
namespace {

enum class Readiness { Unbound, Pending, Unknown, Unready, Ready, Available };

Readiness readiness_of(const Pod& pod, Duration min_ready, WallTime now) {
  if (!pod.bound()) {
    return Readiness::Unbound;
  }
  if (ready_since(pod)) {
    return is_available(pod, min_ready, now) ? Readiness::Available : Readiness::Ready;
  }
  if (pod.phase == Phase::Running) {
    return Readiness::Unready;
  }
  return pod.phase == Phase::Pending ? Readiness::Pending : Readiness::Unknown;
}

// A pod that could be deleted. In both tuples, the least goes first.
struct Candidate {
  Shared<Pod> pod;
  std::tuple<Readiness, std::size_t, std::int64_t> value;
  std::tuple<Duration, std::int32_t, Duration> age_rank;
};

// A pod without a turn goes last.
std::size_t turn_of(const Pod& pod, const std::map<Uid, std::size_t>* turns) {
  if (turns == nullptr) {
    return 0;
  }
  const auto found = turns->find(pod.meta.uid);
  return found == turns->end() ? turns->size() : found->second;
}

Candidate candidate_for(const Shared<Pod>& pod, Duration min_ready, WallTime now,
                        const std::map<Uid, std::size_t>* turns) {
  std::int32_t restarts = 0;
  for (const Container& container : pod->containers) {
    restarts = std::max(restarts, container.restarts);
  }
  const std::string_view cost = pod->meta.annotations.get(deletion_cost_annotation).value_or("");
  return {
      pod,
      {readiness_of(*pod, min_ready, now), turn_of(*pod, turns), parse_integer(cost).value_or(0)},
      {now - ready_since(*pod).value_or(now), -restarts, now - pod->meta.created}};
}

// The pods in one node, zone or other topology domain.
struct PodCounts {
  std::int64_t staying = 0;
  std::int64_t successors = 0;
  std::int64_t nodes = 0;  // Counted only for a spread rule's domain.
};

// One node's share of the pods.
struct NodePods {
  std::string_view name;
  std::vector<Candidate> pods;  // The next to go is last.
  PodCounts here;
  PodCounts* zone = nullptr;
  std::vector<PodCounts*> domains;  // One for each spread rule.
  std::int64_t other_pods = 0;      // Other pods that would keep the node in use.
};

// Takes pods one at a time, each from the node that can best do without one.
class ScaleDownChooser {
 public:
  ScaleDownChooser(const std::vector<Shared<Pod>>& pods, const std::vector<Shared<Pod>>& successors,
                   const DeploymentSpec& spec, const Cluster& cluster, Strategy default_strategy,
                   WallTime now, const std::map<Uid, std::size_t>* turns)
      : spec_(spec), cluster_(cluster), strategy_(spec.placement.value_or(default_strategy)) {
    for (const SpreadRule& rule :
         (successors.empty() ? pods : successors).front()->constraints->spread) {
      keys_.insert(rule.hard ? keys_.begin() : keys_.end(), rule.topology_key);
    }
    for (const Shared<Pod>& pod : pods) {
      NodePods& node_pods = pods_on(pod->node);
      node_pods.pods.push_back(candidate_for(pod, spec.min_ready, now, turns));
      add(node_pods, &PodCounts::staying, 1);
    }
    for (const Shared<Pod>& pod : successors) {
      add(pods_on(pod->node), &PodCounts::successors, 1);
    }
    for (auto& [node, node_pods] : nodes_) {
      std::stable_sort(node_pods.pods.begin(), node_pods.pods.end(),
                       [](const Candidate& a, const Candidate& b) {
                         return std::tie(a.value, a.age_rank) > std::tie(b.value, b.age_rank);
                       });
      node_pods.other_pods =
          std::max<std::int64_t>(cluster.count_workload_pods(node) - node_pods.here.staying, 0);
      if (!node_pods.pods.empty()) {
        peers_of(node_pods).insert(&node_pods);
      }
    }
  }

  // Requires: a pod is left.
  Shared<Pod> take_next() {
    const auto peers =
        std::min_element(peers_.begin(), peers_.end(), [&](const auto& a, const auto& b) {
          return goes_first(**a.second.begin(), **b.second.begin());
        });
    NodePods& best = *peers->second.extract(peers->second.begin()).value();
    Shared<Pod> pod = best.pods.back().pod;
    best.pods.pop_back();
    add(best, &PodCounts::staying, -1);
    if (!best.pods.empty()) {
      peers->second.insert(&best);
    } else if (peers->second.empty()) {
      peers_.erase(peers);
    }
    return pod;
  }

 private:
  struct GoesFirst {
    const ScaleDownChooser* chooser;

    bool operator()(const NodePods* a, const NodePods* b) const {
      return chooser->goes_first(*a, *b);
    }
  };
  // Nodes that have pods left, and are in the same shared domains. A pod that is taken from another
  // node does not change their order, so only the first of them need be looked at.
  using Peers = std::set<NodePods*, GoesFirst>;

  Peers& peers_of(const NodePods& node_pods) {
    std::vector<const PodCounts*> shared{node_pods.zone};
    for (const PodCounts* domain : node_pods.domains) {
      shared.push_back(domain->nodes > 1 ? domain : nullptr);
    }
    return peers_.try_emplace(std::move(shared), GoesFirst{this}).first->second;
  }

  NodePods& pods_on(const std::string& name) {
    const auto [place, added] = nodes_.try_emplace(name);
    NodePods& node_pods = place->second;
    if (added) {
      const Shared<Node> node = cluster_.node(name);
      const auto label = [&](std::string_view key) {
        return std::string(node ? node->meta.labels.get(key).value_or("") : "");
      };
      node_pods.name = place->first;
      node_pods.zone = &zones_[label(default_spread_zone_label)];
      for (std::size_t rule = 0; rule < keys_.size(); ++rule) {
        node_pods.domains.push_back(&domains_[{rule, label(keys_[rule])}]);
        ++node_pods.domains.back()->nodes;
      }
    }
    return node_pods;
  }

  static void add(NodePods& node_pods, std::int64_t PodCounts::*field, std::int64_t change) {
    node_pods.here.*field += change;
    node_pods.zone->*field += change;
    for (PodCounts* domain : node_pods.domains) {
      domain->*field += change;
    }
  }

  [[nodiscard]] static std::int64_t excess(const PodCounts& place, std::int64_t limit) {
    return std::max<std::int64_t>(place.staying - limit, 0);
  }

  [[nodiscard]] auto layout_rank(const NodePods& node_pods) const {
    const bool packs = strategy_ == Strategy::Pack;
    return std::tuple(
        -excess(*node_pods.zone, max_replicas_per_zone(spec_.replicas)),
        -excess(node_pods.here, max_replicas_per_node(spec_.replicas)), node_pods.zone->successors,
        node_pods.here.successors, packs && node_pods.other_pods > 0,
        packs ? node_pods.here.staying + node_pods.other_pods : -node_pods.here.staying,
        node_pods.pods.back().age_rank);
  }

  [[nodiscard]] bool goes_first(const NodePods& a, const NodePods& b) const {
    if (a.pods.back().value != b.pods.back().value) {
      return a.pods.back().value < b.pods.back().value;
    }
    // Spread rules count old and new pods alike. While the old ones stay level, the rule spreads
    // the new ones, and a gap is best left where these are fewest.
    for (std::size_t rule = 0; rule < keys_.size(); ++rule) {
      const std::pair first(-a.domains[rule]->staying, a.domains[rule]->successors);
      const std::pair second(-b.domains[rule]->staying, b.domains[rule]->successors);
      if (first != second) {
        return first < second;
      }
    }
    // Of equal nodes the last by name is emptied, since the scheduler fills the first.
    return std::pair(layout_rank(a), b.name) < std::pair(layout_rank(b), a.name);
  }

  const DeploymentSpec& spec_;
  const Cluster& cluster_;
  Strategy strategy_;
  std::vector<std::string> keys_;  // Of the spread rules, hard ones first.
  std::map<std::string, NodePods> nodes_;
  std::map<std::string, PodCounts> zones_;
  std::map<std::pair<std::size_t, std::string>, PodCounts> domains_;
  std::map<std::vector<const PodCounts*>, Peers> peers_;
};

// A move that was cut short leaves a pod beside the one that it was to replace. That one may only
// be evicted, so the new one goes, unless that would leave fewer available.
std::vector<Shared<Pod>> take_spare_pods(std::vector<Shared<Pod>>& pods, std::size_t most,
                                         Duration min_ready, WallTime now) {
  std::set<std::string_view> uids;
  for (const Shared<Pod>& pod : pods) {
    uids.insert(pod->meta.uid);
  }
  const auto is_spare = [&](const Shared<Pod>& pod) {
    return uids.contains(pod->meta.annotations.get(replaces_annotation).value_or(""));
  };
  std::vector<Shared<Pod>> spare;
  if (std::ranges::all_of(pods, [&](const Shared<Pod>& pod) {
        return is_spare(pod) || is_available(*pod, min_ready, now);
      })) {
    std::ranges::copy_if(pods, std::back_inserter(spare), is_spare);
  }
  // One from an earlier move may be serving as a replica by now.
  std::ranges::stable_partition(
      spare, [&](const Shared<Pod>& pod) { return !is_available(*pod, min_ready, now); });
  spare.resize(std::min(spare.size(), most));
  std::erase_if(pods, [&](const Shared<Pod>& pod) { return std::ranges::count(spare, pod) > 0; });
  return spare;
}

}  // namespace

std::vector<Shared<Pod>> choose_pods_to_delete(const std::vector<Shared<Pod>>& pods,
                                               std::size_t count,
                                               const std::vector<Shared<Pod>>& successors,
                                               const DeploymentSpec& spec, const Cluster& cluster,
                                               Strategy default_strategy, WallTime now,
                                               const std::map<Uid, std::size_t>* turns) {
  if (count >= pods.size()) {
    return pods;
  }
  std::vector<Shared<Pod>> rest = pods;
  std::vector<Shared<Pod>> chosen = take_spare_pods(rest, count, spec.min_ready, now);
  ScaleDownChooser chooser(rest, successors, spec, cluster, default_strategy, now, turns);
  while (chosen.size() < count) {
    chosen.push_back(chooser.take_next());
  }
  return chosen;
}

}  // namespace stowage
