#include "reconcilers/flow_control/concurrency_limit.h"

#include <algorithm>

namespace stowage {
namespace {

// Enough to keep up 2,000 requests a second, whatever the distance.
constexpr std::size_t requests_per_millisecond = 2;
constexpr std::size_t growth_per_prompt_reply = 3;
constexpr std::size_t samples_per_measurement = 8;
constexpr std::size_t limit_while_measuring = 4;
constexpr Duration measurement_lifetime = 5s;
// A reply that takes longer was held up by a webhook or a queue, and more requests would not help.
constexpr Duration longest_round_trip = 1s;

}  // namespace

std::size_t ConcurrencyLimit::at(SteadyTime now) const {
  return cut_ ? std::min(window_, cut_->limit + static_cast<std::size_t>((now - cut_->at) / 1s))
              : window_;
}

std::size_t ConcurrencyLimit::to_send_at(SteadyTime now) const {
  const bool measuring = measurement_ && now < measurement_->begun + longest_round_trip;
  return measuring ? std::min(at(now), limit_while_measuring) : at(now);
}

void ConcurrencyLimit::note_reply(SteadyTime sent, SteadyTime now) {
  const Duration taken = now - sent;
  round_trip_ = std::min(round_trip_, taken);
  if (measurement_) {
    measure(*measurement_, sent, now);
  } else if (now >= measure_from_ && taken <= longest_round_trip) {
    measurement_ = Measurement{now};
  } else if (taken <= std::min(2 * round_trip_, longest_round_trip)) {
    window_ += growth_per_prompt_reply;
  } else {
    --window_;
  }
  const auto distance = static_cast<std::size_t>(round_trip_ / 1ms);
  window_ = std::clamp(window_, base, std::min(base + requests_per_millisecond * distance, most));
}

// Only a request that was sent under the low limit may show that the round trip has grown. Any
// other may have waited behind our own, and a higher limit would then make the next one wait
// longer.
void ConcurrencyLimit::measure(Measurement& measurement, SteadyTime sent, SteadyTime now) {
  const bool is_over = sent >= measurement.begun + longest_round_trip;
  if (sent >= measurement.begun && !is_over) {
    measurement.quickest = std::min(measurement.quickest, now - sent);
    ++measurement.samples;
  }
  if (is_over || measurement.samples == samples_per_measurement) {
    if (measurement.quickest <= longest_round_trip) {
      round_trip_ = measurement.quickest;
    }
    measure_from_ = now + measurement_lifetime;
    measurement_.reset();
  }
}

void ConcurrencyLimit::note_throttled(SteadyTime sent, SteadyTime now) {
  // Requests that were in flight together count as one refusal.
  if (!cut_ || sent > cut_->at) {
    cut_ = Cut{std::max<std::size_t>(at(now) / 2, 1), now};
  }
}

}  // namespace stowage
