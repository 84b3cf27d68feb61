#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "controllers/cache/caches.h"
#include "controllers/client/request_queue.h"

namespace stowage {

// Sends the controllers' writes and live reads. Each result is in the caches before its caller
// hears of it.
class Client {
 public:
  using Done = std::function<void(const std::optional<ApiError>&)>;

  Client(EventLoop& loop, ApiServer& api, RequestQueue& queue, Caches& caches)
      : loop_(loop), api_(api), queue_(queue), caches_(caches) {}

  // After a conflict, or a delete whose outcome is unknown, the target is read again first, so that
  // the next decision is on fresh state.
  void write(RequestPriority priority, Write write, Done done);

  // An object that does not exist is no error: the reply is nothing.
  void read(RequestPriority priority, Kind kind, const ObjectKey& key, Reply<AnyObject> reply);
  // The first page of a kind that is not cached.
  void list(RequestPriority priority, const ListOptions& source, Reply<Page> reply);
  // Reads until there is an answer: till then, the cache hides what the watch says of that key.
  void refresh(Kind kind, const ObjectKey& key);

  // By the API server's clock, which all instances share.
  [[nodiscard]] WallTime cluster_now() const;

  // Whether pods are being created now, in a namespace that has more such requests waiting. Those
  // that wait behind a slow webhook are not about to bring any pods, and don't count.
  [[nodiscard]] bool has_backlog(RequestPriority priority) const;

 private:
  [[nodiscard]] Flow flow_of(RequestPriority priority, const Write& write) const;
  [[nodiscard]] Flow flow_of(RequestPriority priority, Kind kind, const ObjectKey& key) const;
  void on_written(RequestPriority priority, const Write& write, ObjectCache::Ticket ticket,
                  const Outcome<AnyObject>& outcome, const Done& done);
  void update_cache(Kind kind, const ObjectKey& key, ObjectCache::Ticket ticket,
                    const AnyObject& current);

  EventLoop& loop_;
  ApiServer& api_;
  RequestQueue& queue_;
  Caches& caches_;
  std::map<std::pair<Kind, ObjectKey>, std::unique_ptr<Timer>> next_refreshes_;
  std::string last_created_in_;  // The namespace of the last pod that was created.
  SteadyTime last_created_at_;
};

// Whether the write met newer state than it was decided on. That is no failure.
[[nodiscard]] bool is_outdated(const ApiError& error);

}  // namespace stowage
