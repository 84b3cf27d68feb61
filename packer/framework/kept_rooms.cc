#include "packer/framework/kept_rooms.h"

#include <algorithm>

namespace stowage::packing {

bool is_kept_for_a_later_move(const Cache& cache, const KeptRoom& room) {
  const auto is_alike = [&](const KeptRoom& other) {
    return other.kept_for == KeptRoom::For::Revision &&
           other.pod->meta.controller == room.pod->meta.controller;
  };
  return room.kept_for == KeptRoom::For::Revision &&
         std::ranges::none_of(cache.kept_rooms, [&](const auto& holder) {
           const auto first = std::ranges::find_if(holder.second, is_alike);
           return first != holder.second.end() && *first == room;
         });
}

bool is_taken_by_replacement(const Cache& cache, const Nomination& nomination,
                             const NodeInfo& node_info) {
  const KeptRoom& room = nomination.kept;
  const auto is_replacement = [&](const Shared<PodInfo>& other) {
    return other->pod && !other->pod->bound() &&
           other->pod->meta.controller == room.pod->meta.controller;
  };
  return nomination.reason == Nomination::Reason::Kept &&
         room.kept_for == KeptRoom::For::Revision &&
         std::ranges::any_of(node_info.usage.pods, is_replacement) &&
         !is_kept_for_a_later_move(cache, room);
}

}  // namespace stowage::packing
