#include <algorithm>

#include "adapters/interfaces/log.h"
#include "controllers/pull/pull_ahead_controller.h"

namespace stowage {
namespace {

// Old pods wait for these creates, so they get a few quick tries and no long back-off.
constexpr int most_failed_creates = 3;
constexpr Duration time_between_create_tries = 1s;

std::string_view metric_label_of(PullOutcome outcome) {
  return pull_outcome_names.at(static_cast<std::size_t>(outcome));
}

}  // namespace

// Deletes go first, since they free quota and pod slots.
void PullAheadController::carry_out(const Worker::ItemPtr& item, PullPlan plan) {
  State& state = item->state;
  const SteadyTime now = context_.loop().steady_now();
  if (!plan.deletes.empty() && state.delete_retry.waiting(now)) {
    plan.deletes.clear();
    worker_.add_at(item->key, state.delete_retry.next_try());
  }
  if (!plan.creates.empty() && now < state.next_create) {
    plan.creates.clear();
    worker_.add_at(item->key, state.next_create);
  }
  if (plan.deletes.empty() && plan.creates.empty()) {
    return;
  }
  state.creating = std::ssize(plan.creates);
  const Worker::ItemPtr busy = worker_.begin(item->key);
  delete_pods(busy, plan.deletes,
              [this, busy, creates = std::move(plan.creates)] { create_pods(busy, creates); });
}

void PullAheadController::delete_pods(const Worker::ItemPtr& item,
                                      const std::vector<EndedPull>& ended,
                                      const std::function<void()>& done) {
  std::vector<Write> writes;
  writes.reserve(ended.size());
  for (const EndedPull& pull : ended) {
    writes.emplace_back(Delete{any_version_of(*pull.pod)});
  }
  const auto on_written = [this, item, ended, done](const std::vector<FailedWrite>& failures) {
    State& state = item->state;
    const WallTime now = state.clock.at(context_.loop().steady_now());
    for (const EndedPull& pull : ended) {
      if (std::ranges::none_of(failures, [&](const FailedWrite& failed) {
            return target_of(failed.write).uid == pull.pod->meta.uid;
          })) {
        context_.environment.telemetry.pull_ahead_ended(metric_label_of(pull.outcome),
                                                        now - pull.pod->meta.created);
      }
    }
    if (!failures.empty()) {
      state.delete_retry.note_failure(context_.environment, Operation::Delete,
                                      target_of(failures.front().write).key.text(),
                                      failures.front().error);
    } else if (!ended.empty()) {
      state.delete_retry = {};
    }
    done();
  };
  write_all(context_.client, RequestPriority::Pods, std::move(writes), on_written);
}

void PullAheadController::create_pods(const Worker::ItemPtr& item,
                                      const std::vector<CreatePod>& creates) {
  const auto on_written = [this, item, creates](const std::vector<FailedWrite>& failures) {
    for (const CreatePod& create : creates) {
      if (failures.empty() || context_.caches.find<Pod>(create.key)) {
        ++item->state.memory.created[create.pull->node];
      }
    }
    // A request that was held through an outage is answered with Conflict, and was never sent.
    const auto failure = std::ranges::find_if(failures, [&](const FailedWrite& failed) {
      return failed.error.type != ApiError::Type::Conflict &&
             !context_.caches.find<Pod>(target_of(failed.write).key);
    });
    if (failure == failures.end()) {
      item->state.failed_creates = 0;
      finish(*item);
    } else {
      on_create_failed(item, std::get<CreatePod>(failure->write), failure->error);
    }
  };
  if (creates.empty()) {
    finish(*item);
  } else {
    write_with_slow_start(context_.client, RequestPriority::Pods, {creates.begin(), creates.end()},
                          on_written);
  }
}

// Few namespaces set a minimum, so their LimitRanges are read only after a refusal.
void PullAheadController::on_create_failed(const Worker::ItemPtr& item, const CreatePod& create,
                                           const ApiError& error) {
  State& state = item->state;
  if (error.type != ApiError::Type::Refused && ++state.failed_creates < most_failed_creates) {
    state.next_create = context_.loop().steady_now() + time_between_create_tries;
    finish(*item);
    return;
  }
  if (error.type != ApiError::Type::Refused ||
      std::exchange(state.limits_read_for, state.memory.revision) == state.memory.revision) {
    give_up_creating(*item, create, error.message);
    return;
  }
  context_.client.list(RequestPriority::Pods, {Kind::LimitRange, create.key.ns},
                       [this, item, create, error](const Outcome<Page>& outcome) {
                         const auto* page = std::get_if<Page>(&outcome);
                         if (page == nullptr || page->objects.empty()) {
                           give_up_creating(*item, create, error.message);
                           return;
                         }
                         for (const AnyObject& range : page->objects) {
                           item->state.memory.limit_ranges.push_back(range.as<LimitRange>());
                         }
                         finish(*item);
                       });
}

// A quota may admit some pull pods. Half of those stay and take turns, so that it is not left full.
void PullAheadController::give_up_creating(Worker::Item& item, const CreatePod& create,
                                           const std::string& cause) {
  PullMemory& memory = item.state.memory;
  const std::optional<std::int64_t> before = memory.most_pods;
  const bool is_current =
      create.key.name == pull_pod_name({.name = create.owner.name, .uid = create.owner.uid},
                                       memory.revision, create.pull->node);
  if (is_current) {
    const std::int64_t existing = std::ssize(pull_pods_[item.key]) - item.state.idle;
    memory.most_pods =
        std::max<std::int64_t>(std::min(existing / 2, before.value_or(existing + 1) - 1), 0);
    context_.environment.telemetry.pull_ahead_ended(metric_label_of(PullOutcome::Refused), 0s);
  }
  if (is_current && !before) {
    log::info("a pull pod was refused", {{"pod", create.key.text()}, {"cause", cause}});
    context_.events.record({item.state.kind, {create.key.ns, create.owner.name}, create.owner.uid},
                           pull_refused_event("a pull pod was refused: " + cause));
  }
  finish(item);
}

void PullAheadController::finish(Worker::Item& item) {
  item.retry = {};
  item.state.creating = 0;
  item.dirty = true;
  worker_.finish(item);
}

}  // namespace stowage
