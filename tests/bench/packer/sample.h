#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "packer/scheduler.h"

namespace stowage::bench {

inline constexpr Amount mebibyte = Amount{1} << 20;
inline constexpr Amount gibibyte = Amount{1} << 30;
inline constexpr const char* gpu = "nvidia.com/gpu";

// The standard's distributions differ between libraries; this gives the same numbers everywhere.
[[nodiscard]] inline std::size_t draw(std::mt19937_64& random, std::size_t below) {
  return random() % below;
}

template <class T>
[[nodiscard]] std::vector<T> shuffled(std::vector<T> items, std::mt19937_64& random) {
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[draw(random, left)]);
  }
  return items;
}

// 100m to 4 cores, with 0.5 to 8 GiB a core.
[[nodiscard]] Resources mixed_requests(std::mt19937_64& random);
// Pods are older, and nodes come first, by their number.
[[nodiscard]] Shared<Pod> numbered_pod(std::size_t number, const Resources& requests);
[[nodiscard]] Node numbered_node(std::size_t number, const Resources& allocatable);

[[nodiscard]] std::vector<Resources> use_of(const Cluster& cluster);  // By node.
[[nodiscard]] double count_in_use(const std::vector<Resources>& used);

struct Outcome {
  std::vector<Assignment> assignments;
  double longest_slice_ms = 0;
};
Outcome pack_all(Scheduler& scheduler);

}  // namespace stowage::bench
