#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/resources.h"

namespace stowage::packing {

inline constexpr std::size_t max_dimensions = 8;
inline constexpr std::size_t cpu_dimension = 0;
inline constexpr std::size_t memory_dimension = 1;
inline constexpr std::size_t pods_dimension = 2;

// Amounts with one dimension for each resource, so that comparing and adding them needs no branch.
using ResourceVector = std::array<Amount, max_dimensions>;

[[nodiscard]] inline bool fits(const ResourceVector& request, const ResourceVector& room) {
  Amount signs = 0;
  for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
    signs |= room[dimension] - request[dimension];
  }
  return signs >= 0;
}

// Stops at vast_amount.
[[nodiscard]] inline ResourceVector plus(ResourceVector left, const ResourceVector& right) {
  for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
    left[dimension] = std::min(left[dimension] + right[dimension], Amount{vast_amount});
  }
  return left;
}

// Stops at 0.
[[nodiscard]] inline ResourceVector minus(ResourceVector left, const ResourceVector& right) {
  for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
    left[dimension] = std::max(left[dimension] - right[dimension], Amount{0});
  }
  return left;
}

[[nodiscard]] inline bool is_extended_resource(std::string_view name) {
  return name.find('/') != std::string_view::npos;
}

[[nodiscard]] inline Amount count_fitting(const ResourceVector& request,
                                          const ResourceVector& room) {
  Amount count = INT32_MAX;
  for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
    if (request[dimension] > 0) {
      count = std::min(count, room[dimension] / request[dimension]);
    }
  }
  return count;
}

// Says which resource each dimension holds. The first resources that nodes offer get one. Any other
// is accounted for by name, which is as exact but slower, and has no say in scoring.
class ResourceIndex {
 public:
  // Gives dimensions to the resources of `offer` that lack one. Returns whether it gave any.
  bool register_resources(const Resources& offer);

  [[nodiscard]] ResourceVector project(const Resources& resources) const;
  [[nodiscard]] Resources unindexed(const Resources& resources) const;

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] const std::string& name(std::size_t dimension) const { return names_[dimension]; }
  // Whether it holds an extended resource, such as a GPU.
  [[nodiscard]] bool is_extended(std::size_t dimension) const { return extended_[dimension]; }

 private:
  [[nodiscard]] std::size_t dimension_of(std::string_view name) const;  // size() if it has none.

  std::vector<std::string> names_{std::string(resource::cpu), std::string(resource::memory),
                                  std::string(resource::pods)};
  std::array<bool, max_dimensions> extended_{};
};

}  // namespace stowage::packing
