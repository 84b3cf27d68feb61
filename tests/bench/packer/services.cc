#include "tests/bench/packer/services.h"

#include <fmt/core.h>

#include <array>

#include "tests/packer/world.h"

namespace stowage::bench {

Services::Changes Services::tick() {
  constexpr std::size_t most_replicas = 10;
  ++now_;
  Changes changes;
  for (Service& service : services_) {
    if (service.end == now_) {
      scale(service, 0, changes);
    }
  }
  std::erase_if(services_, [](const Service& service) { return service.pods.empty(); });
  if (!services_.empty()) {
    Service& service = services_[draw(random_, services_.size())];
    scale(service, 1 + draw(random_, most_replicas), changes);
  }
  const std::size_t life = 1 + draw(random_, draw(random_, 4) == 0 ? 500 : 120);
  services_.push_back({fmt::format("service-{:04}", now_), next_requests(), now_ + life});
  scale(services_.back(), 1 + draw(random_, most_replicas), changes);
  return changes;
}

Pods Services::pods() const {
  Pods all;
  for (const Service& service : services_) {
    all.insert(all.end(), service.pods.begin(), service.pods.end());
  }
  return all;
}

Resources Services::next_requests() {
  if (draw(random_, 100) >= gpu_percent_) {
    return mixed_requests(random_);
  }
  const Amount gpus = std::to_array<Amount>({1, 1, 1, 2, 2, 4}).at(draw(random_, 6));
  return {{"cpu", gpus * cpu_a_gpu}, {"memory", gpus * memory_a_gpu}, {gpu, gpus}};
}

// The youngest pods leave first, so that every scheduler loses the same ones.
void Services::scale(Service& service, std::size_t replicas, Changes& changes) {
  for (; service.pods.size() > replicas; service.pods.pop_back()) {
    changes.leaving.push_back(service.pods.back());
  }
  while (service.pods.size() < replicas) {
    const Shared<Pod> pod =
        a_replica(service.name, service.pods_made++).requests("").with([&](Pod& replica) {
          replica.requests.resources += service.requests;
        });
    service.pods.push_back(pod);
    changes.arriving.push_back(pod);
  }
}

}  // namespace stowage::bench
