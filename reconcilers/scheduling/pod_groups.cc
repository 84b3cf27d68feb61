#include "reconcilers/scheduling/pod_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "model/text.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/job/reconcile.h"

namespace stowage {
namespace {

using Members = std::vector<Shared<Pod>>;

Shared<Job> find_gang_job(const Pod& pod, const Lister& lister) {
  const Shared<Job> job = lister.owner_of<Job>(pod.meta);
  return job && job->spec.gang ? job : nullptr;
}

std::size_t count_members(const Members& members, const std::function<bool(const Pod&)>& test) {
  return static_cast<std::size_t>(
      std::ranges::count_if(members, [&](const Shared<Pod>& member) { return test(*member); }));
}

bool is_behind_gate(const Pod& pod) { return pod.active() && pod.gated; }

bool is_for_other_scheduler(const Pod& pod) {
  return pod.active() && !pod.bound() && !pod.gated && pod.scheduler != stowage_scheduler;
}

bool can_take_part(const Pod& pod) {
  return pod.active() && !pod.gated && !is_for_other_scheduler(pod);
}

// A group's name may be used again, so the pods of an earlier run must not count for this one.
Members find_succeeded(const Members& members, GroupSource source, std::size_t size) {
  std::set<Uid> controllers;
  WallTime began = WallTime::max();
  for (const Shared<Pod>& member : members) {
    if (member->active()) {
      controllers.insert(member->meta.controller->uid);
      began = std::min(began, member->meta.created);
    }
  }
  const auto has_succeeded = [](const Pod& pod) { return pod.phase == Phase::Succeeded; };
  const bool bare_pods_count =
      source == GroupSource::Kueue && count_members(members, has_succeeded) < size;
  Members succeeded;
  std::ranges::copy_if(members, std::back_inserter(succeeded), [&](const Shared<Pod>& member) {
    const auto& controller = member->meta.controller;
    return has_succeeded(*member) && !member->terminating() &&
           (end_time(*member) > began ||
            (controller ? controllers.contains(controller->uid) : bare_pods_count));
  });
  return succeeded;
}

// Reads a group's size from the members or from its PodGroup, or says what is wrong with it.
class DeclaredGroupReader {
 public:
  DeclaredGroupReader(const Pod& pod, GroupRef ref, const Lister& lister)
      : pod_(pod),
        source_(ref.source),
        lister_(lister),
        view_{.group = {.id = pod_group_id_of(pod), .name = std::string(ref.name)},
              .members = list_members(pod, lister)},
        title_("pod group " + printable(shortened(ref.name, 253))) {}

  GroupView run() && {
    PodGroup& group = view_.group;
    const std::optional<Kind> kind = pod_group_kind(source_);
    const std::optional<PodGroupSpec> spec = kind ? read_object(*kind) : read_annotations();
    if (!spec) {
      return std::move(view_);
    }
    const Members succeeded = find_succeeded(view_.members, source_, spec->min_member);
    const std::size_t left = spec->min_member - std::min(spec->min_member, succeeded.size());
    group.min_count = std::max({left, sum_gang_jobs(), std::size_t{1}});
    group.min_resources = spec->min_resources;
    check_tasks(*spec, succeeded);
    check_filled();
    return std::move(view_);
  }

 private:
  std::optional<PodGroupSpec> read_object(Kind kind) {
    const AnyObject object = lister_.find(kind, {pod_.meta.ns, view_.group.name});
    const PodGroupSpec* spec = pod_group_spec_of(object);
    std::string& obstacle = view_.group.obstacle;
    if (spec == nullptr) {
      obstacle = fmt::format("{} has no PodGroup of {}, or Stowage may not read it", title_,
                             names_of(kind).api_version);
    } else if (!object.meta().decode_error.empty()) {
      obstacle = fmt::format("{} can't be read: {}", title_, object.meta().decode_error);
    } else if (!spec->unsupported_field.empty()) {
      obstacle =
          fmt::format("{} sets {}, which only Volcano can honour", title_, spec->unsupported_field);
    } else {
      view_.group.created = object.meta().created;
      return *spec;
    }
    return std::nullopt;
  }

  std::optional<PodGroupSpec> read_annotations() {
    std::set<std::size_t> sizes;
    view_.group.created = pod_.meta.created;
    for (const Shared<Pod>& member : view_.members) {
      const std::optional<std::size_t> size = kueue_group_size(*member);
      if (member->active() && !size) {
        view_.group.obstacle = fmt::format("pod {} of {} has no positive number in {}",
                                           member->meta.name, title_, kueue_count_annotation);
        return std::nullopt;
      }
      if (member->active()) {
        sizes.insert(*size);
        view_.group.created = std::min(view_.group.created, member->meta.created);
      }
    }
    if (sizes.size() > 1) {
      view_.group.obstacle = fmt::format("the members of {} disagree about its size: {} or {}",
                                         title_, *sizes.begin(), *sizes.rbegin());
      return std::nullopt;
    }
    return PodGroupSpec{.min_member = sizes.empty() ? 1 : *sizes.begin()};
  }

