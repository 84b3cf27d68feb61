#include <gmock/gmock.h>

#include <random>
#include <set>

#include "reconcilers/job/pods.h"
#include "tests/reconcilers/job/steps.h"

namespace stowage::job {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::SizeIs;

TEST(JobCounting, RunsNoMoreThanItsParallelismOrItsRemainingCompletions) {
  World world({.parallelism = 2, .completions = 5});
  for (const std::size_t expected : {2U, 2U, 1U}) {
    EXPECT_THAT(settled(world).active(), SizeIs(expected));
    finish_active(world);
  }
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.status().progress, "5/5");
  EXPECT_EQ(world.status().completion_time, world.now());
  EXPECT_EQ(world.created(), 5U);
  EXPECT_EQ(tracked_pods(world), 0);
  EXPECT_EQ(world.status().conditions.front().type, "SuccessCriteriaMet");
  EXPECT_EQ(world.reason("Reconciling"), "");
}

TEST(JobCounting, AWorkQueueStartsNothingAfterASuccessAndWaitsForTheRest) {
  World world({.parallelism = 3, .completions = std::nullopt});
  world.finish(settled(world).active()[0]);
  world.finish(world.active()[0], 1);
  world.pass(1h);
  EXPECT_THAT(world.active(), SizeIs(1));
  EXPECT_EQ(world.reason("SuccessCriteriaMet"), "");
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.created(), 3U);
}

TEST(JobCounting, AnEmptiedWorkQueueDropsThePodsThatAQuotaHeldBack) {
  World world({.parallelism = 5, .completions = std::nullopt});
  world.set_quota(2);
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.created(), 2U);
}

TEST(JobCounting, CountsPodsThatAreCollectedBeforeTheyAreSeen) {
  World world({.parallelism = 2, .completions = 2});
  world.finish(settled(world).active()[0]);
  world.finish(world.active()[0], 1);
  world.collect_finished();
  EXPECT_EQ(settled(world).status().succeeded, 1);
  EXPECT_EQ(world.status().failed, 1);
  EXPECT_THAT(world.pods(), SizeIs(1));
}

TEST(JobCounting, CountsAPodWhoseFinalizerWasRemovedByHand) {
  World world({.parallelism = 40, .completions = 40});
  for (const Shared<Pod>& pod : settled(world).active()) {
    world.edit_pod(pod, [](Pod& edited) { edited.meta.finalizers.clear(); });
  }
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
  EXPECT_EQ(world.created(), 40U);
  EXPECT_THAT(world.observe().pods, SizeIs(16)) << "once counted, history is left out";
}

TEST(JobCounting, AnAbsurdParallelismIsMetAStepAtATime) {
  World world({.parallelism = 2'000'000'000, .completions = 2'000'000'000});
  world.set_quota(3);
  EXPECT_THAT(settled(world).active(), SizeIs(3));
  EXPECT_THAT(world.status().open_pods, SizeIs(3 + max_writes_per_step));
  EXPECT_EQ(world.reason("ReplicaFailure"), "FailedCreate");
}

// Plays a Job out under operators that see any past Job beside any past pods, and that die
// part-way through their steps.
class Rivalry {
 public:
  Rivalry(bool indexed, unsigned seed)
      : world_({.parallelism = 4, .completions = 12, .indexed = indexed, .backoff_limit = 1000}),
        random_(seed) {}

