#include "controllers/workload/create_budget.h"

#include <algorithm>

namespace stowage {

std::size_t CreateBudget::Usage::add(const std::string& ns, std::size_t wanted, bool in_turn) {
  std::size_t& own = by_namespace[ns];
  std::size_t granted = wanted;
  if (!in_turn || in_all >= most_in_all) {
    granted = own < kept_for_each_namespace ? std::min(wanted, kept_for_each_namespace) : 0;
  }
  own += granted;
  in_all += granted;
  return granted;
}

CreateBudget::Grant CreateBudget::limit(const ObjectKey& workload, std::vector<Write>& writes) {
  const auto is_create = [](const Write& write) {
    return std::holds_alternative<CreatePod>(write);
  };
  Grant grant = take(workload, static_cast<std::size_t>(std::ranges::count_if(writes, is_create)));
  std::size_t seen = 0;
  std::erase_if(writes,
                [&](const Write& write) { return is_create(write) && ++seen > grant.creates; });
  writes.shrink_to_fit();
  return grant;
}

CreateBudget::Grant CreateBudget::take(const ObjectKey& workload, std::size_t wanted) {
  const bool in_turn = waiters_.empty() || called_.contains(workload);
  // What is kept for a namespace goes to those of its workloads that asked first.
  const auto neighbour = places_.lower_bound({workload.ns, ""});
  const bool yields = !in_turn && neighbour != places_.end() && neighbour->first.ns == workload.ns;
  const std::size_t granted = wanted > 0 && !yields ? usage_->add(workload.ns, wanted, in_turn) : 0;
  if (wanted > 0 && granted == 0) {
    if (!places_.contains(workload)) {
      // One that was called and found the room taken keeps its turn.
      const auto place = called_.erase(workload) > 0 ? waiters_.begin() : waiters_.end();
      places_.emplace(workload, waiters_.insert(place, {workload, wanted}));
    }
    call_waiters_soon();
    return {wanted};
  }
  forget(workload);
  if (granted == 0) {
    return {};
  }
  const auto release = [usage = usage_, ns = workload.ns, granted](void* /*nothing*/) {
    usage->in_all -= granted;
    usage->by_namespace[ns] -= granted;
    if (usage->by_namespace[ns] == 0) {
      usage->by_namespace.erase(ns);
    }
  };
  return {wanted, granted, {nullptr, release}};
}

void CreateBudget::forget(const ObjectKey& workload) {
  called_.erase(workload);
  if (const auto place = places_.extract(workload)) {
    waiters_.erase(place.mapped());
  }
}

// By the clock and not at each release, since a workload that is called may want nothing any more.
void CreateBudget::call_waiters_soon() {
  constexpr Duration delay = 100ms;
  if (!next_call_ && !waiters_.empty()) {
    next_call_ = loop_.after(delay, [this] { call_waiters(); });
  }
}

void CreateBudget::call_waiters() {
  next_call_.reset();
  Usage expected = *usage_;
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    if (expected.add(waiter->workload.ns, waiter->wanted, true) == 0) {
      ++waiter;
      continue;
    }
    const ObjectKey workload = waiter->workload;
    ++waiter;
    forget(workload);
    called_.insert(workload);
    on_turn_(workload);
  }
  call_waiters_soon();
}

}  // namespace stowage
