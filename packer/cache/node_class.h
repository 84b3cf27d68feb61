#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "packer/cache/node_info.h"

namespace stowage::packing {

inline constexpr std::string_view hostname_label = "kubernetes.io/hostname";

// The nodes that share a label's value. Its address stands for the value.
struct Domain {
  std::size_t nodes = 0;
};

// A node label, with each value that it has on some node.
struct TopologyKey {
  std::map<std::string, Domain, std::less<>> domains;
};

// A share of a node's resource, in fixed point.
inline constexpr std::int64_t whole_share = 1 << 20;

// Nodes that differ in nothing but their name and their pods, so that most filters judge them as
// one. Nomad calls this a computed class.
struct NodeClass {
  struct ByFree {
    using is_transparent = void;
    using Key = std::tuple<const std::int64_t&, const ResourceVector&>;
    static Key key_of(const NodeInfo* node_info) { return {node_info->tightest, node_info->free}; }

    bool operator()(const NodeInfo* left, const NodeInfo* right) const {
      return std::tie(left->tightest, left->free, left->name) <
             std::tie(right->tightest, right->free, right->name);
    }
    bool operator()(const NodeInfo* node_info, const Key& other) const {
      return key_of(node_info) < other;
    }
    bool operator()(const Key& other, const NodeInfo* node_info) const {
      return other < key_of(node_info);
    }
  };
  struct ByLoad {
    bool operator()(const NodeInfo* left, const NodeInfo* right) const {
      return std::tie(left->load, left->name) < std::tie(right->load, right->name);
    }
  };
  using Bucket = std::set<NodeInfo*, ByFree>;
  static constexpr std::size_t idle_bucket = max_dimensions;

  std::string key;
  ResourceVector allocatable{};
  std::array<double, max_dimensions> share_of_one{};
  // A node in use is in the bucket of the resource of which it has the least share free, fullest
  // first. So most of the nodes that a pod can't fit on are never visited.
  std::array<Bucket, max_dimensions + 1> buckets;
  std::set<NodeInfo*, ByLoad> nodes;  // Emptiest first.

  [[nodiscard]] const NodeInfo& sample() const { return **nodes.begin(); }
  // Requires: `amount` is not many times the allocatable.
  [[nodiscard]] std::int64_t share(std::size_t dimension, Amount amount) const {
    return static_cast<std::int64_t>(static_cast<double>(amount) * share_of_one[dimension]);
  }
  // The shares of all its resources but the pod count, added up.
  [[nodiscard]] std::int64_t total_share(const ResourceVector& amounts) const {
    std::int64_t sum = 0;
    for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
      const Amount amount = std::min(amounts[dimension], allocatable[dimension]);
      sum += dimension == pods_dimension ? 0 : share(dimension, amount);
    }
    return sum;
  }
};

// Sorts the nodes into classes, and interns their labels as topology domains.
class NodeIndex {
 public:
  void add(NodeInfo& node_info, const ResourceIndex& resource_index);
  void remove(NodeInfo& node_info);           // Before its node changes.
  static void rebucket(NodeInfo& node_info);  // After its usage has changed.

  [[nodiscard]] const std::map<std::string, NodeClass>& classes() const { return classes_; }
  [[nodiscard]] const TopologyKey* find_key(
      std::string_view label) const;  // Null if no node has it.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::map<std::string, NodeClass> classes_;
  std::map<std::string, TopologyKey, std::less<>> keys_;
  std::size_t size_ = 0;
};

}  // namespace stowage::packing
