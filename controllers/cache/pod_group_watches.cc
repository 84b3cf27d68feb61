#include "controllers/cache/pod_group_watches.h"

#include <algorithm>

#include "adapters/interfaces/log.h"

namespace stowage {

PodGroupWatches::PodGroupWatches(Environment& environment, ApiServer& api, Caches& caches,
                                 std::function<void()> on_change)
    : environment_(environment), api_(api), caches_(caches), on_change_(std::move(on_change)) {
  caches.subscribe<Pod>([this](const Shared<Pod>& /*before*/, const Shared<Pod>& pod) {
    const std::optional<Kind> kind = pod ? pod_group_kind_of(*pod) : std::nullopt;
    if (kind && environment_.settings.scope.includes(pod->meta.ns)) {
      start(*kind);
    }
  });
}

bool PodGroupWatches::loading() const {
  return std::ranges::any_of(reflectors_, [&](const auto& watch) {
    return !watch.second.loaded() && !failed_.contains(watch.first);
  });
}

void PodGroupWatches::start(Kind kind) {
  if (reflectors_.contains(kind)) {
    return;
  }
  // These objects are never written, so a list leaves none in doubt.
  const Reflector::Observer observer{[this](const std::vector<ObjectKey>&) { on_change_(); },
                                     std::bind_front(&PodGroupWatches::on_attempt, this, kind)};
  reflectors_
      .try_emplace(kind, environment_, api_,
                   Caches::in_scope(environment_.settings.scope, kind, "", {}), caches_.of(kind),
                   observer)
      .first->second.start();
}

void PodGroupWatches::on_attempt(Kind kind, const std::optional<ApiError>& error) {
  if (!error || error->type == ApiError::Type::Expired || !failed_.insert(kind).second) {
    return;
  }
  log::warning("cannot read PodGroups, so the pods that name one may wait",
               {{"api", names_of(kind).api_version}, {"cause", error->message}});
  on_change_();
}

}  // namespace stowage
