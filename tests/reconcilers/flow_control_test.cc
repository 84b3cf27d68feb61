#include <gmock/gmock.h>

#include <deque>
#include <map>

#include "reconcilers/flow_control/concurrency_limit.h"
#include "reconcilers/flow_control/fair_queue.h"
#include "reconcilers/flow_control/throttle_scope.h"

namespace stowage {
namespace {

class FairSharing : public testing::Test {
 protected:
  void push(const Flow& flow, int count = 1) {
    for (int i = 0; i < count; ++i) {
      flows_.push_back(flow);
      queue_.push(flow, flows_.size() - 1);
    }
  }
  // Sends all that may go, and names each by the initials of its namespace and workload.
  std::string send(std::size_t limit = 16) {
    std::string sent;
    while (const std::optional<FairQueue::Id> id = queue_.pop(limit)) {
      in_flight_.push_back(flows_.at(*id));
      sent += in_flight_.back().ns.substr(0, 1) + in_flight_.back().workload.substr(0, 1);
    }
    return sent;
  }
  void finish_oldest() {
    queue_.finish(in_flight_.front());
    in_flight_.pop_front();
  }

  FairQueue queue_;
  std::vector<Flow> flows_;
  std::deque<Flow> in_flight_;
};

TEST_F(FairSharing, NamespacesTakeTurnsAndThenTheirWorkloads) {
  push({"a", "x"}, 100);
  push({"a", "y"}, 100);
  push({"b", "z"}, 100);
  EXPECT_EQ(send(8).substr(0, 16), "axbzaybzaxbzaybz");
}

TEST_F(FairSharing, ALoneFlowHasTheWholeLimitAndNoMore) {
  push({"a"}, 100);
  EXPECT_EQ(send(), std::string(16, 'a'));
}

TEST_F(FairSharing, ANewcomerHasItsShareWithoutWaitingForRequestsThatHang) {
  push({"a"}, 100);
  send();
  push({"b"}, 100);
  EXPECT_EQ(send(), std::string(8, 'b'));

  // The excess is paid back by the namespace that is over its share.
  for (int i = 0; i < 8; ++i) {
    finish_oldest();
    EXPECT_EQ(send(), "");
  }
  finish_oldest();
  EXPECT_EQ(send(), "a");
}

TEST_F(FairSharing, AnIdleWorkloadGetsPastASiblingWhoseRequestsHang) {
  push({"a", "x"}, 100);
  send();
  push({"a", "y"}, 100);
  EXPECT_EQ(send(), "ay");
}

TEST_F(FairSharing, NamespacesOfManyHangingWorkloadsLeaveRoomForAnother) {
  for (int ns = 0; ns < 50; ++ns) {
    for (int workload = 0; workload < 100; ++workload) {
      push({std::to_string(ns), std::to_string(workload)}, 2);
    }
    send();
  }
  push({"quiet"});
  EXPECT_EQ(send(), "q");
}

TEST_F(FairSharing, TheLimitBoundsHowManyNamespacesGoOverIt) {
  for (int ns = 0; ns < 1000; ++ns) {
    push({std::to_string(ns)});
  }
  send(2);
  EXPECT_EQ(queue_.in_flight(), 16U);
  send(16);
  EXPECT_EQ(queue_.in_flight(), 128U);
}

TEST_F(FairSharing, RequestsThatHangSinceAHigherLimitKeepNobodyOut) {
  push({"a"}, 200);
  send(128);
  push({"b"}, 2);
  EXPECT_EQ(send(4), "bb");
}

TEST_F(FairSharing, OneNamespacesBacklogStarvesOnlyItsOwnEvents) {
  push({"a"}, 100);
  push({"a", "e", RequestPriority::Events});
  push({"b", "e", RequestPriority::Events});
  EXPECT_THAT(send(), testing::AllOf(testing::HasSubstr("be"), Not(testing::HasSubstr("ae"))));
}

TEST_F(FairSharing, APausedNamespaceIsPassedOver) {
  queue_.pause("a");
  push({"a"});
  push({"b"});
  EXPECT_EQ(send(), "b");
  queue_.unpause("a");
  EXPECT_EQ(send(), "a");
}

TEST_F(FairSharing, DrainingTakesWhatWaitsAndLeavesWhatIsInFlight) {
  push({"a"}, 2);
  send(1);
  push({"b", "x", RequestPriority::Events});
  push({"a", "y", RequestPriority::Binds});
  EXPECT_THAT(queue_.drain(), testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(queue_.in_flight(), 1U);
  EXPECT_EQ(queue_.depth(RequestPriority::Pods), 0U);
}

class InFlightLimit : public testing::Test {
 protected:
  // One full window of requests, sent together.
  void exchange(Duration round_trip) {
    const SteadyTime sent = now_;
    const std::size_t count = limit_.to_send_at(now_);
    now_ += round_trip;
    for (std::size_t i = 0; i < count; ++i) {
      limit_.note_reply(sent, now_);
    }
  }
  // Enough to measure the round trip, and for the limit to follow it.
  void settle(Duration round_trip) {
    for (int i = 0; i < 6; ++i) {
      exchange(round_trip);
    }
  }
  [[nodiscard]] std::size_t limit() const { return limit_.at(now_); }

  ConcurrencyLimit limit_;
  SteadyTime now_{1h};
};

TEST_F(InFlightLimit, FollowsTheRoundTripUpAndDown) {
  EXPECT_EQ(limit(), 16U);
  settle(20ms);
  EXPECT_EQ(limit(), 56U);
  exchange(2ms);
  EXPECT_EQ(limit(), 20U);
  now_ += 5s;
  settle(300ms);
  EXPECT_EQ(limit(), ConcurrencyLimit::most);
}

TEST_F(InFlightLimit, ASaturatedServersQueueIsNotTakenForDistance) {
  std::size_t highest = 0;
  for (int i = 0; i < 2000; ++i) {
    exchange(Duration(limit_.to_send_at(now_)));  // It serves one request a millisecond.
    highest = std::max(highest, i < 1000 ? 0 : limit());
  }
  EXPECT_EQ(highest, 16U);
}

TEST_F(InFlightLimit, HandshakesOfTheFirstRequestsAreNotTakenForDistance) {
  exchange(80ms);
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(limit(), 16U);
    exchange(3 * Duration(limit_.to_send_at(now_)));
  }
}

TEST_F(InFlightLimit, ASlowWebhookIsNotTakenForDistance) {
  exchange(5s);
  EXPECT_EQ(limit(), 16U);
}

TEST_F(InFlightLimit, HalvesOnceForEachRoundOfThrottlingAndRecoversSlowly) {
  settle(20ms);
  for (const std::size_t expected : {28U, 14U, 7U, 3U, 1U, 1U}) {
    const SteadyTime sent = now_ += 1ms;
    now_ += 20ms;
    limit_.note_throttled(sent, now_);
    limit_.note_throttled(sent, now_);
    EXPECT_EQ(limit(), expected);
  }
  now_ += 4s;
  EXPECT_EQ(limit(), 5U);
  now_ += 1min;
  exchange(20ms);
  EXPECT_EQ(limit(), 56U);
}

TEST(ThrottleScope, NamespacesWaitAloneWhileOthersAreServedAndTheyAreNot) {
  using enum ThrottleScope::Who;
  const SteadyTime now(1h);
  ThrottleScope scope;
  EXPECT_EQ(scope.note_throttled({"a"}, now), Everyone);
  EXPECT_EQ(scope.note_throttled({"a"}, now), Everyone);
  EXPECT_EQ(scope.note_throttled({"c"}, now), Everyone);
  scope.note_served({"b"}, now);
  EXPECT_EQ(scope.note_throttled({"a"}, now), ItsNamespace);
  EXPECT_EQ(scope.note_throttled({"c"}, now), ItsNamespace);
  scope.note_served({"a"}, now);
  EXPECT_EQ(scope.note_throttled({"a"}, now), Everyone);
}

TEST(ThrottleScope, TheOnlyNamespaceThatIsThrottledWaitsAloneThoughSomeOfItsRequestsAreServed) {
  using enum ThrottleScope::Who;
  SteadyTime now(1h);
  ThrottleScope scope;
  const auto throttle_after_a_success = [&](const std::string& ns) {
    scope.note_served({ns}, now);
    return scope.note_throttled({ns}, now);
  };
  EXPECT_EQ(throttle_after_a_success("a"), Everyone);
  scope.note_served({"b"}, now);
  EXPECT_EQ(throttle_after_a_success("a"), ItsNamespace);
  EXPECT_EQ(throttle_after_a_success("a"), ItsNamespace);

  now += 1min;  // Nothing shows any longer that the server has room for others.
  EXPECT_EQ(throttle_after_a_success("a"), Everyone);
  EXPECT_EQ(throttle_after_a_success("b"), Everyone);
  EXPECT_EQ(throttle_after_a_success("a"), Everyone);
}

}  // namespace
}  // namespace stowage
