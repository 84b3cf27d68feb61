#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/shared_text.h"
#include "model/time.h"

namespace stowage {

enum class ConditionStatus { False, True, Unknown };

[[nodiscard]] constexpr ConditionStatus condition_status_of(bool holds) {
  return holds ? ConditionStatus::True : ConditionStatus::False;
}

struct Condition {
  SharedText type;
  ConditionStatus status = ConditionStatus::Unknown;
  SharedText reason;
  SharedText message;
  WallTime changed;                 // lastTransitionTime
  std::optional<WallTime> updated;  // lastUpdateTime; in a Job, lastProbeTime
  bool operator==(const Condition&) const = default;
};
using Conditions = std::vector<Condition>;

[[nodiscard]] const Condition* find_condition(const Conditions& conditions, std::string_view type);
[[nodiscard]] bool holds(const Conditions& conditions, std::string_view type);

// Adds or replaces a condition and stamps its times. One that says nothing new is left alone.
void set_condition(Conditions& conditions, Condition condition, WallTime now);
void remove_condition(Conditions& conditions, std::string_view type);

}  // namespace stowage
