#pragma once

#include <cstddef>
#include <optional>

#include "model/time.h"

namespace stowage {

// Decides how many requests may be in flight to the API server.
//
// The limit grows while replies take little longer than the round trip, so that a distant server is
// kept as busy as a near one. Beyond that, more requests would only queue in the server, and each
// takes a connection with its handshake. The limit halves when the server sheds load, and then
// recovers by one a second.
class ConcurrencyLimit {
 public:
  static constexpr std::size_t base = 16;  // For a server that is no distance away.
  static constexpr std::size_t most = 128;

  [[nodiscard]] std::size_t at(SteadyTime now) const;
  // What to send by. It is the limit, but for a moment every few seconds it is much lower, so that
  // the round trip is measured without the queue that these very requests make in the server.
  [[nodiscard]] std::size_t to_send_at(SteadyTime now) const;

  void note_reply(SteadyTime sent, SteadyTime now);
  void note_throttled(SteadyTime sent, SteadyTime now);

 private:
  struct Cut {
    std::size_t limit = 0;
    SteadyTime at;
  };

  struct Measurement {
    SteadyTime begun;
    std::size_t samples = 0;
    Duration quickest = Duration::max();
  };

  void measure(Measurement& measurement, SteadyTime sent, SteadyTime now);

  // The quickest of the last measurement, or any quicker reply since.
  Duration round_trip_ = Duration::max();
  std::size_t window_ = base;
  std::optional<Measurement> measurement_;
  SteadyTime measure_from_;
  std::optional<Cut> cut_;
};

}  // namespace stowage
