#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "adapters/interfaces/event_loop.h"
#include "model/write.h"

namespace stowage {

// Bounds the creates that the workloads of one kind have under way, since each takes memory until
// it is answered. Workloads that get none are called back in the order in which they asked.
class CreateBudget {
 public:
  static constexpr std::size_t most_in_all = 4096;
  // A namespace may have so many beyond that, so that no other's slow webhook can hold it up.
  static constexpr std::size_t kept_for_each_namespace = 64;

  struct Grant {
    std::size_t wanted = 0;
    std::size_t creates = 0;
    std::shared_ptr<void> hold;  // They count as under way until this and its copies are gone.
  };

  CreateBudget(EventLoop& loop, std::function<void(const ObjectKey&)> on_turn)
      : loop_(loop), on_turn_(std::move(on_turn)) {}

  // Drops the creates of pods that it doesn't grant. If that is all of them, `on_turn` is called
  // when it may grant some.
  [[nodiscard]] Grant limit(const ObjectKey& workload, std::vector<Write>& writes);
  void forget(const ObjectKey& workload);

 private:
  struct Usage {
    std::size_t in_all = 0;
    std::map<std::string, std::size_t> by_namespace;

    // `in_turn` is false for a workload that others are ahead of.
    std::size_t add(const std::string& ns, std::size_t wanted, bool in_turn);
  };
  struct Waiter {
    ObjectKey workload;
    std::size_t wanted = 0;
  };

  [[nodiscard]] Grant take(const ObjectKey& workload, std::size_t wanted);
  void call_waiters_soon();
  void call_waiters();

  EventLoop& loop_;
  std::function<void(const ObjectKey&)> on_turn_;
  std::shared_ptr<Usage> usage_ = std::make_shared<Usage>();  // A grant may outlive this.
  std::list<Waiter> waiters_;
  std::map<ObjectKey, std::list<Waiter>::iterator> places_;
  std::set<ObjectKey> called_;
  std::unique_ptr<Timer> next_call_;
};

}  // namespace stowage
