#include <gmock/gmock.h>

#include "tests/reconcilers/job/steps.h"

namespace stowage::job {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

TEST(JobLife, LowerParallelismDeletesThePodsThatHaveDoneLeast) {
  World world({.parallelism = 3, .completions = 3});
  const Shared<Pod> running = settled(world).active()[2];
  world.start(running);
  world.edit_job([](Job& job) { job.spec.parallelism = 1; });
  ASSERT_THAT(settled(world).pods(), SizeIs(1));
  EXPECT_EQ(world.pods()[0]->meta.uid, running->meta.uid);
  EXPECT_EQ(world.status().failed, 0);
}

TEST(JobLife, SuspensionDeletesPodsWithoutCountingThem) {
  World world({});
  start_active(world);
  world.edit_job([](Job& job) { job.spec.suspend = true; });
  settled(world).end_terminating();
  world.pass(1h);
  EXPECT_EQ(world.reason("Suspended"), "JobSuspended");
  EXPECT_THAT(world.pods(), IsEmpty());
  EXPECT_EQ(world.status().failed, 0);
}

TEST(JobLife, ResumingStartsEachDeadlineAgain) {
  // The run deadline has one second more than it says.
  for (const JobSpec& spec : {JobSpec{.active_deadline = 60s}, JobSpec{.run_deadline = 59s}}) {
    World world(spec);
    start_active(world);
    world.pass(40s);
    world.edit_job([](Job& job) { job.spec.suspend = true; });
    settled(world).end_terminating();
    world.pass(1h);
    world.edit_job([](Job& job) { job.spec.suspend = false; });
    start_active(world);
    world.pass(59s);
    EXPECT_EQ(world.reason("FailureTarget"), "");
    world.pass(1s);
    EXPECT_EQ(world.reason("FailureTarget"), "DeadlineExceeded");
  }
}

TEST(JobLife, TheRunDeadlineLeavesOutTheWaitAndThePull) {
  World world({.run_deadline = 10s});
  world.pass(5min);
  world.bind(world.active()[0]);
  world.pass(5min);
  start_active(world);
  world.pass(10s);
  EXPECT_EQ(world.reason("FailureTarget"), "") << "the pod may have started late in its second";
  world.pass(1s);
  EXPECT_EQ(world.reason("FailureTarget"), "DeadlineExceeded");
  EXPECT_THAT(world.message("FailureTarget"), HasSubstr("runDeadlineSeconds"));
}

TEST(JobLife, AFinishedJobIsDeletedAfterItsTimeToLive) {
  World world({.time_to_live = 30s});
  world.pass(1h);
  finish_active(world);
  world.pass(29s);
  EXPECT_TRUE(world.job_exists());
  world.pass(1s);
  EXPECT_FALSE(world.job_exists());
}

TEST(JobLife, AJobThatIsBeingDeletedOnlyDropsItsFinalizers) {
  World world({.parallelism = 2, .completions = 4});
  world.finish(settled(world).active()[0]);
  world.edit_job([&](Job& job) { job.meta.deletion_requested_at = world.now(); });
  EXPECT_EQ(tracked_pods(settled(world)), 0);
  EXPECT_THAT(world.active(), SizeIs(1));
}

TEST(JobLife, AnotherControllersJobIsLeftAlone) {
  World world({.managed_elsewhere = true});
  EXPECT_EQ(settled(world).status(), JobStatus());
  EXPECT_THAT(world.pods(), IsEmpty());
}

TEST(JobLife, AJobThatCannotBeReadIsReportedAndLeftAlone) {
  World world({});
  world.edit_job([](Job& job) { job.meta.decode_error = "bad indexes"; });
  EXPECT_EQ(settled(world).status(), JobStatus());
  EXPECT_THAT(world.new_events(), ElementsAre(Field(&Event::message, "bad indexes")));
}

JobSpec spec_with_manual_selector() {
  return {.pod_template = {.labels = {{"app", "work"}}},
          .parallelism = 2,
          .completions = 3,
          .manual_selector = Selector::of({{"app", "work"}})};
}

TEST(JobLife, AdoptsMatchingOrphans) {
  World world(spec_with_manual_selector());
  world.add_pod(a_pod("done").label("app", "work").on("a").exited(0, world.now()));
  world.add_pod(a_pod("running").label("app", "work").on("a").ready_since(world.now()));
  EXPECT_EQ(settled(world).status().succeeded, 1);
  EXPECT_EQ(world.created(), 1U);
  EXPECT_TRUE(world.last_create().labels.empty());
}

TEST(JobLife, ReleasesAPodThatStopsMatching) {
  World world(spec_with_manual_selector());
  world.edit_pod(settled(world).active()[0], [](Pod& pod) { pod.meta.labels.erase("app"); });
  EXPECT_EQ(settled(world).created(), 3U);
  EXPECT_EQ(world.status().failed, 0);
  EXPECT_EQ(tracked_pods(world), 2);
  EXPECT_THAT(world.pods(), SizeIs(3));
}

// The kubelet's retries, each 15 s after the last.
void keep_failing_pulls(World& world, const std::string& cause, int tries) {
  const Shared<Pod> pod = settled(world).active()[0];
  world.bind(pod);
  for (int done = 0; done < tries && world.pods().size() == 1 && world.pods()[0]->active();
       ++done) {
    world.fail_pull(pod, cause);
    world.pass(5s);
    world.fail_pull(pod, "");
    world.pass(10s);
  }
}

// Every pod that has yet to start, each on the next node.
void fail_pulls_for(World& world, const std::string& cause, Duration span) {
  for (const WallTime end = world.now() + span; world.now() < end;) {
    for (const std::string& said : {cause, std::string()}) {
      for (const Shared<Pod>& pod : settled(world).active()) {
        if (!pod->bound()) {
          world.bind(pod, std::string(1, static_cast<char>('a' + (world.created() - 1) % 3)));
        }
        if (!ready_since(*pod)) {
          world.fail_pull(pod, said);
        }
      }
      world.pass(5s);
      world.end_terminating();
    }
  }
}

TEST(JobPulls, HealthFailsNoJobThatHasEverRun) {
  for (const char* cause :
       {"code = NotFound desc = work:1: not found", "failed: 401 Unauthorized"}) {
    World world({.parallelism = 3, .completions = 9});
    start_active(world);
    world.finish(world.active()[0]);
    fail_pulls_for(world, cause, 1h);
    EXPECT_EQ(world.reason("FailureTarget"), "") << cause;
    EXPECT_EQ(world.status().ready, 2);
    EXPECT_THAT(world.message("Reconciling"), HasSubstr(cause));
  }
}

TEST(JobPulls, AJobRemembersThroughASuspensionThatItHasRun) {
  World world({});
  start_active(world);
  for (const bool suspend : {true, false}) {
    world.edit_job([&](Job& job) { job.spec.suspend = suspend; });
    settled(world).end_terminating();
  }
  fail_pulls_for(world, "code = NotFound desc = work:1: not found", 1h);
  EXPECT_EQ(world.reason("FailureTarget"), "");
}

TEST(JobPulls, APodThatStartsJustAsItIsMovedStaysAndCounts) {
  World world({.health = {.image_error_grace = 20s}});
  keep_failing_pulls(world, "dial tcp: connection refused", 2);
  const Shared<Pod> pod = world.active().at(0);
  world.fail_pull(pod, "dial tcp: connection refused");
  const Observed<Job> seen = world.observe();
  const ReconcileResult<JobStatus> move = reconcile(seen, world.now());
  ASSERT_THAT(move.new_events, Contains(Field(&Event::reason, "PodMoved")));
  world.start(pod);
  world.apply(seen, move);
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.created(), 1U);
}

