#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/pod_group.h"
#include "model/workload_ref.h"

namespace stowage::packing {

struct NodeInfo;

// The labels of each namespace, by its name.
using Namespaces = std::unordered_map<std::string, Labels>;

// An inter-pod term, with its label keys and its default namespace filled in.
struct Term {
  enum class Type { RequiredAffinity, RequiredAntiAffinity, Preferred };

  Type type = Type::RequiredAffinity;
  std::int64_t weight = 1;  // Negative for preferred anti-affinity.
  std::string topology_key;
  std::optional<Selector> selector;
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;

  [[nodiscard]] bool selects(const ObjectMeta& pod, const Namespaces& known) const;
};

// Pods of one controller that no inter-pod rule can tell apart, so that their labels are matched
// once for all of them.
struct PodClass {
  Shared<Pod> sample;
  std::string revision;  // Empty for pods without a controller.
  WorkloadClass workload_class = WorkloadClass::Standalone;
  std::vector<Term> terms;
  GroupId group_id;  // See pod_group_id_of.

  std::unordered_map<const NodeInfo*, std::int64_t> placed;  // How many are on each node.
  std::int64_t placed_count = 0;
  std::int64_t waiting = 0;

  [[nodiscard]] bool describes(const Pod& pod) const;
  // Whether one of its terms of that type selects the other's pods.
  [[nodiscard]] bool selects(Term::Type type, const PodClass& other, const Namespaces& known) const;
};

// Interns the pod classes, and finds them by label. A class is forgotten when nothing holds it.
class PodClasses {
 public:
  using List = std::vector<const PodClass*>;

  [[nodiscard]] std::shared_ptr<PodClass> of(const Shared<Pod>& pod);

  // These add to `found` all that qualify, and may add others or add one twice.
  void find_selected_by(const Selector& selector, List& found) const;
  void find_selecting(const Labels& labels, List& found) const;
  void find_revision(const std::string& revision, List& found) const;

  [[nodiscard]] List of_group(std::string_view group_id) const;

  [[nodiscard]] std::size_t size() const { return interned_.size(); }

 private:
  void forget_class(const PodClass& pod_class);
  void find_tagged(std::size_t tag, List& found) const;

  std::unordered_multimap<std::size_t, std::pair<const PodClass*, std::weak_ptr<PodClass>>>
      interned_;
  std::unordered_map<std::size_t, std::unordered_set<const PodClass*>> tagged_;
};

// `selector`, narrowed to (In) or away from (NotIn) the pod's own values of `keys`.
[[nodiscard]] std::optional<Selector> narrow_selector(std::optional<Selector> selector,
                                                      const Labels& own,
                                                      const std::vector<std::string>& keys,
                                                      Requirement::Operator op);

[[nodiscard]] inline std::size_t mix_hash(std::size_t hash, std::size_t more) {
  return hash * 1'000'003 + more;
}

}  // namespace stowage::packing
