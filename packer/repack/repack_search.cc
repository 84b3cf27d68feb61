#include "packer/repack/repack_search.h"

#include <algorithm>

#include "packer/repack/relocation.h"

namespace stowage {

bool RepackSearch::advance() {
  constexpr std::uint64_t steps_in_a_slice = 50'000;
  const std::uint64_t last_step = cache_.steps + steps_in_a_slice;
  while (cache_.steps++ < last_step) {
    if (phase_ == Phase::Survey && survey_.advance(cache_, input_.mobility, last_step)) {
      for (packing::SurveyedNode& node : survey_.nodes()) {
        node.closed = node.closed || input_.busy_nodes.contains(node.name);
      }
      phase_ = Phase::Unblock;
    } else if (phase_ == Phase::Unblock && next_waiting_ < input_.waiting.size()) {
      unblock_next();
    } else if (phase_ == Phase::Unblock) {
      list_candidates();
      phase_ = Phase::Empty;
    } else if (phase_ == Phase::Empty && candidates_.empty()) {
      return true;
    } else if (phase_ == Phase::Empty) {
      try_to_empty(candidates_.front());
      candidates_.pop_front();
    }
  }
  return false;
}

void RepackSearch::run() {
  while (!advance()) {
  }
}

void RepackSearch::unblock_next() {
  const std::vector<PendingPod>& waiting = input_.waiting[next_waiting_];
  if (!unblocking_) {
    unblocking_.emplace(cache_, survey_, waiting);
  }
  cache_.steps += survey_.nodes().size() / 4;
  if (!unblocking_->advance()) {
    return;
  }
  if (unblocking_->plan()) {
    plans_.push_back(*unblocking_->plan());
  } else if (input_.explains) {
    const std::string obstacle = unblocking_->explain(input_.mobility);
    for (const PendingPod& pending : waiting) {
      obstacles_[pending.pod->meta.uid] = obstacle;
    }
  }
  unblocking_.reset();
  ++next_waiting_;
}

// An exchange costs further moves, so every node is first tried without.
void RepackSearch::list_candidates() {
  // The rank, and then the node, which makes the first by name the last to be emptied.
  std::vector<std::pair<std::tuple<bool, bool, std::size_t, double>, std::ptrdiff_t>> ranked;
  std::vector<packing::SurveyedNode>& nodes = survey_.nodes();
  for (const packing::SurveyedNode& node : nodes) {
    if (!input_.empties_nodes || !node.in_use || node.stays || node.closed) {
      continue;
    }
    const bool waits = input_.is_due && !input_.is_due(node.name);
    const double load =
        node.weigh(packing::minus(node.allocatable, node.free), cache_.resource_index);
    for (const bool with_exchanges : {false, true}) {
      ranked.push_back({{waits, with_exchanges, node.movable.size(), load}, nodes.data() - &node});
    }
  }
  std::sort(ranked.begin(), ranked.end());
  for (const auto& [rank, position] : ranked) {
    candidates_.push_back({&nodes[static_cast<std::size_t>(-position)], std::get<1>(rank)});
  }
}

void RepackSearch::try_to_empty(const Candidate& candidate) {
  using packing::Relocation;
  packing::SurveyedNode& node = *candidate.node;
  if (node.stays || node.closed || node.movable.empty()) {
    return;
  }
  Relocation relocation(
      cache_, survey_,
      candidate.with_exchanges ? Relocation::Reach::Exchanges : Relocation::Reach::NodesInUse);
  relocation.close(node);
  if (std::ranges::all_of(node.movable, std::bind_front(&Relocation::relocate, &relocation))) {
    plans_.push_back({EmptiedNode{node.name}, relocation.commit()});
  }
}

}  // namespace stowage
