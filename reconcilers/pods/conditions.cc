#include "reconcilers/pods/conditions.h"

#include <fmt/core.h>

#include "model/text.h"

namespace stowage {

Condition replica_failure(const std::string& reason, const std::string& message) {
  return {std::string(replica_failure_type), ConditionStatus::True, reason, message};
}

Condition replica_failure(const std::string& reason, std::string_view cause, WallTime next_try) {
  constexpr std::size_t longest_cause = 1000;
  return replica_failure(
      reason, fmt::format("{}; next try at {}", printable(shortened(cause, longest_cause)),
                          format_time(next_try)));
}

std::optional<Condition> replica_failure(const std::optional<Backoff>& create,
                                         const std::optional<Backoff>& deletion) {
  if (create) {
    return replica_failure("FailedCreate", create->cause, create->next_try);
  }
  if (deletion) {
    return replica_failure("FailedDelete", deletion->cause, deletion->next_try);
  }
  return std::nullopt;
}

void set_replica_failure(Conditions& conditions, const std::optional<Condition>& failure,
                         WallTime now) {
  if (failure) {
    set_condition(conditions, *failure, now);
  } else {
    remove_condition(conditions, replica_failure_type);
  }
}

}  // namespace stowage
