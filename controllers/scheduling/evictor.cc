#include "controllers/scheduling/evictor.h"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/interfaces/log.h"
#include "controllers/exception_events.h"
#include "reconcilers/scheduling/writes.h"
#include "reconcilers/write_limit.h"

namespace stowage {

Evictor::Evictor(Context& context, std::function<void()> on_stuck)
    : context_(context),
      on_stuck_(std::move(on_stuck)),
      worker_(context.environment, std::bind_front(&Evictor::evict_for, this),
              record_on_pod(context)) {}

void Evictor::set_preemption(const Unschedulable& preemptor) {
  const Uid& uid = preemptor.pod->meta.uid;
  if (!preemptor.preemption || preemptor.preemption->victims.empty()) {
    return forget(uid);
  }
  const Worker::ItemPtr item = worker_.item(uid);
  if (item->state.preemption.node != preemptor.preemption->node) {
    item->retry = {};
  }
  item->state.preemption = *preemptor.preemption;
  worker_.add(uid);
}

void Evictor::evict_for(const Uid& preemptor) {
  const Worker::ItemPtr item = worker_.find(preemptor);
  const Shared<Pod> pod = context_.caches.pod(preemptor);
  if (!item || !pod || pod->bound() || !context_.in_charge_of(*pod)) {
    return;
  }
  const std::vector<Shared<Pod>> victims = next_victims(item->state.preemption);
  if (victims.empty()) {
    return;
  }
  write_in_stages(context_.client, RequestPriority::Pods,
                  preempt(victims, context_.loop().wall_now()),
                  [this, busy = worker_.begin(preemptor), pod,
                   victims](const std::vector<FailedWrite>& failures) {
                    on_written(*busy, *pod, victims, failures);
                  });
}

std::vector<Shared<Pod>> Evictor::next_victims(const Preemption& preemption) const {
  std::vector<Shared<Pod>> victims;
  for (const Shared<Pod>& chosen : preemption.victims) {
    const Shared<Pod> victim = context_.caches.pod(chosen->meta.uid);
    if (!victim || !victim->active()) {
      continue;
    }
    if (refused_.contains(victim->meta.uid)) {
      return {victim};  // If it is refused again, the others would go for nothing.
    }
    if (victims.size() < max_writes_per_step) {
      victims.push_back(victim);
    }
  }
  return victims;
}

void Evictor::on_written(Worker::Item& item, const Pod& preemptor,
                         const std::vector<Shared<Pod>>& victims,
                         const std::vector<FailedWrite>& failures) {
  for (const Shared<Pod>& victim : victims) {
    const auto failure = std::find_if(failures.begin(), failures.end(), [&](const auto& failed) {
      return target_of(failed.write).uid == victim->meta.uid;
    });
    if (failure == failures.end()) {
      record_event(preemptor, *victim);
    } else {
      note_failure(item, *victim, failure->error);
    }
  }
  item.dirty = true;
  worker_.finish(item);
}

void Evictor::record_event(const Pod& preemptor, const Pod& victim) {
  log::info("preempting", {{"victim", victim.meta.key().text()},
                           {"for", preemptor.meta.key().text()},
                           {"node", victim.node}});
  // By UID, as the victim's owner may not be allowed to know the other's name.
  context_.events.record(any_version_of(victim), {EventType::Normal, "Preempted",
                                                  fmt::format("Preempted by pod {} on node {}",
                                                              preemptor.meta.uid, victim.node)});
}

// Only a server that answers says anything about the victim: in an outage, no other could be
// deleted either.
void Evictor::note_failure(Worker::Item& item, const Pod& victim, const ApiError& error) {
  constexpr int most_refusals = 3;
  item.retry.note_failure(context_.environment, Operation::Delete, victim.meta.key().text(), error);
  const bool answered =
      error.type == ApiError::Type::Refused || error.type == ApiError::Type::ServerFault;
  const Shared<Pod> current = context_.caches.pod(victim.meta.uid);
  if (!answered || !current || !current->active()) {
    return;
  }
  std::erase_if(refused_, [&](const Uid& pod) { return !context_.caches.pod(pod); });
  refused_.insert(victim.meta.uid);
  if (++item.state.refused_deletes[victim.meta.uid] >= most_refusals) {
    item.state.preemption.victims.clear();  // Without this one, the others would go for nothing.
    context_.cluster.mark_stuck(*current);
    on_stuck_();
  }
}

}  // namespace stowage
