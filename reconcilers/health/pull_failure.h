#pragma once

#include <string_view>

#include "model/health.h"

namespace stowage {

// Reads the whole text of a failed pull, as containerd, CRI-O or Docker wrote it and the kubelet
// passed it on. The words are no API, so only what is positively recognised blames the template.
[[nodiscard]] PullFault classify_pull_failure(std::string_view cause);

[[nodiscard]] Stage stage_for(PullFault fault);

// Whether the tag has no image for the node's architecture or operating system.
[[nodiscard]] bool is_for_another_platform(std::string_view cause);

}  // namespace stowage
