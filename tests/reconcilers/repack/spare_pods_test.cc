#include <gmock/gmock.h>

#include "model/repack.h"
#include "reconcilers/deployment/scale_down.h"
#include "tests/support/builders.h"

namespace stowage {
namespace {

// A scale-up can make a replica of the spare pod of a move that was cut short.
TEST(SparePods, OneThatIsNotAvailableGoesBeforeOneThatServes) {
  const auto serving = [](const std::string& name) {
    return a_pod(name).on("a").ready_since(test_epoch());
  };
  const Shared<Pod> failed = a_pod("failed").on("b").annotation(replaces_annotation, "uid-two");
  const std::vector<Shared<Pod>> pods{serving("one"), serving("two"),
                                      serving("kept").annotation(replaces_annotation, "uid-one"),
                                      failed};
  const Cluster cluster;
  EXPECT_THAT(choose_pods_to_delete(pods, 1, {}, {}, cluster, Strategy::Pack, test_epoch() + 1h),
              testing::ElementsAre(failed));
}

}  // namespace
}  // namespace stowage