  void play() {
    for (int turn = 0; turn < 300; ++turn) {
      past_.push_back(world_.observe());
      if (below(3) == 0) {
        end_a_pod();
      } else {
        step_a_stale_operator();
      }
      ASSERT_LE(world_.status().succeeded, successes_);
      ASSERT_LE(world_.status().failed, failures_);
    }
    for (int round = 0; round < 20; ++round) {
      world_.end_terminating();
      finish_active(world_);
      world_.pass(10min);
    }
    EXPECT_EQ(world_.reason("Complete"), "CompletionsReached");
    EXPECT_EQ(world_.status().succeeded, 12);
    EXPECT_EQ(world_.status().failed, failures_ - stray_failures_);
    EXPECT_EQ(tracked_pods(world_), 0);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  const Observed<Job>& recent() {
    return past_[past_.size() - 1 - below(std::min<std::size_t>(past_.size(), 12))];
  }

  void end_a_pod() {
    const std::vector<Shared<Pod>> active = world_.active();
    if (active.empty()) {
      return;
    }
    const Shared<Pod>& pod = active[below(active.size())];
    const bool fails = below(5) == 0;
    const bool open = testing::Value(world_.status().open_pods,
                                     Contains(Field(&OpenPod::number, number_of(*pod))));
    ++(fails ? failures_ : successes_);
    stray_failures_ += fails && !open ? 1 : 0;
    world_.finish(pod, fails ? 1 : 0);
    if (below(2) == 0) {
      world_.collect_finished();
    }
  }

  void step_a_stale_operator() {
    Observed<Job> seen = recent();
    seen.workload = below(2) == 0 ? past_.back().workload : recent().workload;
    world_.apply(seen, reconcile(seen, world_.now() + 1h), below(8));
  }

  World world_;
  std::mt19937 random_;
  std::vector<Observed<Job>> past_;
  std::int64_t successes_ = 0;
  std::int64_t failures_ = 0;
  std::int64_t stray_failures_ = 0;  // Of pods that a stale operator made a second time.
};

TEST(JobCounting, RivalsWithStaleCachesCountNoPodTwice) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Rivalry(seed % 2 == 0, seed).play();
  }
}

TEST(JobRetries, WaitsTenSecondsDoublingToTenMinutesAndThenGivesUp) {
  World world({.backoff_limit = 8});
  std::vector<std::int64_t> waits;
  for (int failure = 0; failure < 8; ++failure) {
    finish_active(world, 1);
    waits.push_back(seconds_to_next_pod(world));
  }
  EXPECT_THAT(waits, ElementsAre(10, 20, 40, 80, 160, 320, 600, 600));
  finish_active(world, 1);
  EXPECT_EQ(world.reason("Failed"), "BackoffLimitExceeded");
  EXPECT_EQ(world.reason("Stalled"), "BackoffLimitExceeded");
  EXPECT_EQ(world.status().failed, 9);
  EXPECT_FALSE(world.status().completion_time);
}

TEST(JobRetries, ASuccessEndsTheBackOff) {
  World world({.parallelism = 2, .completions = 4});
  world.finish(settled(world).active()[0], 1);
  world.pass(2s);
  EXPECT_THAT(world.active(), SizeIs(1));
  finish_active(world);
  EXPECT_THAT(world.active(), SizeIs(2));
}

TEST(JobRetries, RestartsInPlaceCountTowardsTheLimit) {
  World world({.restarts_on_failure = true, .backoff_limit = 2});
  start_active(world);
  const auto restart = [](Pod& pod) { ++pod.containers[0].restarts; };
  world.edit_pod(world.active()[0], restart);
  EXPECT_EQ(settled(world).reason("FailureTarget"), "");
  world.edit_pod(world.active()[0], restart);
  EXPECT_EQ(settled(world).reason("FailureTarget"), "BackoffLimitExceeded");
  EXPECT_EQ(world.reason("Failed"), "") << "its pod is still terminating";
  world.end_terminating();
  EXPECT_EQ(settled(world).reason("Failed"), "BackoffLimitExceeded");
  EXPECT_EQ(world.status().failed, 1);
}

TEST(JobRetries, ADeletedPodFailsAtOnceOrWhenItEndsAsThePolicySays) {
  for (const Replacement policy : {Replacement::TerminatingOrFailed, Replacement::Failed}) {
    World world({.replacement = policy});
    start_active(world);
    world.remove(world.active()[0]);
    world.pass(1min);
    EXPECT_EQ(world.status().terminating, 1);
    EXPECT_EQ(world.status().failed, policy == Replacement::Failed ? 0 : 1);
    EXPECT_EQ(world.status().active, policy == Replacement::Failed ? 0 : 1);
    world.end_terminating();
    world.pass(1min);
    EXPECT_EQ(world.status().failed, 1);
    EXPECT_EQ(world.status().active, 1);
  }
}

