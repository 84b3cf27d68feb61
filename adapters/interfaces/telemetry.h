#pragma once

#include <array>
#include <string_view>

#include "model/time.h"

namespace stowage {

// What back-pressure keeps a count of failures for. Reconcile stands for an exception.
enum class Operation { Create, Delete, Patch, Status, Bind, Ledger, Check, Reconcile };
inline constexpr auto operation_names = std::to_array<std::string_view>(
    {"create", "delete", "patch", "status", "bind", "ledger", "check", "reconcile"});

[[nodiscard]] constexpr std::string_view name_of(Operation operation) {
  return operation_names.at(static_cast<std::size_t>(operation));
}

// In the order of RolloutOutcome.
inline constexpr auto rollout_outcome_names =
    std::to_array<std::string_view>({"completed", "stalled", "rejected", "reverted"});

// In the order of PullOutcome.
inline constexpr auto pull_outcome_names =
    std::to_array<std::string_view>({"pulled", "failed", "cancelled", "no_room", "refused"});

// In the order of MoveOutcome.
inline constexpr auto repack_outcome_names =
    std::to_array<std::string_view>({"moved", "cancelled", "refused", "failed"});

// Counts what happens. What merely is so is in Gauges.
class Telemetry {
 public:
  virtual ~Telemetry() = default;

  virtual void pod_bound(Duration since_creation) = 0;
  virtual void stage_ended(std::string_view stage, Duration spent) = 0;
  virtual void rollout_ended(std::string_view outcome) = 0;
  virtual void pull_ahead_ended(std::string_view outcome, Duration spent) = 0;
  virtual void repack_move_ended(std::string_view outcome) = 0;
  virtual void nacked(Operation operation) = 0;
  virtual void followed_up(Operation operation) = 0;
  virtual void ledger_conflict() = 0;
};

}  // namespace stowage
