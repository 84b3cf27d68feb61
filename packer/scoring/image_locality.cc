#include "packer/scoring/image_locality.h"

#include <algorithm>

namespace stowage::packing {
namespace {

constexpr std::int64_t not_pulled_ahead = 2;
// A look at a node's images or free room is much cheaper than a step.
constexpr std::uint64_t glances_per_step = 4;

}  // namespace

ImageLocality::ImageLocality(Cache& cache, const Pod& pod, const PodClass& own, Strategy strategy,
                             const ReplicaSpread& replicas)
    : cache_(cache), replicas_(replicas) {
  if (const auto hints = cache.image_hints.find(own.revision); hints != cache.image_hints.end()) {
    hints_ = &hints->second;
  }
  worst_.pull_ahead = has_planned_nodes() ? not_pulled_ahead : 0;
  const std::uint32_t least = hints_ != nullptr && hints_->counts_small_images ? 1 : 0;
  // Spread asks for the emptiest node, which is seldom one that has run the image. But a pod may
  // have been moved just because another node has it.
  const bool spreads =
      strategy == Strategy::Spread && !pod.meta.annotations.get(tried_nodes_annotation);
  if (least == 0 && (cache.large_images.empty() || spreads)) {
    return;
  }
  for (const Container& container : pod.containers) {
    const ImageId id = image_id(container.image);
    const NodeImage image{id, std::max(cache.large_images.mebibytes_of(id), least)};
    if (image.mebibytes > 0 && std::find(images_.begin(), images_.end(), image) == images_.end()) {
      images_.push_back(image);
      worst_.missing_mebibytes += image.mebibytes;
    }
  }
}

ImageScore ImageLocality::score(const NodeInfo& node_info) const {
  ImageScore score{worst_.pull_ahead, missing_on(node_info)};
  if (has_planned_nodes()) {
    const auto planned = hints_->nodes.find(node_info.name);
    if (planned != hints_->nodes.end() && replicas_.on_node(node_info) < planned->second.pods) {
      score.pull_ahead = planned->second.has_images ? 0 : 1;
    }
  }
  return score;
}

ImageLocality::Shortlist ImageLocality::shortlist(const ResourceVector& request) const {
  constexpr std::size_t longest = 64;
  if (!applies()) {
    return {};
  }
  if (!candidates_) {
    candidates_ = find_candidates();
  }
  std::vector<NodeInfo*> nodes;
  ImageScore best = worst_;
  std::uint64_t glances = 0;
  for (NodeInfo* node_info : *candidates_) {
    ++glances;
    const ImageScore here = fits(request, node_info->free) ? score(*node_info) : worst_;
    if (here < worst_) {
      nodes.push_back(node_info);
      best = std::min(best, here);
    }
    if (nodes.size() > longest && best == ImageScore()) {
      break;
    }
  }
  cache_.steps += glances / glances_per_step;
  return nodes.size() > longest ? Shortlist{{}, best} : Shortlist{std::move(nodes), worst_};
}

std::int64_t ImageLocality::missing_on(const NodeInfo& node_info) const {
  std::int64_t missing = 0;
  for (const NodeImage& image : images_) {
    missing += node_info.has_image(image.id) ? 0 : image.mebibytes;
  }
  return missing;
}

std::vector<NodeInfo*> ImageLocality::find_candidates() const {
  std::vector<NodeInfo*> found;
  if (images_.empty()) {
    for (const auto& [name, planned] : hints_->nodes) {
      if (NodeInfo* node_info = cache_.find_node_info(name);
          node_info != nullptr && node_info->node) {
        found.push_back(node_info);
      }
    }
    return found;
  }
  cache_.steps += cache_.node_infos.size() / glances_per_step;
  for (auto& [name, node_info] : cache_.node_infos) {
    if (node_info.node && (missing_on(node_info) < worst_.missing_mebibytes ||
                           (hints_ != nullptr && hints_->nodes.contains(name)))) {
      found.push_back(&node_info);
    }
  }
  return found;
}

}  // namespace stowage::packing
