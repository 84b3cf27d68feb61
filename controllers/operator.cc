#include "controllers/operator.h"

#include <algorithm>
#include <list>

#include "adapters/interfaces/log.h"
#include "controllers/cache/cluster_cache_sync.h"
#include "controllers/cache/event_filter.h"
#include "controllers/cache/pod_group_watches.h"
#include "controllers/cache/watch_error_log.h"
#include "controllers/client/scheduler_names.h"
#include "controllers/pull/pull_ahead_controller.h"
#include "controllers/repack/repack_controller.h"
#include "controllers/runtime/leader_elector.h"
#include "controllers/scheduling/scheduler_controller.h"
#include "controllers/stock/stock_controller.h"
#include "controllers/stock/stock_watches.h"
#include "controllers/webhook/admission_controller.h"
#include "controllers/webhook/ca_bundle_controller.h"
#include "controllers/workload/orphan_finalizer_controller.h"
#include "controllers/workload/stage_metrics.h"
#include "controllers/workload/workload_controller.h"
#include "reconcilers/sidecar_lease.h"

namespace stowage {

// Owns the caches and the controllers, and wires them together.
class Operator::Parts {
 public:
  Parts(Environment environment, ApiServer& server_api, ApiServer& lease_api, std::string server)
      : environment_(std::move(environment)),
        names_(server_api, environment_.settings.scheduler_names),
        api_(environment_.settings.scheduler_names.empty() ? server_api : names_),
        watch_errors_(std::move(server)),
        requests_(environment_.loop, api_, [this] { return may_act(); }),
        client_(environment_.loop, api_, requests_, caches_),
        events_(environment_, api_, requests_),
        sidecars_(watch_for_sidecars(api_)),
        stock_watches_(
            environment_, api_, caches_,
            {[this] { on_stock_watches_changed(); }, std::bind_front(&Client::refresh, &client_)}),
        group_watches_(environment_, api_, caches_, [this] { update_activity(); }),
        context_{environment_,    caches_,         client_, events_, cluster_,
                 sidecars_.get(), &stock_watches_, &pulls_, &repack_},
        cluster_sync_(context_),
        scheduler_(context_),
        deployments_(context_,
                     std::bind_front(&SchedulerController::report_node_failure, &scheduler_)),
        jobs_(context_, std::bind_front(&SchedulerController::report_node_failure, &scheduler_)),
        stock_(context_, {std::bind_front(&SchedulerController::report_node_failure, &scheduler_),
                          std::bind_front(&SchedulerController::requeue_pods_of, &scheduler_)}),
        pulls_(context_, std::bind_front(&WorkloadController<Deployment>::enqueue, &deployments_)),
        repack_(context_,
                {[this] { return scheduler_.blocked(); },
                 std::bind_front(&SchedulerController::schedule_soon, &scheduler_),
                 std::bind_front(&WorkloadController<Deployment>::enqueue, &deployments_)}),
        orphan_finalizers_(context_),
        stages_(context_) {
    for (const ListOptions& source : Caches::sources(environment_.settings.scope)) {
      reflectors_.emplace_back(
          environment_, api_, source, caches_.of(source.kind),
          Reflector::Observer{
              std::bind_front(&Parts::on_listed, this, source.kind),
              std::bind_front(&WatchErrorLog::note_needed, &watch_errors_, source.kind)});
    }
    if (std::optional<ElectionSettings> settings = environment_.settings.election) {
      if (const std::string& only = environment_.settings.scope.only; !only.empty()) {
        settings->labels.set(sidecar_lease_label, only);
      }
      election_ = std::make_unique<LeaderElector>(
          environment_, lease_api, *settings,
          LeaderElector::Observer{
              [this] { update_activity(); },
              std::bind_front(&WatchErrorLog::note, &watch_errors_, Kind::Lease),
              [this] { on_leader_changed(); }});
    }
    if (WebhookServer* webhook = environment_.webhook) {
      admission_.emplace(context_, *webhook, [this] { return find_leader(); });
      ca_bundle_.emplace(
          environment_, api_, *webhook,
          std::bind_front(&WatchErrorLog::note, &watch_errors_, Kind::WebhookConfiguration));
    }
  }

