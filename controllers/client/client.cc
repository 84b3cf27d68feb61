#include "controllers/client/client.h"

#include "model/ledger.h"
#include "reconcilers/clock/workload_clock.h"

namespace stowage {

WallTime Client::cluster_now() const { return cluster_time(loop_.wall_now(), api_.server_time()); }

bool is_outdated(const ApiError& error) {
  return error.type == ApiError::Type::Conflict || error.type == ApiError::Type::AlreadyExists ||
         error.type == ApiError::Type::NotFound;
}

bool Client::has_backlog(RequestPriority priority) const {
  constexpr Duration recently = 250ms;
  return loop_.steady_now() < last_created_at_ + recently &&
         queue_.depth(last_created_in_, priority) > 0;
}

Flow Client::flow_of(RequestPriority priority, const Write& write) const {
  if (const auto* create = std::get_if<CreatePod>(&write)) {
    return {create->key.ns, create->owner.uid, priority};
  }
  // A ledger serves every namespace, so it must not wait for any one's share. Among ledgers, turns
  // go by the namespace that asked last.
  if (const auto* update = std::get_if<WriteLedger>(&write);
      update != nullptr && !update->ledger->reservations.empty()) {
    return {"", update->ledger->reservations.back().pod.ns, priority};
  }
  const ObjectRef target = target_of(write);
  return flow_of(priority, target.kind, target.key);
}

// Pods without a controller share one flow, as do objects that are not in view.
Flow Client::flow_of(RequestPriority priority, Kind kind, const ObjectKey& key) const {
  const AnyObject object = caches_.of(kind).find(key);
  if (!object) {
    return {key.ns, "", priority};
  }
  const ObjectMeta& meta = object.meta();
  return {key.ns, meta.controller || kind == Kind::Pod ? meta.controller->uid : meta.uid, priority};
}

void Client::write(RequestPriority priority, Write write, Done done) {
  const ObjectRef target = target_of(write);
  const ObjectCache::Ticket ticket = caches_.of(target.kind).begin_request(target.key);
  const Shared<Write> shared = share(std::move(write));
  queue_.submit(
      flow_of(priority, *shared),
      [this, shared](Reply<AnyObject> reply) { api_.write(*shared, std::move(reply)); },
      [this, priority, shared, ticket, done = std::move(done)](const Outcome<AnyObject>& outcome) {
        on_written(priority, *shared, ticket, outcome, done);
      });
}

void Client::on_written(RequestPriority priority, const Write& write, ObjectCache::Ticket ticket,
                        const Outcome<AnyObject>& outcome, const Done& done) {
  const ObjectRef target = target_of(write);
  const auto* written = std::get_if<AnyObject>(&outcome);
  if (written != nullptr && std::holds_alternative<Delete>(write)) {
    // The reply shows an object that is gone as it last was.
    const bool lingers = *written && written->meta().deletion_requested_at;
    update_cache(target.kind, target.key, ticket, lingers ? *written : AnyObject());
  } else if (written != nullptr && *written) {
    update_cache(target.kind, target.key, ticket, *written);
  } else {
    caches_.of(target.kind).abandon_request(ticket);
  }

  if (written != nullptr && std::holds_alternative<CreatePod>(write)) {
    last_created_in_ = target.key.ns;
    last_created_at_ = loop_.steady_now();
  }

  if (written != nullptr) {
    done(std::nullopt);
  } else if (const auto& error = std::get<ApiError>(outcome);
             is_outdated(error) ||
             (error.type == ApiError::Type::ServerFault && std::holds_alternative<Delete>(write))) {
    read(priority, target.kind, target.key,
         [error, done](const Outcome<AnyObject>&) { done(error); });
  } else {
    done(error);
  }
}

void Client::read(RequestPriority priority, Kind kind, const ObjectKey& key,
                  Reply<AnyObject> reply) {
  const ObjectCache::Ticket ticket = caches_.of(kind).begin_request(key);
  queue_.submit(
      flow_of(priority, kind, key),
      [this, kind, key](Reply<AnyObject> sent) { api_.get(kind, key, std::move(sent)); },
      [this, kind, key, ticket, reply = std::move(reply)](Outcome<AnyObject> outcome) {
        if (const auto* error = std::get_if<ApiError>(&outcome);
            error != nullptr && error->type == ApiError::Type::NotFound) {
          outcome = AnyObject();
        }
        if (const auto* current = std::get_if<AnyObject>(&outcome)) {
          update_cache(kind, key, ticket, *current);
        } else {
          caches_.of(kind).abandon_request(ticket);
        }
        reply(std::move(outcome));
      });
}

void Client::list(RequestPriority priority, const ListOptions& source, Reply<Page> reply) {
  // The queue passes on only one object, so the page goes beside it.
  const auto page = std::make_shared<Page>();
  const auto send = [this, source, page](Reply<AnyObject> sent) {
    api_.list(source, "", [page, sent = std::move(sent)](Outcome<Page> outcome) {
      if (const auto* error = std::get_if<ApiError>(&outcome)) {
        return sent(*error);
      }
      *page = std::get<Page>(std::move(outcome));
      sent(AnyObject());
    });
  };
  queue_.submit({source.ns, "", priority}, send,
                [page, reply = std::move(reply)](const Outcome<AnyObject>& outcome) {
                  const auto* error = std::get_if<ApiError>(&outcome);
                  reply(error != nullptr ? Outcome<Page>(*error) : std::move(*page));
                });
}

void Client::refresh(Kind kind, const ObjectKey& key) {
  read(RequestPriority::Pods, kind, key, [this, kind, key](const Outcome<AnyObject>& outcome) {
    constexpr Duration pause = 2s;
    const auto* error = std::get_if<ApiError>(&outcome);
    if (error != nullptr && is_outdated(*error)) {
      refresh(kind, key);  // It was held back and never sent.
    } else if (error != nullptr) {
      next_refreshes_[{kind, key}] = loop_.after(pause, [this, kind, key] {
        refresh(kind, key);
        next_refreshes_.erase({kind, key});
      });
    }
  });
}

void Client::update_cache(Kind kind, const ObjectKey& key, ObjectCache::Ticket ticket,
                          const AnyObject& current) {
  if (caches_.of(kind).finish_request(ticket, current)) {
    refresh(kind, key);
  }
}

}  // namespace stowage
