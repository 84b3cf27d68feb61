#include "controllers/cache/reflector.h"

#include <algorithm>
#include <utility>

#include "adapters/interfaces/log.h"

namespace stowage {
namespace {

constexpr Duration shortest_watch = 5min;
constexpr Duration sound_watch_age = 2s;
// The server sends a bookmark every minute. A proxy may keep a dead watch's connection open.
constexpr Duration longest_silence = 75s;
constexpr Duration first_reconnect_delay = 50ms;
constexpr int most_reconnect_doublings = 5;
constexpr Duration longest_list_slice = 5ms;
constexpr Duration relist_delay = 1s;

// Between `least` and twice that, so that instances don't move in step.
Duration jittered(Duration least, const Random& random) {
  return least + Duration(random() % static_cast<std::uint64_t>(least.count()));
}

}  // namespace

Reflector::Reflector(Environment& environment, ApiServer& api, ListOptions source,
                     ObjectCache& cache, Observer observer)
    : environment_(environment),
      api_(api),
      source_(std::move(source)),
      cache_(cache),
      observer_(std::move(observer)) {}

void Reflector::start() {
  if (std::holds_alternative<NotStarted>(state_)) {
    begin_list();
  }
}

void Reflector::request_relist() {
  if (relist_ || std::holds_alternative<NotStarted>(state_)) {
    return;
  }
  relist_ = environment_.loop.after(relist_delay, [this] {
    relist_.reset();
    // To start a long list afresh each time could keep it from ever ending.
    std::holds_alternative<Listing>(state_) ? request_relist() : begin_list();
  });
}

void Reflector::begin_list() {
  state_ = Listing{.wants_reply = std::make_shared<bool>()};
  cache_.begin_list();
  fetch_page();
}

void Reflector::fetch_page() {
  const auto& listing = std::get<Listing>(state_);
  api_.list(source_, listing.token,
            [this, wanted = std::weak_ptr(listing.wants_reply)](const Outcome<Page>& outcome) {
              if (wanted.expired()) {
                return;
              }
              if (const auto* page = std::get_if<Page>(&outcome)) {
                on_page(*page);
              } else {
                on_page_error(std::get<ApiError>(outcome));
              }
            });
}

void Reflector::on_page(const Page& page) {
  auto& listing = std::get<Listing>(state_);
  listing.token = page.next;
  ++listing.pages;
  cache_.stage_page(page.objects);
  if (page.next.empty()) {
    listing.version = page.version;
    cache_.stage_deletions();
    apply_slice();
    return;
  }
  // A first page proves little, since it may be the continue token that is refused each time.
  if (listing.pages > 1) {
    failures_ = 0;
  }
  fetch_page();
  observer_.on_attempt(std::nullopt);
  // Nobody acts on the first list before it is whole, so it can go in while more is fetched.
  if (!loaded_) {
    apply_slice();
  }
}

void Reflector::on_page_error(const ApiError& error) {
  using enum ApiError::Type;
  if (is_not_served(error)) {
    on_not_served();
    return;
  }
  if (error.type == Expired || error.type == NotFound || error.type == Refused) {
    back_off(error, std::nullopt);  // The continue token may be what is wrong.
    return;
  }
  auto& listing = std::get<Listing>(state_);
  const Duration delay = note_failure(error);
  if (error.type == Throttled || listing.pages > 0) {
    log::warning(error.type == Throttled ? "a list was throttled, and resumes at the same page"
                                         : "a list was interrupted, and resumes at the same page",
                 {{"resource", names_of(source_.kind).plural},
                  {"page", std::to_string(listing.pages + 1)},
                  {"retry_in", format_duration(delay)},
                  {"cause", error.message}});
  }
  listing.next_try = environment_.loop.after(delay, [this] { fetch_page(); });
}

void Reflector::apply_slice() {
  auto& listing = std::get<Listing>(state_);
  const SteadyTime yield_at = environment_.loop.steady_now() + longest_list_slice;
  while (cache_.apply_next_staged()) {
    if (environment_.loop.steady_now() >= yield_at) {
      listing.next_slice = environment_.loop.after(0ms, [this] { apply_slice(); });
      return;
    }
  }
  if (listing.version) {
    finish_list();
  }
}

void Reflector::finish_list() {
  const Listing listing = std::move(std::get<Listing>(state_));
  std::vector<ObjectKey> doubtful = cache_.finish_list();
  begin_watch(*listing.version);
  if (listing.pages > 1 && environment_.release_memory) {
    environment_.release_memory();
  }
  log::debug("listed", {{"resource", names_of(source_.kind).plural},
                        {"kept", std::to_string(cache_.size())}});
  report_listed(std::move(doubtful));
}

bool Reflector::is_not_served(const ApiError& error) const {
  return error.type == ApiError::Type::NotFound && names_of(source_.kind).optional;
}

// There are none, until an upgrade of the cluster or a CRD brings the API.
void Reflector::on_not_served() {
  // PodGroups are looked for only where a pod has named one, and that pod may be waiting.
  const Duration until_next_look = names_of(source_.kind).namespaced ? 5s : 30s;
  cache_.begin_list();
  cache_.stage_deletions();
  while (cache_.apply_next_staged()) {
  }
  std::vector<ObjectKey> doubtful = cache_.finish_list();
  state_ = BackingOff{environment_.loop.after(until_next_look, [this] { begin_list(); })};
  observer_.on_attempt(std::nullopt);
  report_listed(std::move(doubtful));
}

void Reflector::report_listed(std::vector<ObjectKey> doubtful) {
  if (!std::exchange(loaded_, true)) {
    observer_.on_attempt(std::nullopt);
  }
  observer_.on_listed(std::move(doubtful));
}

void Reflector::begin_watch(const ResourceVersion& from) {
  WatchHandlers handlers{
      .on_events =
          [this](const std::vector<WatchEvent>& events) {
            std::get<Watching>(state_).last_heard = environment_.loop.steady_now();
            for (const WatchEvent& event : events) {
              cache_.apply(event);
              std::get<Watching>(state_).seen = event.version;
            }
          },
      .on_end = [this](const std::optional<ApiError>& error) { on_watch_end(error); }};
  state_ =
      Watching{.seen = from,
               .watch = api_.watch(source_, from, jittered(shortest_watch, environment_.random),
                                   std::move(handlers)),
               .proven = environment_.loop.after(sound_watch_age,
                                                 [this] {
                                                   failures_ = 0;
                                                   observer_.on_attempt(std::nullopt);
                                                 }),
               .last_heard = environment_.loop.steady_now()};
  check_for_silence();
}

void Reflector::check_for_silence() {
  auto& watching = std::get<Watching>(state_);
  const Duration left = watching.last_heard + longest_silence - environment_.loop.steady_now();
  if (left > 0ms) {
    watching.silence = environment_.loop.after(left, [this] { check_for_silence(); });
  } else {
    back_off(std::nullopt, watching.seen);
  }
}

void Reflector::on_watch_end(const std::optional<ApiError>& error) {
  if (error && is_not_served(*error)) {
    return back_off(std::nullopt, std::nullopt);
  }
  // A CRD that was deleted took its objects along, and the watch may not have said so.
  const bool must_list =
      error && (error->type == ApiError::Type::Expired || error->type == ApiError::Type::NotFound);
  back_off(error, must_list ? std::nullopt : std::optional(std::get<Watching>(state_).seen));
}

// Returns how long to wait before the next try.
Duration Reflector::note_failure(const std::optional<ApiError>& error) {
  const int doublings = std::min(failures_++, most_reconnect_doublings);
  const Duration delay = jittered(first_reconnect_delay * (1 << doublings), environment_.random);
  if (!error) {
    return delay;
  }
  observer_.on_attempt(error);
  return std::max(delay, error->retry_after.value_or(0ms));
}

void Reflector::back_off(const std::optional<ApiError>& error,
                         std::optional<ResourceVersion> resume_from) {
  const Duration delay = note_failure(error);
  // Replacing the state ends the watch that may be calling, so `error` is not used after it.
  state_ = BackingOff{environment_.loop.after(
      delay, [this, from = std::move(resume_from)] { from ? begin_watch(*from) : begin_list(); })};
}

}  // namespace stowage
