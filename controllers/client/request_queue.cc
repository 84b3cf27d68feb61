#include "controllers/client/request_queue.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "adapters/interfaces/log.h"

namespace stowage {
namespace {

constexpr int most_lost_replies = 3;
constexpr int most_throttles = 10;  // As in client-go.
constexpr Duration first_probe_delay = 100ms;
constexpr int most_probe_doublings = 4;

bool is_unreachable(const Outcome<AnyObject>& outcome) {
  const auto* error = std::get_if<ApiError>(&outcome);
  return error != nullptr && (error->type == ApiError::Type::Unreachable ||
                              error->type == ApiError::Type::Unauthorized);
}

Duration wait_asked_by(const ApiError& error) {
  return std::clamp<Duration>(error.retry_after.value_or(1s), 100ms, 1min);
}

}  // namespace

RequestQueue::RequestQueue(EventLoop& loop, ApiServer& api, std::function<bool()> may_send)
    : loop_(loop), api_(api), may_send_(std::move(may_send)) {}

void RequestQueue::submit(Flow flow, Send send, Reply<AnyObject> reply) {
  waiting_.push(flow, ++last_id_);
  requests_.emplace(last_id_, Request{std::move(flow), std::move(send), std::move(reply)});
  dispatch();
}

void RequestQueue::resume() {
  for (const Id id : waiting_.drain()) {
    loop_.post([this, id] {
      complete(id,
               ApiError{.type = ApiError::Type::Conflict, .message = "held back too long to send"});
    });
  }
}

void RequestQueue::dispatch() {
  while (!pause_ && !probing_ && may_send_()) {
    const std::optional<Id> id = waiting_.pop(limit_.to_send_at(loop_.steady_now()));
    if (!id) {
      return dispatch_again_soon();
    }
    start(*id);
  }
}

void RequestQueue::start(Id id) {
  const auto reply = [this, id](Outcome<AnyObject> outcome) {
    on_reply(id, std::move(outcome));
    dispatch();
  };
  Request& request = requests_.at(id);
  request.sent = loop_.steady_now();
  try {
    request.send(reply);
  } catch (const std::exception& error) {
    loop_.post([this, id, cause = std::string(error.what())] {
      waiting_.finish(requests_.at(id).flow);
      complete(id, ApiError{.type = ApiError::Type::ServerFault, .message = cause});
      dispatch();
    });
  }
}

// The limit also rises with time, and the requests in flight may all hang.
void RequestQueue::dispatch_again_soon() {
  constexpr Duration delay = 250ms;
  if (!next_dispatch_ && requests_.size() > waiting_.in_flight()) {
    next_dispatch_ = loop_.after(delay, [this] {
      next_dispatch_.reset();
      dispatch();
    });
  }
}

void RequestQueue::on_reply(Id id, Outcome<AnyObject> outcome) {
  const Request& request = requests_.at(id);
  waiting_.finish(request.flow);
  const auto* error = std::get_if<ApiError>(&outcome);
  const bool throttled = error != nullptr && error->type == ApiError::Type::Throttled;
  if (!throttled && !is_unreachable(outcome)) {
    limit_.note_reply(request.sent, loop_.steady_now());
    throttle_scope_.note_served(request.flow, loop_.steady_now());
    complete(id, std::move(outcome));
  } else if (request.flow.priority == RequestPriority::Events) {
    complete(id, std::move(outcome));  // An Event is not worth a second try.
  } else if (throttled) {
    on_throttled(id, *error);
  } else {
    on_lost(id, *error);
  }
}

void RequestQueue::on_throttled(Id id, ApiError error) {
  Request& request = requests_.at(id);
  if (throttle_scope_.note_throttled(request.flow, loop_.steady_now()) ==
      ThrottleScope::Who::Everyone) {
    pause_all(request, wait_asked_by(error));
  } else {
    pause_namespace(request.flow.ns, wait_asked_by(error));
  }
  if (++request.throttles < most_throttles) {
    waiting_.push(request.flow, id);
    return;
  }
  // The caller can then say why it waits, and finds out whether the write is still wanted.
  error.type = ApiError::Type::Refused;
  complete(id, std::move(error));
}

void RequestQueue::on_lost(Id id, ApiError error) {
  Request& request = requests_.at(id);
  if (++request.lost_replies >= most_lost_replies) {
    error.type = ApiError::Type::ServerFault;  // The server answers probes, so it is this request.
    complete(id, std::move(error));
    return;
  }
  if (error.retry_after) {
    pause_all(request, wait_asked_by(error));
  }
  if (!std::exchange(probing_, true)) {
    probe_server(0);
  }
  waiting_.push(request.flow, id);
}

void RequestQueue::complete(Id id, Outcome<AnyObject> outcome) {
  const auto entry = requests_.extract(id);
  const Request& request = entry.mapped();
  try {
    request.reply(std::move(outcome));
  } catch (const std::exception& error) {
    // The caller's KeyedWorker sees that its turn was dropped, and backs off from that one key.
    log::error("a reply could not be handled",
               {{"namespace", request.flow.ns}, {"cause", error.what()}});
  }
}

void RequestQueue::pause_all(const Request& throttled, Duration wait) {
  limit_.note_throttled(throttled.sent, loop_.steady_now());
  pause_ = loop_.after(wait, [this] {
    pause_.reset();
    dispatch();
  });
}

void RequestQueue::pause_namespace(const std::string& ns, Duration wait) {
  waiting_.pause(ns);
  namespace_pauses_[ns] = loop_.after(wait, [this, ns] {
    waiting_.unpause(ns);
    namespace_pauses_.erase(ns);
    dispatch();
  });
}

void RequestQueue::probe_server(int failed_probes) {
  // Any answer will do, even a refusal.
  api_.get(Kind::Namespace, {"", "default"},
           [this, failed_probes](const Outcome<AnyObject>& outcome) {
             if (is_unreachable(outcome)) {
               const Duration delay =
                   first_probe_delay * (1 << std::min(failed_probes, most_probe_doublings));
               next_probe_ =
                   loop_.after(delay, [this, failed_probes] { probe_server(failed_probes + 1); });
               return;
             }
             probing_ = false;
             if (failed_probes > 0) {
               resume();
             }
             dispatch();
           });
}

}  // namespace stowage
