#include "packer/queue/scheduling_queue.h"

#include <algorithm>

#include "packer/framework/filter_table.h"

namespace stowage::packing {
namespace {

bool is_named_first(const ObjectMeta& left, const ObjectMeta& right) {
  return std::tie(left.ns, left.name, left.uid) < std::tie(right.ns, right.name, right.uid);
}

std::size_t hash_gang(std::string_view group_id) { return hash_with(0, group_id); }

std::size_t hash_entry(const QueuedPod& member) {
  if (member.group) {
    return hash_gang(member.group->id);
  }
  std::size_t hash = std::hash<const PodClass*>{}(member.pod_class.get());
  for (const Filter* filter : filter_table) {
    if (filter->hash_signature != nullptr) {
      hash = mix_hash(hash, filter->hash_signature(*member.pod));
    }
  }
  for (const Container& container : member.pod->containers) {
    hash = hash_with(hash, container.image);
  }
  return hash;
}

bool belongs_in(const QueuedPod& member, const QueueEntry& entry) {
  if (member.group || entry.gang) {
    return member.group && entry.gang && member.group->id == entry.gang->id;
  }
  return have_same_signature(member, entry.first());
}

// The part of the signature that the queue, scoring and preemption read.
bool rank_alike(const QueuedPod& left, const QueuedPod& right) {
  const Pod& one = *left.pod;
  const Pod& other = *right.pod;
  return left.strategy == right.strategy && one.priority == other.priority &&
         one.may_preempt == other.may_preempt &&
         one.constraints->preferred_nodes == other.constraints->preferred_nodes &&
         std::ranges::equal(one.containers, other.containers, {}, &Container::image,
                            &Container::image) &&
         one.meta.annotations.get(tried_nodes_annotation) ==
             other.meta.annotations.get(tried_nodes_annotation);
}

}  // namespace

bool have_same_signature(const QueuedPod& left, const QueuedPod& right) {
  return left.pod_class == right.pod_class && rank_alike(left, right) &&
         std::all_of(filter_table.begin(), filter_table.end(), [&](const Filter* filter) {
           return filter->same_signature == nullptr ||
                  filter->same_signature(*left.pod, *right.pod);
         });
}

bool QueueKey::operator<(const QueueKey& other) const {
  return outranks(other) ||
         (!other.outranks(*this) && is_named_first(first->meta, other.first->meta));
}

bool QueueEntry::OldestFirst::operator()(const QueuedPod* left, const QueuedPod* right) const {
  const ObjectMeta& one = left->pod->meta;
  const ObjectMeta& other = right->pod->meta;
  return one.created != other.created ? one.created < other.created : is_named_first(one, other);
}

QueuedPod* SchedulingQueue::find(const Uid& pod) {
  const auto found = members_.find(pod);
  return found == members_.end() ? nullptr : &found->second;
}

QueueEntry& SchedulingQueue::ensure_entry(const QueuedPod& member) {
  const std::size_t hash = hash_entry(member);
  for (auto [slot, end] = entries_.equal_range(hash); slot != end; ++slot) {
    if (belongs_in(member, slot->second)) {
      return slot->second;
    }
  }
  return entries_.emplace(hash, QueueEntry{.hash = hash})->second;
}

void SchedulingQueue::add(PendingPod pending_pod) {
  QueuedPod& member = members_[pending_pod.pod->meta.uid];
  member = {std::move(pending_pod)};
  member.pod_class = cache_.pod_classes.of(member.pod);
  member.nominated_node = member.pod->nominated_node;
  ++member.pod_class->waiting;

  QueueEntry& entry = ensure_entry(member);
  member.entry = &entry;
  entry.gang = member.group;
  entry.members.insert(entry.members.end(), &member);
  if (!entry.active || &entry.first() == &member) {
    activate(entry);
  }
}

bool SchedulingQueue::remove(QueuedPod& member) {
  QueueEntry& entry = *member.entry;
  const bool was_first = &entry.first() == &member;
  entry.members.erase(was_first ? entry.members.begin() : entry.members.find(&member));
  members_.erase(members_.find(member.pod->meta.uid));
  if (!entry.members.empty()) {
    if (was_first) {
      insert_sorted(entry, entry.active);
    }
    return true;
  }
  erase_sorted(entry);
  const auto [first, end] = entries_.equal_range(entry.hash);
  entries_.erase(
      std::find_if(first, end, [&](const auto& slot) { return &slot.second == &entry; }));
  return false;
}

void SchedulingQueue::erase_sorted(QueueEntry& entry) {
  if (entry.key.first) {
    (entry.active ? active_ : unschedulable_).erase(&entry);
  }
}

void SchedulingQueue::insert_sorted(QueueEntry& entry, bool active) {
  erase_sorted(entry);
  const Shared<Pod>& first = entry.first().pod;
  entry.key = {first->priority, first->meta.created, first};
  if (entry.gang) {
    // A gang that is partly placed wastes its nodes until it is whole, so it goes first.
    entry.key.since =
        cache_.count_placed_members(entry.gang->id) > 0 ? WallTime::min() : entry.gang->created;
  }
  entry.active = active;
  (active ? active_ : unschedulable_).insert(&entry);
}

void SchedulingQueue::activate_gang(std::string_view group_id) {
  for (auto [slot, end] = entries_.equal_range(hash_gang(group_id)); slot != end; ++slot) {
    if (slot->second.gang) {
      activate(slot->second);
    }
  }
}

void SchedulingQueue::activate_gangs() {
  for (auto& [hash, entry] : entries_) {
    if (entry.gang) {
      activate(entry);
    }
  }
}

}  // namespace stowage::packing
