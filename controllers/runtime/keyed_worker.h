#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "controllers/runtime/retry.h"
#include "controllers/runtime/work_queue.h"

namespace stowage {

// A work queue for handlers that start requests. It never runs the handler for a key whose
// requests are in flight or that is backing off; it runs it once that is over.
template <class State = std::monostate>
class KeyedWorker {
 public:
  // What is remembered of one key. A callback may keep it after the key has been forgotten.
  struct Item {
    std::string key;
    State state{};
    Retry retry;
    bool busy = false;
    bool dirty = false;  // The key was added while it was busy.
    std::uint64_t turns = 0;
  };
  using ItemPtr = std::shared_ptr<Item>;

  // It starts inactive.
  KeyedWorker(Environment& environment, WorkQueue::Handler handler,
              WorkQueue::OnException on_exception = {})
      : environment_(environment),
        on_exception_(on_exception),
        loop_(environment.loop),
        handler_(std::move(handler)),
        queue_(
            environment, [this](const std::string& key) { handle(key); }, std::move(on_exception)) {
  }
  KeyedWorker(const KeyedWorker&) = delete;
  KeyedWorker& operator=(const KeyedWorker&) = delete;

  // Every key that is remembered is handled again when it turns active.
  void set_active(bool active) {
    queue_.set_open(active);
    for (const auto& [key, known] : items_) {
      queue_.add(key);
    }
  }
  [[nodiscard]] bool active() const { return queue_.open(); }
  [[nodiscard]] std::size_t depth() const { return queue_.size(); }

  void add(const std::string& key) { queue_.add(key); }
  void add_at(const std::string& key, SteadyTime time) { queue_.add_at(key, time); }
  void add_after(const std::string& key, Duration delay) { queue_.add_after(key, delay); }
  void forget_timer(const std::string& key) { queue_.forget_timer(key); }

  // Remembers the key from now on, if it is new.
  [[nodiscard]] ItemPtr item(const std::string& key) {
    ItemPtr& known = items_[key];
    if (!known) {
      known = std::make_shared<Item>(Item{.key = key});
    }
    return known;
  }
  // Null if the key is not remembered.
  [[nodiscard]] ItemPtr find(const std::string& key) const {
    const auto found = items_.find(key);
    return found == items_.end() ? nullptr : found->second;
  }
  [[nodiscard]] const std::map<std::string, ItemPtr>& items() const { return items_; }
  void forget(const std::string& key) { items_.erase(key); }

  [[nodiscard]] bool is_busy(const std::string& key) const {
    const ItemPtr known = find(key);
    return known && known->busy;
  }
  // Call this before the first request, and `finish` after the last reply. The callbacks must
  // keep the result until then: if it is dropped before, one of them has thrown, and the key backs
  // off and is handled again.
  [[nodiscard]] ItemPtr begin(const std::string& key) {
    ItemPtr known = item(key);
    known->busy = true;
    const auto on_dropped = [self = std::weak_ptr(self_), known, turn = ++known->turns](Item*) {
      if (const auto alive = self.lock(); alive && known->busy && known->turns == turn) {
        (*alive)->fail_soon(known, turn);
      }
    };
    return {known.get(), on_dropped};
  }
  void finish(Item& known) {
    known.busy = false;
    if (std::exchange(known.dirty, false)) {
      queue_.add(known.key);
    }
  }

 private:
  void handle(const std::string& key) {
    const ItemPtr known = find(key);
    if (known && known->busy) {
      known->dirty = true;
    } else if (known && known->retry.waiting(loop_.steady_now())) {
      queue_.add_at(key, known->retry.next_try());
    } else {
      run_handler(key);
    }
  }

  void run_handler(const std::string& key) {
    try {
      handler_(key);
    } catch (...) {
      // The reply that would have ended its turn may never come.
      if (const ItemPtr known = find(key)) {
        known->busy = false;
      }
      throw;
    }
  }

  // Not at once, since it is called from a destructor.
  void fail_soon(const ItemPtr& known, std::uint64_t turn) {
    loop_.post([this, self = std::weak_ptr(self_), known, turn] {
      if (self.expired() || !known->busy || known->turns != turn) {
        return;
      }
      known->busy = false;
      known->dirty = false;
      if (active()) {
        // Its handler has returned, so the queue has forgotten any earlier failure.
        known->retry.note_failure(environment_, Operation::Reconcile, known->key,
                                  {.type = ApiError::Type::ServerFault, .message = lost_reply});
        queue_.add(known->key);
        if (on_exception_) {
          on_exception_(known->key, lost_reply);
        }
      }
    });
  }

  static constexpr const char* lost_reply = "a reply could not be handled; the log has the cause";

  Environment& environment_;
  WorkQueue::OnException on_exception_;
  EventLoop& loop_;
  WorkQueue::Handler handler_;
  WorkQueue queue_;
  std::map<std::string, ItemPtr> items_;
  std::shared_ptr<KeyedWorker*> self_ =
      std::make_shared<KeyedWorker*>(this);  // Callbacks may outlive it.
};

}  // namespace stowage
