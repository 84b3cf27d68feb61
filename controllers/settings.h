#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/lease.h"
#include "model/repack.h"
#include "model/workload.h"
#include "reconcilers/ledger/node_faults.h"
#include "reconcilers/pods/pod_sample.h"
#include "reconcilers/retry_policy.h"

namespace stowage {

// The namespaces whose workloads this instance reconciles, and whose pods it binds.
struct NamespaceScope {
  std::string only;  // Empty: all.
  std::vector<std::string> excluded;

  [[nodiscard]] bool includes(const std::string& ns) const {
    return (only.empty() || ns == only) &&
           std::find(excluded.begin(), excluded.end(), ns) == excluded.end();
  }
};

struct ElectionSettings {
  ObjectKey lease;
  std::string identity;
  Duration lease_duration = 15s;
  Labels labels;  // Put on the Lease with every write.
};

// The flags of `stowage run` that the controllers go by.
struct Settings {
  NamespaceScope scope;
  HealthLimits health;
  BackPressure back_pressure;
  FaultPolicy faults;
  Strategy placement_strategy = Strategy::Pack;
  bool bind_volumes = true;
  SamplePolicy sampling;  // No flag sets it.
  bool pull_ahead = true;
  std::int32_t max_pulls_ahead = 100;
  RepackMode repack = RepackMode::Off;
  Duration repack_delay = 5min;
  std::vector<std::string> scheduler_names;  // Beside `stowage`.
  bool serves_webhook = true;                // Only the plugin reads this, from the Lease.
  std::string webhook_name = "stowage";      // Of the MutatingWebhookConfiguration.
  std::optional<ElectionSettings> election;  // Empty without leader election.
};

// The leader keeps its flags in annotations of its Lease, so that the plugin can go by them.
void publish(const Settings& settings, Lease& lease);
// Empty unless the Lease is held, and its holder has published them.
[[nodiscard]] std::optional<Settings> published_on(const Lease& lease);

}  // namespace stowage