TEST(JobRetries, APodThatIsRejectedAgainAvoidsThatNode) {
  World world({});
  for (const bool avoids : {false, true}) {
    world.reject(settled(world).active().at(0));
    world.pass(5s);
    EXPECT_EQ(world.last_create().annotations.get(tried_nodes_annotation) == "a", avoids);
  }
  const Shared<Pod> third = world.active().at(0);
  world.reject(third);
  world.edit_pod(third, [](Pod& pod) { pod.node = "b"; });
  world.pass(5s);
  EXPECT_EQ(world.last_create().annotations.get(tried_nodes_annotation), "b,a");
}

TEST(JobRetries, AnEarlierRejectionIsNotBlamedForTheWaitForATerminatingPod) {
  World world({.parallelism = 2, .completions = 2, .replacement = Replacement::Failed});
  const std::vector<Shared<Pod>> pods = settled(world).active();
  world.reject(pods.at(0));
  ASSERT_EQ(settled(world).reason("Reconciling"), "PodRejected");
  world.edit_pod(pods.at(1), [](Pod& pod) {
    pod.node = "a";
    pod.meta.deletion_requested_at = pod.meta.created;
  });
  world.edit_job([](Job& job) { job.spec.parallelism = 1; });
  world.pass(5s);
  ASSERT_EQ(world.status().terminating, 1);
  EXPECT_EQ(world.reason("Reconciling"), "Starting");
}

