#include "reconcilers/ledger/gang_reservation.h"

#include <algorithm>
#include <utility>

namespace stowage {
namespace {

std::pair<WallTime, Uid> seniority_of(const std::vector<Shared<Pod>>& gang) {
  std::pair<WallTime, Uid> oldest{WallTime::max(), ""};
  for (const Shared<Pod>& member : gang) {
    if (member->active()) {
      oldest = std::min(oldest, {member->meta.created, member->meta.uid});
    }
  }
  return oldest;
}

}  // namespace

void GangReservation::add(const std::string& node) {
  if (!due_.contains(node)) {
    waiting_.insert(node);
  }
}

std::vector<std::string> GangReservation::release() {
  std::vector<std::string> released;
  while (!waiting_.empty() && due_.size() <= reserved_) {
    released.push_back(*due_.insert(waiting_.extract(waiting_.begin())).position);
  }
  return released;
}

std::set<std::string> GangReservation::unreserved() const {
  std::set<std::string> nodes = waiting_;
  nodes.insert(due_.begin(), due_.end());
  return nodes;
}

bool may_bind(const PodGroup& group, const std::vector<Shared<Pod>>& members,
              const std::function<bool(const Pod&)>& is_reserved) {
  const auto holding = std::ranges::count_if(members, [&](const Shared<Pod>& member) {
    return member->active() && (member->bound() || is_reserved(*member));
  });
  return group.obstacle.empty() && std::cmp_greater_equal(holding, group.min_count);
}

bool must_yield(const std::vector<Shared<Pod>>& members,
                const std::map<Uid, std::vector<Shared<Pod>>>& rivals) {
  if (std::any_of(members.begin(), members.end(),
                  [](const Shared<Pod>& member) { return member->bound() && member->active(); })) {
    return false;
  }
  const auto own = seniority_of(members);
  return rivals.empty() || std::any_of(rivals.begin(), rivals.end(), [&](const auto& rival) {
           return seniority_of(rival.second) < own;
         });
}

}  // namespace stowage
