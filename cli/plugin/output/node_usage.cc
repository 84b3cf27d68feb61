#include "cli/plugin/output/node_usage.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/plugin/output/terminal.h"
#include "model/quantity.h"
#include "model/text.h"

namespace stowage::plugin {

std::vector<std::string> select_resource_columns(const Resources& allocatable,
                                                 const Resources& used) {
  std::vector<std::string> names{"cpu", "memory"};
  for (const auto& [name, amount] : allocatable) {
    const bool usual = name == resource::cpu || name == resource::memory || name == resource::pods;
    if (!usual && (used[name] > 0 || name.find('/') != std::string::npos)) {
      names.push_back(name);
    }
  }
  names.emplace_back(resource::pods);
  return names;
}

std::string resource_heading(std::string_view resource) {
  std::string heading = printable(resource);
  std::ranges::transform(heading, heading.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return heading;
}

std::string render_share(Amount used, Amount allocatable, int width) {
  const double share =
      static_cast<double>(used) / static_cast<double>(std::max<Amount>(allocatable, 1));
  return fmt::format("{} {:3.0f}%",
                     render_bar(share, width, used > allocatable ? Tone::Bad : Tone::Good),
                     share * 100);
}

Json encode_usage(const Resources& allocatable, const Resources& used) {
  std::vector<Json::Member> resources;
  for (const auto& [name, room] : allocatable) {
    resources.emplace_back(name, Json::object({{"used", format_amount(name, used[name])},
                                               {"allocatable", format_amount(name, room)}}));
  }
  return Json::object(resources);
}

}  // namespace stowage::plugin
