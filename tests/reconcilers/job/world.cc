#include "tests/reconcilers/job/world.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "reconcilers/job/pods.h"

namespace stowage::job {

World::World(JobSpec spec, const std::string& name)
    : job_(share(Job{.meta = meta_named(name), .spec = std::move(spec)})) {
  for (const char* node : {"a", "b", "c"}) {
    cluster_.set(share(a_node(node, "cpu=64")));
  }
}

std::string World::reason(std::string_view condition) const {
  return holds(status().conditions, condition)
             ? find_condition(status().conditions, condition)->reason
             : "";
}

std::string World::message(std::string_view condition) const {
  const Condition* found = find_condition(status().conditions, condition);
  return found == nullptr ? "" : found->message;
}

std::vector<Shared<Pod>> World::pods() const {
  std::vector<Shared<Pod>> pods;
  pods.reserve(pods_.size());
  for (const auto& [name, pod] : pods_) {
    pods.push_back(pod);
  }
  return pods;
}

std::vector<Shared<Pod>> World::active() const {
  std::vector<Shared<Pod>> found;
  for (const auto& [name, pod] : unsettled_) {
    if (pod->active() && pod->meta.controller) {
      found.push_back(pod);
    }
  }
  std::sort(found.begin(), found.end(),
            [](const auto& a, const auto& b) { return number_of(*a) < number_of(*b); });
  return found;
}

std::vector<std::int64_t> World::active_indexes() const {
  std::vector<std::int64_t> indexes;
  for (const Shared<Pod>& pod : active()) {
    indexes.push_back(index_of(*pod).value_or(-1));
  }
  std::sort(indexes.begin(), indexes.end());
  return indexes;
}

Observed<Job> World::observe() const {
  Observed<Job> observed{.workload = job_, .cluster = &cluster_, .create_backoff = backoff_};
  const Selector selector = selector_of(*job_);
  for (const auto& [name, pod] : unsettled_) {
    if (pod->meta.controller) {
      observed.pods.push_back(pod);
    } else if (selector.matches(pod->meta.labels)) {
      observed.orphans.push_back(pod);
    }
  }
  settled_.add_relevant(*job_, observed.pods);
  return observed;
}

bool World::apply(const Observed<Job>& seen, const ReconcileResult<JobStatus>& step,
                  std::size_t most_writes) {
  const std::int64_t version_before = version_;
  const std::optional<Backoff> backoff_before = backoff_;
  if (step.status != seen.workload->status) {
    if (seen.workload->meta.resource_version != job_->meta.resource_version) {
      return true;
    }
    edit_job([&](Job& job) { job.status = step.status; });
  }
  for (std::size_t at = 0; at < std::min(most_writes, step.writes.size()); ++at) {
    const Write& write = step.writes[at];
    if (const auto* pod = std::get_if<CreatePod>(&write)) {
      create(*pod);
    } else if (const auto* edit = std::get_if<EditMetadata>(&write)) {
      edit_metadata(*edit);
    } else if (const ObjectRef& target = std::get<Delete>(write).target; target.kind == Kind::Job) {
      job_exists_ = job_exists_ && target.version != job_->meta.resource_version;
    } else if (const Shared<Pod> doomed = find(target)) {
      remove(doomed);
    }
  }
  new_events_.insert(new_events_.end(), step.new_events.begin(), step.new_events.end());
  node_failures_.insert(node_failures_.end(), step.node_failures.begin(), step.node_failures.end());
  return version_ != version_before ||
         (backoff_ && (!backoff_before || backoff_->next_try != backoff_before->next_try));
}

void World::settle() {
  for (int steps = 0; steps < 50; ++steps) {
    const Observed<Job> seen = observe();
    const ReconcileResult<JobStatus> step = reconcile(seen, now_);
    wake_at_ = step.wake_at;
    if (!apply(seen, step)) {
      if ((!step.writes.empty() && !backoff_ && job_exists_) || (wake_at_ && *wake_at_ <= now_)) {
        throw std::logic_error("a settled Job asks for a write, or to be woken at once");
      }
      return;
    }
  }
  throw std::logic_error("the Job does not settle");
}

void World::pass(Duration span) {
  const WallTime end = now_ + span;
  for (settle(); job_exists_; settle()) {
    if (backoff_ && backoff_->next_try > now_) {
      wake_by(wake_at_, backoff_->next_try);
    }
    if (!wake_at_ || *wake_at_ > end) {
      break;
    }
    now_ = *wake_at_;
  }
  now_ = end;
}

void World::edit_job(const std::function<void(Job&)>& edit) {
  Job job = *job_;
  edit(job);
  job.meta.resource_version = std::to_string(++version_);
  job_ = share(std::move(job));
}

void World::edit_pod(const Shared<Pod>& pod, const std::function<void(Pod&)>& edit) {
  const std::string name = pod->meta.name;
  Pod edited = *pods_.at(name);
  edit(edited);
  edited.meta.resource_version = std::to_string(++version_);
  if (edited.terminating() && edited.meta.finalizers.empty() &&
      (edited.terminal() || !edited.bound())) {
    put(name, nullptr);
  } else {
    put(name, share(std::move(edited)));
  }
}

void World::add_pod(const Shared<Pod>& pod) { put(pod->meta.name, pod); }

void World::put(const std::string& name, const Shared<Pod>& pod) {
  settled_.update(std::exchange(pods_[name], pod), pod);
  unsettled_.erase(name);
  if (!pod) {
    pods_.erase(name);
  } else if (!is_settled_job_pod(*pod)) {
    unsettled_[name] = pod;
  }
}

void World::bind(const Shared<Pod>& pod, const std::string& node) {
  edit_pod(pod, [&](Pod& edited) {
    edited.node = node;
    set_condition(edited.conditions, {"PodScheduled", ConditionStatus::True}, now_);
  });
}

void World::start(const Shared<Pod>& pod, const std::string& node) {
  bind(pod, node);
  edit_pod(pod, [&](Pod& edited) {
    edited.phase = Phase::Running;
    edited.started = edited.started.value_or(now_);
    edited.containers.back().state = Running{now_};
    set_condition(edited.conditions, {"Ready", ConditionStatus::True}, now_);
  });
}

void World::finish(const Shared<Pod>& pod, std::int32_t exit_code) {
  edit_pod(pod, [&](Pod& edited) {
    edited.phase = exit_code == 0 ? Phase::Succeeded : Phase::Failed;
    edited.containers.back().state = Exited{exit_code, "", now_, now_};
    set_condition(edited.conditions, {"Ready", ConditionStatus::False}, now_);
  });
}

void World::reject(const Shared<Pod>& pod) {
  bind(pod);
  edit_pod(pod, [this](Pod& edited) {
    edited.phase = Phase::Failed;
    edited.started = edited.started.value_or(now_);
    // A kubelet replaces the whole status.
    edited.conditions.clear();
    edited.containers.back().state = Waiting{};
    edited.reason = "OutOfcpu";
    edited.message = "Pod was rejected: Node didn't have enough resource: cpu";
  });
}

void World::fail_pull(const Shared<Pod>& pod, const std::string& cause) {
  edit_pod(pod, [&](Pod& edited) {
    edited.containers.back().image = "work:1";
    edited.containers.back().state =
        Waiting{cause.empty() ? "ImagePullBackOff" : "ErrImagePull", cause};
  });
}

void World::remove(const Shared<Pod>& pod) {
  edit_pod(pod, [&](Pod& edited) {
    edited.meta.deletion_requested_at = edited.meta.deletion_requested_at.value_or(now_);
  });
}

void World::end_terminating() {
  for (const Shared<Pod>& pod : pods()) {
    if (pod->terminating() && !pod->terminal()) {
      finish(pod, 143);
    }
  }
}

void World::collect_finished() {
  for (const Shared<Pod>& pod : pods()) {
    if (pod->terminal()) {
      remove(pod);
    }
  }
}

void World::create(const CreatePod& create) {
  if (pods_.contains(create.key.name) || (backoff_ && now_ < backoff_->next_try)) {
    return;
  }
  if (quota_ && active().size() >= *quota_) {
    backoff_ = Backoff{"exceeded quota", now_ + 20s, true};
    return;
  }
  backoff_.reset();
  last_create_ = create;
  add_pod(a_pod(create.key.name).created(now_).with([&](Pod& pod) {
    pod.meta.uid = "pod-" + std::to_string(++created_);
    pod.meta.resource_version = std::to_string(++version_);
    pod.meta.controller = create.owner;
    pod.meta.labels = create.labels;
    for (const auto& [name, value] : create.pod_template.labels) {
      pod.meta.labels.set(name, value);
    }
    pod.meta.annotations = create.annotations;
    pod.meta.finalizers = create.finalizers;
  }));
}

void World::edit_metadata(const EditMetadata& edit) {
  const Shared<Pod> pod = find(edit.target);
  if (!pod) {
    return;
  }
  edit_pod(pod, [&](Pod& edited) {
    ObjectMeta& meta = edited.meta;
    for (const auto& [name, value] : edit.annotations) {
      meta.annotations.set(name, value.value_or(""));
    }
    std::erase(meta.finalizers, edit.remove_finalizer.value_or(""));
    if (edit.add_finalizer && !meta.has_finalizer(*edit.add_finalizer)) {
      meta.finalizers.push_back(*edit.add_finalizer);
    }
    if (edit.add_owner || edit.remove_owner) {
      meta.controller = edit.add_owner;
    }
  });
}

Shared<Pod> World::find(const ObjectRef& target) const {
  const auto found = pods_.find(target.key.name);
  const bool matches =
      found != pods_.end() && found->second->meta.uid == target.uid &&
      (target.version.empty() || target.version == found->second->meta.resource_version);
  return matches ? found->second : nullptr;
}

}  // namespace stowage::job
