#include "controllers/client/scheduler_names.h"

#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {

void SchedulerNames::rename_in(AnyObject& object) const {
  if (const Shared<Pod> pod = object.as<Pod>()) {
    object = AnyObject(with_own_scheduler_name(pod, names_));
  }
}

Reply<AnyObject> SchedulerNames::renaming(Reply<AnyObject> reply) const {
  return [this, reply = std::move(reply)](Outcome<AnyObject> outcome) {
    if (auto* object = std::get_if<AnyObject>(&outcome)) {
      rename_in(*object);
    }
    reply(std::move(outcome));
  };
}

void SchedulerNames::list(const ListOptions& source, const std::string& page_token,
                          Reply<Page> reply) {
  api_.list(source, page_token, [this, reply = std::move(reply)](Outcome<Page> outcome) {
    if (auto* page = std::get_if<Page>(&outcome)) {
      for (AnyObject& object : page->objects) {
        rename_in(object);
      }
    }
    reply(std::move(outcome));
  });
}

void SchedulerNames::get(Kind kind, const ObjectKey& key, Reply<AnyObject> reply) {
  api_.get(kind, key, renaming(std::move(reply)));
}

std::unique_ptr<Watch> SchedulerNames::watch(const ListOptions& source, const ResourceVersion& from,
                                             Duration timeout, WatchHandlers handlers) {
  handlers.on_events = [this,
                        next = std::move(handlers.on_events)](std::vector<WatchEvent> events) {
    for (WatchEvent& event : events) {
      rename_in(event.object);
    }
    next(std::move(events));
  };
  return api_.watch(source, from, timeout, std::move(handlers));
}

void SchedulerNames::write(const Write& write, Reply<AnyObject> reply) {
  api_.write(write, renaming(std::move(reply)));
}

}  // namespace stowage
