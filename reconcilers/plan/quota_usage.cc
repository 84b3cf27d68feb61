#include "reconcilers/plan/quota_usage.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage {

std::string QuotaUsage::refusal_of(Charges charges) const {
  for (const QuotaHeadroom& headroom : quotas_) {
    for (const auto& [entry, left] : headroom.left) {
      if (charges[headroom.quota][entry] > std::max<Amount>(left, 0)) {
        return fmt::format("exceeded quota {} on {}", headroom.quota.name, entry);
      }
    }
  }
  return "";
}

void QuotaUsage::add_pod(const Uid& pod, Charges charges) {
  charges_[pod] = std::move(charges);
  charge(pod, 1);
}

void QuotaUsage::charge(const Uid& pod, int sign) {
  for (QuotaHeadroom& headroom : quotas_) {
    const Resources& charged = charges_[pod][headroom.quota];
    for (auto& [entry, left] : headroom.left) {
      left = std::min(left - sign * charged[entry], vast_amount);
    }
  }
}

}  // namespace stowage
