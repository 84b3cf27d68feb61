#include "reconcilers/repack/mobility.h"

#include <gmock/gmock.h>

#include <functional>

#include "model/admission.h"
#include "model/deployment.h"
#include "model/repack.h"
#include "model/stock.h"
#include "reconcilers/plan/repack_preview.h"
#include "reconcilers/plan/snapshot_index.h"
#include "tests/support/builders.h"

namespace stowage {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// A settled Deployment, of either kind, with `pod` on node a and `sibling` on node b.
struct PinCase {
  PinCase() {
    own.spec.replicas = 2;
    own.status = {.observed_generation = 1,
                  .rollout = {.revision = "r1", .proven = "r1", .completed = test_epoch()}};
    set.meta.controller = as_owner(Kind::StockDeployment, stock.meta);
  }

  static Pod running(const std::string& name, const std::string& host) {
    return *a_pod(name)
                .requests("cpu=1")
                .label("app", "web")
                .owned_by(Kind::Deployment, meta_named("web"))
                .on(host)
                .ready_since(test_epoch())
                .build();
  }

  void make_stock() {
    pod.meta.controller = as_owner(Kind::ReplicaSet, set.meta);
    sibling.meta.controller = pod.meta.controller;
  }

  void add_budget(const std::string& name, std::int32_t allowed, bool satisfied = true) {
    more.emplace_back(share(PodDisruptionBudget{.meta = meta_named(name),
                                                .selector = Selector::of({{"app", "web"}}),
                                                .disruptions_allowed = allowed,
                                                .satisfied = satisfied}));
  }

  void add_volume(AccessMode mode, bool local) {
    pod.volume_claims = {{"data"}};
    more.emplace_back(share(PersistentVolumeClaim{
        .meta = meta_named("data"), .volume = "disk", .access_modes = {mode}}));
    more.emplace_back(share(PersistentVolume{.meta = {.name = "disk"}, .local = local}));
  }

  [[nodiscard]] ClusterSnapshot snapshot() const {
    ClusterSnapshot all{
        .now = test_epoch() + 1h, .pods = {share(pod), share(sibling)}, .objects = more};
    all.objects.insert(
        all.objects.end(),
        {AnyObject(share(own)), AnyObject(share(stock)), AnyObject(share(set)),
         AnyObject(share(ns)), AnyObject(share(node)), AnyObject(share(a_node("b", "cpu=1")))});
    return all;
  }

  // The order of its move, or why it is pinned.
  [[nodiscard]] std::string verdict() const {
    const ClusterSnapshot all = snapshot();
    const SnapshotIndex index(all);
    Cluster cluster;
    fill_cluster(cluster, all);
    MobilityJudge judge({.cluster = &cluster,
                         .lister = index.lister(),
                         .manages = [&](const std::string&) { return managed; },
                         .has_webhook = has_webhook,
                         .scheduler_names = {"alias"}},
                        all.now);
    const Mobility found = judge.judge(pod);
    if (!found.order) {
      return std::string(found.pinned_because);
    }
    return found.order == MoveOrder::StartFirst ? "starts first" : "evicts first";
  }

