#include "tests/bench/packer/contender.h"

#include <algorithm>

#include "tests/bench/packer/sample.h"

namespace stowage::bench {

void Contender::remove(const Pod& pod) {
  if (const auto entry = placed_.extract(pod.meta.uid)) {
    release(entry.mapped());
  }
}

std::map<std::string, Resources> Contender::used() const {
  std::map<std::string, Resources> sums;
  for (const auto& [uid, assignment] : placed_) {
    sums[assignment.node] += assignment.pod->requests.resources;
  }
  return sums;
}

StowagePacker::StowagePacker(const Nodes& nodes) {
  for (const Shared<Node>& node : nodes) {
    cluster_.set(node);
  }
}

void StowagePacker::place(const Pods& pods) {
  for (const Shared<Pod>& pod : pods) {
    scheduler_.set({pod});
  }
  for (const Assignment& assignment : pack_all(scheduler_).assignments) {
    placed_[assignment.pod->meta.uid] = assignment;
  }
  for (const Unschedulable& refusal : scheduler_.blocked()) {
    scheduler_.remove(refusal.pod->meta.uid);
  }
}

void StowagePacker::release(const Assignment& assignment) {
  cluster_.remove_assigned_pod(assignment.node, assignment.pod->meta.uid);
}

void FirstFit::place(const Pods& pods) {
  for (const Shared<Pod>& pod : pods) {
    const auto first = std::find_if(nodes_.begin(), nodes_.end(),
                                    [&](const Shared<Node>& node) { return takes(*node, *pod); });
    if (first != nodes_.end()) {
      used_[(*first)->meta.name] += pod->requests.resources;
      placed_[pod->meta.uid] = {pod, (*first)->meta.name};
    }
  }
}

void FirstFit::release(const Assignment& assignment) {
  Resources& used = used_[assignment.node];
  for (const auto& [name, amount] : assignment.pod->requests.resources) {
    used.set(name, used[name] - amount);
  }
}

bool FirstFit::takes(const Node& node, const Pod& pod) {
  const Resources& used = used_[node.meta.name];
  for (const auto& [name, amount] : pod.requests.resources) {
    if (used[name] + amount > node.allocatable[name]) {
      return false;
    }
  }
  const std::optional<NodeTerms>& terms = pod.constraints->required_nodes;
  return !terms || std::any_of(terms->begin(), terms->end(), [&](const NodeTerm& term) {
    return term.labels.matches(node.meta.labels);
  });
}

}  // namespace stowage::bench
