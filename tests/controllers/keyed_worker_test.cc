#include "controllers/runtime/keyed_worker.h"

#include <stdexcept>

#include <gmock/gmock.h>

#include "controllers/client/request_queue.h"
#include "tests/controllers/mocks.h"

namespace stowage {
namespace {

using testing::ElementsAre;

class KeyedWorkerTest : public testing::Test, protected Surroundings {
 protected:
  KeyedWorkerTest() { worker.set_active(true); }

  std::vector<std::string> handled;
  KeyedWorker<> worker{environment, [this](const std::string& key) { handled.push_back(key); }};
};

TEST_F(KeyedWorkerTest, AKeyThatIsAddedWhileBusyIsHandledOnceAfterwards) {
  const auto item = worker.begin("busy");
  for (const char* key : {"busy", "idle", "busy"}) {
    worker.add(key);
    loop.run_for(1s);
  }
  EXPECT_THAT(handled, ElementsAre("idle"));

  worker.finish(*item);
  loop.run_for(1s);
  EXPECT_THAT(handled, ElementsAre("idle", "busy"));
}

TEST_F(KeyedWorkerTest, AKeyThatIsBackingOffIsHandledWhenThatEnds) {
  worker.item("a")->retry.note_failure(environment, Operation::Patch, "a",
                                       {.type = ApiError::Type::Refused});
  worker.add("a");
  loop.run_for(999ms);
  EXPECT_THAT(handled, ElementsAre());
  loop.run_for(1ms);
  EXPECT_THAT(handled, ElementsAre("a"));
}

TEST_F(KeyedWorkerTest, AKeyWhoseHandlerThrowsBacksOffAndHoldsUpNoOther) {
  std::vector<std::string> causes;
  KeyedWorker<> failing(
      environment,
      [&](const std::string& key) {
        handled.push_back(key);
        if (key == "bad" && causes.size() < 2) {
          std::ignore = failing.begin(key);
          throw std::out_of_range("a bug");
        }
      },
      [&](const std::string& key, const std::string& cause) {
        causes.push_back(key + ": " + cause);
      });
  EXPECT_CALL(telemetry, nacked(Operation::Reconcile)).Times(2);
  failing.set_active(true);
  for (const char* key : {"bad", "good", "bad"}) {
    failing.add(key);
    loop.run_for(300ms);
  }
  EXPECT_THAT(handled, ElementsAre("bad", "good"));

  loop.run_for(10min);
  EXPECT_THAT(handled, ElementsAre("bad", "good", "bad", "bad"));
  EXPECT_THAT(causes, ElementsAre("bad: a bug", "bad: a bug"));
}

TEST_F(KeyedWorkerTest, AKeyWhoseReplyThrowsBacksOffAndHoldsUpNoOther) {
  RequestQueue requests(loop, api, [] { return true; });
  std::vector<std::string> warned;
  KeyedWorker<> sending(
      environment,
      [&](const std::string& key) {
        handled.push_back(key);
        requests.submit(
            {"shop", key}, [&](Reply<AnyObject> reply) { answer(std::move(reply), AnyObject()); },
            [&, busy = sending.begin(key)](const Outcome<AnyObject>&) {
              if (busy->key == "bad" && warned.size() < 2) {
                throw std::out_of_range("a bug");
              }
              sending.finish(*busy);
            });
      },
      [&](const std::string& key, const std::string& /*cause*/) { warned.push_back(key); });
  EXPECT_CALL(telemetry, nacked(Operation::Reconcile)).Times(2);
  sending.set_active(true);
  sending.add("bad");
  sending.add("good");
  loop.run_for(300ms);
  EXPECT_THAT(handled, ElementsAre("bad", "good"));

  loop.run_for(10min);
  EXPECT_THAT(handled, ElementsAre("bad", "good", "bad", "bad"));
  EXPECT_THAT(warned, ElementsAre("bad", "bad"));
  EXPECT_EQ(requests.in_flight(), 0U);
}

TEST_F(KeyedWorkerTest, RememberedKeysAreHandledWhenItTurnsActive) {
  worker.set_active(false);
  std::ignore = worker.item("remembered");
  worker.add("dropped");
  worker.set_active(true);
  loop.run_for(1s);
  EXPECT_THAT(handled, ElementsAre("remembered"));
}

}  // namespace
}  // namespace stowage
