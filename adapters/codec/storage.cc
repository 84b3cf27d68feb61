#include "adapters/codec/storage.h"

#include "adapters/codec/common.h"
#include "adapters/codec/constraints.h"
#include "adapters/codec/csi_migration.h"
#include "model/text.h"

namespace stowage {
namespace {

std::vector<AccessMode> decode_access_modes(JsonView list) {
  using enum AccessMode;
  std::vector<AccessMode> modes;
  for (const JsonView item : list.items()) {
    for (const auto& [name, mode] : {std::pair{"ReadWriteOnce", ReadWriteOnce},
                                     {"ReadOnlyMany", ReadOnlyMany},
                                     {"ReadWriteMany", ReadWriteMany},
                                     {"ReadWriteOncePod", ReadWriteOncePod}}) {
      if (item.view() == name) {
        modes.push_back(mode);
      }
    }
  }
  return modes;
}

// The fields that claims and volumes have in common.
template <class T>
T decode_storage(JsonView object, JsonView size) {
  const JsonView spec = object["spec"];
  T decoded{.meta = decode_meta(object["metadata"])};
  decoded.storage_class = decoded.meta.annotations.get("volume.beta.kubernetes.io/storage-class")
                              .value_or(spec["storageClassName"].view());
  decoded.attributes_class = spec["volumeAttributesClassName"].string();
  decoded.size = decode_amount("storage", size, decoded.meta).value_or(0);
  decoded.access_modes = decode_access_modes(spec["accessModes"]);
  decoded.mode = spec["volumeMode"].view() == "Block" ? VolumeMode::Block : VolumeMode::Filesystem;
  return decoded;
}

NodeTerm decode_topology_term(JsonView term) {
  return {.labels = {term["matchLabelExpressions"].map([](JsonView expression) {
            return Requirement{expression["key"].string(), Requirement::Operator::In,
                               expression["values"].strings()};
          })}};
}

}  // namespace

PersistentVolumeClaim decode_volume_claim(JsonView object) {
  const JsonView spec = object["spec"];
  auto claim =
      decode_storage<PersistentVolumeClaim>(object, spec["resources"]["requests"]["storage"]);
  claim.volume = spec["volumeName"].string();
  claim.selector = decode_selector(spec["selector"]);
  claim.lost = object["status"]["phase"].view() == "Lost";
  return claim;
}

PersistentVolume decode_volume(JsonView object) {
  const JsonView spec = object["spec"];
  auto volume = decode_storage<PersistentVolume>(object, spec["capacity"]["storage"]);
  volume.required_nodes = decode_node_selector(spec["nodeAffinity"]["required"]);
  if (const JsonView claim = spec["claimRef"]; claim.exists()) {
    volume.claim = {claim["namespace"].string(), claim["name"].string()};
    volume.claim_uid = claim["uid"].string();
  }
  volume.available = object["status"]["phase"].view() == "Available";
  volume.local = spec["local"].exists() || spec["hostPath"].exists();
  volume.csi = {spec["csi"]["driver"].string(), spec["csi"]["volumeHandle"].string()};
  read_migration(spec, volume);
  return volume;
}

StorageClass decode_storage_class(JsonView object) {
  return {.meta = decode_meta(object["metadata"]),
          .provisioner = object["provisioner"].string(),
          .driver = driver_of_provisioner(object["provisioner"].view()),
          .waits_for_consumer = object["volumeBindingMode"].view() == "WaitForFirstConsumer",
          .allowed_topologies = object["allowedTopologies"].map(decode_topology_term)};
}

CsiNode decode_csi_node(JsonView object) {
  CsiNode node{.meta = decode_meta(object["metadata"])};
  for (const JsonView driver : object["spec"]["drivers"].items()) {
    node.drivers[driver["name"].string()] = driver["allocatable"]["count"].integer();
  }
  const JsonView migrated =
      object["metadata"]["annotations"]["storage.alpha.kubernetes.io/migrated-plugins"];
  for (const std::string_view plugin : split(migrated.view(), ',')) {
    node.migrated_plugins.emplace_back(plugin);
  }
  return node;
}

CsiDriver decode_csi_driver(JsonView object) {
  return {.meta = decode_meta(object["metadata"]),
          .reports_capacity = object["spec"]["storageCapacity"].boolean().value_or(false),
          .required_on_node =
              object["spec"]["preventPodSchedulingIfMissing"].boolean().value_or(false)};
}

VolumeAttachment decode_volume_attachment(JsonView object) {
  return {.meta = decode_meta(object["metadata"]),
          .node = object["spec"]["nodeName"].string(),
          .volume = object["spec"]["source"]["persistentVolumeName"].string()};
}

CsiStorageCapacity decode_storage_capacity(JsonView object) {
  CsiStorageCapacity capacity{.meta = decode_meta(object["metadata"]),
                              .storage_class = object["storageClassName"].string(),
                              .nodes = decode_selector(object["nodeTopology"])};
  const JsonView largest = object["maximumVolumeSize"];
  capacity.largest_volume =
      decode_amount("storage", largest.exists() ? largest : object["capacity"], capacity.meta)
          .value_or(0);
  return capacity;
}

}  // namespace stowage
