#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/condition.h"
#include "reconcilers/reconcile_result.h"

namespace stowage {

// The ReplicaFailure condition, which says why a workload's pods can't be created or deleted.

inline constexpr std::string_view replica_failure_type = "ReplicaFailure";

[[nodiscard]] Condition replica_failure(const std::string& reason, const std::string& message);

// For a cause that is being backed off from. It may be a server's or a kubelet's text.
[[nodiscard]] Condition replica_failure(const std::string& reason, std::string_view cause,
                                        WallTime next_try);

// For the writes that are being backed off from. A failed create takes precedence.
[[nodiscard]] std::optional<Condition> replica_failure(const std::optional<Backoff>& create,
                                                       const std::optional<Backoff>& deletion);

// Sets the condition, or removes it if there is no `failure`.
void set_replica_failure(Conditions& conditions, const std::optional<Condition>& failure,
                         WallTime now);

}  // namespace stowage
