#include "tests/sim/server.h"

#include <algorithm>
#include <utility>

#include "adapters/codec/deployment.h"
#include "adapters/codec/job.h"
#include "adapters/codec/pod.h"
#include "adapters/codec/stock.h"
#include "model/disruption_budget.h"
#include "model/lease.h"
#include "model/ledger.h"
#include "model/node.h"
#include "model/pull_pod.h"
#include "model/stock.h"
#include "model/storage.h"

namespace stowage::sim {
namespace {

using Result = Outcome<AnyObject>;

ApiError not_found() { return {ApiError::Type::NotFound, 404, "not found"}; }
ApiError conflict() { return {ApiError::Type::Conflict, 409, "the object has been modified"}; }
ApiError invalid(std::string why) { return {ApiError::Type::Refused, 422, std::move(why)}; }

// What an edit did to its copy of the object.
using Edited = std::variant<bool, ApiError>;

template <class T>
bool assign(T& field, std::type_identity_t<T> value) {
  return std::exchange(field, std::move(value)) != field;
}

// Calls `action` with an empty record of that kind.
template <class Action>
Result with_type_of(Kind kind, Action action) {
  switch (kind) {
    case Kind::Pod:
      return action(Pod{});
    case Kind::PodEvent:
      return action(PodEvent{});
    case Kind::Node:
      return action(Node{});
    case Kind::Deployment:
      return action(Deployment{});
    case Kind::Job:
      return action(Job{});
    case Kind::ControllerRevision:
      return action(ControllerRevision{});
    case Kind::StockDeployment:
      return action(StockDeployment{});
    case Kind::ReplicaSet:
      return action(ReplicaSet{});
    case Kind::StatefulSet:
      return action(StatefulSet{});
    case Kind::DaemonSet:
      return action(DaemonSet{});
    case Kind::StockJob:
      return action(StockJob{});
    case Kind::MoveRecord:
      return action(MoveRecord{});
    case Kind::NodeLedger:
      return action(NodeLedger{});
    case Kind::PersistentVolumeClaim:
      return action(PersistentVolumeClaim{});
    default:
      return not_found();
  }
}

void apply_edits(const MetadataEdits& edits, Labels& labels) {
  for (const auto& [name, value] : edits) {
    value ? labels.set(name, *value) : labels.erase(name);
  }
}

Edited edit_metadata(const EditMetadata& write, ObjectMeta& meta) {
  const ObjectMeta before = meta;
  apply_edits(write.labels, meta.labels);
  apply_edits(write.annotations, meta.annotations);
  if (write.add_finalizer && !meta.has_finalizer(*write.add_finalizer)) {
    if (meta.deletion_requested_at) {
      return invalid("no new finalizers can be added if the object is being deleted");
    }
    meta.finalizers.push_back(*write.add_finalizer);
  }
  std::erase(meta.finalizers, write.remove_finalizer);
  if (meta.controller && meta.controller->uid == write.remove_owner) {
    meta.controller.reset();
  }
  if (write.add_owner) {
    if (meta.controller && meta.controller->uid != write.add_owner->uid) {
      return invalid("only one reference can have Controller set to true");
    }
    meta.controller = write.add_owner;
  }
  return meta != before;
}

// Through the real codec, so that what it rounds or leaves out is lost here too.
template <class Workload>
auto as_stored(const Workload& workload, Workload (*decode)(JsonView)) {
  const JsonDocument stored(Json::object({{"status", encode_status(workload.status)}}).text());
  return decode(stored.root()).status;
}

NodeLedger as_stored(NodeLedger ledger) {
  for (Reservation& reservation : ledger.reservations) {
    reservation = parse_reservation(format_reservation(reservation)).value();
  }
  for (NodeFailure& failure : ledger.failures) {
    failure = parse_failure(format_failure(failure)).value();
  }
  return ledger;
}

}  // namespace

bool selects(const ListOptions& source, const Change& change) {
  if (change.kind != source.kind) {
    return false;
  }
  // Stowage's label selectors only ask for a label to exist, and its field selectors would leave
  // out nothing that a simulation makes, but for the one that names a ReplicaSet.
  const ObjectMeta& meta = change.after.meta();
  if (source.kind == Kind::ReplicaSetTemplate &&
      source.field_selector != "metadata.name=" + meta.name) {
    return false;
  }
  return (source.ns.empty() || source.ns == meta.ns) &&
         (source.label_selector.empty() || meta.labels.get(source.label_selector));
}

Result Server::get(Kind kind, const ObjectKey& key) const {
  const auto found = objects_[kind].find(key);
  return found == objects_[kind].end() ? Result(not_found()) : Result(found->second);
}

Page Server::list(const ListOptions& source) const {
  Page page{.version = std::to_string(history_.size())};
  for (const auto& [key, object] : objects_[source.kind]) {
    if (selects(source, {.kind = source.kind, .after = object})) {
      page.objects.push_back(object);
    }
  }
  return page;
}

Result Server::write(const Write& write, const std::string& author) {
  author_ = author;
  Result result = std::visit(Overloaded{[](const WriteEvent&) { return Result(AnyObject()); },
                                        [](const WriteCaBundle&) { return Result(AnyObject()); },
                                        [this](const auto& other) { return apply(other); }},
                             write);
  author_.clear();
  return result;
}

void Server::subscribe(std::function<void(const Change&)> listener) {
  listeners_.push_back(std::move(listener));
}

template <class T>
AnyObject Server::commit(T object, bool removed) {
  object.meta.resource_version = std::to_string(history_.size() + 1);
  AnyObject stored(share(std::move(object)));
  const ObjectKey key = stored.meta().key();
  history_.push_back({T::kind, std::exchange(objects_[T::kind][key], stored), stored, removed,
                      author_, timeline_.now()});
  if (removed) {
    objects_[T::kind].erase(key);
  }
  for (const auto& listener : listeners_) {
    listener(history_.back());
  }
  return stored;
}

template <class T>
Result Server::create(T object) {
  if (find<T>(object.meta.key())) {
    return ApiError{ApiError::Type::AlreadyExists, 409, "already exists"};
  }
  object.meta.uid = "u" + std::to_string(history_.size() + 1);
  object.meta.created = clock_.stamp();
  object.meta.generation = 1;
  return commit(std::move(object), false);
}

template <class T>
AnyObject Server::update(T object) {
  const ObjectMeta& meta = object.meta;
  if (!meta.deletion_requested_at || !meta.finalizers.empty() || in_grace_.contains(meta.uid)) {
    return commit(std::move(object), false);
  }
  // The update itself is never stored: the reply has the old version, and watches the old content.
  commit(*find<T>(meta.key()), true);
  return AnyObject(share(std::move(object)));
}

template <class T, class Edit>
Result Server::edit(const ObjectRef& target, Edit change) {
  const Shared<T> current = find<T>(target.key);
  if (!current) {
    return not_found();
  }
  if ((!target.uid.empty() && target.uid != current->meta.uid) ||
      (!target.version.empty() && target.version != current->meta.resource_version)) {
    return conflict();
  }
  T next = *current;
  const Edited edited = change(next);
  if (const auto* error = std::get_if<ApiError>(&edited)) {
    return *error;
  }
  return std::get<bool>(edited) ? update(std::move(next)) : AnyObject(current);
}

Result Server::remove(const ObjectRef& target) {
  return with_type_of(target.kind, [&]<class T>(const T&) {
    Result result = edit<T>(target, [&](T& object) {
      const bool changed = !object.meta.deletion_requested_at;
      object.meta.deletion_requested_at =
          object.meta.deletion_requested_at.value_or(clock_.stamp());
      if constexpr (T::kind == Kind::Pod) {
        if (changed && object.bound() && !object.terminal() && !is_pull_pod(object)) {
          in_grace_.insert(object.meta.uid);
          object.deletion_grace = termination_grace;
        }
      }
      return changed;
    });
    const bool gone = std::holds_alternative<AnyObject>(result) && !find<T>(target.key);
    return gone ? Result(AnyObject()) : result;
  });
}

void Server::remove_without_grace(const Pod& pod) {
  edit<Pod>(any_version_of(pod), [&](Pod& next) {
    const bool changed = in_grace_.erase(next.meta.uid) > 0 || !next.meta.deletion_requested_at;
    next.meta.deletion_requested_at = next.meta.deletion_requested_at.value_or(clock_.stamp());
    next.deletion_grace = 0s;
    return changed;
  });
}

Result Server::apply(const CreatePod& write) {
  return create(decode_pod(JsonDocument(encode_pod(write).text()).root()));
}

Result Server::apply(const CreateJob& write) {
  return create(decode_job(JsonDocument(encode_job(write).text()).root()));
}

Result Server::apply(const CreateRevision& write) { return create(write.revision); }

Result Server::apply(const RenumberRevision& write) {
  return edit<ControllerRevision>(write.revision, [&](ControllerRevision& revision) {
    return assign(revision.number, write.number);
  });
}

Result Server::apply(const Delete& write) { return remove(write.target); }

Result Server::apply(const Evict& write) {
  const Shared<Pod> pod = find<Pod>(write.pod.key);
  if (!pod || pod->meta.uid != write.pod.uid || !pod->active() || !ready_since(*pod)) {
    return remove(write.pod);
  }
  for (const Shared<PodDisruptionBudget>& budget : all<PodDisruptionBudget>()) {
    if (budget->meta.ns == pod->meta.ns && budget->selector->matches(pod->meta.labels)) {
      PodDisruptionBudget spent = *budget;
      if (--spent.disruptions_allowed < 0) {
        return ApiError{ApiError::Type::Refused, 429, "it would violate the disruption budget"};
      }
      update(std::move(spent));
    }
  }
  const Result result = remove(write.pod);
  return std::holds_alternative<ApiError>(result) ? result : AnyObject();
}

Result Server::apply(const EditMetadata& write) {
  return with_type_of(write.target.kind, [&]<class T>(const T&) {
    return this->edit<T>(write.target,
                         [&](T& object) { return edit_metadata(write, object.meta); });
  });
}

Result Server::apply(const WriteDeploymentStatus& write) {
  return edit<Deployment>(this_version_of(*write.deployment), [&](Deployment& deployment) {
    return assign(deployment.status, as_stored(*write.deployment, decode_deployment));
  });
}

Result Server::apply(const WriteJobStatus& write) {
  return edit<Job>(this_version_of(*write.job),
                   [&](Job& job) { return assign(job.status, as_stored(*write.job, decode_job)); });
}

Result Server::apply(const SetStockCondition& write) {
  if (write.workload.kind == Kind::StockJob) {
    return edit<StockJob>(write.workload,
                          [](StockJob& job) { return assign(job.outcome_decided, true); });
  }
  return edit<StockDeployment>(write.workload, [&](StockDeployment& deployment) {
    return assign(deployment.progressing, std::optional(write.condition));
  });
}

Result Server::apply(const WriteHealthAnnotation& write) {
  return edit<Pod>(write.pod, [&](Pod& pod) {
    const Labels before = pod.meta.annotations;
    pod.meta.annotations.erase(HealthAnnotation::name);
    if (write.annotation) {
      pod.meta.annotations.set(HealthAnnotation::name,
                               encode_health_annotation(*write.annotation).text());
    }
    pod.health = decode_health_annotation(pod.meta);
    return pod.meta.annotations != before;
  });
}

Result Server::apply(const WriteMoveRecord& write) {
  const Json annotations =
      Json::object({{MoveRecord::marker, encode_move_record(write.record->content).text()}});
  const JsonDocument stored(
      Json::object({{"metadata", Json::object({{"annotations", annotations}})}}).text());
  MoveRecord wanted{write.record->meta, decode_move_record(stored.root()).content};
  wanted.meta.labels.set(MoveRecord::marker, "true");
  if (wanted.meta.resource_version.empty()) {
    return create(wanted);
  }
  return edit<MoveRecord>(this_version_of(wanted), [&](MoveRecord& record) {
    return assign(record.content, wanted.content);
  });
}

Result Server::apply(const Bind& write) {
  const Result result = edit<Pod>(write.pod, [&](Pod& pod) -> Edited {
    if (pod.bound() || pod.terminating() || pod.gated) {
      return conflict();
    }
    pod.node = write.node;
    remove_condition(pod.conditions, "PodScheduled");
    pod.conditions.push_back(
        {.type = "PodScheduled", .status = ConditionStatus::True, .changed = clock_.stamp()});
    return true;
  });
  return std::holds_alternative<ApiError>(result) ? result : AnyObject();
}

Result Server::apply(const EditPodStatus& write) {
  return edit<Pod>(write.pod, [&](Pod& pod) {
    bool changed = assign(pod.nominated_node, write.nominated_node.value_or(pod.nominated_node));
    if (write.condition) {
      Condition condition = *write.condition;
      condition.changed = whole_seconds(condition.changed);
      condition.updated = condition.updated ? whole_seconds(*condition.updated) : condition.updated;
      const Condition* old = find_condition(pod.conditions, condition.type);
      if (old == nullptr || *old != condition) {
        remove_condition(pod.conditions, condition.type);
        pod.conditions.push_back(condition);
        changed = true;
      }
    }
    return changed;
  });
}

Result Server::apply(const ReserveVolume& write) {
  return edit<PersistentVolume>(write.volume, [&](PersistentVolume& volume) {
    const bool changed = assign(volume.claim, std::optional(write.claim.key));
    return assign(volume.claim_uid, write.claim.uid) || changed;
  });
}

Result Server::apply(const WriteLedger& write) {
  const NodeLedger wanted = as_stored(*write.ledger);
  if (wanted.meta.resource_version.empty()) {
    return create(wanted);
  }
  return edit<NodeLedger>(this_version_of(wanted), [&](NodeLedger& ledger) {
    const NodeLedger old = std::exchange(ledger, wanted);
    return old.reservations != wanted.reservations || old.failures != wanted.failures ||
           old.summary != wanted.summary;
  });
}

Result Server::apply(const WriteLease& write) {
  if (write.lease->meta.resource_version.empty()) {
    return create(*write.lease);
  }
  return edit<Lease>(this_version_of(*write.lease), [&](Lease& lease) {
    lease = *write.lease;
    return true;
  });
}

template Result Server::create(Pod);
template Result Server::create(PodEvent);
template Result Server::create(Node);
template Result Server::create(Deployment);
template Result Server::create(Job);
template Result Server::create(Namespace);
template Result Server::create(StockDeployment);
template Result Server::create(ReplicaSet);
template Result Server::create(ReplicaSetTemplate);
template Result Server::create(StatefulSet);
template Result Server::create(DaemonSet);
template Result Server::create(StockJob);
template Result Server::create(PodDisruptionBudget);
template Result Server::create(StorageClass);
template Result Server::create(PersistentVolume);
template Result Server::create(PersistentVolumeClaim);
template AnyObject Server::update(PodDisruptionBudget);
template AnyObject Server::update(PersistentVolume);
template AnyObject Server::update(PersistentVolumeClaim);
template AnyObject Server::update(Pod);
template AnyObject Server::update(PodEvent);
template AnyObject Server::update(Node);
template AnyObject Server::update(Deployment);
template AnyObject Server::update(Job);
template AnyObject Server::update(Namespace);
template AnyObject Server::update(StockDeployment);
template AnyObject Server::update(ReplicaSet);
template AnyObject Server::update(StatefulSet);
template AnyObject Server::update(StockJob);
template AnyObject Server::update(ControllerRevision);

}  // namespace stowage::sim
