#include "packer/scoring/select_node.h"

#include <algorithm>
#include <iterator>

#include "packer/framework/run_filters.h"

namespace stowage::packing {
namespace {

// A branch-and-bound search for the best node. `ideal` is the best PreferenceScore in a class.
class NodeSearch {
 public:
  explicit NodeSearch(const CycleState& state) : state_(state) {}

  // Returns the preference for the node, if the pod fits there.
  std::optional<PreferenceScore> consider_node(NodeInfo& node_info) {
    state_.found_room = state_.found_room || fits(state_.request, node_info.free);
    if (run_filters(state_, node_info, node_info.usage)) {
      return std::nullopt;
    }
    const NodeScore score{score_preferences(state_, node_info, Granularity::Node),
                          score_bin_pack(state_, node_info)};
    if (could_win(score) &&
        (best_ == nullptr || score < best_score_ || node_info.name < best_->name)) {
      best_ = &node_info;
      best_score_ = score;
    }
    return score.preference;
  }

  void search_in_use(const NodeClass& node_class, const PreferenceScore& ideal) {
    const std::int64_t demand = state_.selective_demand.level(node_class);
    for (std::size_t dimension = 0; dimension < state_.cache.resource_index.size(); ++dimension) {
      const NodeClass::Bucket& bucket = node_class.buckets[dimension];
      const std::int64_t least = node_class.share(dimension, state_.request[dimension]);
      auto next = bucket.lower_bound(NodeClass::ByFree::Key(least, ResourceVector{}));
      while (next != bucket.end() &&
             could_win({ideal,
                        {.demand = demand,
                         .slack = least_slack(state_, node_class, (*next)->tightest)}})) {
        next = visit_node(bucket, next, ideal);
      }
    }
  }

  void search_idle(const NodeClass& node_class, const PreferenceScore& ideal) {
    const NodeClass::Bucket& bucket = node_class.buckets[NodeClass::idle_bucket];
    const BinPackScore least{.demand = state_.selective_demand.level(node_class), .opens = true};
    for (auto next = bucket.begin(); next != bucket.end() && could_win({ideal, least});) {
      next = visit_node(bucket, next, ideal);
    }
  }

  void search_emptiest(const NodeClass& node_class, const PreferenceScore& ideal) {
    for (NodeInfo* node_info : node_class.nodes) {
      if (!could_win({ideal, {.slack = node_info->load}}) || consider_node(*node_info) == ideal) {
        return;
      }
    }
  }

  [[nodiscard]] NodeInfo* best() const { return best_; }

 private:
  [[nodiscard]] bool could_win(const NodeScore& score) const {
    return best_ == nullptr || score <= best_score_;
  }

  // Returns the next node worth a visit. Those with the same free resources as this one are skipped
  // if it is too full, or as good as its class allows.
  NodeClass::Bucket::const_iterator visit_node(const NodeClass::Bucket& bucket,
                                               NodeClass::Bucket::const_iterator place,
                                               const PreferenceScore& ideal) {
    ++state_.cache.steps;
    NodeInfo& node_info = **place;
    const bool settled = !fits(state_.request, node_info.free) || consider_node(node_info) == ideal;
    const auto next = std::next(place);
    return settled && next != bucket.end() && (*next)->free == node_info.free
               ? bucket.upper_bound(NodeClass::ByFree::key_of(&node_info))
               : next;
  }

  const CycleState& state_;
  NodeInfo* best_ = nullptr;
  NodeScore best_score_;
};

}  // namespace

NodeInfo* select_node(const CycleState& state) {
  if (state.prefilter_failure) {
    return nullptr;
  }
  state.found_room = false;
  NodeSearch search(state);
  if (state.pinned_nodes) {
    for (const std::string& name : *state.pinned_nodes) {
      if (NodeInfo* node_info = state.cache.find_node_info(name);
          node_info != nullptr && node_info->node) {
        search.consider_node(*node_info);
      }
    }
    return search.best();
  }

  // Once the few nodes that have its images are judged, the rest need not be searched for another.
  const ImageLocality::Shortlist shortlist = state.image_locality.shortlist(state.request);
  for (NodeInfo* node_info : shortlist.nodes) {
    search.consider_node(*node_info);
  }

  // The most promising classes go first, so that their best node rules the others out.
  std::vector<std::pair<PreferenceScore, const NodeClass*>> node_classes;
  node_classes.reserve(state.cache.nodes.classes().size());
  for (const auto& [key, node_class] : state.cache.nodes.classes()) {
    if (run_class_filters(state, node_class)) {
      node_classes.emplace_back(
          score_preferences(state, node_class.sample(), Granularity::NodeClass), &node_class);
      node_classes.back().first.images = shortlist.best_of_rest;
    }
  }
  std::sort(node_classes.begin(), node_classes.end(), [](const auto& left, const auto& right) {
    return std::tie(left.first, left.second->key) < std::tie(right.first, right.second->key);
  });
  for (const auto& [ideal, node_class] : node_classes) {
    if (state.strategy == Strategy::Spread) {
      search.search_emptiest(*node_class, ideal);
    } else {
      search.search_in_use(*node_class, ideal);
      search.search_idle(*node_class, ideal);
    }
  }
  return search.best();
}

}  // namespace stowage::packing
