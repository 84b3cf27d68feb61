// The half of StockController that carries a result out.
#include <algorithm>

#include "adapters/interfaces/log.h"
#include "controllers/stock/stock_controller.h"

namespace stowage {
namespace {

// The API server drops an Event after an hour, and for some kinds that is the only sign of trouble.
constexpr Duration time_to_repeat_event = 30min;

bool is_annotation(const Write& write) {
  return std::holds_alternative<WriteHealthAnnotation>(write);
}

Operation stock_operation_of(const Write& write) {
  if (std::holds_alternative<Delete>(write)) {
    return Operation::Delete;
  }
  return std::holds_alternative<SetStockCondition>(write) ? Operation::Status : Operation::Patch;
}

}  // namespace

void StockController::carry_out(Run run) {
  Worker::Item& item = *run.item;
  const Retry& annotations = item.state.annotation_retry;
  if (annotations.waiting(context_.loop().steady_now())) {
    std::erase_if(run.result.writes,
                  [](const StockWrite& wanted) { return is_annotation(wanted.write); });
    worker_.add_at(item.key, annotations.next_try());
  }
  run.item = worker_.begin(item.key);
  if (limit_writes(run.result.writes, &StockWrite::write)) {
    item.dirty = true;
  }
  confirm_evidence(std::make_shared<Run>(std::move(run)), 0);
}

// What a read finds goes into the cache, so the next run decides on that.
void StockController::confirm_evidence(const std::shared_ptr<Run>& run, std::size_t confirmed) {
  if (confirmed == run->result.evidence.size()) {
    write_record(run);
    return;
  }
  const ObjectRef& seen = run->result.evidence[confirmed];
  context_.client.read(RequestPriority::Pods, seen.kind, seen.key,
                       [this, run, confirmed](const Outcome<AnyObject>& outcome) {
                         const auto* live = std::get_if<AnyObject>(&outcome);
                         if (live == nullptr) {
                           finish(*run->item, {{SetStockCondition{}, std::get<ApiError>(outcome)}});
                         } else if (*live && live->meta().resource_version ==
                                                 run->result.evidence[confirmed].version) {
                           confirm_evidence(run, confirmed + 1);
                         } else {
                           run->item->dirty = true;
                           finish(*run->item, {});
                         }
                       });
}

void StockController::write_record(const std::shared_ptr<Run>& run) {
  std::vector<Write> writes;
  if (run->result.record) {
    writes.push_back(*run->result.record);
  }
  write_all(context_.client, RequestPriority::Pods, std::move(writes),
            [this, run](const std::vector<FailedWrite>& failures) {
              failures.empty() ? write_rest(run) : finish(*run->item, failures);
            });
}

void StockController::write_rest(const std::shared_ptr<Run>& run) {
  announce_overdue_pod(*run);
  for (const NodeFailureReport& report : run->result.node_failures) {
    observer_.on_node_failure(report);
  }
  std::vector<Write> writes;
  writes.reserve(run->result.writes.size());
  for (const StockWrite& wanted : run->result.writes) {
    writes.push_back(wanted.write);
  }
  write_all(context_.client, RequestPriority::Pods, std::move(writes),
            [this, run](const std::vector<FailedWrite>& failures) {
              for (const StockWrite& wanted : run->result.writes) {
                const auto is_this_write = [&](const FailedWrite& failure) {
                  return target_of(failure.write) == target_of(wanted.write);
                };
                if (wanted.event && std::none_of(failures.begin(), failures.end(), is_this_write)) {
                  publish(*run, *wanted.event);
                }
              }
              finish(*run->item, failures);
            });
}

void StockController::announce_overdue_pod(const Run& run) {
  if (!run.result.overdue) {
    return;
  }
  const SteadyTime now = context_.loop().steady_now();
  const auto [entry, is_new] =
      run.item->state.announced.try_emplace(run.result.overdue->stage, now);
  if (is_new || now >= entry->second + time_to_repeat_event) {
    entry->second = now;
    publish(run, overdue_event(*run.result.overdue));
  }
  worker_.add_at(run.item->key, entry->second + time_to_repeat_event);
}

void StockController::publish(const Run& run, const Event& event) {
  log::write(event.event_type == EventType::Warning ? log::Level::Warning : log::Level::Info,
             event.message,
             {{"kind", names_of(run.about.kind).kind},
              {"name", run.about.key.text()},
              {"reason", event.reason}});
  context_.events.record(run.about, event, run.about_controller);
}

void StockController::finish(Worker::Item& item, const std::vector<FailedWrite>& failures) {
  for (const bool annotations : {false, true}) {
    Retry& retry = annotations ? item.state.annotation_retry : item.retry;
    const FailedWrite* worst = nullptr;
    for (const FailedWrite& failure : failures) {
      if (is_annotation(failure.write) == annotations &&
          (worst == nullptr || !is_outdated(failure.error))) {
        worst = &failure;
      }
    }
    if (worst != nullptr) {
      retry.note_failure(context_.environment, stock_operation_of(worst->write),
                         target_of(worst->write).key.text(), worst->error);
      item.dirty = true;
    } else if (!retry.waiting(context_.loop().steady_now())) {
      retry = {};
    }
  }
  worker_.finish(item);
}

}  // namespace stowage
