#pragma once

#include <string>
#include <vector>

#include "adapters/json/json.h"
#include "model/resources.h"

namespace stowage::plugin {

// The parts of a table of nodes that say how full each is.

// CPU and memory, then devices and whatever else is in use, then pods.
[[nodiscard]] std::vector<std::string> select_resource_columns(const Resources& allocatable,
                                                               const Resources& used);
[[nodiscard]] std::string resource_heading(std::string_view resource);

// A bar and a percentage.
[[nodiscard]] std::string render_share(Amount used, Amount allocatable, int width);

// Each resource that the node offers, with `used` and `allocatable`.
[[nodiscard]] Json encode_usage(const Resources& allocatable, const Resources& used);

}  // namespace stowage::plugin
