#include <gmock/gmock.h>

#include <fstream>
#include <functional>

#include "adapters/codec/pod.h"
#include "model/text.h"
#include "reconcilers/health/assess.h"
#include "tests/reconcilers/health_fixture.h"

namespace stowage {
namespace {

using testing::AllOf;
using testing::HasSubstr;

PodBuilder crash_looping(Duration last_start, std::int32_t restarts) {
  return HealthFixture::waiting("p", "a", "CrashLoopBackOff").with([&](Pod& pod) {
    pod.containers[0].restarts = restarts;
    pod.containers[0].last_exit = Exited{1, "Error", after(last_start), after(last_start)};
  });
}

PodBuilder with_init(const Container& init) {
  return HealthFixture::waiting("p", "a", "PodInitializing").with([&](Pod& pod) {
    pod.containers.insert(pod.containers.begin(), init);
    pod.containers[0].role = ContainerRole::Init;
  });
}

enum class Elsewhere { NoRoom, Room, SiblingIsUp };

struct HealthRow {
  std::string situation;
  std::function<void(HealthFixture&)> arrange;
  Elsewhere elsewhere;
  Duration clock;
  std::string action;      // Once the clock has run out.
  std::string job_action;  // The same for a Job's pod.
};

std::vector<HealthRow> health_table() {
  using enum Elsewhere;
  const auto put = [](const PodBuilder& pod) {
    return [pod](HealthFixture& fixture) { fixture.put(pod); };
  };
  const auto pull_fails = [](const char* cause) {
    return [cause](HealthFixture& fixture) { fixture.put_failing_pull("p", "a", cause, 2min); };
  };
  const auto repeats = [](const char* reason) {
    return [reason](HealthFixture& fixture) {
      fixture.put(HealthFixture::waiting("p", "a", "ContainerCreating"));
      fixture.event("p", reason, "it failed", 9min);
    };
  };
  const auto waits = [&](const char* reason) {
    return put(HealthFixture::waiting("p", "a", reason));
  };
  const auto no_secret = put(
      HealthFixture::waiting("p", "a", "CreateContainerConfigError", "secret \"key\" not found"));
  const auto init_runs = put(with_init({.name = "init", .state = Running{after(0s)}}));
  const auto init_fails =
      put(with_init({.name = "init", .state = Exited{1, "Error", after(0s), after(0s)}}));
  const auto unready =
      put(a_pod("p").on("a").with([](Pod& pod) { pod.containers[0].state = Running{after(0s)}; }));

  // clang-format off
  return {
    {"no node",           put(a_pod("p")),                     Room,        24h,   "Unplaced Wait",        "Unplaced Wait"},
    {"slow pull",         waits("ContainerCreating"),          Room,        30min, "Fetching Report",      "Fetching Report"},
    {"slow pull",         waits("ContainerCreating"),          SiblingIsUp, 30min, "Fetching Move",        "Fetching Move"},
    {"slow init",         init_runs,                           Room,        30min, "Initializing Reject",  "Initializing Report"},
    {"slow init",         init_runs,                           SiblingIsUp, 30min, "Initializing Move",    "Initializing Report"},
    {"no such tag",       pull_fails(no_such_tag),             NoRoom,      2min,  "BadImage Reject",      "BadImage Reject"},
    {"no such tag",       pull_fails(no_such_tag),             Room,        2min,  "BadImage Move",        "BadImage Move"},
    {"no such tag",       pull_fails(no_such_tag),             SiblingIsUp, 2min,  "PullError Move",       "PullError Move"},
    {"denied",            pull_fails(pull_denied),             Room,        2min,  "PullError Move",       "PullError Move"},
    {"denied",            pull_fails(pull_denied),             NoRoom,      2min,  "PullError Reject",     "PullError Wait"},
    {"network",           pull_fails(registry_down),           Room,        2min,  "PullError Move",       "PullError Move"},
    {"network",           pull_fails(registry_down),           NoRoom,      30min, "PullError Report",     "PullError Report"},
    {"sandbox",           repeats("FailedCreatePodSandBox"),   Room,        10min, "StuckInSetup Move",    "StuckInSetup Move"},
    {"sandbox",           repeats("FailedCreatePodSandBox"),   NoRoom,      10min, "StuckInSetup Report",  "StuckInSetup Report"},
    {"container create",  waits("CreateContainerError"),       Room,        10min, "StuckInSetup Move",    "StuckInSetup Move"},
    {"container create",  waits("CreateContainerError"),       NoRoom,      10min, "StuckInSetup Reject",  "StuckInSetup Report"},
    {"mount fails",       repeats("FailedMount"),              Room,        10min, "StuckOnInputs Move",   "StuckOnInputs Move"},
    {"mount fails",       repeats("FailedMount"),              NoRoom,      10min, "StuckOnInputs Reject", "StuckOnInputs Report"},
    {"missing Secret",    no_secret,                           Room,        10min, "StuckOnInputs Reject", "StuckOnInputs Report"},
    {"missing Secret",    no_secret,                           SiblingIsUp, 10min, "StuckOnInputs Report", "StuckOnInputs Report"},
    {"never ready",       unready,                             Room,        10min, "Starting Reject",      "Starting Report"},
    {"never ready",       unready,                             SiblingIsUp, 10min, "Starting Move",        "Starting Report"},
    {"init fails",        init_fails,                          Room,        10min, "Starting Reject",      "Starting Report"},
    {"crash loop",        put(crash_looping(0s, 3)),           NoRoom,      10min, "Starting Reject",      "Starting Report"},
    {"crash loop",        put(crash_looping(0s, 3)),           Room,        10min, "Starting Move",        "Starting Report"},
    {"crash loop",        put(crash_looping(0s, 3)),           SiblingIsUp, 10min, "Starting Move",        "Starting Report"},
  };
  // clang-format on
}

void check_health_row(const HealthRow& row, bool job) {
  SCOPED_TRACE(row.situation + (job ? ", in a Job" : ""));
  HealthFixture fixture(row.elsewhere == Elsewhere::NoRoom ? "a" : "a,b");
  if (job) {
    fixture.run_to_completion();
  }
  row.arrange(fixture);
  if (row.elsewhere == Elsewhere::SiblingIsUp) {
    fixture.put(a_pod("sibling").on("b").ready_since(after(5s)));
  }
  EXPECT_THAT(fixture.judge(0s), HasSubstr("Wait"));
  EXPECT_THAT(fixture.judge(row.clock), HasSubstr("Wait"));
  EXPECT_EQ(fixture.judge(row.clock + 1s), job ? row.job_action : row.action);
  EXPECT_EQ(fixture.judge(row.clock + 1s), job ? row.job_action : row.action) << "when repeated";
}

TEST(Health, GivesEachStageItsDeadlineAndAction) {
  for (const HealthRow& row : health_table()) {
    check_health_row(row, false);
    check_health_row(row, true);
  }
}

TEST(Health, RejectsAnInvalidNameAtOnce) {
  HealthFixture fixture;
  fixture.put(HealthFixture::waiting("p", "a", "InvalidImageName", "couldn't parse image name"));
  EXPECT_EQ(fixture.judge(0s), "BadImage Reject");
}

TEST(Health, FailsAJobForADeniedPullOnlyAfterThePullDeadline) {
  HealthFixture fixture("a");
  fixture.run_to_completion();
  fixture.put_failing_pull("p", "a", pull_denied, 2min);
  EXPECT_EQ(fixture.judge(30min), "PullError Wait");
  EXPECT_EQ(fixture.judge(31min), "PullError Reject");
}

TEST(Health, EndsTheGraceOnlyWithAFailureAfterIt) {
  HealthFixture fixture("a");
  fixture.put_failing_pull("p", "a", no_such_tag, 70s);
  EXPECT_EQ(fixture.judge(140s), "BadImage Wait");
  fixture.event("p", "Pulling", "Pulling image", 150s);
  EXPECT_EQ(fixture.judge(160s), "Fetching Wait");
  fixture.put_failing_pull("p", "a", no_such_tag, 170s);
  const Assessment result = fixture.at(170s);
  EXPECT_EQ(HealthFixture::finding(result, "p"), "BadImage Reject");
  EXPECT_THAT(describe(result.pods.at(0)), AllOf(HasSubstr("pod p on node a (image app:1)"),
                                                 HasSubstr("2m allowed"), HasSubstr("not found")));
}

TEST(Health, GivesARegistryThatComesBackEmptyAFreshGrace) {
  HealthFixture fixture("a");
  fixture.put_failing_pull("p", "a", registry_down, 5min);
  EXPECT_EQ(fixture.judge(5min), "PullError Wait");
  fixture.put_failing_pull("p", "a", no_such_tag, 6min);
  EXPECT_EQ(fixture.judge(7min), "BadImage Wait");
  fixture.put_failing_pull("p", "a", no_such_tag, 9min);
  EXPECT_EQ(fixture.judge(9min), "BadImage Reject");
}

TEST(Health, RejectsASidecarThatNeverPassesItsStartupProbe) {
  const auto restarted = [](Duration at, bool passes) {
    return with_init({.state = Running{after(at)},
                      .last_exit = Exited{137, "Error", after(at - 30s), after(at)},
                      .restarts = 1,
                      .past_startup_probe = passes})
        .with([](Pod& pod) { pod.containers[0].role = ContainerRole::Sidecar; });
  };
  HealthFixture fixture;
  fixture.put(restarted(1min, false));
  EXPECT_EQ(fixture.judge(1min), "Starting Wait");
  fixture.put(restarted(11min, false));
  EXPECT_EQ(fixture.judge(12min), "Starting Reject");
  fixture.put(restarted(13min, true));
  EXPECT_EQ(fixture.judge(14min), "Fetching Wait");
}

TEST(Health, KeepsTheStartingClockAcrossRestarts) {
  HealthFixture fixture("a");
  fixture.put(crash_looping(1min, 1));
  EXPECT_EQ(fixture.at(2min).wake_at, after(11min + 1s));
  fixture.put(crash_looping(9min, 6));
  EXPECT_EQ(fixture.judge(11min + 1s), "Starting Reject");
  fixture.put(crash_looping(9min, 7).ready_since(after(12min)));
  EXPECT_EQ(fixture.judge(12min + 1s), "Starting Reject");
  EXPECT_EQ(fixture.judge(12min + 11s), "");
}

TEST(Health, DoesNotCountAPullThatFollowsAFailedInitContainer) {
  HealthFixture fixture;
  const Exited failure{1, "Error", after(0s), after(0s)};
  fixture.put(with_init({.state = Running{after(1s)}, .last_exit = failure, .restarts = 1}));
  EXPECT_EQ(fixture.judge(2s), "Starting Wait");
  fixture.put(with_init(
      {.state = Exited{0, "", after(1s), after(3s)}, .last_exit = failure, .restarts = 1}));
  EXPECT_EQ(fixture.judge(20min), "Fetching Wait");
}

TEST(Health, TakesAMountFailureThatStoppedForAPullWhoseEventWasLost) {
  HealthFixture fixture;
  fixture.put(HealthFixture::waiting("p", "a", "ContainerCreating"));
  fixture.event("p", "FailedMount", "failed to sync configmap cache", 1s);
  EXPECT_EQ(fixture.judge(11min), "Fetching Wait");
}

TEST(Health, StopsJudgingAPodThatHasPassedButNotOneThatLags) {
  HealthFixture fixture;
  fixture.put(a_pod("p").on("a").ready_since(after(0s)));
  fixture.put(HealthFixture::waiting("slow", "a", "ContainerCreating"));
  EXPECT_EQ(fixture.judge(10s), "Up Wait");
  EXPECT_EQ(fixture.judge(11s), "");
  fixture.put(crash_looping(1min, 4));
  EXPECT_EQ(fixture.judge(1h), "");
  EXPECT_EQ(fixture.judge(1h, "slow"), "Fetching Report");
}

TEST(Health, JudgesNoPodThatIsTerminating) {
  HealthFixture fixture;
  fixture.put(crash_looping(0s, 3).deleted(after(1s)));
  EXPECT_EQ(fixture.judge(1h), "");
}

TEST(Health, JudgesNoPodWhoseNodeIsNotReady) {
  HealthFixture fixture;
  Node silent = a_node("a", "cpu=4");
  silent.ready = false;
  fixture.set_node(silent);
  fixture.put(crash_looping(0s, 3));
  EXPECT_EQ(fixture.judge(1h), "");
}

TEST(Health, JudgesNoPodThatTheNodeControllerMarkedUnreadyThoughItsNodeStillLooksReady) {
  for (const auto& [reason, finding] :
       {std::pair("", ""), {"ReadinessGatesNotReady", "Starting Reject"}}) {
    HealthFixture fixture("a");
    fixture.put(a_pod("p").on("a").ready_since(after(0s)).with([why = reason](Pod& pod) {
      pod.containers[0].ready = true;
      set_condition(pod.conditions, {"Ready", ConditionStatus::False, why}, after(1h));
    }));
    EXPECT_EQ(fixture.judge(1h), finding);
    fixture.at(61min);
    EXPECT_EQ(fixture.judge(72min), "Starting Reject") << "its node has stayed ready";
  }
}

TEST(Health, RejectsAnImageForAnotherPlatformOnlyIfAllNodesHaveThatOfItsPod) {
  for (const char* cause : {"no match for platform in manifest: not found",
                            "choosing image instance: no image found in image index for "
                            "architecture \"amd64\", variant \"\", OS \"linux\""}) {
    for (const bool is_mixed : {false, true}) {
      HealthFixture fixture("a");
      Node other = a_node("b", "cpu=4");
      other.cordoned = true;
      if (is_mixed) {
        other.meta.labels.set("kubernetes.io/arch", "arm64");
      }
      fixture.set_node(other);
      fixture.put_failing_pull("p", "a", cause, 2min);
      EXPECT_EQ(fixture.judge(3min), is_mixed ? "PullError Wait" : "BadImage Reject") << cause;
    }
  }
}

TEST(Health, FailsNoJobWhosePodsOnThreeNodesHaveEachInitializedForLong) {
  HealthFixture fixture("a,b,c,d");
  fixture.run_to_completion();
  for (const char* node : {"a", "b", "c"}) {
    fixture.put(HealthFixture::waiting(node, node, "ImagePullBackOff").with([](Pod& pod) {
      pod.containers.insert(pod.containers.begin(),
                            {.name = "init",
                             .role = ContainerRole::Init,
                             .state = Exited{0, "", after(0s), after(5min)}});
    }));
    fixture.event(node, "Failed", std::string("Failed to pull image: ") + no_such_tag, 1h);
  }
  EXPECT_EQ(fixture.judge(1h, "a"), "BadImage Report");
}

TEST(Health, TreatsAPostStartHookAsItDoesAnInitContainer) {
  for (const bool has_hook : {true, false}) {
    HealthFixture fixture("a");
    fixture.put(HealthFixture::waiting("p", "a", "ContainerCreating").with([&](Pod& pod) {
      pod.containers[0].has_post_start_hook = has_hook;
      pod.containers.push_back({.name = "second", .image = "other:1"});
    }));
    fixture.event("p", "Started", "Started container", 5min);
    EXPECT_EQ(fixture.judge(34min), has_hook ? "Initializing Wait" : "Fetching Report");
    EXPECT_EQ(fixture.judge(36min), has_hook ? "Initializing Reject" : "Fetching Report");
    fixture.put(PodEvent{meta_named("pull"), "uid-p", "second", "Pulling", "", 1, after(5min),
                         after(5min)});
    EXPECT_EQ(fixture.judge(36min), "Fetching Report");
  }
}

TEST(Health, MovesAJobsPodPastAQuickInitContainerAndFailsNoJobForOneThatMustStay) {
  const auto finding = [](Container init, ContainerRole role, const char* cause) {
    HealthFixture fixture;
    fixture.run_to_completion();
    init.name = "init";
    init.role = role;
    fixture.put(HealthFixture::waiting("p", "a", "ImagePullBackOff").with([&](Pod& pod) {
      pod.containers.insert(pod.containers.begin(), init);
    }));
    fixture.event("p", "Failed", std::string("Failed to pull image: ") + cause, 1h);
    return fixture.judge(1h);
  };
  const Container quick{.state = Exited{0, "", after(0s), after(1min)}};
  const Container lengthy{.state = Exited{0, "", after(0s), after(61s)}};
  const Container proxy{.state = Running{after(0s)}, .past_startup_probe = true};
  EXPECT_EQ(finding(quick, ContainerRole::Init, no_such_tag), "BadImage Move");
  EXPECT_EQ(finding(proxy, ContainerRole::Sidecar, pull_denied), "PullError Move");
  EXPECT_EQ(finding(lengthy, ContainerRole::Init, no_such_tag), "BadImage Report");
  EXPECT_EQ(finding(lengthy, ContainerRole::Init, pull_denied), "PullError Report");
}

TEST(Health, GivesAPodItsTimeAnewWhenItsNodeReturns) {
  HealthFixture fixture("a");
  Node node = a_node("a", "cpu=4");
  fixture.put(crash_looping(0s, 3));
  node.ready = false;
  fixture.set_node(node);
  EXPECT_EQ(fixture.judge(1min), "");
  node.ready = true;
  fixture.set_node(node);
  EXPECT_EQ(fixture.judge(1h), "Starting Wait");
  EXPECT_EQ(fixture.judge(1h + 11min), "Starting Reject");
}

TEST(Health, CountsNeitherAPullAgainstAnInitContainerNorTheReverse) {
  HealthFixture fixture("a");
  fixture.put(with_init({.name = "init", .state = Running{after(29min)}}));
  EXPECT_EQ(fixture.judge(58min), "Initializing Wait");
  fixture.put(with_init({.name = "init", .state = Exited{0, "", after(29min), after(58min)}}));
  EXPECT_EQ(fixture.judge(87min), "Fetching Wait");
}

TEST(Health, StartsThePullsClockWhenAFailingSetUpEnds) {
  HealthFixture fixture;
  fixture.put(a_pod("sibling").on("b").ready_since(after(5s)));
  fixture.put(HealthFixture::waiting("p", "a", "ContainerCreating"));
  fixture.event("p", "FailedCreatePodSandBox", "no network", 1h);
  fixture.event("p", "Pulling", "Pulling image", 1h + 10s);
  EXPECT_EQ(fixture.judge(1h + 29min), "Fetching Wait");
}

TEST(Health, ReadsThePullsWholeTextThoughItKeepsOnlyAPart) {
  const std::string padding(300, 'x');
  HealthFixture fixture("a");
  fixture.put_failing_pull("p", "a",
                           "[failed to pull and unpack image " + padding +
                               ": 429 Too Many Requests, failed to pull and unpack image " +
                               padding + " failed to fetch anonymous token: 401 Unauthorized]",
                           5min);
  EXPECT_EQ(fixture.judge(5min), "PullError Wait");
  EXPECT_EQ(fixture.judge(31min), "PullError Report");
}

TEST(Health, BelievesAnOutageInStatusOverAnOlderEvent) {
  HealthFixture fixture("a");
  fixture.put_failing_pull("p", "a", no_such_tag, 5min);
  fixture.put(HealthFixture::waiting("p", "a", "ErrImagePull", registry_down));
  EXPECT_EQ(fixture.judge(6min), "PullError Wait");
}

TEST(Health, BoundsItsRecord) {
  HealthFixture fixture("a");
  for (int number = 0; number < 100; ++number) {
    fixture.put_failing_pull(std::to_string(number), "a", std::string(5000, 'x'), 0s);
  }
  const HealthRecord record = fixture.at(1s).record;
  EXPECT_EQ(record.pod_records.size(), 64U);
  EXPECT_LT(encode_health_record(record).text().size(), 40'000U);
}

// Each pod's distinct findings, in order, as a real kubelet's recording is played.
std::map<std::string, std::string> play_recording(bool with_events) {
  std::map<std::string, HealthFixture> wards;  // By UID, so that no pod is another's sibling.
  std::map<std::string, std::vector<std::string>> findings;
  std::optional<WallTime> start;
  Duration played = 0s;
  const auto assess_all = [&] {
    for (auto& [uid, fixture] : wards) {
      const Assessment result = fixture.at(*start + played);
      for (const PodHealth& health : result.pods) {
        std::vector<std::string>& seen = findings[health.pod->meta.name];
        const std::string finding = HealthFixture::finding(result, health.pod->meta.name);
        if (seen.empty() || seen.back() != finding) {
          seen.push_back(finding);
        }
      }
    }
  };

  std::ifstream recording("tests/data/kubelet-recording.jsonl");
  for (std::string line; std::getline(recording, line);) {
    const JsonDocument change(line);
    for (const Duration time = parse_duration(change["t"].json().text() + "s").value();
         played + 1s < time; played += 1s) {
      assess_all();
    }
    if (change["object"]["kind"].view() == "Pod") {
      const Pod pod = decode_pod(change["object"]);
      start = start.value_or(pod.meta.created);
      HealthFixture& fixture = wards.try_emplace(pod.meta.uid, "real").first->second;
      fixture.set_limits(
          {.healthy_deadline = 6s, .image_pull_deadline = 1h, .image_error_grace = 8s});
      fixture.put(share(pod));
    } else if (with_events) {
      const PodEvent event = decode_pod_event(change["object"]);
      wards.at(event.pod).put(event);
    }
  }
  assess_all();

  std::map<std::string, std::string> stories;
  for (auto& [name, seen] : findings) {
    std::erase(seen, "Up Wait");
    stories[name] = joined(seen, ", ");
  }
  return stories;
}

TEST(Health, ReadsARealKubeletsRecording) {
  const std::string sound = "Fetching Wait";
  std::map<std::string, std::string> expected{
      {"slow-pull", sound},
      {"queued-pull", sound},
      {"cached", sound},
      {"slow-init", sound},
      {"second-container", sound},
      {"deleted-mid-pull", sound},
      {"after-deleted", sound},
      {"no-cpu", sound},
      {"missing-tag", "BadImage Wait, BadImage Reject"},
      {"refused", "PullError Wait"},
      {"slow-retry", "BadImage Wait, Fetching Wait"},
      {"crash-loop", "Starting Wait, Starting Reject"},
      {"missing-configmap", "StuckOnInputs Wait, StuckOnInputs Reject"}};
  EXPECT_EQ(play_recording(true), expected);

  // Without Events, a failed mount looks like a pull, and a retry goes unseen. Neither is rejected.
  expected["missing-configmap"] = sound;
  expected["slow-retry"] = "Fetching Wait, BadImage Wait";
  EXPECT_EQ(play_recording(false), expected);
}

}  // namespace
}  // namespace stowage
