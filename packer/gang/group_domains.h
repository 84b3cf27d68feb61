#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "packer/gang/group_members.h"

namespace stowage::packing {

// One value for each node label by which a gang is held together, and what those nodes have for it.
// The counts of members are upper bounds: they go by resources and static filters alone.
struct GroupDomain {
  Labels labels;  // Empty for the whole cluster.
  std::size_t fitting_now = 0;
  std::size_t fitting_on_sound_nodes = 0;
  std::size_t fitting_if_empty = 0;
  Amount free_places = 0;  // For the shape that has the fewest.

  [[nodiscard]] std::string text() const;  // "block=b1,rack=r4"
};

// The topology domains that a gang could go to as a whole. A gang that asks for none has one.
class GroupDomains {
 public:
  GroupDomains(const Demand& demand, const std::vector<Shape>& shapes, Closeness closeness);

  [[nodiscard]] const std::set<std::string>& keys() const { return keys_; }
  // Those that need no faulty node come first, and then those with the least free room.
  [[nodiscard]] const std::vector<GroupDomain>& all() const { return domains_; }
  // The one that has the node to which the first members were last nominated; else null.
  [[nodiscard]] const GroupDomain* find_nominated() const;

  // From now on the members fit only on nodes of the domain.
  void confine_to(const GroupDomain& domain) const;

  // Calls `plan` with the members confined to one domain after another, until it returns true. It
  // goes through the domains that could hold the gang if they were empty, the nominated one first
  // and then the roomiest. In a large cluster it stops early.
  void search(const std::function<bool()>& plan) const;

 private:
  using Values = std::map<std::string, std::set<std::string>>;  // By key.

  [[nodiscard]] Values find_values_in_use() const;
  [[nodiscard]] std::optional<Labels> labels_of(const Node& node, const Values& in_use) const;
  void measure();

  const Demand& demand_;
  const std::vector<Shape>& shapes_;
  Closeness closeness_;
  std::set<std::string> keys_;
  std::vector<GroupDomain> domains_;
};

}  // namespace stowage::packing
