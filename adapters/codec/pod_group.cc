#include "adapters/codec/pod_group.h"

#include <algorithm>

#include "adapters/codec/common.h"
#include "adapters/codec/constraints.h"

namespace stowage {
namespace {

std::size_t decode_member_count(JsonView count) {
  return static_cast<std::size_t>(std::max(decode_int32(count).value_or(0), 0));
}

template <class Group>
Group decode_pod_group(JsonView object) {
  Group group{.meta = decode_meta(object["metadata"])};
  group.spec.min_member =
      std::max<std::size_t>(decode_member_count(object["spec"]["minMember"]), 1);
  for (const auto& [name, quantity] : object["spec"]["minResources"].members()) {
    group.spec.min_resources.set(name, decode_amount(name, quantity, group.meta).value_or(0));
  }
  return group;
}

}  // namespace

CoschedulingPodGroup decode_coscheduling_pod_group(JsonView object) {
  return decode_pod_group<CoschedulingPodGroup>(object);
}

VolcanoPodGroup decode_volcano_pod_group(JsonView object) {
  auto group = decode_pod_group<VolcanoPodGroup>(object);
  const JsonView spec = object["spec"];
  for (const auto& [task, count] : spec["minTaskMember"].members()) {
    group.spec.min_task_member[std::string(task)] = decode_member_count(count);
  }
  if (spec["networkTopology"].is_object() && spec["networkTopology"]["mode"].view() != "soft") {
    group.spec.unsupported_field = "networkTopology";
  } else if (spec["subGroupPolicy"].at(0).exists()) {
    group.spec.unsupported_field = "subGroupPolicy";
  }
  return group;
}

}  // namespace stowage
