#include "packer/scheduler.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <map>

#include "packer/framework/diagnosis.h"
#include "packer/gang/gang_placer.h"

namespace stowage {
namespace {

using packing::EventHandler;
using packing::QueuedPod;
using packing::QueueEntry;

constexpr std::uint64_t steps_per_slice = 50'000;

bool is_same_preemption(const std::optional<Preemption>& left,
                        const std::optional<Preemption>& right) {
  if (!left || !right) {
    return !left && !right;
  }
  return left->node == right->node &&
         std::equal(left->victims.begin(), left->victims.end(), right->victims.begin(),
                    right->victims.end(), [](const auto& one, const auto& other) {
                      return one->meta.uid == other->meta.uid;
                    });
}

}  // namespace

Scheduler::Scheduler(Cluster& cluster, std::function<bool(const Pod&)> may_be_victim,
                     Duration patience)
    : cache_(cluster.cache()),
      queue_(cache_),
      preemptor_(std::move(may_be_victim)),
      starvation_guard_(cache_, queue_, patience),
      event_handler_(cache_, queue_, starvation_guard_) {}

// The cluster lives on, and must not keep the nominations and counts of these pods.
Scheduler::~Scheduler() {
  while (queue_.size() > 0) {
    const auto& entries = queue_.active().empty() ? queue_.unschedulable() : queue_.active();
    withdraw_pod(**(*entries.begin())->members.rbegin());
  }
}

void Scheduler::set(PendingPod pending_pod) {
  if (QueuedPod* known = queue_.find(pending_pod.pod->meta.uid)) {
    const QueuedPod updated{pending_pod, cache_.pod_classes.of(pending_pod.pod)};
    if (have_same_signature(*known, updated) && known->group == updated.group &&
        known->topology == updated.topology && known->essential == updated.essential) {
      known->pod = updated.pod;
      return;
    }
    withdraw_pod(*known);
  }
  queue_.add(std::move(pending_pod));
}

bool Scheduler::update(const Shared<Pod>& pod) {
  QueuedPod* known = queue_.find(pod->meta.uid);
  if (known == nullptr ||
      !have_same_signature(*known, {{pod, known->strategy}, cache_.pod_classes.of(pod)})) {
    return false;
  }
  known->pod = pod;
  return true;
}

void Scheduler::remove(const Uid& pod) {
  if (QueuedPod* member = queue_.find(pod)) {
    withdraw_pod(*member);
  }
}

std::optional<SteadyTime> Scheduler::advance_to(SteadyTime now) {
  for (const std::string& node : cache_.terminations.advance_to(now)) {
    cache_.events.note_freed(cache_.ensure_node_info(node));
  }
  std::optional<SteadyTime> next = cache_.terminations.next_deadline();
  for (const auto& time : {starvation_guard_.advance_to(now), event_handler_.advance_to(now)}) {
    if (time) {
      wake_by(next, *time);
    }
  }
  return next;
}

bool Scheduler::has_work() {
  event_handler_.handle_events(EventHandler::Source::Cluster);
  return !queue_.active().empty() || optimizer_;
}

ScheduleResult Scheduler::schedule() {
  slice_end_ = cache_.steps + steps_per_slice;
  event_handler_.handle_events(EventHandler::Source::Cluster);
  backlog_ = sum_new_demand();
  try {
    if (run_optimizer()) {
      return {};
    }
  } catch (const std::exception&) {
    optimizer_
        .reset();  // It only gives hints. A pod that causes the error meets it in its own try.
  }
  while (!queue_.active().empty() && cache_.steps < slice_end_) {
    try_entry(**queue_.active().begin());
    // Room that the entry gave up must be offered to the oldest pods first.
    if (!cache_.events.freed_nodes.empty() || starvation_guard_.has_reopened()) {
      event_handler_.handle_events(EventHandler::Source::Try);
    }
  }
  batch_is_optimized_ = batch_is_optimized_ && !queue_.active().empty();
  return std::exchange(result_, {});
}

std::vector<Unschedulable> Scheduler::blocked() const {
  std::vector<Unschedulable> pods;
  for (const auto* entries : {&queue_.unschedulable(), &queue_.active()}) {
    for (const QueueEntry* entry : *entries) {
      for (const QueuedPod* member : entry->members) {
        if (member->diagnosis) {
          pods.push_back({member->pod, member->diagnosis, member->preemption});
        }
      }
    }
  }
  return pods;
}

// What the pods ask for that are about to have their first try.
packing::ResourceVector Scheduler::sum_new_demand() const {
  constexpr std::size_t most_counted = 512;
  packing::ResourceVector sum{};
  std::size_t counted = 0;
  for (const QueueEntry* entry : queue_.active()) {
    if (entry->diagnosis) {
      continue;
    }
    const auto request = cache_.resource_index.project(entry->first().pod->requests.resources);
    for (std::size_t i = 0; i < entry->members.size(); ++i) {
      sum = packing::plus(sum, request);
      if (++counted == most_counted) {
        return sum;
      }
    }
  }
  return sum;
}

// Returns whether the optimizer took up this slice.
bool Scheduler::run_optimizer() {
  if (optimizer_) {
    if (optimizer_->advance()) {
      std::exchange(optimizer_, nullptr)->write_hints(queue_);
      batch_is_optimized_ = !queue_.active().empty();
    }
    return true;
  }
  if (!batch_is_optimized_ && packing::BatchOptimizer::is_small_enough(queue_)) {
    batch_is_optimized_ = true;
    optimizer_ = packing::BatchOptimizer::create(cache_, queue_, backlog_);
  }
  return optimizer_ != nullptr;
}

void Scheduler::try_entry(QueueEntry& entry) {
  const ReleasedRoom released = release_room(entry);
  try {
    if (entry.gang) {
      place_gang(entry, !released.nodes.empty());
    } else {
      // An entry that paused would leave its nominated nodes to the entries that are tried next.
      place_identical_pods(entry, released.nodes.empty());
    }
  } catch (const std::exception& error) {
    drop_entry(entry, error.what());
  }
  announce_room(released);
}

// Its members are alike, or are one gang, so none can be told from the one that caused the error.
void Scheduler::drop_entry(QueueEntry& entry, const std::string& cause) {
  const std::vector<QueuedPod*> members(entry.members.rbegin(), entry.members.rend());
  cache_.steps += members.size();
  for (QueuedPod* member : members) {
    result_.errors.push_back({member->pod, cause});
    withdraw_pod(*member);
  }
}

// Places them until one doesn't fit. If `may_pause`, it also stops at the end of the slice, and
// when another entry has waited longer than the next pod.
void Scheduler::place_identical_pods(QueueEntry& entry, bool may_pause) {
  const auto next = std::next(queue_.active().begin());
  const packing::QueueKey* rival = next == queue_.active().end() ? nullptr : &(*next)->key;
  Shared<Diagnosis> diagnosis;
  packing::Transaction transaction(cache_, backlog_);
  for (QueuedPod* member : entry.members) {
    const packing::QueueKey key{member->pod->priority, member->pod->meta.created};
    if (may_pause && !transaction.placements().empty() &&
        (cache_.steps >= slice_end_ || (rival != nullptr && rival->outranks(key)))) {
      break;
    }
    if (member->preemption) {
      member->hinted_node = member->nominated_node;
    }
    if (!transaction.try_place(*member)) {
      diagnosis = diagnose_entry(entry, transaction.state_for(*member));
      break;
    }
  }
  if (assign_pods(transaction.commit()) && diagnosis) {
    handle_failure(entry, *diagnosis, 1);
  }
}

void Scheduler::place_gang(QueueEntry& entry, bool was_nominated) {
  const std::size_t placed = cache_.count_placed_members(entry.gang->id);
  const std::size_t lacking = entry.gang->min_count - std::min(entry.gang->min_count, placed);
  if (const std::string& obstacle = entry.gang->obstacle; !obstacle.empty()) {
    return handle_failure(entry,
                          {.cause = &incomplete_group_cause,
                           .node_count = cache_.nodes.size(),
                           .obstacle = obstacle,
                           .gang_size = entry.gang->min_count},
                          lacking);
  }
  if (entry.members.size() < lacking) {
    // Some of its pods have yet to be created, so it is neither placed nor reported.
    entry.diagnosis = nullptr;
    for (QueuedPod* member : entry.members) {
      member->diagnosis = nullptr;
    }
    return queue_.mark_unschedulable(entry);
  }
  auto [placements, diagnosis] =
      packing::GangPlacer({cache_, entry, backlog_, lacking}, placed).place(was_nominated);
  if (assign_pods(placements)) {
    handle_failure(entry, std::move(diagnosis),
                   placements.empty() ? std::max<std::size_t>(lacking, 1) : 1);
  }
}

// Returns whether their entry has members left.
bool Scheduler::assign_pods(const std::vector<packing::TrialPlacement>& placements) {
  for (const auto& [member, node_info, pod_info, displaced] : placements) {
    result_.assignments.push_back({member->pod, node_info->name, pod_info->volumes});
    backlog_ = packing::minus(backlog_, pod_info->request);
    if (!queue_.unschedulable().empty()) {
      cache_.events.note_moved(pod_info->pod_class);
    }
  }
  bool has_members = true;
  // The last goes first, so that the entry's key changes only once.
  for (auto placement = placements.rbegin(); placement != placements.rend(); ++placement) {
    has_members = queue_.remove(*placement->member);
  }
  return has_members;
}

// The nodes are not counted again for pods that only queue for resources, while none has come free.
Shared<Diagnosis> Scheduler::diagnose_entry(QueueEntry& entry,
                                            const packing::CycleState& state) const {
  if (entry.diagnosis && entry.diagnosis->cause == packing::filters::node_resources.cause &&
      entry.diagnosed_at == event_handler_.node_changes() && !state.found_room &&
      !state.has_inter_pod_rules()) {
    return entry.diagnosis;
  }
  entry.diagnosed_at = event_handler_.node_changes();
  return share(diagnose(state));
}

// kube-scheduler's PostFilter: the entry preempts, or else has room saved, and is reported.
// `min_count` is how many of its members must get a node for any to have one.
void Scheduler::handle_failure(QueueEntry& entry, Diagnosis diagnosis, std::size_t min_count) {
  queue_.mark_unschedulable(entry);
  diagnosis.stuck.reset();
  diagnosis.group = entry.gang ? entry.gang->name : "";
  const bool room_could_help =
      !diagnosis.too_large && diagnosis.obstacle.empty() && diagnosis.short_resource.empty();
  std::map<const QueuedPod*, Preemption> preemptions;
  if (room_could_help) {
    for (const auto& planned : make_room({cache_, entry, backlog_, min_count}, diagnosis)) {
      preemptions[planned.member] = {planned.node, planned.victims};
    }
  }
  if (!entry.diagnosis || *entry.diagnosis != diagnosis) {
    entry.diagnosis = share(std::move(diagnosis));
  }
  for (QueuedPod* member : entry.members) {
    member->hinted_node.clear();
    const auto planned = preemptions.find(member);
    report_pod(*member,
               planned == preemptions.end() ? std::nullopt : std::optional(planned->second));
  }
  cache_.steps += entry.members.size();
}

// Returns the preemption, if there is one. Otherwise it may save room, or find a pod that is stuck.
packing::Plan Scheduler::make_room(packing::Demand demand, Diagnosis& diagnosis) {
  std::vector<packing::Shape> shapes;
  std::optional<packing::GroupDomains> domains;
  if (demand.entry.gang) {
    shapes = sort_into_shapes(demand);
    domains.emplace(demand, shapes, packing::Closeness::Affine);
  }
  const auto until_done = [&](const std::function<bool()>& step) {
    domains ? domains->search(step) : static_cast<void>(step());
  };
  packing::PricedPlan best;
  until_done([&] {
    if (packing::PricedPlan priced = preemptor_.plan_preemption(demand); priced.beats(best)) {
      best = std::move(priced);
    }
    return !best.plan.empty() && best.cost.needs_new_victims == 0;
  });
  nominate(cache_, demand.entry, best.plan, packing::Nomination::Reason::Preemption);
  if (best.plan.empty()) {
    until_done([&] {
      diagnosis.stuck = diagnosis.stuck ? diagnosis.stuck : preemptor_.find_stuck_pod(demand);
      return starvation_guard_.save_room(demand);
    });
  }
  return std::move(best.plan);
}

void Scheduler::report_pod(QueuedPod& member, std::optional<Preemption> preemption) {
  const bool same_preemption = is_same_preemption(member.preemption, preemption);
  if (!same_preemption && member.preemption && !member.preemption->victims.empty()) {
    // Others may have counted on the room of a victim that is now spared.
    if (const packing::NodeInfo* node_info = cache_.find_node_info(member.preemption->node)) {
      cache_.events.note_freed(*node_info);
    }
  }
  if (member.diagnosis != member.entry->diagnosis || !same_preemption) {
    member.diagnosis = member.entry->diagnosis;
    member.preemption = std::move(preemption);
    result_.unschedulable.push_back({member.pod, member.diagnosis, member.preemption});
  }
}

void Scheduler::withdraw_pod(QueuedPod& member) {
  QueueEntry& entry = *member.entry;
  const bool affects_others = entry.gang || entry.has_nominations;
  announce_room(release_room(entry));
  --member.pod_class->waiting;
  if (queue_.remove(member) && affects_others) {
    queue_.activate(entry);
  }
}

Scheduler::ReleasedRoom Scheduler::release_room(QueueEntry& entry) {
  return {release_nominations(cache_, entry), starvation_guard_.stop_saving_for(entry)};
}

// Offers to the other entries whatever this one has not been given again.
void Scheduler::announce_room(const ReleasedRoom& released) {
  const bool any_node_freed = announce_freed_nodes(cache_, released.nodes);
  if (released.was_saved) {
    starvation_guard_.reopen_unless_saved_again(any_node_freed);
  }
}

}  // namespace stowage
