#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/pod.h"

namespace stowage {

// Which gains running pods are moved for. Each mode includes the one before it.
enum class RepackMode { Off, Unblock, Consolidate };
inline constexpr auto repack_mode_names =
    std::to_array<std::string_view>({"off", "unblock", "consolidate"});

[[nodiscard]] constexpr std::string_view name_of(RepackMode mode) {
  return repack_mode_names.at(static_cast<std::size_t>(mode));
}

[[nodiscard]] inline std::optional<RepackMode> parse_repack_mode(std::string_view name) {
  for (const RepackMode mode : {RepackMode::Off, RepackMode::Unblock, RepackMode::Consolidate}) {
    if (name_of(mode) == name) {
      return mode;
    }
  }
  return std::nullopt;
}

inline constexpr std::string_view do_not_disrupt_annotation = "karpenter.sh/do-not-disrupt";
inline constexpr std::string_view safe_to_evict_annotation =
    "cluster-autoscaler.kubernetes.io/safe-to-evict";
inline constexpr std::string_view prefer_no_eviction_annotation =
    "descheduler.alpha.kubernetes.io/prefer-no-eviction";

// On a pod that was started before the one that it replaces was evicted: that pod's UID.
inline constexpr std::string_view replaces_annotation = "stowage.dev/replaces";

}  // namespace stowage
