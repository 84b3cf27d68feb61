#include <gmock/gmock.h>

#include <algorithm>

#include "adapters/interfaces/log.h"
#include "model/lease.h"
#include "model/pod_group.h"
#include "tests/sim/quiet_cluster.h"

namespace stowage::sim {
namespace {

// An instance that leads, stands by, and leads again must go by what changed in between.
class Standby : public testing::Test {
 protected:
  Standby() {
    log::configure(log::Level::Silent, log::Format::Text);
    cluster.add_nodes(1, 1000);
    cluster.elect_by(lease);
  }

  void stand_by_during(const std::function<void()>& change) {
    Lease taken = *cluster.server().find<Lease>(lease);
    ASSERT_EQ(taken.holder, "this");
    taken.holder = "another";
    cluster.server().update(taken);
    cluster.run_for(1s);
    change();
    cluster.run_for(1min);  // The other never renews the Lease.
  }

  void set_group_size(const std::string& size) {
    for (const Shared<Pod>& stored : cluster.server().all<Pod>()) {
      Pod pod = *stored;
      pod.meta.labels.set(kueue_group_label, "training");
      pod.meta.annotations.set(kueue_count_annotation, size);
      cluster.server().update(pod);
    }
  }

  [[nodiscard]] std::ptrdiff_t count_bound() {
    return std::ranges::count_if(cluster.server().all<Pod>(), &Pod::bound);
  }

  const ObjectKey lease{"system", "stowage"};
  QuietCluster cluster;
};

TEST_F(Standby, PlacesAGroupWhoseSizeWasLoweredMeanwhile) {
  cluster.add_bare_pod("first", 100);
  cluster.add_bare_pod("second", 100);
  set_group_size("3");
  cluster.start();
  cluster.run_for(10s);
  ASSERT_EQ(count_bound(), 0);

  stand_by_during([this] { set_group_size("2"); });
  EXPECT_EQ(count_bound(), 2);
}

TEST_F(Standby, DropsAPreemptionThatANewNodeHasMadeNeedless) {
  cluster.add_bare_pod("victim", 800);
  cluster.start();
  cluster.run_for(10s);
  const ObjectKey victim{QuietCluster::ns, "victim"};
  Pod preemptor{.meta = {QuietCluster::ns, "preemptor"},
                .scheduler = std::string(stowage_scheduler)};
  preemptor.priority = 10;
  preemptor.requests.resources.set(resource::cpu, 800);
  cluster.server().create(preemptor);
  cluster.run_for(0ms);

  stand_by_during([&] {
    ASSERT_FALSE(cluster.server().find<Pod>(victim)->terminating());
    cluster.add_nodes(1, 1000);
    cluster.run_for(1s);
  });
  EXPECT_FALSE(cluster.server().find<Pod>(victim)->terminating());
  EXPECT_EQ(count_bound(), 2);
}

}  // namespace
}  // namespace stowage::sim
