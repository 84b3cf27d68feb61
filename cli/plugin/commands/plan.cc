#include <fmt/core.h>

#include <algorithm>

#include "adapters/codec/common.h"
#include "cli/plugin/cluster/manifest_files.h"
#include "cli/plugin/cluster/resolve.h"
#include "cli/plugin/commands/command.h"
#include "cli/plugin/output/pull_ahead.h"
#include "cli/plugin/plan/make_plan.h"
#include "model/admission.h"
#include "model/quantity.h"
#include "model/text.h"

namespace stowage::plugin {
namespace {

constexpr std::size_t most_nodes_listed = 12;

// Whether the namespace would be labelled for Stowage once the manifests are applied.
std::optional<bool> would_be_enabled(Session& session, const std::string& ns,
                                     const std::vector<Manifest>& manifests) {
  for (const Manifest& manifest : manifests) {
    const JsonView metadata = manifest.object["metadata"];
    if (manifest.object["kind"].view() == "Namespace" && metadata["name"].view() == ns &&
        metadata["labels"][enabled_label].exists()) {
      return is_enabled(decode_meta(metadata));
    }
  }
  return is_namespace_enabled(session, ns);
}

std::vector<DryRunResult> dry_run_workloads(Session& session,
                                            const std::vector<Manifest>& manifests,
                                            const Options& options) {
  std::vector<DryRunResult> dry_runs;
  std::map<std::pair<Kind, ObjectKey>, std::pair<std::size_t, const Manifest*>> earlier;
  for (const Manifest& manifest : manifests) {
    const std::optional<Kind> kind = workload_kind(manifest);
    const ObjectKey key = key_of(manifest, session);
    require_namespace_of_flag(manifest, session, options);
    if (!kind) {
      continue;
    }
    DryRunResult dry_run = dry_run_workload(
        session, manifest, *kind,
        is_stock_kind(*kind) ? would_be_enabled(session, key.ns, manifests) : std::nullopt);
    const auto [entry, is_new] = earlier.try_emplace({dry_run.kind, dry_run.workload.meta().key()},
                                                     dry_runs.size(), &manifest);
    if (is_new) {
      dry_runs.push_back(std::move(dry_run));
      continue;
    }
    const auto [index, first] = entry->second;
    const std::string repeat = fmt::format("{}: {} is already defined at {}", dry_run.place,
                                           kind_and_name(dry_run.kind, key.name), first->place());
    // A stock workload that is planned as Stowage's kind clashes with the real one of its name.
    if (first->object["apiVersion"].view() != manifest.object["apiVersion"].view()) {
      throw std::runtime_error(repeat);
    }
    print_warning(repeat + ", and the last one counts");
    dry_runs[index] = std::move(dry_run);
  }
  return dry_runs;
}

std::vector<std::string> concatenated(std::vector<std::string> first,
                                      const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string render_notes(const std::vector<std::string>& notes,
                         const std::vector<std::string>& unchecked, std::string_view indent) {
  std::string text;
  for (const std::string& note : notes) {
    text += fmt::format("{}{}\n", indent, colorize(note, Tone::Faint));
  }
  for (const std::string& gap : unchecked) {
    text +=
        fmt::format("{}{} {}\n", indent, colorize("? not checked:", Tone::Waiting), colorize(gap));
  }
  return text;
}

std::string apply_action(const DryRunResult& dry_run) {
  if (!dry_run.live) {
    return "create";
  }
  return dry_run.live.meta().generation == dry_run.workload.meta().generation ? "unchanged"
                                                                              : "update";
}

std::map<std::string, std::int64_t> count_by_node(const std::vector<Shared<Pod>>& pods) {
  std::map<std::string, std::int64_t> counts;
  for (const Shared<Pod>& pod : pods) {
    ++counts[pod->bound() ? pod->node : "<none>"];
  }
  return counts;
}

// "2 on node-a, 1 on node-b"
std::string describe_nodes(const std::vector<Shared<Pod>>& pods) {
  const auto counts = count_by_node(pods);
  std::vector<std::string> parts;
  for (const auto& [node, count] : counts) {
    if (parts.size() == most_nodes_listed) {
      parts.push_back("and " + counted(std::ssize(counts) - std::ssize(parts), "more node"));
      break;
    }
    parts.push_back(fmt::format("{} on {}", count, node));
  }
  return joined(parts, ", ");
}

std::string render_workload_plan(const DryRunResult& dry_run, const WorkloadPlan& planned) {
  const ObjectMeta& meta = dry_run.workload.meta();
  std::string text = fmt::format("{} in namespace {}: {}\n",
                                 colorize(kind_and_name(dry_run.kind, meta.name), Tone::Strong),
                                 colorize(meta.ns), apply_action(dry_run));
  const auto add = [&](std::int64_t count, std::string_view what, const std::string& rest,
                       Tone tone) {
    if (count > 0) {
      text +=
          fmt::format("  {}{}\n", colorize(fmt::format("{} {}", what, counted(count, "pod")), tone),
                      colorize(rest));
    }
  };
  if (!planned.placed.empty()) {
    add(std::ssize(planned.placed), "+ create",
        fmt::format(" ({} each): {}", describe_requests(planned.placed[0]->requests.resources),
                    describe_nodes(planned.placed)),
        Tone::Good);
  }
  if (!planned.pulling_nodes.empty()) {
    text += fmt::format(
        "  {}: {}\n",
        colorize("~ pull new images on " + counted(std::ssize(planned.pulling_nodes), "node")),
        colorize(list_nodes({planned.pulling_nodes.begin(), planned.pulling_nodes.end()})));
  }
  add(std::ssize(planned.removed), "- remove", ": " + describe_nodes(planned.removed), Tone::Bad);
  for (const Shared<Pod>& victim : planned.preempted) {
    text += fmt::format("  {} {}\n", colorize("- preempt", Tone::Bad),
                        colorize(victim->meta.key().text() + " on " + victim->node));
  }
  add(planned.kept, "= keep", "", Tone::Plain);
  add(planned.waiting, "! wait", "", Tone::Waiting);
  for (Finding obstacle : planned.findings) {
    obstacle.pods.clear();  // The simulated pods' names mean nothing to the user.
    text += render_finding(obstacle, "    ");
  }
  if (planned.rejection) {
    text += fmt::format("  {} {}\n", colorize("! this template was rejected before:", Tone::Bad),
                        colorize(*planned.rejection));
  }
  text += render_notes(concatenated(dry_run.notes, planned.notes),
                       concatenated(dry_run.unchecked, planned.unchecked), "  ");
  if (dry_run.live) {
    text += fmt::format("  To apply against this version only: metadata.resourceVersion: {}\n",
                        in_quotes(dry_run.live.meta().resource_version));
  }
  return text;
}

Json encode_workload_plan(const DryRunResult& dry_run, const WorkloadPlan& planned) {
  const auto encode_pod = [](const Shared<Pod>& pod) {
    return Json::object({{"namespace", pod->meta.ns},
                         {"name", pod->meta.name},
                         {"node", Json(pod->node).unless_empty()}});
  };
  const auto encode_obstacle = [](Finding obstacle) {
    obstacle.pods.clear();
    return encode_finding(obstacle);
  };
  return Json::object(
      {{"apiVersion", names_of(dry_run.kind).api_version},
       {"kind", names_of(dry_run.kind).kind},
       {"namespace", dry_run.workload.meta().ns},
       {"name", dry_run.workload.meta().name},
       {"action", apply_action(dry_run)},
       {"resourceVersion", dry_run.live ? Json(dry_run.live.meta().resource_version) : Json()},
       {"create", planned.placed.size()},
       {"nodes", Json::object_of(count_by_node(planned.placed))},
       {"pull", Json::array_of(planned.pulling_nodes)},
       {"remove", Json::array_of(planned.removed, encode_pod)},
       {"preempt", Json::array_of(planned.preempted, encode_pod)},
       {"keep", planned.kept},
       {"wait", planned.waiting},
       {"findings", Json::array_of(planned.findings, encode_obstacle)},
       {"rejected", planned.rejection},
       {"notes", Json::array_of(concatenated(dry_run.notes, planned.notes))},
       {"unchecked", Json::array_of(concatenated(dry_run.unchecked, planned.unchecked))}});
}

std::vector<std::string> list_skipped(const std::vector<Manifest>& manifests) {
  std::vector<std::string> skipped;
  for (const Manifest& manifest : manifests) {
    if (!workload_kind(manifest) && !pod_group_kind_in(manifest)) {
      skipped.push_back(fmt::format("{}/{}", manifest.object["kind"].view(),
                                    manifest.object["metadata"]["name"].view()));
    }
  }
  return skipped;
}

// The totals over all workloads, which decide the exit code.
struct PlanTotals {
  std::int64_t waiting = 0;
  std::int64_t rejected = 0;
  std::size_t unchecked = 0;
};

std::pair<Exit, std::string> summarize_plan(const PlanTotals& totals) {
  if (totals.waiting > 0) {
    return {Exit::Unfavourable,
            colorize(counted(totals.waiting, "pod") + " would wait.", Tone::Waiting)};
  }
  if (totals.rejected > 0) {
    return {Exit::Unfavourable,
            colorize("Health has already rejected " + counted(totals.rejected, "template") + '.',
                     Tone::Bad)};
  }
  if (totals.unchecked > 0) {
    return {
        Exit::Unfinished,
        colorize("No pod was seen to wait, but not everything could be checked.", Tone::Waiting)};
  }
  return {Exit::Success, colorize("Everything fits.", Tone::Good)};
}

Exit run_plan(const Options& options) {
  const std::vector<Manifest> manifests = read_manifest_files(options.files);
  Session session(options);
  const std::vector<DryRunResult> dry_runs = dry_run_workloads(session, manifests, options);
  const Plan result = make_plan(session, dry_runs, manifests);

  std::string text;
  std::vector<Json> items;
  PlanTotals totals{.unchecked = result.unchecked.size()};
  for (std::size_t i = 0; i < dry_runs.size(); ++i) {
    const WorkloadPlan& planned = result.workloads[i];
    if (!planned.invalid.empty()) {
      throw std::runtime_error(dry_runs[i].place + ": " + planned.invalid);
    }
    text += render_workload_plan(dry_runs[i], planned) + '\n';
    items.push_back(encode_workload_plan(dry_runs[i], planned));
    totals.waiting += planned.waiting;
    totals.rejected += planned.rejection ? 1 : 0;
    totals.unchecked += dry_runs[i].unchecked.size() + planned.unchecked.size();
  }
  const std::vector<std::string> skipped = list_skipped(manifests);
  const auto [exit, verdict] = summarize_plan(totals);
  if (options.format == Format::Text) {
    print(
        fmt::format("{}{}{}{} Nothing was changed.\n", text,
                    skipped.empty() ? "" : colorize("Not planned: " + joined(skipped, ", ")) + '\n',
                    render_notes(result.notes, result.unchecked, ""), verdict));
  } else {
    print(Json::object({{"fits", exit == Exit::Success},
                        {"items", Json::array(items)},
                        {"skipped", Json::array_of(skipped)},
                        {"notes", Json::array_of(result.notes)},
                        {"unchecked", Json::array_of(result.unchecked)}}),
          options.format);
  }
  return exit;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .group = "Inspect",
          .summary = "Show what applying manifests would do, and change nothing",
          .footer =
              "The exit code is 0 if everything fits, 1 if pods would wait or a template was\n"
              "rejected before, 2 on an error, and 3 if something could not be checked.",
          .operands = Operands::Files,
          .run = run_plan};
}

}  // namespace stowage::plugin
