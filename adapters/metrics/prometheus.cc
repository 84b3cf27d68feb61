#include "adapters/metrics/prometheus.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "model/quantity.h"

namespace stowage {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using Buckets = prometheus::Histogram::BucketBoundaries;
using CounterFamily = prometheus::Family<prometheus::Counter>;
using LabelList = std::vector<ClientMetric::Label>;

double as_seconds(Duration duration) {
  return std::chrono::duration<double>(std::max(duration, 0ms)).count();
}

MetricFamily gauge_family(std::string name, std::string help) {
  return {std::move(name), std::move(help), prometheus::MetricType::Gauge, {}};
}

template <class Number>
void add_gauge(MetricFamily& family, LabelList labels, Number value) {
  ClientMetric& metric = family.metric.emplace_back();
  metric.label = std::move(labels);
  metric.gauge.value = static_cast<double>(value);
}

LabelList with_labels(LabelList labels, const LabelList& more) {
  labels.insert(labels.end(), more.begin(), more.end());
  return labels;
}

void add_blocked(std::vector<MetricFamily>& families, const Gauges& gauges) {
  MetricFamily demand =
      gauge_family("stowage_blocked_demand",
                   "Requests of the pods that fit nowhere now, in cores, bytes or units.");
  MetricFamily pods =
      gauge_family("stowage_blocked_pods", "Pods that fit nowhere now, by cause and remedy.");
  for (const auto& [workload, blocked] : gauges.blocked) {
    const LabelList labels{
        {"namespace", workload.ns}, {"kind", workload.kind}, {"name", workload.name}};
    for (const auto& [name, amount] : blocked.demand) {
      add_gauge(demand, with_labels(labels, {{"resource", name}}), in_base_units(name, amount));
    }
    for (const auto& [why, count] : blocked.pods) {
      add_gauge(pods,
                with_labels(labels, {{"cause", std::string(why.first)},
                                     {"remedy", std::string(why.second)}}),
                count);
    }
  }
  families.insert(families.end(), {std::move(demand), std::move(pods)});
}

void add_blocked_groups(std::vector<MetricFamily>& families, const Gauges& gauges) {
  MetricFamily demand = gauge_family("stowage_blocked_group_demand",
                                     "Requests of the waiting members of a pod group.");
  MetricFamily pods =
      gauge_family("stowage_blocked_group_pods",
                   "The members that a waiting pod group needs, and those that fit.");
  for (const auto& [group, blocked] : gauges.blocked_groups) {
    const LabelList labels{{"namespace", group.ns},
                           {"kind", group.kind},
                           {"name", group.name},
                           {"closest_domain", blocked.closest_domain}};
    for (const auto& [name, amount] : blocked.demand) {
      add_gauge(demand, with_labels(labels, {{"resource", name}}), in_base_units(name, amount));
    }
    add_gauge(pods, with_labels(labels, {{"type", "needed"}}), blocked.needed);
    add_gauge(pods, with_labels(labels, {{"type", "fitting"}}), blocked.fitting);
  }
  families.insert(families.end(), {std::move(demand), std::move(pods)});
}

void add_workloads(std::vector<MetricFamily>& families,
                   const std::vector<Gauges::WorkloadStatus>& workloads, MetricFamily pods,
                   MetricFamily state) {
  for (const Gauges::WorkloadStatus& workload : workloads) {
    const LabelList labels{{"namespace", workload.ns}, {"name", workload.name}};
    for (const auto& [type, count] : workload.pods) {
      add_gauge(pods, with_labels(labels, {{"type", std::string(type)}}), count);
    }
    add_gauge(state, with_labels(labels, {{"state", std::string(workload.state)}}), 1);
  }
  families.push_back(std::move(pods));
  families.push_back(std::move(state));
}

void add_nodes(std::vector<MetricFamily>& families, const Gauges& gauges) {
  MetricFamily allocatable =
      gauge_family("stowage_node_allocatable", "A node's room, in cores, bytes or units.");
  MetricFamily allocated =
      gauge_family("stowage_node_allocated", "Requests of the unfinished pods bound to a node.");
  MetricFamily faulty = gauge_family(
      "stowage_node_faulty",
      "1 if a node is faulty for all pods, or the number of revisions that it is faulty for.");
  for (const auto& [node, use] : gauges.nodes) {
    Resources named = use.allocatable;
    named.raise_to(use.allocated);
    for (const auto& [name, amount] : named) {
      const LabelList labels{{"node", node}, {"resource", name}};
      add_gauge(allocatable, labels, in_base_units(name, use.allocatable[name]));
      add_gauge(allocated, labels, in_base_units(name, use.allocated[name]));
    }
  }
  for (const auto& [node, faults] : gauges.faults) {
    if (faults.for_all) {
      add_gauge(faulty, {{"node", node}, {"scope", "node"}}, 1);
    }
    if (faults.revisions > 0) {
      add_gauge(faulty, {{"node", node}, {"scope", "revision"}}, faults.revisions);
    }
  }
  families.push_back(std::move(allocatable));
  families.push_back(std::move(allocated));
  families.push_back(std::move(faulty));
}

void add_instance(std::vector<MetricFamily>& families, const Gauges& gauges) {
  MetricFamily leader = gauge_family("stowage_leader", "1 if this instance is the one that acts.");
  add_gauge(leader, {}, gauges.leader ? 1 : 0);
  MetricFamily depth = gauge_family("stowage_queue_depth", "Items that wait in an internal queue.");
  for (const auto& [queue, count] : gauges.queue_depths) {
    add_gauge(depth, {{"queue", std::string(queue)}}, count);
  }
  families.insert(families.end(), {std::move(leader), std::move(depth)});
}

void add_load(std::vector<MetricFamily>& families, const InstanceLoad& load) {
  add_gauge(
      families.emplace_back(gauge_family(
          "stowage_api_requests_in_flight",
          "Requests that await the API server's reply, other than lists, watches and Leases.")),
      {}, load.requests_in_flight);
  add_gauge(families.emplace_back(
                gauge_family("stowage_api_requests_limit",
                             "How many requests in flight are shared out among namespaces now.")),
            {}, load.requests_limit);
  add_gauge(families.emplace_back(
                gauge_family("stowage_loop_longest_turn_seconds",
                             "The longest task of the event loop since the process began.")),
            {}, as_seconds(load.longest_turn));
  MetricFamily& cached = families.emplace_back(
      gauge_family("stowage_cached_objects", "Objects held in memory, by kind."));
  for (const auto& [kind, count] : load.cached_objects) {
    add_gauge(cached, {{"kind", std::string(kind)}}, count);
  }
}

void add_webhook(std::vector<MetricFamily>& families, const Gauges::Webhook& webhook) {
  MetricFamily trusted = gauge_family(
      "stowage_webhook_trusted", "1 if this instance's certificate is in the webhook's caBundle.");
  add_gauge(trusted, {}, webhook.trusted ? 1 : 0);
  MetricFamily bypassed{"stowage_webhook_bypassed_pods_total",
                        "Pods of a labelled namespace that went to kube-scheduler, not to Stowage.",
                        prometheus::MetricType::Counter,
                        {}};
  for (const auto& [ns, count] : webhook.bypassed_pods) {
    ClientMetric& metric = bypassed.metric.emplace_back();
    metric.label = {{"namespace", ns}};
    metric.counter.value = static_cast<double>(count);
  }
  families.insert(families.end(), {std::move(trusted), std::move(bypassed)});
}

}  // namespace

