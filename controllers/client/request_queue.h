#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "adapters/interfaces/api_server.h"
#include "adapters/interfaces/event_loop.h"
#include "reconcilers/flow_control/concurrency_limit.h"
#include "reconcilers/flow_control/fair_queue.h"
#include "reconcilers/flow_control/throttle_scope.h"

namespace stowage {

// Sends requests to the API server in a fair order and at a pace that it can take, and waits out
// throttling and outages on the callers' behalf.
//
// A reply is never Throttled or Unreachable, but for an Event's. A request that was held through an
// outage or a loss of leadership rests on old knowledge, so it is answered with Conflict, and its
// caller decides again.
class RequestQueue {
 public:
  using Send = std::function<void(Reply<AnyObject>)>;

  // Nothing is sent while `may_send` is false; call resume() when it has turned true again.
  RequestQueue(EventLoop& loop, ApiServer& api, std::function<bool()> may_send);

  void submit(Flow flow, Send send, Reply<AnyObject> reply);
  void resume();

  [[nodiscard]] std::size_t depth(RequestPriority priority) const {
    return waiting_.depth(priority);
  }
  [[nodiscard]] std::size_t depth(const std::string& ns, RequestPriority priority) const {
    return waiting_.depth(ns, priority);
  }
  [[nodiscard]] std::size_t in_flight() const { return waiting_.in_flight(); }
  [[nodiscard]] std::size_t limit() const { return limit_.at(loop_.steady_now()); }

 private:
  using Id = FairQueue::Id;

  struct Request {
    Flow flow;
    Send send;
    Reply<AnyObject> reply;
    SteadyTime sent;
    int lost_replies = 0;
    int throttles = 0;
  };

  void dispatch();
  void start(Id id);
  void dispatch_again_soon();
  void on_reply(Id id, Outcome<AnyObject> outcome);
  void on_throttled(Id id, ApiError error);
  void on_lost(Id id, ApiError error);
  void complete(Id id, Outcome<AnyObject> outcome);
  void pause_all(const Request& throttled, Duration wait);
  void pause_namespace(const std::string& ns, Duration wait);
  void probe_server(int failed_probes);

  EventLoop& loop_;
  ApiServer& api_;
  std::function<bool()> may_send_;
  std::unordered_map<Id, Request> requests_;  // Waiting or in flight.
  Id last_id_ = 0;
  FairQueue waiting_;
  ConcurrencyLimit limit_;
  ThrottleScope throttle_scope_;
  std::unique_ptr<Timer> next_dispatch_;
  std::unique_ptr<Timer> pause_;
  std::map<std::string, std::unique_ptr<Timer>> namespace_pauses_;
  std::unique_ptr<Timer> next_probe_;
  bool probing_ = false;
};

}  // namespace stowage
