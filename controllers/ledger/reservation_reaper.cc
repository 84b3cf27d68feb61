#include "controllers/ledger/reservation_reaper.h"

#include <algorithm>

#include "controllers/exception_events.h"
#include "controllers/scheduling/volume_progress.h"
#include "reconcilers/ledger/accounting.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {
namespace {

constexpr Duration check_delay = 500ms;  // Time for the pod watch to catch up with the ledger's.
// In a burst, thousands of binds wait for their turns. One that fails asks for a check itself.
constexpr Duration check_delay_in_progress = 4s;
constexpr Duration longest_unbound = 10s;
constexpr Duration longest_provisioning = 10min;

std::pair<std::string, Uid> group_or_controller_of(const Pod& pod) {
  return {pod.meta.ns, declares_group(pod) ? pod_group_id_of(pod) : pod.meta.controller->uid};
}

}  // namespace

ReservationReaper::ReservationReaper(Context& context, ReservationCache& reservations,
                                     std::function<bool(const Pod&)> is_in_progress,
                                     std::function<void(const Uid&)> on_done)
    : context_(context),
      reservations_(reservations),
      is_in_progress_(std::move(is_in_progress)),
      on_done_(std::move(on_done)),
      worker_(context.environment, std::bind_front(&ReservationReaper::check, this),
              record_on_pod(context)) {
  context.caches.subscribe<Pod>([this](const Shared<Pod>& before, const Shared<Pod>& after) {
    if (before && after && !before->bound() && after->bound()) {
      note_progress(*after, context_.loop().steady_now());
    }
  });
}

void ReservationReaper::enqueue(const Uid& pod) {
  if (!awaits_bind(pod)) {
    return;
  }
  worker_.add_after(pod, check_delay);
  if (const Shared<Pod> cached = context_.caches.pod(pod)) {
    note_progress(*cached, reservations_.of(pod).back().seen);
  }
}

void ReservationReaper::note_progress(const Pod& pod, SteadyTime time) {
  const SteadyTime now = context_.loop().steady_now();
  if (now >= next_pruning_) {
    std::erase_if(last_progress_,
                  [&](const auto& entry) { return now - entry.second >= longest_unbound; });
    next_pruning_ = now + longest_unbound;
  }
  SteadyTime& last = last_progress_[group_or_controller_of(pod)];
  last = std::max(last, time);
}

bool ReservationReaper::awaits_bind(const Uid& pod) const {
  const Shared<Pod> cached = context_.caches.pod(pod);
  return !reservations_.of(pod).empty() && !(cached && cached->bound());
}

void ReservationReaper::check(const Uid& pod) {
  if (!awaits_bind(pod)) {
    return worker_.forget(pod);
  }
  const std::vector<LiveReservation>& live = reservations_.of(pod);
  const Shared<Pod> cached = context_.caches.pod(pod);
  if (cached && is_in_progress_(*cached)) {
    note_progress(*cached, live.back().seen);
    return worker_.add_after(pod, check_delay_in_progress);
  }
  enqueue(pod);
  if (!cached || std::ranges::any_of(live, [&](const LiveReservation& one) {
        return cached->meta.resource_version != one.reservation.version;
      })) {
    return verify(pod);
  }
  if (is_abandoned(*cached, live.front())) {
    fence(pod);
  }
}

// No timeout frees what a live instance is still working on, however slow the server is.
bool ReservationReaper::is_abandoned(const Pod& pod, const LiveReservation& oldest) const {
  if (context_.sidecars != nullptr && context_.sidecars->has_sidecar(pod.meta.ns)) {
    return false;  // The sidecar frees its own.
  }
  const SteadyTime now = context_.loop().steady_now();
  // A gang waits for its last member, and another instance's pod for those that are ahead of it.
  const auto progress = last_progress_.find(group_or_controller_of(pod));
  if ((!context_.in_charge_of(pod) || find_group_id(pod, context_.lister())) &&
      progress != last_progress_.end() && now - progress->second < longest_unbound) {
    return false;
  }
  const bool provisioning =
      volume_progress(context_.caches, pod, oldest.node) == VolumeProgress::Underway;
  return now - oldest.seen >= (provisioning ? longest_provisioning : longest_unbound);
}

void ReservationReaper::fence(const Uid& pod) {
  const std::vector<LiveReservation>& live = reservations_.of(pod);
  if (live.empty() || is_busy(pod)) {
    return;
  }
  const Reservation& latest = live.back().reservation;
  context_.client.write(RequestPriority::Binds, fence_reservation(latest.pod, pod, latest.version),
                        [this, item = worker_.begin(pod)](const std::optional<ApiError>& error) {
                          const bool failed = error && !is_outdated(*error);
                          finish(*item, failed ? error : std::nullopt);
                          if (!failed) {
                            verify(item->key);
                          }
                        });
}

void ReservationReaper::verify(const Uid& pod) {
  // A copy, since the read proves nothing about reservations that are seen after it is sent.
  const std::vector<LiveReservation> live = reservations_.of(pod);
  if (live.empty() || is_busy(pod)) {
    return;
  }
  const ObjectKey key = live.front().reservation.pod;
  context_.client.read(
      RequestPriority::Binds, Kind::Pod, key,
      [this, item = worker_.begin(pod), key, live](const Outcome<AnyObject>& outcome) {
        const auto* found = std::get_if<AnyObject>(&outcome);
        if (found == nullptr) {
          return finish(*item, std::get<ApiError>(outcome));
        }
        for (const LiveReservation& one : live) {
          if (one.reservation.pod == key &&
              live_pod_proves_dead(one.reservation, one.node, found->as<Pod>().get())) {
            reservations_.mark_dead(one.node, one.reservation);
          }
        }
        finish(*item, std::nullopt);
      });
}

void ReservationReaper::finish(KeyedWorker<>::Item& item, const std::optional<ApiError>& error) {
  if (error) {
    item.retry.note_failure(context_.environment, Operation::Patch,
                            "the reservation of pod " + item.key, *error);
  }
  item.dirty = false;  // The next check waits for the watch, as every check does.
  worker_.finish(item);
  worker_.add_after(item.key, check_delay);
  on_done_(item.key);
}

}  // namespace stowage
