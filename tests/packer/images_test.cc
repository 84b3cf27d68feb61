#include <gmock/gmock.h>

#include <random>

#include "packer/framework/run_filters.h"
#include "packer/prediction/predict_rollout.h"
#include "packer/scoring/select_node.h"
#include "tests/packer/world.h"

namespace stowage {
namespace {

using testing::ElementsAre;

std::function<void(Node&)> listing(const std::string& image, std::uint32_t mebibytes) {
  return [=](Node& node) { node.images = {{image_id(image), mebibytes}}; };
}

std::function<void(Pod&)> running_image(const std::string& image) {
  return [=](Pod& pod) { pod.containers[0].image = image; };
}

struct ImagesTest : testing::Test, World {};
using Locality = ImagesTest;
using Prediction = ImagesTest;

TEST(ImageNames, AreComparedInFull) {
  for (const char* same : {"nginx:latest", "library/nginx", "docker.io/library/nginx:latest",
                           "index.docker.io/nginx"}) {
    EXPECT_EQ(image_id(same), image_id("nginx")) << same;
  }
  EXPECT_EQ(image_id("quay.io/a/b:1@sha256:0f"), image_id("quay.io/a/b@sha256:0f"));
  EXPECT_EQ(image_id("localhost:5000/web"), image_id("localhost:5000/web:latest"));
  for (const char* other : {"nginx:1", "shop/nginx", "quay.io/nginx", "localhost/nginx"}) {
    EXPECT_NE(image_id(other), image_id("nginx")) << other;
  }
}

TEST_F(Locality, ALargeImageIsWorthANodeAndASmallOneIsNot) {
  add_node("in-use", "cpu=8");
  add_node("large", "cpu=8", {}, listing("model:1", 9000));
  add_node("small", "cpu=8", {}, listing("web:1", 40));
  run("in-use", a_pod_of("other", "cpu=4"));
  EXPECT_EQ(place(a_pod_of("web", "cpu=1").with(running_image("web:1"))), "in-use");
  EXPECT_EQ(place(a_pod_of("model", "cpu=1").with(running_image("model:1"))), "large");
}

TEST_F(Locality, AppliesWithSpreadOnlyToTheReplacementOfAMovedPod) {
  add_node("a", "cpu=8");
  add_node("b", "cpu=8", {}, listing("model:1", 9000));
  run("b", a_pod_of("other", "cpu=4"));
  const auto spread = [&](PodBuilder pod) {
    scheduler.set({pod.with(running_image("model:1")), Strategy::Spread});
    settle();
    return node_of(pod.build()->meta.name);
  };
  EXPECT_EQ(spread(a_pod("first")), "a");
  EXPECT_EQ(spread(a_pod("moved").annotation(tried_nodes_annotation, "c")), "b");
}

TEST_F(Locality, RanksBelowTheSpreadOfReplicas) {
  add_node("a", "cpu=8", {}, listing("model:1", 9000));
  add_node("b", "cpu=8");
  add_node("c", "cpu=8");
  for (int index = 0; index < 3; ++index) {
    submit(a_replica("model", index).with(running_image("model:1")));
  }
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(1, 1, 1));
}

TEST_F(Locality, APodShowsWhatItsNodeHasUntilTheNodeStopsListingIt) {
  const ImageId model = image_id("model:1");
  add_node("a", "cpu=8");
  run("a", a_pod("pulling").with(running_image("model:1")));
  EXPECT_FALSE(cluster.has_image("a", model));
  run("a", a_pod("runs").with(running_image("model:1")).ready_since(test_epoch()));
  finish("runs");
  EXPECT_TRUE(cluster.has_image("a", model));
  add_node("a", "cpu=8", {}, listing("model:1", 9000));
  add_node("a", "cpu=8", {}, listing("other:1", 9000));
  EXPECT_FALSE(cluster.has_image("a", model));
}

TEST_F(Locality, PodsGoWhereImagesWerePulledAheadAndNoMoreThanPlanned) {
  for (const char* node : {"a", "b", "c"}) {
    add_node(node, "cpu=8");
  }
  const auto member = [](int index) { return a_replica("web", index).build(); };
  cluster.set_image_hints(revision_id(*member(0)),
                          {.nodes = {{"b", {1, false}}, {"c", {1, true}}}});
  EXPECT_EQ(place(member(0)), "c");
  EXPECT_EQ(place(member(1)), "b");
}

// The search skips nodes, in one way if few have the image and in another if many do.
TEST_F(Locality, TheSearchFindsWhatALookAtEveryNodeWould) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  for (int number = 0; number < 200; ++number) {
    const std::string name = "n" + std::to_string(number);
    add_node(name, "cpu=4", {}, listing(number % 2 == 0 ? "model:1" : "other:1", 9000));
    if (const auto cores = random() % 4; cores > 0) {
      run(name, a_pod_of("on-" + name, "cpu=" + std::to_string(cores)));
    }
  }
  packing::Cache& cache = cluster.cache();
  for (int number = 0; number < 300; ++number) {
    const Shared<Pod> pod =
        a_pod_of("p" + std::to_string(number), "cpu=1").with(running_image("model:1"));
    const packing::CycleState state(cache, pod, cache.pod_classes.of(pod));
    const auto score_of = [&](const packing::NodeInfo& node_info) {
      return packing::NodeScore{score_preferences(state, node_info, packing::Granularity::Node),
                                score_bin_pack(state, node_info)};
    };
    const packing::NodeScore chosen = score_of(*select_node(state));
    for (const auto& [name, node_info] : cache.node_infos) {
      ASSERT_TRUE(!fits_on(state, node_info) || chosen <= score_of(node_info)) << number << name;
    }
    place(pod);
  }
}