  // A gang Job stays whole inside a group that asks for less.
  [[nodiscard]] std::size_t sum_gang_jobs() const {
    std::set<Uid> seen;
    std::size_t sum = 0;
    for (const Shared<Pod>& member : view_.members) {
      if (!member->active() || !seen.insert(member->meta.controller->uid).second) {
        continue;
      }
      if (const Shared<Job> job = find_gang_job(*member, lister_)) {
        sum += gang_size(*job, lister_.pods_of(job->meta.ns, job->meta.uid));
      }
    }
    return sum;
  }

  // As in Volcano, the tasks' minimums hold only if the group's covers them all.
  void check_tasks(const PodGroupSpec& spec, const Members& succeeded) {
    const std::size_t sum =
        std::accumulate(spec.min_task_member.begin(), spec.min_task_member.end(), std::size_t{0},
                        [](std::size_t so_far, const auto& task) { return so_far + task.second; });
    if (sum == 0 || sum > spec.min_member) {
      return;
    }
    Members counting = succeeded;
    std::ranges::copy_if(view_.members, std::back_inserter(counting),
                         [](const Shared<Pod>& member) { return can_take_part(*member); });
    std::ranges::stable_partition(counting, &Pod::bound);
    std::map<std::string, std::size_t> lacking = spec.min_task_member;
    for (const Shared<Pod>& member : counting) {
      const std::string task(member->meta.annotations.get(volcano_task_annotation).value_or(""));
      if (lacking[task] > 0) {
        --lacking[task];
        view_.essential.insert(member->meta.uid);
      }
    }
    for (const auto& [task, count] : lacking) {
      if (count > 0) {
        view_.group.obstacle =
            fmt::format("{} lacks {} of its task {}", title_,
                        counted(static_cast<std::int64_t>(count), "pod"), printable(task));
      }
    }
  }

  void check_filled() {
    PodGroup& group = view_.group;
    const std::size_t present = count_members(view_.members, can_take_part);
    if (present >= group.min_count) {
      return;
    }
    group.obstacle = fmt::format("{} has {} of its {} pods", title_, present, group.min_count);
    if (const std::size_t gated = count_members(view_.members, is_behind_gate); gated > 0) {
      group.obstacle += fmt::format(", and {} more behind a scheduling gate", gated);
    }
    if (const std::size_t others = count_members(view_.members, is_for_other_scheduler);
        others > 0) {
      group.obstacle += fmt::format(", and {} more for another scheduler", others);
    }
  }

  const Pod& pod_;
  GroupSource source_;
  const Lister& lister_;
  GroupView view_;
  std::string title_;
};

}  // namespace

std::optional<GroupId> find_group_id(const Pod& pod, const Lister& lister) {
  return declares_group(pod) || find_gang_job(pod, lister) ? std::optional(pod_group_id_of(pod))
                                                           : std::nullopt;
}

std::vector<Shared<Pod>> list_members(const Pod& pod, const Lister& lister) {
  return declares_group(pod) ? lister.declared_members(pod_group_id_of(pod))
                             : lister.pods_of(pod.meta.ns, pod.meta.controller->uid);
}

std::optional<GroupView> find_group(const Pod& pod, const Lister& lister) {
  if (declares_group(pod)) {
    return DeclaredGroupReader(pod, *group_ref_of(pod), lister).run();
  }
  const Shared<Job> job = find_gang_job(pod, lister);
  if (!job) {
    return std::nullopt;
  }
  GroupView view{.members = list_members(pod, lister)};
  view.group = {job->meta.uid, gang_size(*job, view.members), job->meta.created};
  // The Job makes its own pods, so only a gate is worth a word.
  if (const std::size_t gated = count_members(view.members, is_behind_gate); gated > 0) {
    view.group.obstacle = fmt::format("{} of its gang's {} pods are behind a scheduling gate",
                                      gated, view.group.min_count);
  }
  return view;
}

bool count_alike_in_group(const Pod& one, const Pod& other) {
  const auto facts = [](const Pod& pod) {
    return std::tie(pod.node, pod.gated, pod.meta.labels, pod.meta.annotations,
                    pod.meta.controller);
  };
  return one.active() && other.active() && facts(one) == facts(other);
}

std::optional<std::pair<GroupId, std::size_t>> group_defined_by(const AnyObject& object) {
  if (const Shared<Job> job = object.as<Job>(); job && job->spec.gang) {
    return std::pair(job->meta.uid, every_member);
  }
  const PodGroupSpec* spec = pod_group_spec_of(object);
  if (spec == nullptr) {
    return std::nullopt;
  }
  const GroupSource source =
      object.kind() == Kind::VolcanoPodGroup ? GroupSource::Volcano : GroupSource::Coscheduling;
  return std::pair(pod_group_id(source, object.meta().ns, object.meta().name), spec->min_member);
}

}  // namespace stowage
