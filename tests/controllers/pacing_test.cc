#include "controllers/runtime/event_recorder.h"
#include "controllers/workload/workload_controller.h"
#include "tests/controllers/mocks.h"

namespace stowage {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class Requests : public testing::Test {
 protected:
  void submit(RequestPriority priority, char name, const std::string& ns = "default") {
    queue_.submit(
        {ns, "web", priority},
        [this, name](Reply<AnyObject> reply) {
          sent_ += name;
          open_.push_back(std::move(reply));
        },
        [this](const Outcome<AnyObject>& outcome) {
          if (const auto* error = std::get_if<ApiError>(&outcome)) {
            errors_.push_back(error->type);
          }
        });
  }
  void answer_oldest(const Outcome<AnyObject>& outcome = {}) {
    const Reply<AnyObject> reply = open_.front();
    open_.pop_front();
    reply(outcome);
    world_.loop.run_for(0ms);
  }
  void probes_get(const Outcome<AnyObject>& outcome) {
    EXPECT_CALL(world_.api, get)
        .WillRepeatedly([this, outcome](Kind, const ObjectKey&, Reply<AnyObject> reply) {
          world_.answer(std::move(reply), outcome);
        });
  }

  Surroundings world_;
  bool leading_ = true;
  RequestQueue queue_{world_.loop, world_.api, [this] { return leading_; }};
  std::string sent_;
  std::deque<Reply<AnyObject>> open_;
  std::vector<ApiError::Type> errors_;
};

TEST_F(Requests, BindsGoFirstButStarveOnlyEvents) {
  for (int i = 0; i < 16; ++i) {
    submit(RequestPriority::Binds, '-');
  }
  for (int i = 0; i < 20; ++i) {
    submit(RequestPriority::Events, 'e');
    submit(RequestPriority::Status, 's');
    submit(RequestPriority::Pods, 'p');
    submit(RequestPriority::Binds, 'b');
  }
  sent_.clear();
  while (sent_.size() < 20) {
    answer_oldest();
  }
  EXPECT_EQ(sent_, "bbbpbbbpbbbpbbbspbbb");
}

TEST_F(Requests, EveryoneWaitsOutARetryAfter) {
  submit(RequestPriority::Pods, 'a');
  answer_oldest(ApiError{.type = ApiError::Type::Throttled, .retry_after = 3s});
  submit(RequestPriority::Pods, 'b');
  world_.loop.run_for(2999ms);
  EXPECT_EQ(sent_, "a");
  world_.loop.run_for(1ms);
  EXPECT_EQ(sent_, "aab");
  EXPECT_THAT(errors_, IsEmpty());
}

TEST_F(Requests, ANamespaceThatAloneIsThrottledWaitsAloneAndThenFails) {
  const ApiError throttled{.type = ApiError::Type::Throttled, .retry_after = 1s};
  submit(RequestPriority::Pods, 'a', "noisy");
  answer_oldest(throttled);
  submit(RequestPriority::Pods, 'b');
  world_.loop.run_for(1s);
  ASSERT_EQ(sent_, "aab");
  std::swap(open_[0], open_[1]);
  answer_oldest();
  answer_oldest(throttled);
  submit(RequestPriority::Pods, 'c');
  EXPECT_EQ(sent_, "aabc");
  answer_oldest();

  for (world_.loop.run_for(1s); !open_.empty(); world_.loop.run_for(1s)) {
    answer_oldest(throttled);
  }
  EXPECT_EQ(std::count(sent_.begin(), sent_.end(), 'a'), 10);
  EXPECT_THAT(errors_, ElementsAre(ApiError::Type::Refused));
}

TEST_F(Requests, ANamespaceThatIsThrottledOnlyInPartHoldsUpNoOther) {
  const ApiError throttled{.type = ApiError::Type::Throttled, .retry_after = 1s};
  submit(RequestPriority::Pods, 'a', "noisy");
  answer_oldest(throttled);
  world_.loop.run_for(1s);
  submit(RequestPriority::Pods, 'b');
  submit(RequestPriority::Pods, 'a', "noisy");
  answer_oldest();
  answer_oldest();
  const std::size_t limit = queue_.limit();
  answer_oldest(throttled);
  submit(RequestPriority::Pods, 'c');
  EXPECT_EQ(sent_, "aabac");
  EXPECT_EQ(queue_.limit(), limit);
}

TEST_F(Requests, OneThatMetALoweredLimitGoesWhenThatRisesThoughNoReplyComes) {
  for (int ns = 0; ns < 40; ++ns) {
    submit(RequestPriority::Pods, '-', "hanging-" + std::to_string(ns));
  }
  answer_oldest();  // It starts a measurement of the round trip.
  sent_.clear();
  submit(RequestPriority::Pods, 'q');
  EXPECT_EQ(sent_, "");
  world_.loop.run_for(1500ms);
  EXPECT_EQ(sent_, "q");
}

TEST_F(Requests, OneThatThrowsAsItIsSentFailsAlone) {
  queue_.submit(
      {"default", "web"}, [](const Reply<AnyObject>&) { throw std::out_of_range("a bug"); },
      [this](const Outcome<AnyObject>& outcome) {
        errors_.push_back(std::get<ApiError>(outcome).type);
      });
  submit(RequestPriority::Pods, 'a');
  world_.loop.run_for(0ms);
  EXPECT_THAT(errors_, ElementsAre(ApiError::Type::ServerFault));
  EXPECT_EQ(sent_, "a");
  EXPECT_EQ(queue_.in_flight(), 1U);
}

TEST_F(Requests, MoreAreInFlightAtADistanceAndFewerAfterThrottling) {
  for (int i = 0; i < 400; ++i) {
    submit(RequestPriority::Pods, 'a');
  }
  EXPECT_EQ(queue_.in_flight(), 16U);
  for (int round = 0; round < 6; ++round) {
    world_.loop.run_for(20ms);
    for (std::size_t left = open_.size(); left > 0; --left) {
      answer_oldest();
    }
  }
  EXPECT_EQ(queue_.in_flight(), 56U);
  while (!open_.empty()) {
    answer_oldest(ApiError{.type = ApiError::Type::Throttled, .retry_after = 1s});
  }
  world_.loop.run_for(1s);
  EXPECT_EQ(queue_.in_flight(), 29U);
}

TEST_F(Requests, WhatWaitedThroughAnOutageIsDecidedAgain) {
  probes_get(ApiError{ApiError::Type::Unreachable});
  submit(RequestPriority::Pods, 'a');
  answer_oldest(ApiError{ApiError::Type::Unreachable});
  submit(RequestPriority::Pods, 'b');
  world_.loop.run_for(1h);
  EXPECT_THAT(errors_, IsEmpty());

  probes_get(AnyObject());
  world_.loop.run_for(2s);
  EXPECT_EQ(sent_, "a");
  EXPECT_THAT(errors_, ElementsAre(ApiError::Type::Conflict, ApiError::Type::Conflict));
}

TEST_F(Requests, OneThatAloneGetsNoReplyIsRepeatedAndThenItsOwnFailure) {
  probes_get(AnyObject());
  submit(RequestPriority::Pods, 'a');
  while (!open_.empty()) {
    answer_oldest(ApiError{ApiError::Type::Unreachable});
  }
  EXPECT_EQ(sent_, "aaa");
  EXPECT_THAT(errors_, ElementsAre(ApiError::Type::ServerFault));
}

TEST_F(Requests, NothingIsSentWithoutTheLease) {
  leading_ = false;
  submit(RequestPriority::Binds, 'a');
  world_.loop.run_for(1h);
  EXPECT_EQ(sent_, "");
}

TEST_F(Requests, EventsAreMergedAndDroppedRatherThanPiledUp) {
  EventRecorder recorder(world_.environment, world_.api, queue_);
  std::vector<std::int32_t> counts;
  EXPECT_CALL(world_.api, write).WillRepeatedly([&](const Write& write, Reply<AnyObject> reply) {
    counts.push_back(std::get<WriteEvent>(write).count);
    world_.answer(std::move(reply), AnyObject());
  });
  const ObjectRef about = any_version_of(*a_pod("p").build());
  for (int i = 0; i < 5; ++i) {
    recorder.record(about, {EventType::Normal, "Same", "again"});
  }
  world_.loop.run_for(0ms);
  EXPECT_THAT(counts, ElementsAre(1, 5));

  for (int i = 0; i < 5000; ++i) {
    recorder.record(about, {EventType::Normal, "Other", std::to_string(i)});
  }
  EXPECT_EQ(queue_.depth(RequestPriority::Events), EventRecorder::most_queued);
  const std::size_t sent = counts.size();
  recorder.record({Kind::Pod, {"quiet", "p"}}, {EventType::Normal, "Other", "elsewhere"});
  EXPECT_EQ(counts.size(), sent + 1);
}

// A Deployment of 50 replicas, before a server that takes every write but pod creates.
class RefusedCreates : public testing::Test {
 protected:
  RefusedCreates() {
    EXPECT_CALL(world_.api, write)
        .WillRepeatedly([this](const Write& write, Reply<AnyObject> reply) {
          world_.answer(std::move(reply), outcome_of(write));
        });
    Deployment web{.meta = meta_named("web")};
    web.spec.replicas = 50;
    web.spec.pod_template = {share(std::string("{}")), {{"app", "web"}}};
    web.spec.selector = Selector::of(web.spec.pod_template.labels);
    show(std::move(web));
    controller_.set_active(true);
  }

