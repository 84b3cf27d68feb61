#include "cli/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <random>

#include "adapters/codec/pull_pod.h"
#include "adapters/heap.h"
#include "adapters/interfaces/log.h"
#include "adapters/metrics/prometheus.h"
#include "adapters/metrics/status_server.h"
#include "adapters/rest_api_server.h"
#include "adapters/webhook/admission_server.h"
#include "cli/version.h"
#include "controllers/operator.h"
#include "controllers/runtime/asio_loop.h"
#include "model/text.h"

namespace stowage {
namespace {

constexpr Duration shutdown_timeout = 3s;

Random seeded_random() {
  std::random_device device;
  std::seed_seq seed{device(), device(), device(), device()};
  return [engine = std::make_shared<std::mt19937_64>(seed)] { return (*engine)(); };
}

ElectionSettings make_election_settings(const RunOptions& options, const ClusterAccess& access,
                                        const Random& random) {
  ElectionSettings election = options.election;
  if (election.lease.ns.empty()) {
    const std::string& only = options.settings.scope.only;
    election.lease.ns = only.empty() ? access.default_namespace : only;
  }
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  election.identity = fmt::format("{}_{}", host.data(), name_fragment(random(), 8));
  return election;
}

StatusServer::Render route_status_request(const std::string& path, const Operator& instance,
                                          const Prometheus& metrics) {
  if (path == "/metrics") {
    return [&metrics, snapshot = share(instance.metrics_input())] {
      return StatusPage{200, metrics.render(compute_gauges(*snapshot)),
                        "text/plain; version=0.0.4; charset=utf-8"};
    };
  }
  StatusPage page{404, "the pages are /healthz, /readyz and /metrics\n"};
  if (path == "/healthz" || path == "/readyz") {
    const std::optional<std::string> cause =
        path == "/readyz" ? instance.why_unready() : std::nullopt;
    page = cause ? StatusPage{503, *cause + '\n'} : StatusPage{200, "ok\n"};
  }
  return [page] { return page; };
}

}  // namespace

int run_operator(RunOptions options) {
  configure_heap();
  AsioLoop loop;
  const ClusterAccess access = load_cluster_access(options.access);
  const Random random = seeded_random();
  if (options.leader_elect) {
    options.settings.election = make_election_settings(options, access, random);
  }
  Prometheus metrics(version());
  const RequestObserver count_request = std::bind_front(&Prometheus::api_request, &metrics);
  const auto api = connect_api_server(access, loop, count_request);
  const auto lease_api = connect_api_server(access, loop, count_request);
  std::unique_ptr<AdmissionServer> webhook;
  options.settings.serves_webhook = !options.webhook_listen.empty();
  if (options.settings.serves_webhook) {
    metrics.expect_webhook_requests();
    webhook = std::make_unique<AdmissionServer>(
        options.webhook_listen, std::bind_front(&Prometheus::webhook_request, &metrics));
    log::info("serving the webhook", {{"port", std::to_string(webhook->port())}});
  }
  Operator instance({loop, metrics, random, options.settings, release_free_memory, webhook.get(),
                     nullptr, preview_pod},
                    *api, *lease_api, access.server);
  const StatusServer server(options.listen, loop, [&](const std::string& path) {
    if (path == "/metrics" && !options.serve_metrics) {
      return StatusServer::Render([] {
        return StatusPage{404, "metrics are turned off by --serve-metrics=false\n"};
      });
    }
    return route_status_request(path, instance, metrics);
  });
  log::info(
      "starting",
      {{"version", version()}, {"server", access.server}, {"port", std::to_string(server.port())}});

  int exit_code = 0;
  std::unique_ptr<Timer> deadline;
  if (options.startup_timeout > 0ms) {
    deadline = loop.after(options.startup_timeout, [&] {
      if (!instance.ready() && instance.troubled()) {  // A large cluster may just be slow to load.
        exit_code = 1;
        loop.stop();
      }
    });
  }
  loop.on_stop_signal([&] {
    log::info("stopping");
    deadline = loop.after(shutdown_timeout, [&] { loop.stop(); });
    instance.stop([&] { loop.stop(); });
  });
  instance.start();
  loop.run();
  return exit_code;
}

}  // namespace stowage
