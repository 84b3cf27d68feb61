#pragma once

#include <optional>
#include <vector>

#include "adapters/yaml/manifest.h"
#include "cli/plugin/cluster/session.h"

namespace stowage::plugin {

// The objects in the files of -f. It throws if there is no workload among them.
[[nodiscard]] std::vector<Manifest> read_manifest_files(const FileFlags& flags);

// Returns the manifest's kind if it is a workload, whether stock or Stowage's.
[[nodiscard]] std::optional<Kind> workload_kind(const Manifest& manifest);

// Returns the manifest's kind if it is a PodGroup of coscheduling or of Volcano.
[[nodiscard]] std::optional<Kind> pod_group_kind_in(const Manifest& manifest);

// Uses the session's namespace if the manifest names none.
[[nodiscard]] ObjectKey key_of(const Manifest& manifest, const Session& session);

// Throws if the manifest's namespace is not that of -n, as kubectl does.
void require_namespace_of_flag(const Manifest& manifest, Session& session, const Options& options);

}  // namespace stowage::plugin
