#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/plugin/cluster/instances.h"
#include "cli/plugin/cluster/snapshot.h"
#include "cli/plugin/commands/command.h"
#include "cli/plugin/output/repack.h"
#include "cli/plugin/output/terminal.h"
#include "model/admission.h"
#include "model/node.h"

namespace stowage::plugin {
namespace {

bool has_enabled_namespace(const ClusterSnapshot& snapshot) {
  return std::ranges::any_of(snapshot.objects, [](const AnyObject& object) {
    return object.kind() == Kind::Namespace && is_enabled(object.meta());
  });
}

std::string describe_repack_mode(const Instances& instances, const Settings& flags) {
  if (instances.empty()) {
    return "No instance of Stowage has published its flags, so the defaults were assumed.";
  }
  switch (flags.repack) {
    case RepackMode::Off:
      return "Repacking is off. To have Stowage make such moves, set --repack=consolidate.";
    case RepackMode::Unblock:
      return "With --repack=unblock, Stowage makes only the moves that admit waiting pods.";
    case RepackMode::Consolidate:
      break;
  }
  return fmt::format("Stowage makes such moves by itself, after a delay of {}.",
                     format_duration(flags.repack_delay));
}

Exit run_repack(const Options& options, bool assume_enabled) {
  Session session(options);
  ClusterSnapshot snapshot = read_snapshot(session, Depth::Owners);
  const Instances instances = Instances::read(session, {session.ns()});
  const Settings flags = instances.flags_for(session.ns());
  apply_flags(flags, snapshot);
  RepackScope scope = repack_scope_of(instances, session.ns());
  scope.assumes_enabled = assume_enabled || (instances.empty() && !has_enabled_namespace(snapshot));

  std::vector<std::string> notes{describe_repack_mode(instances, flags)};
  if (scope.assumes_enabled) {
    notes.emplace_back("Every namespace was taken to be labelled stowage.dev/enabled=true.");
  }
  for (const Kind kind : snapshot.forbidden) {
    notes.push_back(fmt::format("You may not list {}, so the operator's plan may differ.",
                                names_of(kind).plural));
  }
  const RepackPreview preview = preview_repacking(std::move(snapshot), scope);
  if (options.format == Format::Text) {
    print(render_repack_preview(preview, notes));
  } else {
    print(encode_repack_preview(preview, notes), options.format);
  }
  return Exit::Success;
}

}  // namespace

Command repack_command() {
  const auto assume_enabled = std::make_shared<bool>(false);
  return {.name = "repack",
          .group = "Inspect",
          .summary = "Show which pods repacking would move and what that gains, and change nothing",
          .takes_all_namespaces = true,
          .flags = {{"--assume-enabled", assume_enabled.get(),
                     "Count stock Deployments of all namespaces as opted in"}},
          .run = [assume_enabled](const Options& options) {
            return run_repack(options, *assume_enabled);
          }};
}

}  // namespace stowage::plugin
