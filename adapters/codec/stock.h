#pragma once

#include "adapters/json/json_view.h"
#include "model/stock.h"

namespace stowage {

[[nodiscard]] StockDeployment decode_stock_deployment(JsonView object);
[[nodiscard]] ReplicaSet decode_replica_set(JsonView object);
[[nodiscard]] ReplicaSetTemplate decode_replica_set_template(JsonView object);
[[nodiscard]] StatefulSet decode_stateful_set(JsonView object);
[[nodiscard]] DaemonSet decode_daemon_set(JsonView object);
[[nodiscard]] StockJob decode_stock_job(JsonView object);
[[nodiscard]] CronJob decode_cron_job(JsonView object);

// These two are JSON in an annotation. What can't be read counts as absent.
[[nodiscard]] MoveRecord decode_move_record(JsonView object);
[[nodiscard]] Json encode_move_record(const MoveRecord::Content& content);
// Null unless the pod has one that is about itself, and not copied from another.
[[nodiscard]] Shared<HealthAnnotation> decode_health_annotation(const ObjectMeta& pod);
[[nodiscard]] Json encode_health_annotation(const HealthAnnotation& annotation);

}  // namespace stowage