TEST(JobRetries, AnIgnoredDisruptionIsReplacedAtOnce) {
  World world(
      {.parallelism = 3,
       .completions = 3,
       .failure_rules = {{.action = FailureAction::Ignore, .conditions = {{"DisruptionTarget"}}}}});
  start_active(world);
  for (const Shared<Pod>& pod : world.active()) {
    world.edit_pod(pod, [](Pod& edited) {
      edited.conditions.push_back({"DisruptionTarget", ConditionStatus::True});
    });
    world.finish(pod, 137);
  }
  EXPECT_THAT(settled(world).active(), SizeIs(3));
}

TEST(JobRetries, AnIgnoredExitLengthensNoWaitAndMakesNoStorm) {
  World world({.failure_rules = {on_exit(3, FailureAction::Ignore)}});
  finish_active(world, 3);
  EXPECT_THAT(world.active(), SizeIs(1));
  for (int round = 0; round < 4; ++round) {
    finish_active(world, 3);
    EXPECT_EQ(seconds_to_next_pod(world), 10);
  }
  world.pass(1min);
  finish_active(world, 3);
  EXPECT_THAT(world.active(), SizeIs(1));
}

TEST(JobPulls, AMissingTagFailsTheJobAfterTheGraceAndNamesTheImage) {
  World world({.health = {.image_error_grace = 60s}});
  keep_failing_pulls(world, "rpc error: code = NotFound desc = work:1: not found", 3);
  EXPECT_EQ(world.reason("Reconciling"), "BadImage");
  fail_pulls_for(world, "rpc error: code = NotFound desc = work:1: not found", 2min);
  EXPECT_EQ(settled(world).reason("Failed"), "BadImage");
  EXPECT_THAT(world.message("Failed"), HasSubstr("image work:1"));
  EXPECT_THAT(world.pods(), IsEmpty());
}

TEST(JobPulls, AShortOutageCostsNothing) {
  World world({});
  keep_failing_pulls(world, "dial tcp: connection refused", 7);
  start_active(world);
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.created(), 1U);
}

TEST(JobPulls, AMoveSpendsNoRetryAndBlamesTheNodeOnceThePodRunsElsewhere) {
  World world({.health = {.image_error_grace = 20s}, .backoff_limit = 0});
  keep_failing_pulls(world, "dial tcp: connection refused", 5);
  EXPECT_EQ(world.last_create().annotations.get(tried_nodes_annotation), "a");
  world.end_terminating();
  EXPECT_THAT(settled(world).node_failures(), IsEmpty());
  world.start(world.active().at(0), "b");
  EXPECT_THAT(settled(world).node_failures(), Contains(Field(&NodeFailureReport::node, "a")));
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.status().failed, 0);
}

