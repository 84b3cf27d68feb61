#pragma once

#include <random>
#include <string>
#include <vector>

#include "tests/bench/packer/contender.h"
#include "tests/bench/packer/sample.h"

namespace stowage::bench {

// Deployments of 1 to 10 replicas. In each tick, those whose time is up end, one takes a new size,
// and one starts. What happens follows from the seed alone.
class Services {
 public:
  static constexpr Amount cpu_a_gpu = 4000;
  static constexpr Amount memory_a_gpu = 16 * gibibyte;

  struct Changes {
    Pods leaving;
    Pods arriving;
  };

  Services(std::uint64_t seed, std::size_t gpu_percent)
      : random_(seed), gpu_percent_(gpu_percent) {}

  [[nodiscard]] Changes tick();
  [[nodiscard]] Pods pods() const;

 private:
  struct Service {
    std::string name;
    Resources requests;
    std::size_t end = 0;  // A tick.
    Pods pods;
    int pods_made = 0;
  };

  [[nodiscard]] Resources next_requests();
  static void scale(Service& service, std::size_t replicas, Changes& changes);

  std::mt19937_64 random_;
  std::size_t gpu_percent_;
  std::vector<Service> services_;
  std::size_t now_ = 0;
};

}  // namespace stowage::bench
