// Compares the packer with a reference that has none of its classes, running counts or queueing
// hints, and that applies the documented rules to reference lists of nodes and pods.

#include <gmock/gmock.h>

#include <random>

#include "tests/packer/reference.h"
#include "tests/packer/world.h"

namespace stowage {
namespace {

class RandomWorld : public World {
 public:
  explicit RandomWorld(std::uint64_t seed) : random_(seed) {
    for (std::size_t i = 0, count = 3 + draw(14); i < count; ++i) {
      const std::string name = "n" + std::to_string(10 + i);
      const Labels labels{{zone_key, pick({"a", "b", "c"})},
                          {"disk", pick({"slow", "slow", "fast"})}};
      add_node(name,
               pick({"cpu=4 memory=8Gi", "cpu=4 memory=8Gi pods=4", "cpu=8 memory=8Gi x/gpu=2",
                     "cpu=8 memory=16Gi x/gpu=8"}),
               labels, [&](Node& node) {
                 node.cordoned = draw(12) == 0;
                 if (draw(8) == 0) {
                   node.taints = {
                       {"spot", "",
                        draw(2) == 0 ? TaintEffect::NoSchedule : TaintEffect::PreferNoSchedule}};
                 }
               });
      if (draw(8) == 0) {
        fault_levels_[name] = {.for_all = NodeFaultLevels::Level::Faulty};
        cluster.set_fault_levels(name, fault_levels_[name]);
      }
    }
  }

  std::size_t draw(std::size_t below) { return random_() % below; }

  std::vector<Shared<Pod>> some_replicas(const std::string& owner) {
    const std::string requests =
        pick({"cpu=250m", "cpu=1 memory=1Gi", "cpu=500m memory=3Gi", "cpu=2 memory=512Mi",
              "cpu=1 x/gpu=1", "cpu=500m x/gpu=2", ""});
    const std::string app = some_app();
    const Constraints constraints = some_constraints(app);
    const bool has_port = draw(10) == 0;
    std::vector<Shared<Pod>> pods(1 + draw(6));
    int index = 0;
    for (Shared<Pod>& replica : pods) {
      replica = a_replica(owner, index++).label("app", app).requests(requests).with([&](Pod& pod) {
        pod.constraints = constraints;
        pod.requests.ports.resize(has_port ? 1 : 0, {80});
      });
    }
    return pods;
  }

  void finish_some() {
    for (std::size_t count = draw(4); count > 0 && !assigned.empty(); --count) {
      const auto place = static_cast<std::ptrdiff_t>(draw(assigned.size()));
      finish(std::string(std::next(assigned.begin(), place)->first));
    }
  }

  [[nodiscard]] ReferenceCluster reference() const {
    return {cluster.nodes(), fault_levels_, assigned};
  }

 private:
  std::string pick(const std::vector<std::string>& choices) {
    return choices[draw(choices.size())];
  }
  std::string some_app() { return pick({"web", "api", "db", "cache", "mail", "shop"}); }

  Constraints some_constraints(const std::string& app) {
    const std::string key = pick({hostname_key, zone_key});
    const PodTerm term = near_app(draw(2) == 0 ? app : some_app(), key);
    SpreadRule rule = spread_app(app, key);
    rule.hard = draw(2) == 0;
    const NodeTerm fast{Selector::of({{"disk", "fast"}})};
    const std::vector<Constraints> choices{
        {.tolerations = {{"spot"}}},
        {.node_selector = {{"disk", "slow"}}},
        {.preferred_nodes = {{5, fast}}},
        {.preferred_nodes = {{5, {Selector::of({{hostname_key, "n12"}})}}}},
        {.affinity = {{term}}},
        {.affinity = {.preferred = {{3, term}}}},
        {.anti_affinity = {{term}}},
        {.anti_affinity = {.preferred = {{3, term}}}},
        {.spread = {rule}},
        {.anti_affinity = {{near_app(app, hostname_key)}}, .spread = {spread_app(app, zone_key)}}};
    return draw(2) == 0 ? Constraints() : choices[draw(choices.size())];
  }

  std::mt19937_64 random_;
  std::map<std::string, NodeFaultLevels> fault_levels_;
};

TEST(Reference, ChoosesTheSameNodeForEveryPod) {
  std::size_t placed = 0;
  std::size_t refused = 0;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    RandomWorld world(seed);
    for (int round = 0; round < 14; ++round) {
      std::vector<Shared<Pod>> pods = world.some_replicas("w" + std::to_string(round));
      const Strategy strategy = world.draw(5) == 0 ? Strategy::Spread : Strategy::Pack;
      ReferenceCluster reference = world.reference();
      for (const Shared<Pod>& pod : pods) {
        world.submit(pod, strategy);
      }
      world.settle();
      for (; !pods.empty(); pods.erase(pods.begin())) {
        const std::string& name = pods.front()->meta.name;
        const std::vector<std::string> nodes = reference.ranked(pods, strategy);
        ASSERT_EQ(world.node_of(name), nodes.empty() ? "" : nodes.front())
            << "seed " << seed << ", " << name;
        if (nodes.empty()) {
          world.scheduler.remove(pods.front()->meta.uid);
          ++refused;
        } else {
          reference.placed[name] = {pods.front(), nodes.front()};
          ++placed;
        }
      }
      world.finish_some();
    }
  }
  EXPECT_GT(placed, 3000U);
  EXPECT_GT(refused, 500U);
}

void check_each_was_allowed(RandomWorld& world, std::uint64_t seed) {
  ReferenceCluster reference = world.reference();
  while (world.scheduler.has_work()) {
    for (const Assignment& assignment : world.scheduler.schedule().assignments) {
      ASSERT_THAT(reference.ranked({assignment.pod}, Strategy::Pack),
                  testing::Contains(assignment.node))
          << "seed " << seed << ", " << assignment.pod->meta.name;
      reference.placed[assignment.pod->meta.name] = assignment;
    }
  }
  world.assigned = reference.placed;
}

TEST(Reference, AllowsEveryChoiceInABatchAndFindsNoRoomForWhatWaits) {
  std::size_t waiting = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    RandomWorld world(seed);
    for (int round = 0; round < 6; ++round) {
      for (const char letter : std::string("abcd").substr(world.draw(5))) {
        for (const Shared<Pod>& pod : world.some_replicas(letter + std::to_string(round))) {
          world.submit(pod);
        }
      }
      ASSERT_NO_FATAL_FAILURE(check_each_was_allowed(world, seed));
      for (const Unschedulable& refusal : world.scheduler.blocked()) {
        ++waiting;
        ASSERT_THAT(world.reference().ranked({refusal.pod}, Strategy::Pack), testing::IsEmpty())
            << "seed " << seed << ", " << refusal.pod->meta.name;
      }
      world.finish_some();
    }
  }
  EXPECT_GT(waiting, 500U);
}

}  // namespace
}  // namespace stowage
