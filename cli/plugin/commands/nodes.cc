#include <fmt/core.h>

#include <algorithm>

#include "cli/plugin/cluster/instances.h"
#include "cli/plugin/cluster/snapshot.h"
#include "cli/plugin/commands/command.h"
#include "cli/plugin/output/node_usage.h"
#include "cli/plugin/output/terminal.h"
#include "model/quantity.h"
#include "model/text.h"
#include "reconcilers/scheduling/pending_pod.h"
#include "reconcilers/scheduling/writes.h"

namespace stowage::plugin {
namespace {

constexpr int gauge_width = 10;

struct NodeRow {
  Shared<Node> node;
  Resources used;
  FaultSummary fault;  // Empty if it has none.
  bool closed = false;
};

// Faults are read from the ledgers' status, where the operator last wrote them.
std::vector<NodeRow> compute_node_usage(const ClusterSnapshot& snapshot) {
  Cluster cluster;
  fill_cluster(cluster, snapshot);
  std::map<std::string, Shared<NodeLedger>> ledgers;
  for (const Shared<NodeLedger>& ledger : snapshot.ledgers) {
    ledgers[ledger->meta.name] = ledger;
  }
  std::vector<NodeRow> uses;
  for (const Shared<Node>& node : cluster.nodes()) {
    NodeRow& use = uses.emplace_back(NodeRow{node, cluster.used(node->meta.name)});
    if (const Shared<NodeLedger>& ledger = ledgers[node->meta.name]) {
      use.closed = !ledger->unreadable_reservations.empty();
      use.fault =
          parse_time(ledger->summary.until) > snapshot.now ? ledger->summary : FaultSummary();
    }
  }
  return uses;
}

std::string render_usage(const NodeRow& use, const std::string& name) {
  const Amount room = use.node->allocatable[name];
  const Amount used = use.used[name];
  if (room == 0 && used == 0) {
    return "-";
  }
  std::string figures = format_rounded_amount(name, used) + '/' + format_rounded_amount(name, room);
  if (name == resource::pods) {
    return figures;
  }
  return render_share(used, room, gauge_width) + ' ' + figures;
}

std::vector<std::string> node_states(const NodeRow& use) {
  const Node& node = *use.node;
  const bool tainted = std::any_of(node.taints.begin(), node.taints.end(), [](const Taint& taint) {
    return taint.effect != TaintEffect::PreferNoSchedule &&
           !taint.key.starts_with("node.kubernetes.io/un");
  });
  const bool overcommitted = std::any_of(use.used.begin(), use.used.end(), [&](const auto& entry) {
    return entry.second > node.allocatable[entry.first];
  });
  std::vector<std::string> states{node.ready ? "Ready" : "NotReady"};
  for (const auto& [state, applies] : {std::pair{"Cordoned", node.cordoned},
                                       {"Tainted", tainted},
                                       {"Faulty", !use.fault.faulty.empty()},
                                       {"UnreadableLedger", use.closed},
                                       {"Overcommitted", overcommitted}}) {
    if (applies) {
      states.emplace_back(state);
    }
  }
  return states;
}

std::string render_nodes(const std::vector<NodeRow>& uses, WallTime now) {
  Node whole{.meta = {.name = "total"}};
  NodeRow total;
  for (const NodeRow& use : uses) {
    whole.allocatable += use.node->allocatable;
    total.used += use.used;
  }
  total.node = share(whole);

  std::vector<Row> rows{{"NODE"}};
  for (const NodeRow& use : uses) {
    rows.push_back({colorize(use.node->meta.name)});
  }
  rows.push_back({colorize("total", Tone::Strong)});
  for (const std::string& name : select_resource_columns(whole.allocatable, total.used)) {
    rows.front().push_back(resource_heading(name));
    for (std::size_t i = 0; i <= uses.size(); ++i) {
      rows[i + 1].push_back(render_usage(i < uses.size() ? uses[i] : total, name));
    }
  }
  rows.front().emplace_back("STATE");
  std::string faults;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const std::string states = joined(node_states(uses[i]), ",");
    rows[i + 1].push_back(colorize(states, states == "Ready" ? Tone::Plain : Tone::Waiting));
    if (const FaultSummary& fault = uses[i].fault; !fault.faulty.empty()) {
      faults += colorize(fmt::format(
                             "{} is faulty for {}, for another {}: {}", uses[i].node->meta.name,
                             fault.faulty == "all" ? "all pods" : fault.faulty,
                             format_age(parse_time(fault.until).value_or(now) - now), fault.reason),
                         Tone::Bad) +
                '\n';
    }
  }
  return render_table(rows) + (faults.empty() ? "" : "\n") + faults;
}

Json encode_node(const NodeRow& use) {
  const Json fault = Json::object(
      {{"for", use.fault.faulty}, {"reason", use.fault.reason}, {"until", use.fault.until}});
  return Json::object({{"name", use.node->meta.name},
                       {"state", Json::array_of(node_states(use))},
                       {"resources", encode_usage(use.node->allocatable, use.used)},
                       {"fault", fault.only_if(!use.fault.faulty.empty())}});
}

// One waiting member for each group.
std::vector<Unschedulable> find_waiting_groups(Session& session, ClusterSnapshot& snapshot) {
  if (std::ranges::none_of(snapshot.pods, [](const Shared<Pod>& pod) {
        return needs_node(*pod) && pod->scheduler == stowage_scheduler && group_ref_of(*pod);
      })) {
    return {};
  }
  deepen_snapshot(session, Depth::Placement, snapshot);
  Cluster cluster;
  fill_cluster(cluster, snapshot);
  Scheduler scheduler(cluster);
  queue_pending_pods(scheduler, cluster, snapshot);
  schedule_all(scheduler);
  std::vector<Unschedulable> blocked = scheduler.blocked();
  std::set<GroupId> seen;
  std::erase_if(blocked, [&](const Unschedulable& waiting) {
    return !waiting.diagnosis->is_of_group() || !seen.insert(pod_group_id_of(*waiting.pod)).second;
  });
  return blocked;
}

std::string render_waiting_group(const Unschedulable& waiting) {
  const Diagnosis& diagnosis = *waiting.diagnosis;
  const std::string fitting = fmt::format(
      "{} of its {} pods fit{}", diagnosis.gang_fitting, diagnosis.gang_size,
      diagnosis.closest_domain.empty() ? ""
                                       : " in the closest domain, " + diagnosis.closest_domain);
  return "  " +
         colorize(fmt::format("{} {}/{}: {}.", diagnosis.group.empty() ? "Gang" : "Pod group",
                              waiting.pod->meta.ns, group_ref_of(*waiting.pod)->name,
                              diagnosis.obstacle.empty() ? fitting : diagnosis.obstacle)) +
         '\n';
}

Json encode_waiting_group(const Unschedulable& waiting) {
  const Diagnosis& diagnosis = *waiting.diagnosis;
  return Json::object({{"namespace", waiting.pod->meta.ns},
                       {"name", group_ref_of(*waiting.pod)->name},
                       {"needed", diagnosis.gang_size},
                       {"fitting", diagnosis.gang_fitting},
                       {"closestDomain", Json(diagnosis.closest_domain).unless_empty()},
                       {"cause", describe(diagnosis)}});
}

Exit run_nodes(const Options& options) {
  Session session(options);
  ClusterSnapshot snapshot = read_snapshot(session, Depth::Capacity);
  apply_flags(Instances::read(session, {}).flags_for(session.ns()), snapshot);
  const std::vector<NodeRow> uses = compute_node_usage(snapshot);
  std::int64_t waiting = 0;
  Resources wanted;
  for (const Shared<Pod>& pod : snapshot.pods) {
    if (pod->active() && !pod->bound() && is_marked_unschedulable(*pod)) {
      ++waiting;
      wanted += pod->requests.resources;
    }
  }
  const std::vector<Unschedulable> groups = find_waiting_groups(session, snapshot);
  if (options.format != Format::Text) {
    print(Json::object({{"items", Json::array_of(uses, encode_node)},
                        {"waitingPods", waiting},
                        {"waitingGroups", Json::array_of(groups, encode_waiting_group)}}),
          options.format);
    return Exit::Success;
  }
  print(uses.empty() ? "The cluster has no nodes.\n" : render_nodes(uses, snapshot.now));
  if (waiting > 0) {
    print(fmt::format("\n{}\n",
                      colorize(fmt::format("Waiting for a node: {}, asking for {} in all.",
                                           counted(waiting, "pod"), describe_requests(wanted)),
                               Tone::Waiting)));
  }
  for (const Unschedulable& group : groups) {
    print(render_waiting_group(group));
  }
  return Exit::Success;
}

}  // namespace

Command nodes_command() {
  return {.name = "nodes",
          .group = "Inspect",
          .summary = "Show how full each node is, and which nodes are faulty",
          .takes_all_namespaces = true,
          .run = run_nodes};
}

}  // namespace stowage::plugin