  void start() {
    for (Reflector& reflector : reflectors_) {
      if (reflector.kind() != Kind::PodEvent && reflector.kind() != Kind::NodeLedger) {
        reflector.start();
      }
    }
    if (sidecars_) {
      sidecars_->start();
    }
    if (election_) {
      election_->watch();
    }
    if (ca_bundle_) {
      ca_bundle_->start();
    }
  }

  // The webhook goes first, so that the pods which it has taken are still placed.
  void stop(const std::function<void()>& done) {
    if (ca_bundle_) {
      ca_bundle_->withdraw([this, done] { stop_acting(done); });
    } else {
      stop_acting(done);
    }
  }

  void stop_acting(const std::function<void()>& done) {
    stopping_ = true;
    update_activity();
    if (requests_.in_flight() > 0) {
      stop_poll_ = environment_.loop.after(10ms, [this, done] { stop_acting(done); });
    } else if (election_) {
      election_->resign(done);
    } else {
      done();
    }
  }

  [[nodiscard]] bool ready() const { return ready_; }
  [[nodiscard]] bool troubled() const { return watch_errors_.troubled(); }
  [[nodiscard]] std::optional<std::string> why_unready() const {
    if (!ready_) {
      return "the caches are not loaded yet";
    }
    if (ca_bundle_ && !ca_bundle_->trusted()) {
      return "the webhook's certificate is not in its caBundle";
    }
    return watch_errors_.describe_failing();
  }

  [[nodiscard]] MetricsInput metrics_input() {
    MetricsInput input{.leader = may_act(),
                       .queue_depths = {{"deployments", deployments_.queue_depth()},
                                        {"jobs", jobs_.queue_depth()},
                                        {"stock_workloads", stock_.queue_depth()},
                                        {"binds", requests_.depth(RequestPriority::Binds)},
                                        {"pod_writes", requests_.depth(RequestPriority::Pods)},
                                        {"status_writes", requests_.depth(RequestPriority::Status)},
                                        {"events", requests_.depth(RequestPriority::Events)}}};
    input.load = {requests_.in_flight(), requests_.limit(), environment_.loop.longest_turn(),
                  caches_.sizes()};
    scheduler_.add_to(input);
    input.freeable_nodes = repack_.freeable_nodes();
    if (admission_) {
      input.webhook = {ca_bundle_->trusted(), admission_->bypassed_pods()};
    }
    if (input.leader) {
      input.nodes = caches_.all<Node>();
      input.pods = caches_.all<Pod>();
      input.deployments = managed<Deployment>();
      input.jobs = managed<Job>();
    }
    return input;
  }

  [[nodiscard]] MetricsInput blocked_pods() {
    MetricsInput input{.leader = may_act()};
    if (input.leader) {
      input.blocked = scheduler_.blocked();
    }
    if (!input.blocked.empty()) {
      input.pods = caches_.all<Pod>();
    }
    return input;
  }

 private:
  // A namespace that has its own instance is reported by that one.
  template <class Workload>
  [[nodiscard]] std::vector<Shared<Workload>> managed() {
    std::vector<Shared<Workload>> workloads = caches_.all<Workload>();
    std::erase_if(workloads, [&](const Shared<Workload>& workload) {
      return !context_.in_charge_of(workload->meta.ns);
    });
    return workloads;
  }

  std::unique_ptr<SidecarWatch> watch_for_sidecars(ApiServer& api) {
    if (!environment_.settings.scope.only.empty()) {
      return nullptr;
    }
    return std::make_unique<SidecarWatch>(
        environment_, api,
        SidecarWatch::Observer{
            [this] { update_activity(); }, [this] { on_namespaces_changed(); },
            std::bind_front(&WatchErrorLog::note_needed, &watch_errors_, Kind::Lease)});
  }

  [[nodiscard]] bool may_act() const {
    return ready_ && !stopping_ && (!election_ || election_->leading());
  }

  // Without a Lease to renew, only the watches show whether this instance can reach the server.
  [[nodiscard]] std::optional<LiveLeader> find_leader() const {
    if (may_act() && (election_ || !troubled())) {
      return LiveLeader{environment_.settings.scope};
    }
    return election_ ? election_->other_leader() : std::nullopt;
  }

  void on_leader_changed() {
    if (admission_) {
      admission_->on_leader_changed();
    }
  }

