#include "packer/repack/relocation.h"

#include <algorithm>

namespace stowage::packing {
namespace {

// What one plan may cost to find, which is some tens of milliseconds at most.
constexpr std::uint64_t most_relocation_steps = 250'000;
constexpr std::size_t most_destinations_compared = 256;
constexpr std::size_t most_displaced = 3;
constexpr std::size_t most_exchanges_compared = 64;
constexpr std::size_t most_exchanges_tried = 8;
constexpr std::size_t most_gaps = 16;

std::vector<std::size_t> list_unwanted_devices(const ResourceIndex& index,
                                               const ResourceVector& request) {
  std::vector<std::size_t> dimensions;
  for (std::size_t dimension = 0; dimension < index.size(); ++dimension) {
    if (index.is_extended(dimension) && request[dimension] == 0) {
      dimensions.push_back(dimension);
    }
  }
  return dimensions;
}

}  // namespace

Relocation::Relocation(Cache& cache, NodeSurvey& survey, Reach reach)
    : cache_(cache),
      survey_(survey),
      reach_(reach),
      last_step_(cache.steps + most_relocation_steps),
      trial_(cache) {}

Relocation::~Relocation() {
  undo_to(0);
  for (SurveyedNode* node : closed_) {
    node->closed = false;
  }
}

void Relocation::close(SurveyedNode& node) {
  if (!std::exchange(node.closed, true)) {
    closed_.push_back(&node);
  }
}

bool Relocation::relocate(const MovablePod& pod) {
  return cache_.steps < last_step_ &&
         (move_to_best(pod, nullptr) || (reach_ == Reach::Exchanges && exchange(pod)));
}

// The best node is the one that the pod fills best. Of equals, it is one that stays in any case.
// A node with GPUs that the pod does not need comes later, so that it stays cheap to empty.
bool Relocation::move_to_best(const MovablePod& pod, const SurveyedNode* except) {
  const ResourceVector& request = pod.pod_info->request;
  const std::vector<std::size_t> unwanted = list_unwanted_devices(cache_.resource_index, request);
  // Nothing but its count would stop such pods from piling up on one node.
  const bool spreads = pod.spread || pod.pod_info->requests.resources.size() <= 1;
  std::vector<Destination> in_use;
  std::vector<Destination> idle;
  std::size_t looked_at = 0;
  for (SurveyedNode& node : survey_.nodes()) {
    cache_.steps += looked_at++ % 4 == 0 ? 1U : 0U;
    if (node.closed || !fits(request, node.free) || &node == except ||
        (!node.in_use && reach_ != Reach::IdleNodes)) {
      continue;
    }
    ++cache_.steps;
    const bool has_unwanted = std::ranges::any_of(
        unwanted, [&](std::size_t dimension) { return node.allocatable[dimension] > 0; });
    const double left = spreads ? -static_cast<double>(node.free[pods_dimension])
                                : node.weigh(minus(node.free, request));
    (node.in_use ? in_use : idle).push_back({{has_unwanted, left, !node.stays}, &node});
    if (in_use.size() == most_destinations_compared &&
        move_to_first(pod, std::exchange(in_use, {}))) {
      return true;
    }
  }
  return move_to_first(pod, std::move(in_use)) || move_to_first(pod, std::move(idle));
}

// The scheduler would rather bring a node into use than strand GPUs, so it would undo such a gain.
bool Relocation::strands_more(const MovablePod& pod, const SurveyedNode& from,
                              const SurveyedNode& to) const {
  const ResourceVector& request = pod.pod_info->request;
  const auto stranded_on = [&](const SurveyedNode& node, const ResourceVector& free) {
    const NodeInfo* node_info = cache_.find_node_info(node.name);
    return node_info != nullptr && node_info->node
               ? count_stranded(cache_.resource_index, *node_info->node_class, free, request)
               : 0;
  };
  const std::int64_t there = stranded_on(to, to.free);
  return there > 0 && there > stranded_on(from, plus(from.free, request));
}

// The first is nearly always taken, so the rest are not sorted.
bool Relocation::move_to_first(const MovablePod& pod, std::vector<Destination> destinations) {
  std::optional<MovingPod> moving;
  if (destinations.empty() || cache_.steps >= last_step_ ||
      !trial_.begin_move(*pod.pod_info->pod, pod.order, moving)) {
    return false;
  }
  SurveyedNode* from = survey_.find(pod.pod_info->pod->node);
  std::make_heap(destinations.begin(), destinations.end(), std::greater<>());
  for (; !destinations.empty() && cache_.steps < last_step_; destinations.pop_back()) {
    std::pop_heap(destinations.begin(), destinations.end(), std::greater<>());
    SurveyedNode* node = destinations.back().node;
    NodeInfo* to = cache_.find_node_info(node->name);
    cache_.steps += 5;
    if (to != nullptr && (reach_ == Reach::IdleNodes || !strands_more(pod, *from, *node)) &&
        moving->may_go_to(*to)) {
      trial_.move(*moving, *to);
      from->free = plus(from->free, pod.pod_info->request);
      node->free = minus(node->free, pod.pod_info->request);
      steps_.push_back({pod, from, node});
      return true;
    }
  }
  return false;
}

std::vector<const SurveyedNode*> Relocation::find_largest_gaps() const {
  std::vector<const SurveyedNode*> open;
  for (const SurveyedNode& node : survey_.nodes()) {
    if (node.in_use && !node.closed) {
      open.push_back(&node);
    }
  }
  if (open.size() > 4 * most_gaps) {
    // A gap is as large as the resource of which it has the least.
    const auto size_of = [](const SurveyedNode* node) {
      const auto share = [&](std::size_t dimension) {
        return static_cast<double>(node->free[dimension]) /
               static_cast<double>(std::max<Amount>(node->allocatable[dimension], 1));
      };
      return std::pair(std::min(share(cpu_dimension), share(memory_dimension)), node);
    };
    std::ranges::partial_sort(open, open.begin() + most_gaps, std::greater<>(), size_of);
    open.resize(most_gaps);
  }
  return open;
}

bool Relocation::is_moved(const MovablePod& pod) const {
  return std::ranges::any_of(steps_,
                             [&](const Step& step) { return step.pod.pod_info == pod.pod_info; });
}

// The pods that must leave the node for `pod` to fit, of those that fit in some gap. Empty if no
// few would do.
std::vector<MovablePod> Relocation::choose_displaced(
    const MovablePod& pod, const SurveyedNode& node,
    const std::vector<const SurveyedNode*>& gaps) const {
  const ResourceVector& request = pod.pod_info->request;
  std::vector<const MovablePod*> candidates;
  for (const MovablePod& other : node.movable) {
    const auto holds_it = [&](const SurveyedNode* gap) {
      return gap != &node && fits(other.pod_info->request, gap->free);
    };
    if (!other.spread && std::ranges::any_of(gaps, holds_it) && !is_moved(other)) {
      candidates.push_back(&other);
    }
  }
  cache_.steps += 1 + 3 * node.movable.size();
  std::vector<MovablePod> displaced;
  ResourceVector free = node.free;
  while (!candidates.empty() && displaced.size() < most_displaced) {
    // The smallest that is enough, or else the one that brings it closest.
    const auto next = std::ranges::min_element(candidates, {}, [&](const MovablePod* other) {
      const ResourceVector& size = other->pod_info->request;
      return std::pair(node.weigh(minus(request, plus(free, size))), node.weigh(size));
    });
    free = plus(free, (*next)->pod_info->request);
    displaced.push_back(**next);
    candidates.erase(next);
    if (fits(request, free)) {
      return displaced;
    }
  }
  return {};
}

// The nodes that lack the least for the pod, of those that lack something.
std::vector<SurveyedNode*> Relocation::find_near_misses(const ResourceVector& request) const {
  std::vector<std::pair<double, SurveyedNode*>> misses;
  for (SurveyedNode& node : survey_.nodes()) {
    if (!node.closed && !fits(request, node.free) &&
        fits(request, plus(node.free, node.movable_sum))) {
      misses.emplace_back(node.weigh(minus(request, node.free)), &node);
    }
  }
  cache_.steps += 1 + 2 * survey_.nodes().size();
  std::vector<SurveyedNode*> nearest(std::min(misses.size(), most_exchanges_compared));
  const auto last = misses.begin() + std::ssize(nearest);
  std::partial_sort(misses.begin(), last, misses.end());
  std::transform(misses.begin(), last, nearest.begin(),
                 [](const auto& miss) { return miss.second; });
  return nearest;
}

bool Relocation::exchange(const MovablePod& pod) {
  const std::vector<const SurveyedNode*> gaps = find_largest_gaps();
  std::vector<std::pair<std::vector<MovablePod>, SurveyedNode*>> options;
  for (SurveyedNode* node : find_near_misses(pod.pod_info->request)) {
    if (std::vector<MovablePod> displaced = choose_displaced(pod, *node, gaps);
        !displaced.empty()) {
      options.emplace_back(std::move(displaced), node);
    }
  }
  // Of those with the fewest moves, the one that takes least from the other gaps.
  std::ranges::stable_sort(options, {}, [&](const auto& option) {
    ResourceVector sum{};
    for (const MovablePod& other : option.first) {
      sum = plus(sum, other.pod_info->request);
    }
    return std::pair(option.first.size(), option.second->weigh(sum));
  });
  options.resize(std::min(options.size(), most_exchanges_tried));
  const std::size_t before = steps_.size();
  return std::ranges::any_of(options, [&](const auto& option) {
    const bool done = std::ranges::all_of(option.first,
                                          [&](const MovablePod& other) {
                                            return move_to_best(other, option.second);
                                          }) &&
                      move_to_first(pod, {{.node = option.second}});
    if (!done) {
      undo_to(before);
    }
    return done;
  });
}

void Relocation::undo_to(std::size_t size) {
  for (; steps_.size() > size; steps_.pop_back()) {
    const Step& last = steps_.back();
    last.to->free = plus(last.to->free, last.pod.pod_info->request);
    last.from->free = minus(last.from->free, last.pod.pod_info->request);
  }
  trial_.undo_to(size);
}

std::vector<PodMove> Relocation::commit() {
  std::vector<PodMove> moves;
  moves.reserve(steps_.size());
  for (const Step& step : steps_) {
    moves.push_back({step.pod.pod_info->pod, step.to->name, step.pod.order});
    step.to->in_use = step.to->stays = true;
    step.from->movable_sum = minus(step.from->movable_sum, step.pod.pod_info->request);
    std::erase_if(step.from->movable,
                  [&](const MovablePod& pod) { return pod.pod_info == step.pod.pod_info; });
  }
  steps_.clear();
  closed_.clear();
  return moves;
}

}  // namespace stowage::packing
