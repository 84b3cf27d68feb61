#pragma once

#include <gmock/gmock.h>

#include "adapters/interfaces/api_server.h"
#include "controllers/runtime/environment.h"
#include "tests/support/builders.h"
#include "tests/support/manual_loop.h"

namespace stowage {

class MockApiServer : public ApiServer {
 public:
  MOCK_METHOD(void, list, (const ListOptions&, const std::string&, Reply<Page>), (override));
  MOCK_METHOD(void, get, (Kind, const ObjectKey&, Reply<AnyObject>), (override));
  MOCK_METHOD(std::unique_ptr<Watch>, watch,
              (const ListOptions&, const ResourceVersion&, Duration, WatchHandlers), (override));
  MOCK_METHOD(void, write, (const Write&, Reply<AnyObject>), (override));
};

class MockTelemetry : public Telemetry {
 public:
  MOCK_METHOD(void, pod_bound, (Duration), (override));
  MOCK_METHOD(void, stage_ended, (std::string_view, Duration), (override));
  MOCK_METHOD(void, rollout_ended, (std::string_view), (override));
  MOCK_METHOD(void, repack_move_ended, (std::string_view), (override));
  MOCK_METHOD(void, pull_ahead_ended, (std::string_view, Duration), (override));
  MOCK_METHOD(void, nacked, (Operation), (override));
  MOCK_METHOD(void, followed_up, (Operation), (override));
  MOCK_METHOD(void, ledger_conflict, (), (override));
};

// A controller's surroundings, on a virtual clock and with no chance in them.
struct Surroundings {
  // Replies come in a later task, as the interface promises.
  template <class T>
  void answer(Reply<T> reply, std::type_identity_t<Outcome<T>> outcome) {
    loop.post([reply = std::move(reply), outcome = std::move(outcome)] { reply(outcome); });
  }

  ManualLoop loop;
  testing::StrictMock<MockApiServer> api;
  testing::NiceMock<MockTelemetry> telemetry;
  Environment environment{loop, telemetry, [] { return 0; }};
};

}  // namespace stowage
