#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/job.h"
#include "reconcilers/deployment/reconcile.h"
#include "tests/support/builders.h"

namespace stowage {

// One Deployment in a toy cluster, on a clock of its own. Pods go to the node with the fewest, and
// behave as their image's name says: "slow" pulls for a minute, "crash" never turns ready, "flap"
// is ready for 2 s in 4, "late" for 13 s in 15, "leak" for 118 s in 120, "huge" fits nowhere,
// "refused" is rejected, "evicted" is evicted after 3 s; others are ready after 2 s.
//
// Each step checks that the status survives being stored, and that the reconciler comes to rest.
class DeploymentWorld {
 public:
  explicit DeploymentWorld(std::int32_t replicas, int nodes = 3);

  [[nodiscard]] DeploymentSpec& spec() { return deployment_.spec; }
  [[nodiscard]] ObjectMeta& meta() { return deployment_.meta; }
  [[nodiscard]] const DeploymentStatus& status() const { return deployment_.status; }
  [[nodiscard]] Observed<Deployment>& observed() { return observed_; }
  [[nodiscard]] WallTime now() const { return now_; }

  void set_image(const std::string& image);
  void add_pod(const PodBuilder& pod);
  void fill_cluster() { full_ = true; }  // No further pod finds a node.
  void break_image(const std::string& image) { broken_image_ = image; }  // Its pods are unready.
  void keep_terminating_pods() { slow_to_terminate_ = true; }
  void lose_pod(const std::string& image);
  void edit_pod(std::size_t index, const std::string& label, const std::string& value);

  void end_check(const std::string& condition);  // The newest Job gets this condition.

  void run_for(Duration span);
  void roll_out(const std::string& image);  // Until it is proven; then forgets what has happened.

  [[nodiscard]] std::string pods() const;  // The active ones by image: "v1=3 v2=1".
  [[nodiscard]] std::map<std::string, int> pods_by_node() const;
  [[nodiscard]] Labels annotations_of_revision(const std::string& image) const;
  [[nodiscard]] Condition condition(std::string_view type) const;

  // What has happened.
  struct Past {
    int creates = 0;
    int releases = 0;
    int status_writes = 0;
    std::int32_t most_pods = 0;
    std::int32_t fewest_available = 1'000'000;
    std::vector<std::string> states;
    std::vector<std::string> new_events;  // Their reasons.
  };
  [[nodiscard]] const Past& past() const { return past_; }

 private:
  bool step();
  void note(const ReconcileResult<DeploymentStatus>& step);
  void apply(const Write& write);
  void create(const CreatePod& create);
  void annotate_revision(const EditMetadata& edit);
  void edit(const EditMetadata& edit);
  void run_kubelet(Pod& pod) const;

  Deployment deployment_;
  Cluster cluster_;
  Observed<Deployment> observed_;
  WallTime now_ = test_epoch();
  std::string broken_image_;
  bool full_ = false;
  bool slow_to_terminate_ = false;
  Past past_;
};

}  // namespace stowage
