#include "packer/cache/resource_vector.h"

namespace stowage::packing {

bool ResourceIndex::register_resources(const Resources& offer) {
  const std::size_t before = size();
  for (const auto& [name, amount] : offer) {
    if (size() < max_dimensions && dimension_of(name) == size()) {
      extended_[size()] = is_extended_resource(name);
      names_.push_back(name);
    }
  }
  return size() != before;
}

ResourceVector ResourceIndex::project(const Resources& resources) const {
  ResourceVector vector{};
  for (const auto& [name, amount] : resources) {
    if (const std::size_t dimension = dimension_of(name); dimension < size()) {
      vector[dimension] = amount;
    }
  }
  return vector;
}

Resources ResourceIndex::unindexed(const Resources& resources) const {
  Resources rest;
  for (const auto& [name, amount] : resources) {
    if (dimension_of(name) == size()) {
      rest.set(name, amount);
    }
  }
  return rest;
}

std::size_t ResourceIndex::dimension_of(std::string_view name) const {
  return static_cast<std::size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin());
}

}  // namespace stowage::packing
