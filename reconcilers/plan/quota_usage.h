#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/object.h"
#include "model/resources.h"

namespace stowage {

// What is left of a ResourceQuota.
struct QuotaHeadroom {
  ObjectKey quota;
  std::map<std::string, Amount> left;  // By entry, such as "limits.cpu". Only those that pods use.
};

// What one pod uses of each quota whose scopes it is in, by entry.
using Charges = std::map<ObjectKey, Resources>;

// The ResourceQuotas, as a plan's pods come and go.
class QuotaUsage {
 public:
  // `charges` are those of the pods that exist, which the headroom already allows for.
  QuotaUsage(std::vector<QuotaHeadroom> quotas, std::map<Uid, Charges> charges)
      : quotas_(std::move(quotas)), charges_(std::move(charges)) {}

  // Empty if every quota has room for such a pod.
  [[nodiscard]] std::string refusal_of(Charges charges) const;
  void add_pod(const Uid& pod, Charges charges);
  void remove_pod(const Uid& pod) { charge(pod, -1); }

 private:
  void charge(const Uid& pod, int sign);

  std::vector<QuotaHeadroom> quotas_;
  std::map<Uid, Charges> charges_;
};

}  // namespace stowage