struct Prometheus::Counters {
  CounterFamily& counter(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  prometheus::Family<prometheus::Histogram>& histogram(const std::string& name,
                                                       const std::string& help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  prometheus::Histogram& binds =
      histogram("stowage_pod_bind_seconds",
                "Time from a pod's creation, a whole second, to its bind.")
          .Add({}, Buckets{1, 2, 5, 10, 30, 60, 300, 1800, 7200});
  prometheus::Family<prometheus::Histogram>& stages =
      histogram("stowage_pod_stage_seconds", "Time that a pod spent in a stage on its way up.");
  CounterFamily& rollouts = counter("stowage_rollouts_total", "Rollouts, by outcome.");
  CounterFamily& pulls =
      counter("stowage_pulls_ahead_total", "Pulls ahead that have ended, by outcome.");
  prometheus::Histogram& pull_times =
      histogram("stowage_pull_ahead_seconds",
                "Time from a pull pod's creation until its node had the images.")
          .Add({}, Buckets{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800});
  CounterFamily& moves =
      counter("stowage_repack_moves_total", "Moves of running pods that have ended, by outcome.");
  CounterFamily& nacks =
      counter("stowage_nacks_total", "Operations that failed, to be tried again.");
  CounterFamily& follow_ups =
      counter("stowage_follow_ups_total", "Operations that reached the delivery limit.");
  prometheus::Counter& conflicts =
      counter("stowage_ledger_conflicts_total", "Ledger updates that met a newer version.").Add({});
  CounterFamily& requests =
      counter("stowage_api_requests_total", "Requests to the API server; code 0 is no reply.");
  CounterFamily& admissions =
      counter("stowage_webhook_requests_total", "Requests that the webhook answered, by result.");
  prometheus::Family<prometheus::Histogram>& admission_times =
      histogram("stowage_webhook_request_seconds",
                "Time from the headers of a request to the webhook until its answer.");
};

Prometheus::Prometheus(std::string_view version) : counters_(std::make_unique<Counters>()) {
  prometheus::BuildGauge()
      .Name("stowage_build_info")
      .Help("Always 1; the label is the version.")
      .Register(counters_->registry)
      .Add({{"version", std::string(version)}})
      .Set(1);
  // Exported from zero, so that the first increase shows in a rate.
  for (const std::string_view operation : operation_names) {
    counters_->nacks.Add({{"operation", std::string(operation)}});
    counters_->follow_ups.Add({{"operation", std::string(operation)}});
  }
  for (const std::string_view outcome : pull_outcome_names) {
    counters_->pulls.Add({{"outcome", std::string(outcome)}});
  }
  for (const std::string_view outcome : repack_outcome_names) {
    counters_->moves.Add({{"outcome", std::string(outcome)}});
  }
  for (const std::string_view outcome : rollout_outcome_names) {
    counters_->rollouts.Add({{"outcome", std::string(outcome)}});
  }
}

Prometheus::~Prometheus() = default;

void Prometheus::pod_bound(Duration since_creation) {
  counters_->binds.Observe(as_seconds(since_creation));
}

void Prometheus::stage_ended(std::string_view stage, Duration spent) {
  counters_->stages
      .Add({{"stage", std::string(stage)}},
           Buckets{0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800})
      .Observe(as_seconds(spent));
}

void Prometheus::rollout_ended(std::string_view outcome) {
  counters_->rollouts.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Prometheus::pull_ahead_ended(std::string_view outcome, Duration spent) {
  counters_->pulls.Add({{"outcome", std::string(outcome)}}).Increment();
  if (outcome == pull_outcome_names.front()) {
    counters_->pull_times.Observe(as_seconds(spent));
  }
}

void Prometheus::repack_move_ended(std::string_view outcome) {
  counters_->moves.Add({{"outcome", std::string(outcome)}}).Increment();
}

void Prometheus::nacked(Operation operation) {
  counters_->nacks.Add({{"operation", std::string(name_of(operation))}}).Increment();
}

void Prometheus::followed_up(Operation operation) {
  counters_->follow_ups.Add({{"operation", std::string(name_of(operation))}}).Increment();
}

void Prometheus::ledger_conflict() { counters_->conflicts.Increment(); }

void Prometheus::api_request(std::string_view verb, int code) {
  counters_->requests.Add({{"verb", std::string(verb)}, {"code", std::to_string(code)}})
      .Increment();
}

void Prometheus::expect_webhook_requests() {
  for (const std::string_view result : admission_result_names) {
    counters_->admissions.Add({{"result", std::string(result)}});
  }
}

void Prometheus::webhook_request(AdmissionResult result, std::chrono::nanoseconds spent) {
  counters_->admissions.Add({{"result", std::string(name_of(result))}}).Increment();
  counters_->admission_times.Add({}, Buckets{0.0001, 0.00025, 0.0005, 0.001, 0.005, 0.025, 0.1, 1})
      .Observe(std::chrono::duration<double>(spent).count());
}

std::string Prometheus::render(const Gauges& gauges) const {
  std::vector<MetricFamily> families = counters_->registry.Collect();
  add_instance(families, gauges);
  add_load(families, gauges.load);
  if (gauges.webhook) {
    add_webhook(families, *gauges.webhook);
  }
  add_workloads(
      families, gauges.deployments,
      gauge_family("stowage_deployment_replicas", "A Deployment's pods, by type."),
      gauge_family("stowage_deployment_state", "1 for the state that a Deployment is in."));
  add_workloads(families, gauges.jobs, gauge_family("stowage_job_pods", "A Job's pods, by type."),
                gauge_family("stowage_job_state", "1 for the state that a Job is in."));
  add_blocked(families, gauges);
  add_blocked_groups(families, gauges);
  add_nodes(families, gauges);
  if (gauges.freeable_nodes) {
    add_gauge(families.emplace_back(
                  gauge_family("stowage_repack_freeable_nodes",
                               "Nodes that moves could empty, as the last search for them found.")),
              {}, *gauges.freeable_nodes);
  }
  std::erase_if(families, [](const MetricFamily& family) { return family.metric.empty(); });
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace stowage
