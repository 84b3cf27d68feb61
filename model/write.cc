#include "model/write.h"

#include "model/deployment.h"
#include "model/job.h"
#include "model/lease.h"
#include "model/ledger.h"
#include "model/stock.h"

namespace stowage {

ObjectRef target_of(const Write& write) {
  return std::visit(
      Overloaded{
          [](const CreatePod& w) {
            return ObjectRef{Kind::Pod, w.key};
          },
          [](const CreateJob& w) {
            return ObjectRef{Kind::Job, w.key};
          },
          [](const CreateRevision& w) { return this_version_of(w.revision); },
          [](const RenumberRevision& w) { return w.revision; },
          [](const Delete& w) { return w.target; },
          [](const Evict& w) { return w.pod; },
          [](const EditMetadata& w) { return w.target; },
          [](const WriteDeploymentStatus& w) { return this_version_of(*w.deployment); },
          [](const WriteJobStatus& w) { return this_version_of(*w.job); },
          [](const SetStockCondition& w) { return w.workload; },
          [](const WriteHealthAnnotation& w) { return w.pod; },
          [](const WriteMoveRecord& w) { return this_version_of(*w.record); },
          [](const Bind& w) { return w.pod; },
          [](const EditPodStatus& w) { return w.pod; },
          [](const ReserveVolume& w) { return w.volume; },
          [](const WriteLedger& w) { return this_version_of(*w.ledger); },
          [](const WriteLease& w) { return this_version_of(*w.lease); },
          [](const WriteCaBundle& w) { return w.configuration; },
          [](const WriteEvent& w) {
            return ObjectRef{Kind::PodEvent, w.key};
          },
      },
      write);
}

}  // namespace stowage
