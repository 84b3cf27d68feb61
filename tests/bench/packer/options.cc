#include "tests/bench/packer/options.h"

#include <fmt/core.h>

#include <map>
#include <stdexcept>

#include "model/text.h"

namespace stowage::bench {

PackingOptions parse_packing_options(const std::vector<std::string>& arguments,
                                     PackingOptions options, std::string_view usage) {
  const std::map<std::string, std::size_t*> counts{{"--nodes", &options.nodes},
                                                   {"--seeds", &options.seeds},
                                                   {"--first-seed", &options.first_seed},
                                                   {"--tick-seconds", &options.tick_seconds},
                                                   {"--move-seconds", &options.move_seconds}};
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    const std::string text = argument.substr(equals + 1);
    const auto count = counts.find(argument.substr(0, equals));
    const std::int64_t value = parse_integer(text).value_or(0);
    if (!argument.starts_with('-') && usage.ends_with("[FOLDER]")) {
      options.folder = argument;
    } else if (argument.starts_with("--only=")) {
      options.only = text;
    } else if (count != counts.end() && usage.find(count->first) != std::string_view::npos &&
               value > 0) {
      *count->second = static_cast<std::size_t>(value);
    } else {
      throw std::runtime_error(fmt::format("usage: {}, with each N above 0", usage));
    }
  }
  return options;
}

}  // namespace stowage::bench