  void on_listed(Kind kind, const std::vector<ObjectKey>& doubtful) {
    for (const ObjectKey& key : doubtful) {
      client_.refresh(kind, key);
    }
    if (kind == Kind::Pod) {
      event_filter_.note_pods_listed();
      // A reservation whose pod is not in view takes several times the memory, until it is.
      reflector_of(Kind::NodeLedger).start();
    }
    // Which Events are kept depends on these two.
    if (reflector_of(Kind::Pod).loaded() && reflector_of(Kind::Namespace).loaded()) {
      reflector_of(Kind::PodEvent).start();
    }
    update_activity();
  }

  [[nodiscard]] Reflector& reflector_of(Kind kind) {
    return *std::find_if(reflectors_.begin(), reflectors_.end(),
                         [&](const Reflector& reflector) { return reflector.kind() == kind; });
  }

  [[nodiscard]] bool loaded() const {
    return std::all_of(reflectors_.begin(), reflectors_.end(), std::mem_fn(&Reflector::loaded)) &&
           (!sidecars_ || sidecars_->loaded()) && (!election_ || election_->loaded()) &&
           !stock_watches_.loading() && !group_watches_.loading();
  }

  void update_activity() {
    if (!ready_ && !stopping_ && loaded()) {
      ready_ = true;
      log::info("ready", {{"nodes", std::to_string(caches_.of(Kind::Node).size())},
                          {"pods", std::to_string(caches_.of(Kind::Pod).size())}});
      if (election_) {
        election_->campaign();
      }
      if (admission_) {
        admission_->start();
      }
    }
    const bool active = may_act();
    if (std::exchange(active_, active) == active) {
      return;
    }
    if (active) {
      requests_.resume();
    }
    if (active && ca_bundle_) {
      ca_bundle_->begin_round();  // The last leader may have been killed.
    }
    on_leader_changed();
    wake_controllers();
    stages_.set_active(active);
  }

  void on_namespaces_changed() {
    if (active_) {
      wake_controllers();
    }
  }

  void on_stock_watches_changed() {
    stock_.set_active(active_);
    pulls_.set_active(active_);
    if (!ready_) {
      update_activity();
    }
  }

  // Each looks at all its objects again.
  void wake_controllers() {
    scheduler_.set_active(active_);
    cluster_sync_.resync_nominees();
    pulls_.set_active(active_);
    deployments_.set_active(active_);
    jobs_.set_active(active_);
    stock_.set_active(active_);
    repack_.set_active(active_);
    orphan_finalizers_.set_active(active_);
  }

  Environment environment_;
  SchedulerNames names_;
  ApiServer& api_;
  WatchErrorLog watch_errors_;
  Caches caches_;
  EventFilter event_filter_{caches_, [this] { reflector_of(Kind::PodEvent).request_relist(); }};
  Cluster cluster_;
  RequestQueue requests_;
  Client client_;
  EventRecorder events_;
  std::unique_ptr<SidecarWatch> sidecars_;
  StockWatches stock_watches_;
  PodGroupWatches group_watches_;
  Context context_;
  ClusterCacheSync cluster_sync_;
  SchedulerController scheduler_;
  WorkloadController<Deployment> deployments_;
  WorkloadController<Job> jobs_;
  StockController stock_;
  PullAheadController pulls_;
  RepackController repack_;
  OrphanFinalizerController orphan_finalizers_;
  StageMetrics stages_;
  std::list<Reflector> reflectors_;
  std::unique_ptr<LeaderElector> election_;
  std::optional<AdmissionController> admission_;
  std::optional<CaBundleController> ca_bundle_;
  std::unique_ptr<Timer> stop_poll_;
  bool ready_ = false;
  bool active_ = false;
  bool stopping_ = false;
};

Operator::Operator(Environment environment, ApiServer& api, ApiServer& lease_api,
                   std::string server)
    : parts_(std::make_unique<Parts>(std::move(environment), api, lease_api, std::move(server))) {}
Operator::~Operator() = default;

void Operator::start() { parts_->start(); }
void Operator::stop(const std::function<void()>& done) { parts_->stop(done); }
bool Operator::ready() const { return parts_->ready(); }
bool Operator::troubled() const { return parts_->troubled(); }
std::optional<std::string> Operator::why_unready() const { return parts_->why_unready(); }
MetricsInput Operator::metrics_input() const { return parts_->metrics_input(); }

MetricsInput Operator::blocked_pods() const { return parts_->blocked_pods(); }

}  // namespace stowage