TEST_F(Prediction, OnFullNodesEachSuccessorTakesItsPredecessorsPlace) {
  RolloutOrder order{.lead = 1, .terminating = 2};
  for (const std::string node : {"c", "a", "b"}) {
    add_node(node, "cpu=1");
    run(node, a_pod_of("old-" + node, "cpu=1"));
    order.leaving.push_back(assigned.at("old-" + node).pod);
    order.successors.push_back(a_replica("web", 0).requests("cpu=1"));
  }
  const RolloutPrediction predicted = predict_rollout(cluster, order);
  EXPECT_THAT(predicted.nodes, ElementsAre("c", "a", "b"));
  EXPECT_EQ(predicted.fitting_now, 0U);
  EXPECT_EQ(predicted.successor_of.at("uid-old-a"), 1U);
  EXPECT_EQ(cluster.assigned_pods("a").at(0).uid, "uid-old-a");
  EXPECT_THAT(pods_per_node(), ElementsAre(1, 1, 1));
}

TEST_F(Prediction, WhenAllPodsStopFirstEachHasASuccessorOfItsOwn) {
  RolloutOrder order{.lead = -2, .batch = 2};
  for (const std::string node : {"a", "b"}) {
    add_node(node, "cpu=1");
    run(node, a_pod_of("old-" + node, "cpu=1"));
    order.leaving.push_back(assigned.at("old-" + node).pod);
    order.successors.push_back(a_replica("web", 0).requests("cpu=1"));
  }
  EXPECT_THAT(predict_rollout(cluster, order).successor_of,
              ElementsAre(testing::Pair("uid-old-a", 0), testing::Pair("uid-old-b", 1)));
}

TEST_F(Prediction, ASuccessorDoesNotWaitForItsPredecessorIfThereIsRoom) {
  RolloutOrder order{.terminating = 1};
  add_node("spare", "cpu=1");
  for (const std::string node : {"a", "b"}) {
    add_node(node, "cpu=1");
    run(node, a_pod_of("old-" + node, "cpu=1"));
    order.leaving.push_back(assigned.at("old-" + node).pod);
    order.successors.push_back(a_replica("web", 0).requests("cpu=1"));
  }
  EXPECT_THAT(predict_rollout(cluster, order).nodes, ElementsAre("spare", "a"));
}

}  // namespace
}  // namespace stowage
