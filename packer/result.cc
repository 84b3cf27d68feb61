#include "packer/result.h"

#include <fmt/core.h>

#include <array>

#include "model/text.h"

namespace stowage {
namespace {

std::string phrase_of(const Diagnosis::ReasonCount& reason) {
  const Cause& cause = *reason.cause;
  return cause.make_phrase != nullptr ? cause.make_phrase(reason.subject)
                                      : fmt::format(fmt::runtime(cause.phrase), reason.subject);
}

std::string reasons_of(const Diagnosis& diagnosis) {
  if (!diagnosis.obstacle.empty()) {
    return diagnosis.obstacle;
  }
  if (!diagnosis.short_resource.empty()) {
    return fmt::format("the cluster has less {} free than the minResources of pod group {}",
                       diagnosis.short_resource, printable(diagnosis.group));
  }
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> phrases;
  for (const Diagnosis::ReasonCount& reason : diagnosis.reasons) {
    if (phrases.size() == most_listed) {
      phrases.push_back(fmt::format("and {} more", diagnosis.reasons.size() - most_listed));
      break;
    }
    phrases.push_back(fmt::format("{} {}", reason.nodes, phrase_of(reason)));
  }
  return phrases.empty() ? "the cluster has no nodes" : joined(phrases, ", ");
}

}  // namespace

std::string_view name_of(Remedy remedy) {
  static constexpr auto names =
      std::to_array<std::string_view>({"more_nodes", "other_nodes", "none"});
  return names.at(static_cast<std::size_t>(remedy));
}

std::string describe_gang(const Diagnosis& diagnosis) {
  const bool says_more = diagnosis.cause == &gang_cause || !diagnosis.group.empty() ||
                         !diagnosis.closest_domain.empty();
  if (diagnosis.gang_size == 0 || !diagnosis.obstacle.empty() || !says_more) {
    return "";
  }
  const std::string gang =
      diagnosis.group.empty() ? "gang" : "pod group " + printable(diagnosis.group);
  const std::string where =
      diagnosis.closest_domain.empty()
          ? ""
          : fmt::format(" in the domain that comes closest, {}", diagnosis.closest_domain);
  return fmt::format("Its {} starts whole or not at all, and only {} of its {} pods fit{}.", gang,
                     diagnosis.gang_fitting, diagnosis.gang_size, where);
}

std::string describe(const Diagnosis& diagnosis) {
  std::string text =
      fmt::format("0/{} nodes are available: {}.", diagnosis.node_count, reasons_of(diagnosis));
  if (const std::string gang = describe_gang(diagnosis); !gang.empty() && !diagnosis.too_large) {
    text += ' ' + gang;
  } else if (diagnosis.too_large) {
    text += " Even when empty, no single node could ever fit it.";
  } else if (!diagnosis.cause->remark.empty()) {
    text.append(" ").append(diagnosis.cause->remark);
  }
  if (const auto& stuck = diagnosis.stuck) {
    text +=
        fmt::format(" In its way on node {} is {}, which {}.", stuck->node,
                    stuck->name.empty() ? "the pod with UID " + stuck->uid : "pod " + stuck->name,
                    stuck->terminating ? "is still terminating long after its grace period"
                                       : "could not be deleted");
  }
  return text;
}

std::string main_subjects(const Diagnosis& diagnosis) {
  std::vector<std::string> subjects;
  for (const Diagnosis::ReasonCount& reason : diagnosis.reasons) {
    if (reason.cause == diagnosis.cause) {
      subjects.push_back(reason.subject);
    }
  }
  return diagnosis.obstacle + joined(subjects, " or ");
}

Advice advise(const Unschedulable& unschedulable, const Cluster& cluster) {
  const Cause& cause = *unschedulable.diagnosis->cause;
  if (cause.make_advice != nullptr) {
    return cause.make_advice(unschedulable, cluster);
  }
  const std::string subjects = main_subjects(*unschedulable.diagnosis);
  return {fmt::format(fmt::runtime(cause.problem), subjects),
          fmt::format(fmt::runtime(cause.fix), subjects)};
}

}  // namespace stowage
