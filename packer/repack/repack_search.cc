#include "packer/repack/repack_search.h"

#include <algorithm>

#include "packer/repack/relocation.h"

namespace stowage {

bool RepackSearch::advance() {
  constexpr std::uint64_t steps_in_a_slice = 50'000;
  // In a full cluster nearly every node is tried in vain, and the later ones need more moves.
  constexpr std::uint64_t most_steps_in_vain = 10'000'000;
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
    } else if (phase_ == Phase::Empty &&
               (candidates_.empty() || steps_in_vain_ > most_steps_in_vain)) {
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
  cache_.steps += survey_.nodes().size();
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

// A node that is not due keeps its place, since to wait for it is cheaper than to fill it from a
// fuller one. Exchanges are taken to double the moves.
void RepackSearch::list_candidates() {
  // The rank, and then the node, which makes the first by name the last to be emptied.
  std::vector<std::pair<std::tuple<std::size_t, bool, bool, double>, std::ptrdiff_t>> ranked;
  std::vector<packing::SurveyedNode>& nodes = survey_.nodes();
  double in_use = 0;
  double changing = 0;
  for (const packing::SurveyedNode& node : nodes) {
    if (!input_.empties_nodes || !node.in_use) {
      continue;
    }
    const bool waits = input_.is_due && !input_.is_due(node.name);
    ++in_use;
    changing += waits ? 1 : 0;
    room_ = node.closed ? room_ : packing::plus(room_, node.free);
    if (!node.stays && !node.closed) {
      const double load = node.weigh(packing::minus(node.allocatable, node.free));
      ranked.push_back({{node.movable.size(), false, waits, load}, nodes.data() - &node});
      ranked.push_back({{2 * node.movable.size(), true, waits, load}, nodes.data() - &node});
    }
  }
  changing_share_ = changing / std::max(in_use, 1.0);
  std::sort(ranked.begin(), ranked.end());
  for (const auto& [rank, position] : ranked) {
    candidates_.push_back({&nodes[static_cast<std::size_t>(-position)], std::get<1>(rank)});
  }
}

// While pods come and go, a node that was emptied into the last gaps is soon needed again. That is
// worth a few moves, but not many. In a steady cluster no room need be left.
bool RepackSearch::leaves_room(const packing::SurveyedNode& node,
                               const packing::ResourceVector& lost, std::size_t moves) const {
  constexpr std::size_t few_moves = 8;
  constexpr double nodes_for_a_further_move = 0.5;
  const double spare_nodes = changing_share_ * nodes_for_a_further_move *
                             static_cast<double>(moves - std::min(moves, few_moves));
  const auto has_spare = [&](std::size_t dimension) {
    return static_cast<double>(room_[dimension] - lost[dimension]) >=
           spare_nodes * static_cast<double>(node.allocatable[dimension]);
  };
  return packing::fits(lost, room_) && has_spare(packing::cpu_dimension) &&
         has_spare(packing::memory_dimension);
}

void RepackSearch::try_to_empty(const Candidate& candidate) {
  using packing::Relocation;
  packing::SurveyedNode& node = *candidate.node;
  const packing::ResourceVector lost = packing::plus(node.free, node.movable_sum);
  if (node.stays || node.closed || node.movable.empty() ||
      !leaves_room(node, lost, node.movable.size())) {
    return;
  }
  const std::uint64_t first_step = cache_.steps;
  Relocation relocation(
      cache_, survey_,
      candidate.with_exchanges ? Relocation::Reach::Exchanges : Relocation::Reach::NodesInUse);
  relocation.close(node);
  if (std::ranges::all_of(node.movable, std::bind_front(&Relocation::relocate, &relocation)) &&
      leaves_room(node, lost, relocation.size())) {
    plans_.push_back({EmptiedNode{node.name}, relocation.commit()});
    room_ = packing::minus(room_, lost);
  } else {
    steps_in_vain_ += cache_.steps - first_step;
  }
}

}  // namespace stowage
