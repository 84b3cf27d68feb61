#include "reconcilers/clock/pod_times.h"

#include <algorithm>

namespace stowage {
namespace {

using Writer = PodTimes::Writer;

// An instance keeps to its own clock while that is up to this far ahead of the API server's.
constexpr Duration greatest_clock_lead = 2s;

template <class Time, class Visit>
void visit_if_set(Time& time, Writer writer, Visit& visit) {
  if (time) {
    visit(*time, writer);
  }
}

const Exited* last_exit_of(const Container& container) {
  return container.last_exit ? &*container.last_exit : nullptr;
}
Exited* last_exit_of(Container& container) {
  return container.last_exit ? &container.last_exit.edit() : nullptr;
}

template <class PodType, class Visit>
void visit_pod_times(PodType& pod, Visit visit) {
  visit(pod.meta.created, Writer::Server);
  visit_if_set(pod.meta.deletion_requested_at, Writer::Server, visit);
  visit_if_set(pod.started, Writer::Node, visit);
  for (auto& condition : pod.conditions) {
    const bool is_ready = condition.type == "Ready" && condition.status == ConditionStatus::True;
    const Writer kubelet = is_ready ? Writer::Readiness : Writer::Node;
    visit(condition.changed, condition.type == "PodScheduled" ? Writer::Server : kubelet);
  }
  for (auto& container : pod.containers) {
    if (auto* running = std::get_if<Running>(&container.state)) {
      visit(running->started, Writer::Node);
    }
    for (auto* exit : {std::get_if<Exited>(&container.state), last_exit_of(container)}) {
      if (exit != nullptr) {
        visit_if_set(exit->started, Writer::Node, visit);
        visit_if_set(exit->finished, Writer::Node, visit);
      }
    }
  }
}

// When a stamp that was not seen to appear was made, at the latest.
WallTime estimate_stamp(const Pod& pod, Writer writer, WallTime written, WallTime now,
                        Duration clock_offset) {
  // The server may have made it before or after the step that caused the offset.
  const auto from_server = [&](WallTime time) {
    return std::min(now, time + std::max(clock_offset, 0ms));
  };
  if (writer == Writer::Server) {
    return from_server(written);
  }
  // A kubelet takes a pod on as soon as it is bound, which shows how far its clock is off.
  const WallTime bound = from_server(bound_since(pod).value_or(pod.meta.created));
  const WallTime corrected = pod.started ? bound + (written - *pod.started) : written;
  const WallTime later = written <= now ? std::max(written, corrected) : corrected;
  if (later < bound) {
    return now;
  }
  // That lead must not cut the proving time short. Older stamps stay, so their pods aren't copied.
  const bool may_be_proving = writer == Writer::Readiness &&
                              now < later + proving_time + timestamp_slack + greatest_clock_lead;
  return std::min(may_be_proving ? later + greatest_clock_lead : later, now);
}

}  // namespace

void PodTimes::observe(const Shared<Pod>& pod, const PodEvents& events, WallTime now,
                       Duration clock_offset) {
  if (pod_ && pod == seen_pod_ && events == seen_events_) {
    return;
  }
  const WallTime second = whole_seconds(now);
  const std::vector<Stamp> known = std::exchange(stamps_, {});
  const auto restate = [&](WallTime written, Writer writer) {
    const auto same = [&](const Stamp& stamp) {
      return stamp.writer == writer && stamp.written == written;
    };
    if (const auto found = std::find_if(stamps_.begin(), stamps_.end(), same);
        found != stamps_.end()) {
      return found->restated;
    }
    WallTime restated = second;
    if (const auto found = std::find_if(known.begin(), known.end(), same); found != known.end()) {
      restated = found->restated;
    } else if (!seen_pod_) {
      restated = estimate_stamp(*pod, writer, written, second, clock_offset);
    }
    stamps_.push_back({writer, written, restated});
    return restated;
  };

  bool differs = false;
  visit_pod_times(*pod, [&](WallTime time, Writer writer) {
    differs = restate(time, writer) != time || differs;
  });
  pod_ = pod;
  if (differs) {
    Pod copy = *pod;
    visit_pod_times(copy, [&](WallTime& time, Writer writer) { time = restate(time, writer); });
    pod_ = share(std::move(copy));
  }
  events_ = events;
  for (Shared<PodEvent>& event : events_) {
    const WallTime first = restate(event->first_seen, Writer::Node);
    const WallTime last = restate(event->last_seen, Writer::Node);
    if (first != event->first_seen || last != event->last_seen) {
      PodEvent copy = *event;
      copy.first_seen = first;
      copy.last_seen = last;
      event = share(std::move(copy));
    }
  }
  seen_pod_ = pod;
  seen_events_ = events;
}

void PodTimes::shift(Duration by) {
  for (Stamp& stamp : stamps_) {
    stamp.restated = whole_seconds(stamp.restated + by);
  }
  pod_.reset();
}

Shared<Pod> with_estimated_times(const Shared<Pod>& pod, WallTime now) {
  PodTimes times;
  times.observe(pod, {}, now, 0s);
  return times.pod();
}

}  // namespace stowage
