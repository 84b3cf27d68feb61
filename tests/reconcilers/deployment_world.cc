#include "tests/reconcilers/deployment_world.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "adapters/codec/deployment.h"
#include "model/text.h"

namespace stowage {

DeploymentWorld::DeploymentWorld(std::int32_t replicas, int nodes)
    : deployment_{meta_named("web"),
                  {.replicas = replicas, .selector = Selector::of({{"app", "web"}})}} {
  for (int number = 0; number < nodes; ++number) {
    cluster_.set(share(a_node("n" + std::to_string(number), "cpu=64")));
  }
  observed_.cluster = &cluster_;
  set_image("v1");
}

void DeploymentWorld::set_image(const std::string& image) {
  spec().pod_template = {share(image), {{"app", "web"}}};
  ++meta().generation;
}

void DeploymentWorld::add_pod(const PodBuilder& pod) { observed_.orphans.push_back(pod); }

void DeploymentWorld::lose_pod(const std::string& image) {
  std::vector<Shared<Pod>>& pods = observed_.pods;
  pods.erase(std::find_if(pods.begin(), pods.end(), [&](const Shared<Pod>& pod) {
    return pod->containers[0].image == image;
  }));
}

void DeploymentWorld::edit_pod(std::size_t index, const std::string& label,
                               const std::string& value) {
  Pod pod = *observed_.pods.at(index);
  (label.find('/') == std::string::npos ? pod.meta.labels : pod.meta.annotations).set(label, value);
  observed_.pods[index] = share(pod);
}

void DeploymentWorld::end_check(const std::string& condition) {
  Job job = *observed_.checks.at(observed_.checks.size() - 1);
  set_condition(job.status.conditions, {condition, ConditionStatus::True}, now_);
  observed_.checks.back() = share(std::move(job));
}

void DeploymentWorld::run_for(Duration span) {
  for (const WallTime end = now_ + span; now_ < end; now_ += 1s) {
    for (Shared<Pod>& shared : observed_.pods) {
      Pod pod = *shared;
      run_kubelet(pod);
      shared = share(std::move(pod));
    }
    for (int steps = 0; step(); ++steps) {
      ASSERT_LT(steps, 10) << "the reconciler does not come to rest";
    }
  }
}

void DeploymentWorld::roll_out(const std::string& image) {
  set_image(image);
  run_for(40s);
  EXPECT_EQ(status().rollout.proven, template_hash(spec().pod_template));
  past_ = {};
}

std::string DeploymentWorld::pods() const {
  std::map<std::string, int> counts;
  for (const Shared<Pod>& pod : observed_.pods) {
    if (pod->active()) {
      ++counts[pod->containers[0].image];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [image, count] : counts) {
    parts.push_back(image + "=" + std::to_string(count));
  }
  return joined(parts, " ");
}

std::map<std::string, int> DeploymentWorld::pods_by_node() const {
  std::map<std::string, int> counts;
  for (const Shared<Pod>& pod : observed_.pods) {
    ++counts[pod->node];
  }
  return counts;
}

Labels DeploymentWorld::annotations_of_revision(const std::string& image) const {
  for (const Shared<ControllerRevision>& revision : observed_.revisions) {
    if (*revision->pod_template.json == image) {
      return revision->meta.annotations;
    }
  }
  return {};
}

Condition DeploymentWorld::condition(std::string_view type) const {
  const Condition* found = find_condition(status().conditions, type);
  return found == nullptr ? Condition() : *found;
}

bool DeploymentWorld::step() {
  observed_.workload = share(deployment_);
  const ReconcileResult<DeploymentStatus> next = reconcile(observed_, now_ + 300ms);
  const bool changed = next.status != status();
  if (changed) {
    const JsonDocument stored(Json::object({{"status", encode_status(next.status)}}).text());
    deployment_.status = decode_deployment(stored.root()).status;
    EXPECT_TRUE(status() == next.status) << stored.root().json().text();
    ++past_.status_writes;
  }
  note(next);
  if (observed_.create_backoff) {
    return changed;
  }
  for (const Write& write : next.writes) {
    apply(write);
  }
  ++observed_.name_seed;
  return changed || !next.writes.empty();
}

void DeploymentWorld::note(const ReconcileResult<DeploymentStatus>& step) {
  past_.most_pods = std::max(past_.most_pods, step.status.replicas);
  past_.fewest_available = std::min(past_.fewest_available, step.status.available_replicas);
  if (past_.states.empty() || past_.states.back() != name_of(step.status.state)) {
    past_.states.emplace_back(name_of(step.status.state));
  }
  for (const Event& event : step.new_events) {
    past_.new_events.push_back(event.reason);
  }
}

void DeploymentWorld::apply(const Write& write) {
  const auto is_target = [name = target_of(write).key.name](const auto& object) {
    return object->meta.name == name;
  };
  std::vector<Shared<ControllerRevision>>& revisions = observed_.revisions;
  std::visit(
      Overloaded{
          [&](const CreatePod& pod) { create(pod); },
          [&](const CreateJob& job) {
            observed_.checks.push_back(share(Job{meta_named(job.key.name)}));
          },
          [&](const EditMetadata& metadata) { edit(metadata); },
          [&](const CreateRevision& made) { revisions.push_back(share(made.revision)); },
          [&](const RenumberRevision& renumber) {
            auto& stored = *std::find_if(revisions.begin(), revisions.end(), is_target);
            stored = share(ControllerRevision{stored->meta, renumber.number, stored->pod_template});
          },
          [&](const Delete&) {
            const auto pod = std::ranges::find_if(observed_.pods, is_target);
            if (slow_to_terminate_ && pod != observed_.pods.end()) {
              Pod terminating = **pod;
              terminating.meta.deletion_requested_at = now_;
              *pod = share(std::move(terminating));
              return;
            }
            std::erase_if(observed_.pods, is_target);
            std::erase_if(revisions, is_target);
            std::erase_if(observed_.checks, is_target);
          },
          [](const auto&) { ADD_FAILURE() << "an unexpected kind of write"; }},
      write);
}

void DeploymentWorld::create(const CreatePod& create) {
  ++past_.creates;
  PodBuilder pod = a_pod(create.key.name).created(now_).with([&](Pod& made) {
    made.meta.controller = create.owner;
    made.meta.labels = create.labels;
    made.meta.annotations = create.annotations;
    made.containers[0].image = *create.pod_template.json;
  });
  if (*create.pod_template.json != "huge" && !full_) {
    std::map<std::string, int> counts = pods_by_node();
    for (const std::string_view tried :
         split(create.annotations.get(tried_nodes_annotation).value_or(""), ',')) {
      counts[std::string(tried)] += 1000;
    }
    const std::vector<Shared<Node>> nodes = cluster_.nodes();
    pod.on((*std::min_element(nodes.begin(), nodes.end(), [&](const auto& a, const auto& b) {
             return counts[a->meta.name] < counts[b->meta.name];
           }))->meta.name);
  }
  observed_.pods.push_back(pod.label("app", "web"));
}

void DeploymentWorld::annotate_revision(const EditMetadata& edit) {
  for (Shared<ControllerRevision>& stored : observed_.revisions) {
    ControllerRevision revision = *stored;
    for (const auto& [name, value] : edit.annotations) {
      if (value) {
        revision.meta.annotations.set(name, *value);
      } else {
        revision.meta.annotations.erase(name);
      }
    }
    stored = revision.meta.name == edit.target.key.name ? share(std::move(revision)) : stored;
  }
}

void DeploymentWorld::edit(const EditMetadata& edit) {
  const auto is_target = [&](const Shared<Pod>& pod) { return pod->meta.uid == edit.target.uid; };
  if (edit.target.kind == Kind::ControllerRevision) {
    annotate_revision(edit);
  } else if (edit.remove_owner) {
    ++past_.releases;
    std::erase_if(observed_.pods, is_target);
  } else if (edit.add_owner) {
    Pod pod = **std::find_if(observed_.orphans.begin(), observed_.orphans.end(), is_target);
    pod.meta.controller = edit.add_owner;
    observed_.pods.push_back(share(std::move(pod)));
    std::erase_if(observed_.orphans, is_target);
  } else {
    Shared<Pod>& stored = *std::find_if(observed_.pods.begin(), observed_.pods.end(), is_target);
    Pod pod = *stored;
    for (const auto& [name, value] : edit.labels) {
      value ? pod.meta.labels.set(name, *value) : pod.meta.labels.erase(name);
    }
    stored = share(std::move(pod));
  }
}

void DeploymentWorld::run_kubelet(Pod& pod) const {
  Container& main = pod.containers[0];
  const WallTime start = pod.meta.created + (main.image == "slow" ? 60s : 1s);
  if (!pod.bound()) {
    set_condition(pod.conditions,
                  {"PodScheduled", ConditionStatus::False, "Unschedulable", "Insufficient cpu"},
                  now_);
  } else if (main.image == "refused") {
    pod.phase = Phase::Failed;
    pod.reason = "SysctlForbidden";
    pod.message = "Pod was rejected: forbidden sysctl";
  } else if (main.image == "evicted" && now_ >= start + 3s) {
    pod.phase = Phase::Failed;
    pod.reason = "Evicted";
    pod.message = "Pod ephemeral local storage usage exceeds the total limit of containers 1Mi.";
    main.state = Exited{137, "Error", start, start + 3s};
  } else if (now_ >= start) {
    const bool flaps = main.image == "flap" || main.image == "late" || main.image == "leak";
    const Duration period =
        std::map<std::string, Duration>{{"flap", 4s}, {"late", 15s}, {"leak", 2min}}[main.image];
    main.restarts = flaps ? static_cast<std::int32_t>((now_ - start) / period) : 0;
    const WallTime restart = start + main.restarts * period;
    const bool down = flaps && now_ >= restart + period - 2s;
    main.state = Running{restart};
    if (down) {
      main.state = Exited{1, "Error", restart, restart + period - 2s};
    }
    if (main.restarts > 0) {
      main.last_exit = Exited{1, "Error", restart - period, restart - 2s};
    }
    main.ready = main.image != "crash" && main.image != broken_image_ && main.image != "evicted" &&
                 (flaps ? !down : now_ > start);
    pod.phase = Phase::Running;
    set_condition(pod.conditions, {"Ready", condition_status_of(main.ready)}, now_);
  }
}

}  // namespace stowage