TEST(JobRetries, TheFirstFailureRuleThatMatchesWins) {
  World world(
      {.backoff_limit = 1,
       .failure_rules = {on_exit(3, FailureAction::Ignore), on_exit(3, FailureAction::FailJob),
                         on_exit(4, FailureAction::FailJob)}});
  for (const std::int32_t code : {3, 3, 1}) {
    finish_active(world, code);
    world.pass(1h);
  }
  EXPECT_EQ(world.status().failed, 1);
  finish_active(world, 4);
  EXPECT_EQ(world.reason("Failed"), "PodFailurePolicy");
  EXPECT_THAT(world.message("Failed"),
              MatchesRegex("Container main for pod default/work-.* failed with exit code 4 "
                           "matching FailJob rule at index 2"));
}

TEST(JobRetries, RejectionsSpendNoneButBackOffByRoundsAndLeaveNoPods) {
  World world({.parallelism = 3, .completions = 3, .backoff_limit = 0});
  std::vector<std::int64_t> waits;
  for (int round = 0; round < 4; ++round) {
    for (const Shared<Pod>& pod : settled(world).active()) {
      world.reject(pod);
      world.settle();
    }
    EXPECT_THAT(world.pods(), IsEmpty());
    EXPECT_THAT(world.message("Reconciling"), HasSubstr("OutOfcpu"));
    waits.push_back(seconds_to_next_pod(world));
  }
  EXPECT_THAT(waits, ElementsAre(1, 2, 4, 8));
  start_active(world);
  EXPECT_EQ(world.reason("Reconciling"), "Running");
  EXPECT_EQ(world.status().failed, 0);
}

TEST(IndexedJob, GivesEachPodItsIndexInFiveWays) {
  World world({.completions = 2, .indexed = true});
  finish_active(world);
  const CreatePod& pod = world.last_create();
  EXPECT_THAT(pod.key.name, MatchesRegex("work-1-[a-z0-9]{8}"));
  EXPECT_EQ(pod.hostname, "work-1");
  EXPECT_EQ(pod.labels.get(completion_index_key), "1");
  EXPECT_EQ(pod.annotations.get(completion_index_key), "1");
  EXPECT_EQ(pod.environment.get("JOB_COMPLETION_INDEX"), "1");
}

TEST(IndexedJob, PodNamesAreDistinctAndFitALabel) {
  const Job job{.meta = meta_named(std::string(53, 'n') + ".long-name")};
  std::set<std::string> names;
  for (std::int64_t number = 0; number < 2000; ++number) {
    names.insert(pod_name(job, {number}));
  }
  EXPECT_THAT(names, SizeIs(2000));
  EXPECT_THAT(*names.begin(), MatchesRegex("n{53}-[a-z0-9]{8}"));
}

TEST(IndexedJob, RetriesTheLowestUnfinishedIndexFirst) {
  World world({.parallelism = 3, .completions = 9, .indexed = true});
  world.finish(settled(world).active()[0], 1);
  world.finish(world.active()[1]);
  EXPECT_THAT(settled(world).active_indexes(), ElementsAre(0, 1, 3));
  EXPECT_EQ(world.status().completed_indexes.text(), "2");
}

TEST(IndexedJob, EachIndexHasItsOwnRetriesAndBackOff) {
  World world({.parallelism = 2, .completions = 3, .indexed = true, .backoff_limit_per_index = 1});
  world.finish(settled(world).active()[0], 1);
  finish_active(world);
  EXPECT_THAT(world.active_indexes(), ElementsAre(2));
  EXPECT_EQ(seconds_to_next_pod(world), 10);
  EXPECT_EQ(world.last_create().annotations.get("batch.kubernetes.io/job-index-failure-count"),
            "1");
  world.finish(world.active()[1], 1);
  EXPECT_EQ(settled(world).reason("FailureTarget"), "");
  finish_active(world);
  EXPECT_EQ(world.reason("Failed"), "FailedIndexes");
  EXPECT_EQ(world.status().failed_indexes, IndexSet::parse("0"));
  EXPECT_EQ(world.status().completed_indexes.text(), "1,2");
}

