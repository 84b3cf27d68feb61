#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "adapters/interfaces/telemetry.h"
#include "model/admission.h"
#include "model/gauges.h"

namespace stowage {

// Stowage's metrics, through prometheus-cpp. Safe to use from any thread.
class Prometheus final : public Telemetry {
 public:
  explicit Prometheus(std::string_view version);
  ~Prometheus() override;

  void pod_bound(Duration since_creation) override;
  void stage_ended(std::string_view stage, Duration spent) override;
  void rollout_ended(std::string_view outcome) override;
  void pull_ahead_ended(std::string_view outcome, Duration spent) override;
  void repack_move_ended(std::string_view outcome) override;
  void nacked(Operation operation) override;
  void followed_up(Operation operation) override;
  void ledger_conflict() override;
  void api_request(std::string_view verb, int code);
  void expect_webhook_requests();  // Exports the webhook's counters from zero.
  void webhook_request(AdmissionResult result, std::chrono::nanoseconds spent);

  // The text format: the counters so far, and `gauges` as gauges.
  [[nodiscard]] std::string render(const Gauges& gauges) const;

 private:
  struct Counters;
  std::unique_ptr<Counters> counters_;
};

}  // namespace stowage