  Deployment own{.meta = meta_named("web")};
  StockDeployment stock{
      .meta = meta_named("stock"), .observed_generation = 1, .replicas = 2, .max_unavailable = 1};
  ReplicaSet set{.meta = meta_named("stock-1"), .replicas = 2};
  Namespace ns{{.name = "default", .labels = {{std::string(enabled_label), "true"}}}};
  Node node = a_node("a", "cpu=4");
  Pod pod = running("web-0", "a");
  Pod sibling = running("web-1", "b");
  std::vector<AnyObject> more;
  bool managed = true;
  bool has_webhook = true;
};

using PinEdit = std::function<void(PinCase&)>;

// For each edit of a Deployment of Stowage's, and then of a stock one.
void expect_verdict(std::string_view own, std::string_view stock,
                    const std::vector<PinEdit>& edits) {
  for (std::size_t i = 0; i < edits.size(); ++i) {
    for (const bool is_stock : {false, true}) {
      PinCase one;
      if (is_stock) {
        one.make_stock();
      }
      edits[i](one);
      EXPECT_THAT(one.verdict(), HasSubstr(std::string(is_stock ? stock : own))) << "edit " << i;
    }
  }
}
void expect_pinned(std::string_view because, const std::vector<PinEdit>& edits) {
  expect_verdict(because, because, edits);
}
void expect_movable(const std::vector<PinEdit>& edits) {
  expect_verdict("starts first", "evicts first", edits);
}

PinEdit annotate_pod(std::string_view name, std::string_view value) {
  return [=](PinCase& c) {
    c.pod.started = test_epoch();
    c.pod.meta.annotations.set(name, value);
  };
}

TEST(Pins, AnAnnotationOnThePodOrItsNode) {
  for (const auto& pin :
       {std::pair(do_not_disrupt_annotation, "true"), std::pair(do_not_disrupt_annotation, "2h"),
        std::pair(safe_to_evict_annotation, "false"),
        std::pair(prefer_no_eviction_annotation, "")}) {
    expect_pinned("it has an annotation", {annotate_pod(pin.first, pin.second)});
    expect_pinned("its node has an annotation",
                  {[&](PinCase& c) { c.node.meta.annotations.set(pin.first, pin.second); }});
  }
  expect_movable({annotate_pod(do_not_disrupt_annotation, "false"),
                  annotate_pod(do_not_disrupt_annotation, "30m"),
                  annotate_pod(safe_to_evict_annotation, "true")});
}

TEST(Pins, AnyOwnerButADeployment) {
  for (const Kind kind : {Kind::Job, Kind::StockJob, Kind::StatefulSet, Kind::DaemonSet}) {
    expect_pinned("not a Deployment's",
                  {[&](PinCase& c) { c.pod.meta.controller = as_owner(kind, meta_named("x")); }});
  }
  expect_pinned("not a Deployment's", {[](PinCase& c) { c.pod.meta.controller.reset(); }});
  expect_verdict("starts first", "not a Deployment's",
                 {[](PinCase& c) { c.set.meta.controller.reset(); }});
  expect_pinned("pod group",
                {[](PinCase& c) { c.pod.meta.labels.set("scheduling.x-k8s.io/pod-group", "g"); }});
}

TEST(Pins, ADeploymentThatIsNotSettled) {
  expect_pinned("not settled",
                {[](PinCase& c) { c.own.meta.generation = c.stock.meta.generation = 2; },
                 [](PinCase& c) { c.own.spec.paused = c.stock.paused = true; },
                 [](PinCase& c) { c.own.spec.min_ready = c.stock.min_ready = 2h; },
                 [](PinCase& c) { c.own.spec.replicas = c.stock.replicas = c.set.replicas = 3; },
                 [](PinCase& c) { remove_condition(c.sibling.conditions, "Ready"); },
                 [](PinCase& c) { c.sibling.meta.deletion_requested_at = test_epoch(); },
                 [](PinCase& c) { c.sibling.meta.labels.set(template_hash_label, "other"); },
                 [](PinCase& c) {
                   c.own.status.rollout.proven = "r0";
                   c.stock.revision = 2;
                 }});
}

TEST(Pins, LocalDataOrNoRoomForATwin) {
  expect_pinned("data on its node",
                {[](PinCase& c) { c.pod.has_local_data = true; },
                 [](PinCase& c) { c.add_volume(AccessMode::ReadWriteMany, true); }});
  expect_pinned("only one pod or node may write",
                {[](PinCase& c) { c.add_volume(AccessMode::ReadWriteOnce, false); },
                 [](PinCase& c) { c.add_volume(AccessMode::ReadWriteOncePod, false); },
                 [](PinCase& c) { c.pod.disks = {{"ebs/1"}}; }});
  expect_movable({[](PinCase& c) { c.add_volume(AccessMode::ReadWriteMany, false); }});
  expect_pinned("Recreate", {[](PinCase& c) { c.own.spec.recreate = c.stock.recreate = true; }});
}

TEST(Pins, EvictingFirstNeedsAnotherReplicaAndMaxUnavailable) {
  const PinEdit no_surge = [](PinCase& c) {
    c.own.spec.max_surge = {0, false};
    c.own.spec.max_unavailable = {1, false};
  };
  expect_verdict("evicts first", "evicts first", {no_surge});
  expect_pinned("only replica", {[&](PinCase& c) {
                  no_surge(c);
                  c.own.spec.replicas = c.stock.replicas = c.set.replicas = 1;
                }});
  expect_verdict("starts first", "maxUnavailable",
                 {[](PinCase& c) { c.stock.max_unavailable = 0; }});
}

TEST(Pins, ABudgetThatWouldRefuseTheEviction) {
  expect_movable({[](PinCase& c) { c.add_budget("one", 1); }});
  expect_verdict("starts first", "PodDisruptionBudget",
                 {[](PinCase& c) { c.add_budget("one", 0); }});
  expect_pinned("PodDisruptionBudget", {[](PinCase& c) { c.add_budget("one", 0, false); },
                                        [](PinCase& c) {
                                          c.add_budget("one", 1);
                                          c.add_budget("two", 1);
                                        }});
}

TEST(Pins, AReplacementThatThisInstanceWouldNotPlace) {
  expect_pinned("not this instance's", {[](PinCase& c) { c.managed = false; }});
  expect_verdict("starts first", "not labelled", {[](PinCase& c) { c.ns.meta.labels = {}; }});
  expect_verdict("starts first", "another scheduler",
                 {[](PinCase& c) { c.set.template_scheduler = "volcano"; }});
  expect_verdict("another scheduler", "evicts first",
                 {[](PinCase& c) { c.pod.scheduler = "default-scheduler"; }});
  expect_pinned("another scheduler", {[](PinCase& c) {
                  c.pod.scheduler = "default-scheduler";
                  c.has_webhook = false;
                }});
}

TEST(Pins, NotAStockPodWhoseTemplateHasAnotherOfStowagesNames) {
  PinCase one;
  one.make_stock();
  one.set.template_scheduler = "alias";
  EXPECT_EQ(one.verdict(), "evicts first");
}

TEST(Pins, ASystemCriticalPod) {
  expect_pinned("system-critical", {[](PinCase& c) { c.pod.priority = 2'000'000'000; }});
}

TEST(HourlyMoves, AreHalfTheReplicasAndAtLeastFour) {
  EXPECT_EQ(hourly_move_limit(1), 4);
  EXPECT_EQ(hourly_move_limit(21), 11);
}

// Node c has a bare pod, and room for `pod`.
class RepackingPreview : public testing::Test, public PinCase {
 protected:
  RepackPreview preview(bool assumes_enabled = false, const Shared<Pod>& waiting = nullptr) {
    ClusterSnapshot all = snapshot();
    all.objects.emplace_back(share(a_node("c", "cpu=2")));
    all.pods.push_back(a_pod("bare").requests("cpu=1").on("c"));
    if (waiting) {
      all.pods.push_back(waiting);
    }
    return preview_repacking(std::move(all),
                             {[](const std::string&) { return true; }, assumes_enabled});
  }
};

TEST_F(RepackingPreview, ShowsTheNodesBeforeAndAfterAndWhatPinsOne) {
  const RepackPreview shown = preview();
  ASSERT_THAT(shown.plans, SizeIs(1));
  EXPECT_EQ(shown.before.at("c").workload_pods, 1);
  EXPECT_EQ(shown.after.at("c").workload_pods, 2);
  ASSERT_THAT(shown.pinned, SizeIs(1));
  EXPECT_EQ(shown.pinned[0].pod.name, "bare");
}

TEST_F(RepackingPreview, AdmitsAWaitingPodBeforeItEmptiesANode) {
  const RepackPreview shown = preview(false, a_pod("big").requests("cpu=4"));
  ASSERT_THAT(shown.plans, SizeIs(1));
  EXPECT_EQ(std::get<AdmittedPods>(shown.plans[0].gain).at(0).node, "a");
  EXPECT_EQ(shown.still_waiting, 0);
  EXPECT_EQ(preview(false, a_pod("huge").requests("cpu=5")).still_waiting, 1);
}

TEST_F(RepackingPreview, CanAssumeThatEveryNamespaceHasOptedIn) {
  make_stock();
  ns.meta.labels = {};
  pod.scheduler = sibling.scheduler = "default-scheduler";
  EXPECT_THAT(preview().plans, IsEmpty());
  EXPECT_THAT(preview(true).plans, SizeIs(1));
}

}  // namespace
}  // namespace stowage
