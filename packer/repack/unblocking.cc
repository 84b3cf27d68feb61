#include "packer/repack/unblocking.h"

#include <fmt/core.h>

#include <algorithm>

#include "packer/gang/group_domains.h"
#include "packer/repack/relocation.h"

namespace stowage::packing {
namespace {

constexpr int most_unblocking_attempts = 16;

std::size_t count_needed(const Cache& cache, const std::vector<PendingPod>& waiting) {
  const std::optional<PodGroup>& group = waiting.front().group;
  if (!group) {
    return 1;
  }
  const std::size_t placed = cache.count_placed_members(group->id);
  return std::max<std::size_t>(group->min_count - std::min(group->min_count, placed), 1);
}

}  // namespace

// Moves make no room, they only gather it.
std::string Unblocking::find_lacking_resource() const {
  ResourceVector free{};
  for (const auto& [name, node_info] : cache_.node_infos) {
    free = node_info.node ? plus(free, node_info.free) : free;
  }
  ResourceVector wanted{};
  if (count_needed(cache_, waiting_) >= waiting_.size()) {
    for (const PendingPod& pending : waiting_) {
      wanted = plus(wanted, cache_.resource_index.project(pending.pod->requests.resources));
    }
  }
  for (std::size_t dimension = 0; dimension < cache_.resource_index.size(); ++dimension) {
    if (wanted[dimension] > free[dimension]) {
      return cache_.resource_index.name(dimension);
    }
  }
  return "";
}

void Unblocking::lay_out_further(LayoutSearch& search, Clearing::Nodes nodes,
                                 const Clearing::MayMove& may_move) {
  constexpr std::uint64_t steps_at_once = 100'000;
  constexpr std::uint64_t most_steps = 5'000'000;
  const std::uint64_t first_step = cache_.steps;
  MoveTrial trial(cache_);
  QueueEntry entry{.gang = waiting_.front().group};
  entry.key.since = entry.gang ? entry.gang->created : waiting_.front().pod->meta.created;
  std::vector<QueuedPod> members;
  members.reserve(waiting_.size());
  for (const PendingPod& pending : waiting_) {
    trial.lift_nomination(pending.pod->meta.uid);
    entry.members.insert(
        &members.emplace_back(QueuedPod{pending, cache_.pod_classes.of(pending.pod), &entry}));
  }
  Demand demand{cache_, entry, {}, count_needed(cache_, waiting_)};
  const std::vector<Shape> shapes = sort_into_shapes(demand);
  Clearing clearing(demand, survey_, nodes, may_move);
  Layout& best = search.best;
  std::size_t domains_met = 0;
  search.is_over = true;
  GroupDomains(demand, shapes, Closeness::Affine).search([&] {
    if (++domains_met <= search.domains_tried) {
      return false;
    }
    ++search.domains_tried;
    Layout layout = clearing.lay_out();
    best.takes_too_many_moves = best.takes_too_many_moves || layout.takes_too_many_moves;
    if (!layout.admitted.empty() &&
        (best.admitted.empty() || layout.in_the_way.size() < best.in_the_way.size())) {
      best = std::move(layout);
    }
    if (!best.admitted.empty() && best.in_the_way.size() <= 1) {
      return true;
    }
    search.is_over = cache_.steps < first_step + steps_at_once;
    return !search.is_over;
  });
  search.steps += cache_.steps - first_step;
  search.is_over = search.is_over || search.steps >= most_steps;
}

const MovablePod* Unblocking::find_movable(const Pod& pod) {
  const SurveyedNode* node = survey_.find(pod.node);
  if (node == nullptr || node->closed) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(
      node->movable, [&](const MovablePod& one) { return one.pod_info->uid == pod.meta.uid; });
  return found != node->movable.end() && fits_some_other_gap(*found, *node) ? &*found : nullptr;
}

bool Unblocking::fits_some_other_gap(const MovablePod& pod, const SurveyedNode& home) {
  const ResourceVector& request = pod.pod_info->request;
  const auto [known, is_new] = gaps_by_request_.try_emplace(request);
  // Two are enough to know that one is on another node.
  for (auto node = survey_.nodes().begin();
       is_new && known->second < 2 && node != survey_.nodes().end(); ++node) {
    cache_.steps += (node - survey_.nodes().begin()) % 4 == 0 ? 1U : 0U;
    known->second += !node->closed && fits(request, node->free) ? 1U : 0U;
  }
  return known->second > (fits(request, home.free) ? 1U : 0U);
}

bool Unblocking::advance() {
  if (!layout_search_) {
    layout_search_ = LayoutSearch();
    return ++attempts_ > most_unblocking_attempts || !find_lacking_resource().empty();
  }
  if (!layout_search_->is_over) {
    lay_out_further(*layout_search_, Clearing::Nodes::Clearable, [this](const PodInfo& other) {
      return !without_destination_.contains(other.uid) && find_movable(*other.pod) != nullptr;
    });
    return false;
  }
  Layout layout = std::move(layout_search_->best);
  layout_search_.reset();
  return layout.in_the_way.empty() || relocate(std::move(layout));
}

// Returns whether that gave a plan. If not, the next attempt leaves one of these pods where it is.
bool Unblocking::relocate(Layout layout) {
  std::vector<MovablePod> pods;
  pods.reserve(layout.in_the_way.size());
  for (const Shared<Pod>& pod : layout.in_the_way) {
    pods.push_back(*find_movable(*pod));
  }
  std::ranges::stable_sort(pods, std::greater<>(), [&](const MovablePod& pod) {
    return survey_.find(pod.pod_info->pod->node)->weigh(pod.pod_info->request);
  });
  Relocation relocation(cache_, survey_, Relocation::Reach::IdleNodes);
  for (const AdmittedPod& admitted : layout.admitted) {
    relocation.trial().lift_nomination(admitted.pending.pod->meta.uid);
    if (SurveyedNode* node = survey_.find(admitted.node)) {
      relocation.close(*node);
    }
  }
  const auto stuck =
      std::ranges::find_if(pods, [&](const MovablePod& pod) { return !relocation.relocate(pod); });
  if (stuck == pods.end() && relocation.trial().would_admit(layout.admitted)) {
    plan_ = RepackPlan{std::move(layout.admitted), relocation.commit()};
    return true;
  }
  without_destination_.insert((stuck == pods.end() ? pods.front() : *stuck).pod_info->uid);
  return false;
}

std::string Unblocking::explain(const MobilityTest& mobility) {
  if (const std::string resource = find_lacking_resource(); !resource.empty()) {
    return fmt::format("All the nodes together have too little {} free.", resource);
  }
  LayoutSearch search;
  while (!search.is_over) {
    lay_out_further(search, Clearing::Nodes::All,
                    [](const PodInfo& other) { return !other.is_node_bound(); });
  }
  const Layout& layout = search.best;
  if (layout.admitted.empty() && layout.takes_too_many_moves) {
    return fmt::format("It would take more than {} moves.", Clearing::most_moves);
  }
  if (layout.in_the_way.empty()) {
    return "No running pod is what keeps it from a node.";
  }
  for (const Shared<Pod>& pod : layout.in_the_way) {
    if (const Mobility found = mobility(*pod); !found.order) {
      return fmt::format("Pod {} is in its way on node {}, and stays because {}.",
                         pod->meta.key().text(), pod->node, found.pinned_because);
    }
  }
  const Pod& pod = *layout.in_the_way.front();
  return fmt::format("The pods in its way, such as {} on node {}, have no other nodes to go to.",
                     pod.meta.key().text(), pod.node);
}

}  // namespace stowage::packing
