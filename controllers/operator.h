#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "adapters/interfaces/api_server.h"
#include "controllers/runtime/environment.h"
#include "reconcilers/gauges.h"

namespace stowage {

// One instance of Stowage. Its caches are always kept warm; it acts once they are loaded and for
// as long as it leads. Stop the loop before destroying it.
class Operator {
 public:
  // `lease_api` is used for the Lease alone. `server` names the API server in the log.
  Operator(Environment environment, ApiServer& api, ApiServer& lease_api, std::string server);
  ~Operator();

  void start();
  // Stops writing, waits for what is in flight, and hands over the Lease.
  void stop(const std::function<void()>& done);

  [[nodiscard]] bool ready() const;     // The caches are loaded.
  [[nodiscard]] bool troubled() const;  // The log has said why it can't list or watch something.
  // Empty while the caches are loaded, every watch works and the webhook is trusted.
  [[nodiscard]] std::optional<std::string> why_unready() const;
  [[nodiscard]] MetricsInput metrics_input() const;
  // Only `blocked` of the above, and `pods` if any is blocked. It is empty on a standby.
  [[nodiscard]] MetricsInput blocked_pods() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace stowage
