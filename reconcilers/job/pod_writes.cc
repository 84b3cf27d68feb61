#include "reconcilers/job/pod_writes.h"

#include "reconcilers/health/stage.h"
#include "reconcilers/job/pods.h"
#include "reconcilers/pods/adoption.h"

namespace stowage::job {
namespace {

bool made_by(const Job& job, const Pod& pod) {
  const auto number = number_of(pod);
  return number &&
         pod.meta.name == pod_name(job, {*number, job.spec.indexed ? index_of(pod) : std::nullopt});
}

}  // namespace

std::vector<Write> adopt_pods(const Observed<Job>& observed, const PodTracker& tracker) {
  const Job& job = *observed.workload;
  std::vector<Write> writes;
  std::int64_t number = tracker.next_number();
  for (const auto* pods : {&tracker.unnumbered(), &observed.orphans}) {
    for (const Shared<Pod>& pod : *pods) {
      if (pod->terminating() || writes.size() >= max_writes_per_step) {
        continue;
      }
      // On condition of the version, so that rivals can't give one pod two numbers in turn.
      EditMetadata edit =
          pod->meta.controller ? EditMetadata{.target = this_version_of(*pod)} : adopt(*pod, job);
      edit.add_finalizer = job_tracking_finalizer;
      if (!made_by(job, *pod)) {
        edit.annotations.emplace_back(pod_number_annotation, std::to_string(number++));
      }

      writes.emplace_back(std::move(edit));
    }
  }
  return writes;
}

std::vector<Write> clean_up_closed_pods(const Job& job, const PodTracker& tracker) {
  std::vector<Write> writes;
  for (const Shared<Pod>& pod : tracker.closed()) {
    if (pod->active() ||
        (was_rejected(*pod) && !pod->terminating() && !has_started_container(*pod, {}))) {
      writes.emplace_back(Delete{any_version_of(*pod)});
    }
    if (pod->meta.has_finalizer(job_tracking_finalizer)) {
      writes.emplace_back(remove_tracking_finalizer(*pod));
    }
  }
  for (const Shared<Pod>& pod : tracker.released()) {
    EditMetadata edit = release(any_version_of(*pod), job.meta);
    edit.remove_finalizer = job_tracking_finalizer;
    writes.emplace_back(std::move(edit));
  }
  return writes;
}

Write remove_tracking_finalizer(const Pod& pod) {
  return EditMetadata{.target = any_version_of(pod),
                      .remove_finalizer = std::string(job_tracking_finalizer)};
}

std::vector<Write> stop_tracking(const std::vector<Shared<Pod>>& pods) {
  std::vector<Write> writes;
  for (const Shared<Pod>& pod : pods) {
    if (pod->meta.has_finalizer(job_tracking_finalizer)) {
      writes.emplace_back(remove_tracking_finalizer(*pod));
    }
  }
  return writes;
}

}  // namespace stowage::job
