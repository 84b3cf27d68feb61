#include "tests/sim/quiet_cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "model/deployment.h"
#include "model/job.h"
#include "model/stock.h"
#include "reconcilers/job/pods.h"

namespace stowage::sim {
namespace {

QuietCluster::CpuTime cpu_of_this_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

PodTemplate template_of_app(const std::string& app) {
  PodTemplate pod_template{share(fmt::format(
      R"({{"metadata":{{"labels":{{"app":"{}"}}}},"spec":{{"containers":[{{"image":"app:1",)"
      R"("name":"main","resources":{{"requests":{{"cpu":"100m"}}}}}}]}}}})",
      app))};
  pod_template.labels.set("app", app);
  return pod_template;
}

std::string numbered_node_name(int number) { return fmt::format("node-{:05}", number); }

template <class T>
Shared<T> must_create(Server& server, T object) {
  return std::get<AnyObject>(server.create(std::move(object))).template as<T>();
}

}  // namespace

QuietCluster::QuietCluster() {
  Namespace enabled{{.name = ns}};
  enabled.meta.labels.set("stowage.dev/enabled", "true");
  server_.create(enabled);
  server_.subscribe([this](const Change& change) {
    for (const std::weak_ptr<Listener>& watch : watches_) {
      if (const auto listener = watch.lock()) {
        (*listener)(change);
      }
    }
  });
}

void QuietCluster::start(SampleAudit* audit, bool clock_counts_cpu) {
  clock_counts_cpu_ = clock_counts_cpu;
  Settings settings;
  settings.health.image_error_grace = 20min;  // So that a bad image lasts.
  settings.election = election_;
  ApiServer& api = *this;
  stowage_ = std::make_unique<Operator>(
      Environment{*this, *this, [this] { return dice_.roll(); }, settings, {}, nullptr, audit}, api,
      api, "simulated");
  stowage_->start();
}

void QuietCluster::add_nodes(int count, Amount millicpu) {
  for (int added = 0; added < count; ++added) {
    Node node{.meta = {.name = numbered_node_name(nodes_)}};
    node.meta.labels.set("kubernetes.io/hostname", node.meta.name);
    node.meta.labels.set("topology.kubernetes.io/zone", fmt::format("zone-{}", nodes_++ % 3));
    node.allocatable.set(resource::cpu, millicpu);
    node.allocatable.set(resource::pods, 110);
    server_.create(node);
  }
}

void QuietCluster::add_deployment(const std::string& name, int replicas, PodState state) {
  const auto deployment =
      must_create(server_, Deployment{{ns, name},
                                      {.replicas = replicas,
                                       .selector = Selector::of({{"app", name}}),
                                       .pod_template = template_of_app(name)}});
  add_replicas(as_owner(Kind::Deployment, deployment->meta), replicas, state);
}

void QuietCluster::add_replica_set(const std::string& name, int replicas, PodState state) {
  const auto set = must_create(server_, ReplicaSet{.meta = {ns, name}, .replicas = replicas});
  add_replicas(as_owner(Kind::ReplicaSet, set->meta), replicas, state);
}

void QuietCluster::add_replicas(const OwnerReference& owner, int count, PodState state) {
  CreatePod create{.owner = owner, .pod_template = template_of_app(owner.name)};
  create.labels.set(template_hash_label, template_hash(create.pod_template));
  for (int number = 0; number < count && state != PodState::Pending; ++number) {
    create.key = {ns, fmt::format("{}-{}", owner.name, number)};
    add_pod(create, state);
  }
}

void QuietCluster::add_job(const std::string& name, int parallelism, PodState state, bool gang) {
  Job job{{ns, name}};
  job.spec.pod_template = template_of_app(name);
  job.spec.completions = job.spec.parallelism = parallelism;
  job.spec.gang = gang;
  while (job.status.next_pod < parallelism && state != PodState::Pending) {
    job.status.open_pods.push_back({job.status.next_pod++});
  }
  const Shared<Job> stored = must_create(server_, job);
  for (const OpenPod& open : job.status.open_pods) {
    add_pod(job::new_pod(*stored, stored->status, open), state);
  }
}

void QuietCluster::add_bare_pod(const std::string& name, Amount millicpu) {
  Pod pod{.meta = {ns, name}, .scheduler = std::string(stowage_scheduler)};
  pod.requests.resources.set(resource::cpu, millicpu);
  pod.requests.resources.set(resource::pods, 1);
  server_.create(pod);
}

void QuietCluster::add_pod(const CreatePod& create, PodState state) {
  const auto pod = std::get<AnyObject>(server_.write(create, "")).as<Pod>();
  server_.write(Bind{this_version_of(*pod), numbered_node_name(pods_++ % nodes_)}, "");
  set_state(create.key, state);
}

void QuietCluster::set_state(const ObjectKey& key, PodState state) {
  const std::string missing =
      R"(rpc error: code = NotFound desc = failed to pull and unpack image "app:1": )"
      R"(failed to resolve reference "app:1": app:1: not found)";
  Pod pod = *server_.find<Pod>(key);
  Container& container = pod.containers.at(0);
  pod.started = pod.meta.created;
  if (state == PodState::PullFailed) {
    container.state = Waiting{"ErrImagePull", missing};
  } else if (state == PodState::PullBackOff) {
    container.state =
        Waiting{"ImagePullBackOff", R"(Back-off pulling image "app:1": ErrImagePull: )" + missing};
  } else {
    pod.phase = Phase::Running;
    container.state = Running{pod.meta.created};
    container.past_startup_probe = true;
  }
  container.ready = state == PodState::Ready;
  set_condition(pod.conditions, {"Ready", condition_status_of(container.ready)},
                server_.clock().stamp());
  server_.update(pod);
}

SteadyTime QuietCluster::steady_now() const {
  const CpuTime worked = clock_counts_cpu_ ? cpu_of_this_thread() - turn_began_ : CpuTime();
  // The next task begins at the timeline's time, and the clock must not go back to that.
  latest_reading_ = std::max(latest_reading_, SteadyTime(1h) + (timeline_.now() - Timeline::start) +
                                                  std::chrono::floor<Duration>(worked));
  return latest_reading_;
}

void QuietCluster::post(Task task) {
  timeline_.after(0ms, [this, task = std::move(task)] { run_timed(task); });
}

std::unique_ptr<Timer> QuietCluster::after(Duration delay, Task task) {
  struct Pending final : Timer {
    std::shared_ptr<Task> task;
  };
  auto timer = std::make_unique<Pending>();
  timer->task = std::make_shared<Task>(std::move(task));
  timeline_.after(std::max(delay, 0ms), [this, wanted = std::weak_ptr(timer->task)] {
    if (const auto alive = wanted.lock()) {
      run_timed(*alive);
    }
  });
  return timer;
}

void QuietCluster::run_timed(const Task& task) {
  turn_began_ = cpu_of_this_thread();
  task();
  const CpuTime spent = cpu_of_this_thread() - turn_began_;
  measures_.cpu += spent;
  measures_.longest_turn = std::max(measures_.longest_turn, spent);
}

template <class Serve, class T>
void QuietCluster::answer(Serve serve, Reply<T> reply) {
  timeline_.after(1ms, [this, serve = std::move(serve), reply = std::move(reply)] {
    post([reply, outcome = Outcome<T>(serve())] { reply(outcome); });
  });
}

void QuietCluster::list(const ListOptions& source, const std::string& /*page_token*/,
                        Reply<Page> reply) {
  answer([this, source] { return server_.list(source); }, std::move(reply));
}

void QuietCluster::get(Kind kind, const ObjectKey& key, Reply<AnyObject> reply) {
  answer([this, kind, key] { return server_.get(kind, key); }, std::move(reply));
}

void QuietCluster::write(const Write& write, Reply<AnyObject> reply) {
  if (const auto* event = std::get_if<WriteEvent>(&write)) {
    measures_.events.push_back(*event);
  }
  answer([this, write] { return server_.write(write, "stowage"); }, std::move(reply));
}

std::unique_ptr<Watch> QuietCluster::watch(const ListOptions& source, const ResourceVersion& from,
                                           Duration /*timeout*/, WatchHandlers handlers) {
  struct Open final : Watch {
    std::shared_ptr<WatchHandlers> handlers;
    std::shared_ptr<Listener> listener;
  };
  auto open = std::make_unique<Open>();
  open->handlers = std::make_shared<WatchHandlers>(std::move(handlers));
  open->listener = std::make_shared<Listener>(
      [this, source, wanted = std::weak_ptr(open->handlers)](const Change& change) {
        if (selects(source, change)) {
          post([wanted, event = change.as_event()] {
            if (const auto alive = wanted.lock()) {
              alive->on_events({event});
            }
          });
        }
      });
  for (std::size_t seen = std::stoul(from); seen < server_.history().size(); ++seen) {
    (*open->listener)(server_.history()[seen]);
  }
  watches_.push_back(open->listener);
  return open;
}

}  // namespace stowage::sim