TEST(JobLife, EscapesTheServersTextInReplicaFailure) {
  World world({});
  Observed<Job> observed = world.observe();
  observed.create_backoff = Backoff{"denied\x1b[2J", world.now() + 1s};
  const JobStatus status = reconcile(observed, world.now()).status;
  EXPECT_THAT(find_condition(status.conditions, "ReplicaFailure")->message,
              testing::AllOf(HasSubstr("denied"), testing::Not(HasSubstr("\x1b"))));
}

TEST(Gang, ShrinksAsSoonAsAMemberSucceeds) {
  World world({.gang = true, .parallelism = 4, .completions = 5});
  EXPECT_EQ(gang_size(settled(world).job(), world.pods()), 4U);
  world.finish(world.active()[0]);
  world.finish(world.active()[0]);
  EXPECT_EQ(gang_size(world.job(), world.pods()), 3U);
  world.edit_job([](Job& job) { job.spec.gang = false; });
  EXPECT_EQ(gang_size(world.job(), world.pods()), 0U);
}

TEST(Gang, GivesBackItsQuotaUntilThereIsEnoughForAll) {
  World world({.gang = true, .parallelism = 4, .completions = 4});
  world.set_quota(3);
  world.pass(30s);
  EXPECT_THAT(world.pods(), IsEmpty());
  EXPECT_EQ(world.created(), 6U) << "two tries";
  EXPECT_THAT(world.message("ReplicaFailure"), HasSubstr("exceeded quota"));
  world.set_quota(4);
  world.pass(10s);
  EXPECT_THAT(world.active(), SizeIs(4));
  EXPECT_EQ(world.status().failed, 0);
}

TEST(Gang, KeepsItsNodesOnlyIfItIsMadeWholeInTime) {
  for (const bool made_whole : {true, false}) {
    World world(
        {.gang = true, .health = {.healthy_deadline = 60s}, .parallelism = 3, .completions = 3});
    start_active(world);
    world.finish(world.active()[0], 1);
    world.pass(10s + 59s);  // The deadline starts when the back-off ends.
    EXPECT_EQ(world.status().ready, 2);
    if (made_whole) {
      world.start(world.active()[2]);
    }
    world.pass(1s);
    world.end_terminating();
    EXPECT_EQ(settled(world).status().ready, made_whole ? 3 : 0);
    EXPECT_EQ(world.status().active, 3);
    EXPECT_EQ(world.status().failed, 1);
  }
}

TEST(Gang, ThatHasLostNoMemberKeepsItsNodesWhileAFurtherOneWaits) {
  for (const bool is_scaled_up : {true, false}) {
    World world(
        {.gang = true, .health = {.healthy_deadline = 60s}, .parallelism = 3, .completions = 5});
    start_active(world);
    world.finish(world.active()[0], 1);
    world.pass(10s);
    world.start(world.active()[2]);
    world.pass(1min);
    if (is_scaled_up) {
      world.edit_job([](Job& job) { job.spec.parallelism = 4; });
    } else {
      world.finish(world.active()[0]);
    }
    world.pass(1h);
    EXPECT_EQ(world.status().ready, is_scaled_up ? 3 : 2);
  }
}

TEST(Gang, ThatWasNeverWholeGivesUpItsNodes) {
  World world(
      {.gang = true, .health = {.healthy_deadline = 60s}, .parallelism = 3, .completions = 3});
  world.start(settled(world).active()[0]);
  world.pass(59s);
  EXPECT_EQ(world.status().ready, 1);
  world.pass(1s);
  EXPECT_EQ(world.status().ready, 0);
}

}  // namespace
}  // namespace stowage::job