  template <class T>
  AnyObject stored(T object) {
    object.meta.resource_version = std::to_string(++version_);
    object.meta.uid = "uid-" + object.meta.name;
    AnyObject any(share(std::move(object)));
    caches_.of(T::kind).apply({WatchEvent::Type::Changed, any.meta().resource_version, any});
    return any;
  }
  void show(Deployment deployment) { stored(std::move(deployment)); }
  Deployment web() { return *caches_.find<Deployment>({"default", "web"}); }

  Outcome<AnyObject> outcome_of(const Write& write) {
    if (const auto* status = std::get_if<WriteDeploymentStatus>(&write)) {
      return stored(*status->deployment);
    }
    if (const auto* revision = std::get_if<CreateRevision>(&write)) {
      return stored(revision->revision);
    }
    const auto* create = std::get_if<CreatePod>(&write);
    if (create == nullptr) {
      return AnyObject();
    }
    tries_.push_back(world_.loop.elapsed());
    names_.insert(create->key.name);
    if (error_) {
      return *error_;
    }
    Pod pod = *a_pod(create->key.name).label("app", "web").build();
    pod.meta.controller = create->owner;
    for (const auto& [name, value] : create->labels) {
      pod.meta.labels.set(name, value);
    }
    return stored(std::move(pod));
  }

