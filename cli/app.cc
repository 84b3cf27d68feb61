#include "cli/app.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "adapters/interfaces/log.h"
#include "cli/plugin/command_line.h"
#include "cli/release_finalizers.h"
#include "cli/run.h"
#include "cli/version.h"
#include "model/text.h"

namespace stowage {
namespace {

constexpr int usage_exit_code = 2;

struct LogOptions {
  std::string level = "info";
  std::string format = "text";
};

const std::map<std::string, log::Level>& log_levels() {
  static const std::map<std::string, log::Level> levels{{"debug", log::Level::Debug},
                                                        {"info", log::Level::Info},
                                                        {"warn", log::Level::Warning},
                                                        {"warning", log::Level::Warning},
                                                        {"error", log::Level::Error}};
  return levels;
}

void add_duration_flag(CLI::App& app, const std::string& name, Duration& value, Duration least,
                       const std::string& help) {
  const auto assign = [name, least, &value](const std::string& text) {
    const std::optional<Duration> parsed = parse_duration(text);
    if (!parsed) {
      throw CLI::ValidationError(name,
                                 in_quotes(text) + " is not a duration such as 30s, 5m or 1h30m");
    }
    if (*parsed < least) {
      throw CLI::ValidationError(name, "must be at least " + format_duration(least));
    }
    value = *parsed;
  };
  app.add_option_function<std::string>(name, assign, help)
      ->type_name("DURATION")
      ->default_str(format_duration(value));
}

template <class Count>
void add_count_flag(CLI::App& app, const std::string& name, Count& value, std::int64_t most,
                    const std::string& help) {
  const auto assign = [name, most, &value](const std::string& text) {
    const std::int64_t parsed = parse_integer(text).value_or(0);
    if (parsed < 1 || parsed > most) {
      throw CLI::ValidationError(
          name, fmt::format("{} is not a number from 1 to {}", in_quotes(text), most));
    }
    value = static_cast<Count>(parsed);
  };
  app.add_option_function<std::string>(name, assign, help)
      ->type_name("N")
      ->default_str(std::to_string(value));
}

std::string validate_namespace_name(const std::string& name) {
  const bool valid =
      !name.empty() && name.size() <= 63 &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  return valid ? "" : in_quotes(name) + " is not the name of a namespace";
}

std::string validate_scheduler_name(const std::string& name) {
  if (name == "default-scheduler") {
    return "default-scheduler must stay kube-scheduler's, for the pods that Stowage can't place";
  }
  const bool valid =
      !name.empty() && name.size() <= 253 &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos;
  return valid ? "" : in_quotes(name) + " is not a schedulerName";
}

void add_common_flags(CLI::App& app, RunOptions& options, LogOptions& logging) {
  const bool as_kubectl = options.access.precedence == Precedence::Kubectl;
  app.option_defaults()->group("Cluster")->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option(
         "--kubeconfig", options.access.kubeconfig,
         as_kubectl
             ? "Kubeconfig file; else $KUBECONFIG, ~/.kube/config, the pod's service account"
             : "Kubeconfig file; else $KUBECONFIG, the pod's service account, ~/.kube/config")
      ->type_name("FILE");
  app.add_option("--context", options.access.context, "Context in the kubeconfig")
      ->type_name("NAME");
  auto* only =
      app.add_option("-n,--namespace", options.settings.scope.only, "Manage this namespace alone")
          ->type_name("NS")
          ->check(validate_namespace_name);
  app.add_option("--exclude-namespace", options.settings.scope.excluded,
                 "Leave this namespace to another instance; repeatable")
      ->type_name("NS")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(validate_namespace_name)
      ->excludes(only);

  app.option_defaults()->group("Logging");
  app.add_option("--log-level", logging.level, "Least level to log")
      ->check(CLI::IsMember(log_levels()))
      ->capture_default_str();
  app.add_option("--log-format", logging.format, "key=value lines, or JSON")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
}

void add_instance_flags(CLI::App& app, RunOptions& options) {
  app.option_defaults()->group("Instance");
  app.add_option("--listen", options.listen, "Address of /healthz, /readyz and /metrics")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_flag("--serve-metrics", options.serve_metrics,
               "Serve /metrics beside the health checks; on unless =false");
  app.add_flag("--bind-volumes", options.settings.bind_volumes,
               "Match waiting claims to volumes that exist; on unless =false");
  app.add_option("--scheduler-name", options.settings.scheduler_names,
                 "Place the pods of this schedulerName too; repeatable")
      ->type_name("NAME")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(validate_scheduler_name);
  add_duration_flag(app, "--startup-timeout", options.startup_timeout, 0ms,
                    "Exit if the cluster still can't be read after this; 0: never");
  app.add_flag("--leader-elect", options.leader_elect,
               "Act only while holding the Lease; on unless =false");
  app.add_option("--leader-elect-namespace", options.election.lease.ns,
                 "Namespace of the Lease; else --namespace, else the instance's own")
      ->type_name("NS")
      ->check(validate_namespace_name);
  app.add_option("--lease-name", options.election.lease.name, "Name of the Lease")
      ->type_name("NAME")
      ->capture_default_str();
  add_duration_flag(app, "--lease-duration", options.election.lease_duration, 1s,
                    "How long a standby waits for a silent leader");
}

void add_webhook_flags(CLI::App& app, RunOptions& options) {
  app.option_defaults()->group("Webhook, for namespaces labelled stowage.dev/enabled=true");
  auto* listen = app.add_option("--webhook-listen", options.webhook_listen,
                                "Address of /mutate, over TLS; no webhook unless set")
                     ->type_name("HOST:PORT");
  app.add_option("--webhook-name", options.settings.webhook_name,
                 "Name of the MutatingWebhookConfiguration")
      ->type_name("NAME")
      ->needs(listen)
      ->capture_default_str();
}

void add_policy_flags(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Defaults for workloads that don't set their own");
  const auto assign_strategy = [&settings](const std::string& text) {
    const std::optional<Strategy> strategy = parse_strategy(text);
    if (!strategy) {
      throw CLI::ValidationError("--placement-strategy",
                                 in_quotes(text) + " is not Pack or Spread");
    }
    settings.placement_strategy = *strategy;
  };
  app.add_option_function<std::string>("--placement-strategy", assign_strategy,
                                       "Use the fewest nodes, or take the emptiest")
      ->type_name("Pack|Spread")
      ->default_str(std::string(name_of(settings.placement_strategy)));
  HealthLimits& health = settings.health;
  add_duration_flag(app, "--healthy-deadline", health.healthy_deadline, 1ms,
                    "Time for a started pod to become available");
  add_duration_flag(app, "--image-pull-deadline", health.image_pull_deadline, 1ms,
                    "Time for a pod to fetch its images");
  add_duration_flag(app, "--image-error-grace", health.image_error_grace, 0ms,
                    "Time that a pull may keep failing");

  app.option_defaults()->group("Pulling ahead");
  app.add_flag("--pull-ahead", settings.pull_ahead,
               "Pull a rollout's images before its old pods stop; on unless =false");
  add_count_flag(app, "--max-pulls-ahead", settings.max_pulls_ahead, 5000,
                 "Pull pods that may be pulling at one time in the cluster");

  app.option_defaults()->group("Repacking");
  const auto assign_repack = [&settings](const std::string& text) {
    const std::optional<RepackMode> mode = parse_repack_mode(text);
    if (!mode) {
      throw CLI::ValidationError("--repack",
                                 in_quotes(text) + " is not off, unblock or consolidate");
    }
    settings.repack = *mode;
  };
  app.add_option_function<std::string>("--repack", assign_repack,
                                       "off; unblock waiting pods; or consolidate nodes as well")
      ->type_name("MODE")
      ->default_str(std::string(name_of(settings.repack)));
  add_duration_flag(app, "--repack-delay", settings.repack_delay, 0ms,
                    "Time that a pod must wait, or a node be unchanged, first");

  app.option_defaults()->group("Faulty nodes");
  add_count_flag(app, "--fault-threshold", settings.faults.threshold, 50,
                 "Failed pods of one revision that make a node faulty for it");
  add_count_flag(app, "--fault-workloads", settings.faults.workloads, 20,
                 "Workloads with rejected or moved pods that make it faulty for all");
  add_duration_flag(app, "--fault-window", settings.faults.window, 1s, "How long a failure counts");

  app.option_defaults()->group("Back-pressure");
  BackPressure& retries = settings.back_pressure;
  add_duration_flag(app, "--nack-initial-delay", retries.nack_initial_delay, 1ms,
                    "Wait after a first failure");
  add_duration_flag(app, "--nack-subsequent-delay", retries.nack_subsequent_delay, 1ms,
                    "Wait after a later one, times the failures before it");
  add_count_flag(app, "--delivery-limit", retries.delivery_limit, 1000,
                 "Failures in a row before a follow-up");
  add_duration_flag(app, "--follow-up-baseline", retries.follow_up_baseline, 1ms,
                    "Least wait for a follow-up");
  add_duration_flag(app, "--follow-up-range", retries.follow_up_range, 0ms,
                    "Most that is added to that, at random");
}

// The operator's commands report failure in the log, where their other output is.
int run_logged(const LogOptions& logging, const std::function<int()>& command) {
  log::configure(log_levels().at(logging.level),
                 logging.format == "json" ? log::Format::Json : log::Format::Text);
  std::signal(SIGPIPE, SIG_IGN);  // NOLINT(cert-err33-c): it can't fail for this signal.
  try {
    return command();
  } catch (const std::runtime_error& error) {
    log::error(error.what());
    return 1;
  }
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  CLI::App app(
      "Stowage runs Deployments and Jobs on Kubernetes, with its own bin-packing scheduler.",
      "stowage");
  app.set_version_flag("--version", fmt::format("stowage {}", version()));
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(40);

  int exit_code = 0;
  add_plugin_commands(app, exit_code);

  RunOptions options;
  LogOptions logging;
  CLI::App& run = *app.add_subcommand("run", "Run the operator")->group("Operator");
  add_common_flags(run, options, logging);
  add_instance_flags(run, options);
  add_webhook_flags(run, options);
  add_policy_flags(run, options.settings);
  run.callback([&] { exit_code = run_logged(logging, [&] { return run_operator(options); }); });

  CLI::App& release =
      *app.add_subcommand("release-finalizers",
                          "After uninstalling, release Jobs' pods and hand back waiting ones")
           ->group("Operator");
  RunOptions target{.access = {.precedence = Precedence::Kubectl}};
  add_common_flags(release, target, logging);
  ReleaseOptions releasing;
  release.option_defaults()->group("Releasing");
  release.add_flag("--dry-run", releasing.dry_run,
                   "Change nothing; exit 1 if a pod could not be released or handed back");
  release.add_flag("--force", releasing.force,
                   "Release uncounted pods too, whose work may then run again, and exit 0");
  release.callback([&] {
    exit_code = run_logged(logging, [&] {
      return release_finalizers(target.access, target.settings.scope, releasing);
    });
  });

  try {
    app.parse(arguments_to_parse(app, {argv, argv + argc}));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_exit_code;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return usage_exit_code;
  }
  return exit_code;
}

}  // namespace stowage
