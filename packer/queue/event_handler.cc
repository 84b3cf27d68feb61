#include "packer/queue/event_handler.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

namespace stowage::packing {

void EventHandler::handle_events(Source source) {
  const bool saving_reopened = starvation_guard_.take_reopening();
  if (cache_.events.empty() && !saving_reopened) {
    return;
  }
  ClusterEvents events = std::exchange(cache_.events, {});
  const bool nodes_changed = events.everything_changed || !events.changed_nodes.empty();
  if (nodes_changed) {
    events.everything_changed = events.everything_changed || renewal_delay() == 0ms;
    diagnoses_are_outdated_ = !events.everything_changed;
  }
  cluster_changes_ += source == Source::Cluster || !events.moved_classes.empty() ? 1U : 0U;
  node_changes_ += nodes_changed || events.storage_changed ? 1U : 0U;
  if (events.everything_changed) {
    queue_.activate_gangs();
  }
  for (const auto& pod_class : events.moved_classes) {
    queue_.activate_gang(pod_class->group_id);
  }
  const QueueingHints hints(cache_, events);
  std::vector<QueueEntry*> helped;
  for (QueueEntry* entry : queue_.unschedulable()) {
    if (is_helped(hints, *entry, saving_reopened)) {
      helped.push_back(entry);
    }
  }
  for (QueueEntry* entry : helped) {
    activate_within_limit(*entry);
  }
}

std::optional<SteadyTime> EventHandler::advance_to(SteadyTime now) {
  if (!cache_.events.changed_nodes.empty()) {
    handle_events(Source::Cluster);
  }
  if (!diagnoses_are_outdated_) {
    renew_at_.reset();
  } else if (!renew_at_) {
    renew_at_ = now + renewal_delay();
  } else if (now >= *renew_at_) {
    renew_at_.reset();
    cache_.events.everything_changed = true;
    handle_events(Source::Cluster);
  }
  return renew_at_;
}

// A diagnosis looks at every node. Where that comes to little, there is no delay.
Duration EventHandler::renewal_delay() const {
  constexpr std::size_t most_steps_at_once = 2'000;
  constexpr std::size_t steps_per_millisecond = 20;
  const std::size_t steps = queue_.unschedulable().size() * cache_.nodes.size();
  return steps <= most_steps_at_once
             ? 0ms
             : std::min<Duration>(Duration(steps / steps_per_millisecond), 5min);
}

bool EventHandler::is_helped(const QueueingHints& hints, const QueueEntry& entry,
                             bool saving_reopened) const {
  const bool may_save = starvation_guard_.may_save_for(entry);
  try {
    return hints.should_requeue(entry, may_save) ||
           (saving_reopened && may_save && entry.diagnosis && !entry.diagnosis->too_large);
  } catch (const std::exception&) {
    return true;  // A try does no harm, and it reports an error that lasts.
  }
}

// Without a limit, two preemptors that each count on the other's victims could activate each other
// for ever.
void EventHandler::activate_within_limit(QueueEntry& entry) {
  constexpr int most_activations_per_change = 8;
  if (std::exchange(entry.activations_counted_at, cluster_changes_) != cluster_changes_) {
    entry.activations = 0;
  }
  if (++entry.activations <= most_activations_per_change) {
    queue_.activate(entry);
  }
}

}  // namespace stowage::packing