  Surroundings world_;
  Caches caches_;
  Cluster cluster_;
  RequestQueue queue_{world_.loop, world_.api, [] { return true; }};
  Client client_{world_.loop, world_.api, queue_, caches_};
  EventRecorder events_{world_.environment, world_.api, queue_};
  Context context_{world_.environment, caches_, client_, events_, cluster_};
  WorkloadController<Deployment> controller_{context_, [](const NodeFailureReport&) {}};
  std::optional<ApiError> error_ = ApiError{ApiError::Type::Refused, 403, "not today"};
  std::vector<Duration> tries_;
  std::set<std::string> names_;
  int version_ = 0;
};

TEST_F(RefusedCreates, CostOneRequestATryOnTheDocumentedScheduleUntilTheyWork) {
  std::uint64_t draws = 0;
  world_.environment.random = [&] {
    return 5000 + 300'001 * draws++;
  };  // Always 5 s into the range.
  EXPECT_CALL(world_.telemetry, followed_up(Operation::Create)).Times(2);
  world_.loop.run_for(2min);
  EXPECT_THAT(tries_, ElementsAre(0s, 1s, 21s, 86s, 87s, 107s));
  EXPECT_TRUE(holds(web().status.conditions, "ReplicaFailure"));

  error_.reset();
  world_.loop.run_for(1min);
  EXPECT_THAT(caches_.all<Pod>(), SizeIs(50));
  EXPECT_FALSE(holds(web().status.conditions, "ReplicaFailure"));
}

TEST_F(RefusedCreates, OnlyAChangeOfSpecCutsAWaitShort) {
  world_.loop.run_for(5s);
  show(web());
  world_.loop.run_for(5s);
  Deployment edited = web();
  ++edited.meta.generation;
  show(edited);
  world_.loop.run_for(5s);
  EXPECT_THAT(tries_, ElementsAre(0s, 1s, 10s, 11s));
}

TEST_F(RefusedCreates, OneWhoseOutcomeIsUnknownIsRepeatedUnderTheSameName) {
  std::uint64_t draws = 0;
  world_.environment.random = [&] { return ++draws; };
  error_ = ApiError{ApiError::Type::ServerFault, 500, "the webhook timed out"};
  world_.loop.run_for(30s);
  EXPECT_THAT(tries_, SizeIs(3));
  EXPECT_THAT(names_, SizeIs(1));
}

}  // namespace
}  // namespace stowage