TEST(IndexedJob, StopsWhenTooManyIndexesHaveFailed) {
  World world({.completions = 9,
               .indexed = true,
               .backoff_limit_per_index = 5,
               .max_failed_indexes = 1,
               .failure_rules = {on_exit(7, FailureAction::FailIndex)}});
  finish_active(world, 7);
  EXPECT_EQ(world.reason("FailureTarget"), "");
  finish_active(world, 7);
  EXPECT_EQ(world.reason("Failed"), "MaxFailedIndexesExceeded");
}

TEST(IndexedJob, ASuccessRuleEndsTheRestUncounted) {
  World world({.parallelism = 5,
               .completions = 5,
               .indexed = true,
               .success_rules = {{.count = 4}, {IndexSet::parse("1-3"), 2}}});
  start_active(world);
  world.finish(world.active()[0]);
  world.finish(world.active()[0]);
  EXPECT_EQ(settled(world).reason("SuccessCriteriaMet"), "");
  world.finish(world.active()[0]);
  settled(world).end_terminating();
  EXPECT_EQ(settled(world).reason("Complete"), "SuccessPolicy");
  EXPECT_EQ(world.message("Complete"), "Matched rules at index 1");
  EXPECT_EQ(world.status().failed, 0);
}

TEST(IndexedJob, AnIndexThatIsScaledAwayAndBackRunsAgain) {
  World world({.parallelism = 4, .completions = 4, .indexed = true});
  const auto resize = [&](std::int64_t size) {
    world.edit_job([&](Job& job) { job.spec.completions = job.spec.parallelism = size; });
    return settled(world).active_indexes();
  };
  world.finish(settled(world).active()[3]);
  EXPECT_THAT(resize(2), ElementsAre(0, 1));
  EXPECT_EQ(world.status().succeeded, 0);
  EXPECT_THAT(resize(4), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(world.status().failed, 0);
}

void fail_to_start(World& world, const Shared<Pod>& pod, const std::string& node) {
  world.bind(pod, node);
  world.edit_pod(pod, [&](Pod& edited) {
    edited.phase = Phase::Failed;
    edited.containers.back().state = Exited{128, "StartError", std::nullopt, world.now()};
  });
  world.settle();
}

TEST(StartErrors, OfPodsThatWerePackedOntoOneNodeCountOnce) {
  World world({.parallelism = 8, .completions = 8});
  for (const Shared<Pod>& pod : settled(world).active()) {
    fail_to_start(world, pod, "a");
  }
  EXPECT_EQ(world.status().failed, 1);
  world.pass(10s);
  start_active(world);
  finish_active(world);
  EXPECT_EQ(world.reason("Complete"), "CompletionsReached");
}

TEST(StartErrors, CountAsInStockOnASecondNodeOrInASecondRound) {
  for (const char* node : {"a", "b"}) {
    World world({.parallelism = 8, .completions = 8});
    const std::vector<Shared<Pod>> first = settled(world).active();
    for (const Shared<Pod>& pod : first) {
      fail_to_start(world, pod, pod == first.back() ? "c" : "a");
    }
    EXPECT_EQ(world.status().failed, 2);
    world.pass(20s);
    for (int failed = 2; failed <= 6; ++failed) {
      fail_to_start(world, world.active().at(0), node);
    }
    EXPECT_EQ(world.reason("FailureTarget"), "BackoffLimitExceeded");
  }
}

TEST(Rejection, OfAPodThatHadRunCountsAsAFailure) {
  for (const bool has_passed : {false, true}) {
    World world({.backoff_limit = 0});
    start_active(world);
    world.pass(has_passed ? 1min : 1s);
    const Shared<Pod> pod = world.active()[0];
    world.reject(pod);
    Observed<Job> observed = world.observe();
    if (!has_passed) {
      observed.events[pod->meta.uid] = {
          share(PodEvent{.container = pod->containers.back().name, .reason = "Started"})};
    }
    EXPECT_EQ(reconcile(observed, world.now()).status.failed, 1);
  }
}

TEST(Rejection, OfAPodThatWaitedWhileOthersRanIsNoFailure) {
  World world({.parallelism = 2, .completions = 2, .backoff_limit = 0});
  const std::vector<Shared<Pod>> pods = settled(world).active();
  world.start(pods[0]);
  world.pass(1min);
  world.reject(pods[1]);
  EXPECT_EQ(settled(world).status().failed, 0);
}

}  // namespace
}  // namespace stowage::job
