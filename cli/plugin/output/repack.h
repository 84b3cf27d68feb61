#pragma once

#include <string>
#include <vector>

#include "adapters/json/json.h"
#include "controllers/settings.h"
#include "reconcilers/plan/repack_preview.h"

namespace stowage::plugin {

[[nodiscard]] std::string render_repack_preview(const RepackPreview& preview,
                                                const std::vector<std::string>& notes);
[[nodiscard]] Json encode_repack_preview(const RepackPreview& preview,
                                         const std::vector<std::string>& notes);

// For `why`: what moves would do for a waiting pod, under an instance with these flags.
[[nodiscard]] std::string describe_unblocking(const UnblockingAnswer& answer,
                                              const Settings& flags);

}  // namespace stowage::plugin
