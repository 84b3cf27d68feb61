#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/deployment.h"
#include "reconcilers/reconcile_result.h"

namespace stowage {

// One revision of a Deployment with its pods: what a ReplicaSet is in stock Kubernetes.
struct RevisionPods {
  std::string hash;
  Shared<ControllerRevision> revision;      // Null until it is stored, and for adopted pods.
  std::optional<PodTemplate> pod_template;  // Without it, no pod can be added.
  std::vector<Shared<Pod>> active;
  std::vector<Shared<Pod>> finished;     // Neither list has terminating pods.
  std::vector<Shared<Pod>> terminating;  // Terminating, and not finished.
  std::int64_t ready = 0;
  std::int64_t available = 0;
  std::int64_t passed = 0;  // Available for the proving time without a restart.
  std::int64_t size = 0;    // How many active pods it should have.
  std::int64_t held = 0;    // How many available pods stay until images are pulled ahead.

  // The lists may be a sample of the pods, which tells what holds of any or all. Counts are exact.
  OmittedPods::Counts omitted;

  [[nodiscard]] std::int64_t count() const { return std::ssize(active) + omitted.active; }
  [[nodiscard]] std::int64_t bound() const;  // Of the active pods.
  [[nodiscard]] RevisionOutcome outcome() const {
    return (revision ? outcome_of(*revision) : std::nullopt).value_or(RevisionOutcome::Started);
  }
  [[nodiscard]] bool is_marked_rejected() const {
    return revision && revision->meta.annotations.get(rejected_annotation);
  }
  [[nodiscard]] std::int64_t number() const { return revision ? revision->number : 0; }
};

// All the revisions and pods that a Deployment has, or is about to adopt.
struct Revisions {
  // Oldest first. Has one for each revision that spec or status names.
  std::vector<RevisionPods> all;
  std::string spec_hash;
  std::vector<Write> ownership;  // Adoptions and releases.
  std::optional<WallTime> next_available;

  [[nodiscard]] const RevisionPods& at(const std::string& hash) const;
  [[nodiscard]] RevisionPods& at(const std::string& hash);
  [[nodiscard]] std::int64_t sum(std::int64_t RevisionPods::*field) const;
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::int64_t terminating() const;
};

[[nodiscard]] Revisions group_by_revision(const Observed<Deployment>& observed, WallTime now);

[[nodiscard]] bool is_available(const Pod& pod, Duration min_ready, WallTime now);

[[nodiscard]] bool is_unschedulable(const Shared<Pod>& pod);

}  // namespace stowage
