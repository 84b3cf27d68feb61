#pragma once

#include "adapters/json/json_view.h"
#include "model/pod_group.h"

namespace stowage {

[[nodiscard]] CoschedulingPodGroup decode_coscheduling_pod_group(JsonView object);
[[nodiscard]] VolcanoPodGroup decode_volcano_pod_group(JsonView object);

}  // namespace stowage
