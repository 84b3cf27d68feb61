#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "packer/preemption/trial.h"
#include "packer/queue/scheduling_queue.h"

namespace stowage::packing {

// Keeps a stream of small pods from starving a large pod or a gang, as a backfill reservation does
// in Slurm. For the first entry in the queue that would fit once running pods have ended, it saves
// that room from younger pods. It gives up when the wait brings the entry no closer.
class StarvationGuard {
 public:
  // `patience` is how long room is first saved while none of the pods in the way ends.
  StarvationGuard(Cache& cache, SchedulingQueue& queue, Duration patience)
      : cache_(cache), queue_(queue), patience_(patience) {}

  // Whether no room is saved for an entry ahead of this one.
  [[nodiscard]] bool may_save_for(const QueueEntry& entry) const {
    return saved_for_ == nullptr || entry.key < saved_for_->key;
  }
  // Saves room if it may and if that would help, and takes it from the entry that had it.
  // Returns whether it has.
  bool save_room(const Demand& demand);

  // When an entry's nominations are released. Returns whether they were saved room.
  [[nodiscard]] bool stop_saving_for(const QueueEntry& entry);
  // After the try of such an entry: unless it saved the same room again, others get their chance.
  void reopen_unless_saved_again(bool any_node_freed);
  [[nodiscard]] bool has_reopened() const { return reopened_; }
  [[nodiscard]] bool take_reopening() { return std::exchange(reopened_, false); }

  // Ends a wait that has run out. Returns when to call again.
  [[nodiscard]] std::optional<SteadyTime> advance_to(SteadyTime now);

 private:
  struct Wait {
    Uid pod;  // The entry's first.
    std::size_t blocking_pods = 0;
    std::uint64_t last_arrival = 0;
    Duration length{};
    std::optional<SteadyTime> deadline;  // Empty until the next advance_to.
  };

  [[nodiscard]] Plan plan_after_terminations(const Demand& demand) const;
  [[nodiscard]] std::uint64_t find_last_long_running(const QueueEntry& entry) const;
  void start_wait_if_closer(const QueueEntry& entry, const Plan& plan);

  Cache& cache_;
  SchedulingQueue& queue_;
  Duration patience_;
  QueueEntry* saved_for_ = nullptr;
  bool reopened_ = false;
  std::optional<Wait> wait_;
};

}  // namespace stowage::packing
