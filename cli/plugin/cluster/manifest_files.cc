#include "cli/plugin/cluster/manifest_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "adapters/http/url.h"
#include "cli/plugin/cluster/resolve.h"
#include "cli/plugin/output/terminal.h"
#include "model/text.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage::plugin {
namespace {

// kubectl accepts several paths in one -f, separated by commas.
std::vector<std::string> split_paths(const std::vector<std::string>& arguments) {
  std::vector<std::string> paths;
  for (const std::string& argument : arguments) {
    const std::vector<std::string_view> parts = std::filesystem::exists(argument)
                                                    ? std::vector<std::string_view>{argument}
                                                    : split(argument, ',');
    paths.insert(paths.end(), parts.begin(), parts.end());
  }
  return paths;
}

// If a misspelt kind were skipped like any other, a plan would pass and kubectl apply would fail.
void refuse_misspelt_type(const Manifest& manifest) {
  const std::string_view version = manifest.object["apiVersion"].view();
  const std::string_view kind = manifest.object["kind"].view();
  const std::string_view group = version.substr(0, version.find('/'));
  const bool stock = group == "apps" || group == "batch" || group == "extensions" || group == "v1";
  const bool is_workload = std::ranges::any_of(stock_workload_kinds, [&](Kind known) {
    return in_lower_case(kind) == in_lower_case(names_of(known).kind);
  });
  const bool meant = group == "stowage.dev" ? kind != "NodeLedger" : stock && is_workload;
  if (meant && !workload_kind(manifest)) {
    throw std::runtime_error(
        fmt::format("{}: {} has no kind {}", manifest.place("kind"), version, in_quotes(kind)));
  }
}

// A kind that the server does not know yet counts as namespaced.
bool is_namespaced(Session& session, const Manifest& manifest) {
  const std::string version = manifest.object["apiVersion"].string();
  const auto is_its = [&](JsonView resource) {
    return resource["kind"].view() == manifest.object["kind"].view() &&
           resource["namespaced"].boolean() == false;
  };
  try {
    std::string path = version == "v1" ? "/api" : "/apis";
    for (const std::string_view part : split(version, '/')) {
      path += '/' + url_escaped(part);
    }
    const JsonDocument served = session.request({.target = path});
    return std::ranges::none_of(served["resources"].items(), is_its);
  } catch (const RequestFailed& error) {
    if (error.code != 404) {
      throw;
    }
    return true;
  }
}

}  // namespace

std::vector<Manifest> read_manifest_files(const FileFlags& flags) {
  const std::vector<std::string> paths = split_paths(flags.paths);
  std::vector<Manifest> all;
  for (const std::string& path : paths) {
    const std::vector<Manifest> more = read_manifests(
        path, flags.recursive ? Folders::Recursive : Folders::TopLevel, print_warning);
    std::ranges::for_each(more, refuse_misspelt_type);
    all.insert(all.end(), more.begin(), more.end());
  }
  if (std::none_of(all.begin(), all.end(), workload_kind)) {
    throw std::runtime_error(fmt::format(
        "{} holds no Deployment or Job, and no StatefulSet, DaemonSet or CronJob",
        paths == std::vector<std::string>{"-"} ? "standard input" : joined(paths, ", ")));
  }
  return all;
}

std::optional<Kind> workload_kind(const Manifest& manifest) {
  for (const Kind kind : all_workload_kinds()) {
    if (manifest.object["apiVersion"].view() == names_of(kind).api_version &&
        manifest.object["kind"].view() == names_of(kind).kind) {
      return kind;
    }
  }
  return std::nullopt;
}

std::optional<Kind> pod_group_kind_in(const Manifest& manifest) {
  for (const Kind kind : pod_group_kinds) {
    if (manifest.object["apiVersion"].view() == names_of(kind).api_version &&
        manifest.object["kind"].view() == names_of(kind).kind) {
      return kind;
    }
  }
  return std::nullopt;
}

ObjectKey key_of(const Manifest& manifest, const Session& session) {
  const JsonView metadata = manifest.object["metadata"];
  return {metadata["namespace"].view().empty() ? session.ns() : metadata["namespace"].string(),
          metadata["name"].string()};
}

void require_namespace_of_flag(const Manifest& manifest, Session& session, const Options& options) {
  const std::string ns = key_of(manifest, session).ns;
  if (!options.ns.empty() && ns != options.ns &&
      (workload_kind(manifest) || is_namespaced(session, manifest))) {
    throw std::runtime_error(fmt::format("{}: its namespace is {}, but -n says {}",
                                         manifest.place("metadata.namespace"), ns, options.ns));
  }
}

}  // namespace stowage::plugin
