#include "cli/plugin/output/repack.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/plugin/output/node_usage.h"
#include "cli/plugin/output/pull_ahead.h"
#include "cli/plugin/output/terminal.h"
#include "model/text.h"

namespace stowage::plugin {
namespace {

constexpr int change_gauge_width = 6;

struct RepackGain {
  std::int64_t nodes_before = 0;  // In use.
  std::int64_t nodes_after = 0;
  std::int64_t admitted = 0;
  std::int64_t moves = 0;
};

RepackGain sum_gain(const RepackPreview& preview) {
  const auto in_use = [](const auto& node) { return node.second.workload_pods > 0; };
  RepackGain gain{std::ranges::count_if(preview.before, in_use),
                  std::ranges::count_if(preview.after, in_use),
                  // A node that is emptied can admit a pod too.
                  preview.waiting_before - preview.still_waiting};
  for (const RepackPlan& plan : preview.plans) {
    gain.moves += std::ssize(plan.moves);
  }
  return gain;
}

std::vector<std::string> list_freed_nodes(const RepackPreview& preview) {
  std::vector<std::string> freed;
  for (const auto& [name, load] : preview.after) {
    if (load.workload_pods == 0 && preview.before.at(name).workload_pods > 0) {
      freed.push_back(name);
    }
  }
  return freed;
}

std::string list_nodes_of(const AdmittedPods& admitted) {
  std::set<std::string> nodes;
  for (const AdmittedPod& one : admitted) {
    nodes.insert(one.node);
  }
  return list_nodes({nodes.begin(), nodes.end()});
}

std::string describe_gain(const RepackPlan& plan) {
  const auto* admitted = std::get_if<AdmittedPods>(&plan.gain);
  if (admitted == nullptr) {
    return "To free node " + std::get<EmptiedNode>(plan.gain).node;
  }
  return fmt::format(
      "To admit pod {}{} on {}", admitted->front().pending.pod->meta.key().text(),
      admitted->size() > 1 ? fmt::format(" and {} more of its group", admitted->size() - 1) : "",
      list_nodes_of(*admitted));
}

std::string render_plans(const RepackPreview& preview) {
  std::string text;
  for (const RepackPlan& plan : preview.plans) {
    text += colorize(describe_gain(plan) + ':', Tone::Strong) + '\n';
    for (const PodMove& move : plan.moves) {
      text += colorize(fmt::format(
                  "  move {} from {} to {}{}", move.pod->meta.key().text(), move.pod->node, move.to,
                  move.order == MoveOrder::EvictFirst ? ", evicting it first" : "")) +
              '\n';
    }
  }
  return text;
}

std::string render_change(const std::string& resource, Amount room, Amount before, Amount after) {
  if (resource == resource::pods) {
    return fmt::format("{} → {}", before, after);
  }
  return room == 0 ? "-"
                   : fmt::format("{} → {}", render_share(before, room, change_gauge_width),
                                 render_share(after, room, change_gauge_width));
}

std::string render_changed_nodes(const RepackPreview& preview) {
  std::vector<Shared<Node>> changed;
  Resources allocatable;
  Resources used;
  for (const Shared<Node>& node : preview.nodes) {
    if (preview.before.at(node->meta.name) != preview.after.at(node->meta.name)) {
      changed.push_back(node);
      allocatable += node->allocatable;
      used += preview.before.at(node->meta.name).used;
      used += preview.after.at(node->meta.name).used;
    }
  }
  std::vector<std::string> columns = select_resource_columns(allocatable, used);
  std::erase_if(columns, [&](const std::string& name) { return used[name] == 0; });
  std::vector<Row> rows{{"NODE"}};
  std::ranges::transform(columns, std::back_inserter(rows.front()), resource_heading);
  rows.front().emplace_back("THEN");
  for (const Shared<Node>& node : changed) {
    const NodeLoad& before = preview.before.at(node->meta.name);
    const NodeLoad& after = preview.after.at(node->meta.name);
    Row& row = rows.emplace_back(Row{colorize(node->meta.name)});
    for (const std::string& name : columns) {
      row.push_back(
          render_change(name, node->allocatable[name], before.used[name], after.used[name]));
    }
    row.push_back(after.workload_pods == 0 ? colorize("free", Tone::Good) : "in use");
  }
  return render_table(rows);
}

// One line for each cause, since a cluster has few causes and many nodes.
std::string render_pinned_nodes(const std::vector<PinnedNode>& pinned) {
  std::map<std::string, std::vector<const PinnedNode*>> by_cause;
  for (const PinnedNode& node : pinned) {
    by_cause[node.because].push_back(&node);
  }
  std::string text = "Nodes that can't be emptied:\n";
  for (const auto& [because, nodes] : by_cause) {
    text +=
        colorize(fmt::format("  {}{}: pod {} stays because {}.", nodes.front()->node,
                             nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "",
                             nodes.front()->pod.text(), because)) +
        '\n';
  }
  return text;
}

std::string summarize_gain(const RepackPreview& preview) {
  const RepackGain gain = sum_gain(preview);
  const std::string waiting =
      preview.still_waiting > 0 ? ' ' + counted(preview.still_waiting, "pod") + " would still wait."
                                : "";
  if (gain.moves == 0) {
    return "No move would free a node or admit a waiting pod." + waiting;
  }
  std::vector<std::string> gains;
  if (const auto freed = std::ssize(list_freed_nodes(preview)); freed > 0) {
    gains.push_back("free " + counted(freed, "node"));
  }
  if (gain.admitted > 0) {
    gains.push_back("admit " + counted(gain.admitted, "waiting pod"));
  }
  return fmt::format("{} would {}, which leaves {} of {} nodes in use.{}",
                     counted(gain.moves, "move"), joined(gains, " and "), gain.nodes_after,
                     preview.nodes.size(), waiting);
}

Json encode_repack_plan(const RepackPlan& plan) {
  const auto encode_move = [](const PodMove& move) {
    return Json::object({{"namespace", move.pod->meta.ns},
                         {"name", move.pod->meta.name},
                         {"from", move.pod->node},
                         {"to", move.to},
                         {"evictsFirst", move.order == MoveOrder::EvictFirst}});
  };
  const auto encode_admitted = [](const AdmittedPod& one) {
    return Json::object({{"namespace", one.pending.pod->meta.ns},
                         {"name", one.pending.pod->meta.name},
                         {"node", one.node}});
  };
  const auto* admitted = std::get_if<AdmittedPods>(&plan.gain);
  return Json::object({admitted != nullptr
                           ? Json::Member("admits", Json::array_of(*admitted, encode_admitted))
                           : Json::Member("frees", std::get<EmptiedNode>(plan.gain).node),
                       {"moves", Json::array_of(plan.moves, encode_move)}});
}

}  // namespace

std::string render_repack_preview(const RepackPreview& preview,
                                  const std::vector<std::string>& notes) {
  std::string text;
  if (!preview.plans.empty()) {
    text += render_plans(preview) + '\n' + render_changed_nodes(preview) + '\n';
  }
  if (!preview.pinned.empty()) {
    text += render_pinned_nodes(preview.pinned) + '\n';
  }
  for (const std::string& note : notes) {
    text += colorize(note, Tone::Faint) + '\n';
  }
  return text + colorize(summarize_gain(preview), Tone::Strong) + " Nothing was changed.\n";
}

Json encode_repack_preview(const RepackPreview& preview, const std::vector<std::string>& notes) {
  const auto encode_node = [&](const Shared<Node>& node) {
    const std::string& name = node->meta.name;
    return Json::object({{"name", name},
                         {"before", encode_usage(node->allocatable, preview.before.at(name).used)},
                         {"after", encode_usage(node->allocatable, preview.after.at(name).used)}});
  };
  const auto encode_pinned = [](const PinnedNode& one) {
    return Json::object({{"node", one.node},
                         {"namespace", one.pod.ns},
                         {"name", one.pod.name},
                         {"because", one.because}});
  };
  const RepackGain gain = sum_gain(preview);
  return Json::object({{"moves", gain.moves},
                       {"nodesFreed", Json::array_of(list_freed_nodes(preview))},
                       {"podsAdmitted", gain.admitted},
                       {"podsWaiting", preview.still_waiting},
                       {"nodesInUseBefore", gain.nodes_before},
                       {"nodesInUseAfter", gain.nodes_after},
                       {"plans", Json::array_of(preview.plans, encode_repack_plan)},
                       {"nodes", Json::array_of(preview.nodes, encode_node)},
                       {"pinned", Json::array_of(preview.pinned, encode_pinned)},
                       {"notes", Json::array_of(notes)}});
}

std::string describe_unblocking(const UnblockingAnswer& answer, const Settings& flags) {
  const auto* plan = std::get_if<RepackPlan>(&answer);
  if (plan == nullptr) {
    return "Repacking would not admit it. " + std::get<std::string>(answer);
  }
  return fmt::format(
      "Moving {} would admit it on {}. {}", counted(std::ssize(plan->moves), "pod"),
      list_nodes_of(std::get<AdmittedPods>(plan->gain)),
      flags.repack == RepackMode::Off
          ? "Repacking is off: see `kubectl stowage repack`, and set --repack=unblock."
          : fmt::format("Stowage starts on that once it has waited for {}.",
                        format_duration(flags.repack_delay)));
}

}  // namespace stowage::plugin
