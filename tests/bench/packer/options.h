#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace stowage::bench {

// The command line of a benchmark that gives seeded work to several schedulers.
struct PackingOptions {
  std::size_t nodes = 0;
  std::size_t seeds = 0;
  std::size_t first_seed = 0;
  std::size_t tick_seconds = 0;
  std::size_t move_seconds = 0;
  std::string only;  // Only the rows whose names start with this are run.
  std::string folder;

  [[nodiscard]] bool includes(std::string_view row) const { return row.starts_with(only); }
};

// `options` holds the defaults. A flag that `usage` does not name throws an error.
[[nodiscard]] PackingOptions parse_packing_options(const std::vector<std::string>& arguments,
                                                   PackingOptions options, std::string_view usage);

}  // namespace stowage::bench
