#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "packer/cache/cache.h"
#include "packer/framework/confinement.h"
#include "packer/pending_pod.h"
#include "packer/result.h"

namespace stowage::packing {

struct QueueEntry;

// What a member's gang asks of it at the try under way. See packer/gang/.
struct GroupRole {
  bool essential = false;
  std::size_t shape = 0;
  Confinement confinement;
};

// A pending pod with what the scheduler remembers of it, like kube-scheduler's QueuedPodInfo.
struct QueuedPod : PendingPod {
  std::shared_ptr<PodClass> pod_class;
  QueueEntry* entry = nullptr;
  std::string nominated_node;  // Where room is held for it, or last was.
  std::string hinted_node;     // Where it should go at its next try, if it fits there.
  GroupRole role;

  // As last reported.
  Shared<Diagnosis> diagnosis;
  std::optional<Preemption> preemption;
};

// Whether the two can stand in for each other in any placement.
[[nodiscard]] bool have_same_signature(const QueuedPod& left, const QueuedPod& right);

// A place in the queue: the higher priority comes first, and then the longer wait.
struct QueueKey {
  std::int32_t priority = 0;
  WallTime since;
  Shared<Pod> first;  // Its name settles ties.

  [[nodiscard]] bool outranks(const QueueKey& other) const {
    return priority != other.priority ? priority > other.priority : since < other.since;
  }
  bool operator<(const QueueKey& other) const;
};

// The unit that the scheduler tries: pods of one signature, or the members of one gang.
struct QueueEntry {
  struct OldestFirst {
    bool operator()(const QueuedPod* left, const QueuedPod* right) const;
  };

  std::set<QueuedPod*, OldestFirst> members;  // Never empty.
  std::optional<PodGroup> gang;
  std::size_t hash = 0;
  QueueKey key;
  bool active = false;
  bool has_nominations = false;

  Shared<Diagnosis> diagnosis;     // Null unless its last try failed.
  std::uint64_t diagnosed_at = 0;  // See EventHandler::node_changes.

  // Kept by the StarvationGuard.
  int lapses = 0;                       // How often room was saved for it in vain.
  std::uint64_t last_long_running = 0;  // Pods that arrived up to this one outlasted such a wait.

  // Kept by the EventHandler: how often it was activated since the cluster's change of that number.
  int activations = 0;
  std::uint64_t activations_counted_at = 0;

  [[nodiscard]] QueuedPod& first() const { return **members.begin(); }
};

// The pending pods. An entry is either active, which means due for a try, or unschedulable.
class SchedulingQueue {
 public:
  struct ByKey {
    bool operator()(const QueueEntry* left, const QueueEntry* right) const {
      return left->key < right->key;
    }
  };
  using Entries = std::set<QueueEntry*, ByKey>;

  explicit SchedulingQueue(Cache& cache) : cache_(cache) {}

  [[nodiscard]] QueuedPod* find(const Uid& pod);
  void add(PendingPod pending_pod);  // Its entry becomes active.
  // Returns whether its entry lives on. Requires: its class no longer counts it as waiting.
  bool remove(QueuedPod& member);

  // These also bring the entry's key up to date.
  void activate(QueueEntry& entry) { insert_sorted(entry, true); }
  void mark_unschedulable(QueueEntry& entry) { insert_sorted(entry, false); }

  void activate_gang(std::string_view group_id);
  void activate_gangs();

  [[nodiscard]] const Entries& active() const { return active_; }
  [[nodiscard]] const Entries& unschedulable() const { return unschedulable_; }
  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] bool contains(const Uid& pod) const { return members_.contains(pod); }

 private:
  QueueEntry& ensure_entry(const QueuedPod& member);
  void insert_sorted(QueueEntry& entry, bool active);
  void erase_sorted(QueueEntry& entry);

  Cache& cache_;
  std::unordered_map<Uid, QueuedPod> members_;
  std::unordered_multimap<std::size_t, QueueEntry> entries_;  // By hash.
  Entries active_;
  Entries unschedulable_;
};

}  // namespace stowage::packing
