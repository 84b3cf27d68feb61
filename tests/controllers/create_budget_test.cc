#include "controllers/workload/create_budget.h"

#include <gmock/gmock.h>

#include "tests/controllers/mocks.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class CreateBudgetTest : public testing::Test {
 protected:
  // Returns how many creates are left. They stay under way until `grants_` drops them.
  std::size_t ask(const std::string& ns, const std::string& name, std::size_t creates) {
    std::vector<Write> writes(creates, CreatePod{});
    writes.emplace_back(Delete{});
    grants_[name] = budget_.limit({ns, name}, writes);
    EXPECT_TRUE(std::holds_alternative<Delete>(writes.back()));
    return writes.size() - 1;
  }

  ManualLoop loop_;
  std::vector<std::string> called_;
  CreateBudget budget_{loop_, [this](const ObjectKey& key) { called_.push_back(key.name); }};
  std::map<std::string, CreateBudget::Grant> grants_;
};

TEST_F(CreateBudgetTest, WorkloadsBeyondItAreCalledInOrderAsRoomIsFreed) {
  EXPECT_EQ(ask("shop", "first", 2048), 2048U);
  EXPECT_EQ(ask("shop", "second", 2048), 2048U);
  EXPECT_EQ(ask("shop", "third", 2048), 0U);
  EXPECT_EQ(ask("shop", "fourth", 10), 0U);
  loop_.run_for(10s);
  EXPECT_THAT(called_, IsEmpty());

  grants_.erase("first");
  EXPECT_EQ(ask("shop", "late", 10), 0U);
  loop_.run_for(100ms);
  EXPECT_THAT(called_, ElementsAre("third"));
  EXPECT_EQ(ask("shop", "third", 2048), 2048U);

  grants_.erase("second");
  loop_.run_for(100ms);
  EXPECT_THAT(called_, ElementsAre("third", "fourth", "late"));
}

TEST_F(CreateBudgetTest, ANamespaceThatFillsItHoldsUpNoOther) {
  EXPECT_EQ(ask("noisy", "all", 4096), 4096U);
  EXPECT_EQ(ask("quiet", "web", 500), 64U);
  EXPECT_EQ(ask("quiet", "api", 3), 0U);
  grants_.erase("web");
  loop_.run_for(100ms);
  EXPECT_THAT(called_, ElementsAre("api"));
  EXPECT_EQ(ask("quiet", "api", 3), 3U);
}

TEST_F(CreateBudgetTest, OneThatAsksAgainDoesNotOvertakeAWaiterOfItsNamespace) {
  EXPECT_EQ(ask("noisy", "all", 4096), 4096U);
  EXPECT_EQ(ask("quiet", "large", 500), 64U);
  EXPECT_EQ(ask("quiet", "small", 3), 0U);
  grants_.erase("large");
  EXPECT_EQ(ask("quiet", "large", 436), 0U);
  loop_.run_for(100ms);
  EXPECT_THAT(called_, ElementsAre("small", "large"));
}

TEST_F(CreateBudgetTest, OneThatWantsNothingWhenCalledHoldsUpNoOther) {
  EXPECT_EQ(ask("shop", "first", 4096), 4096U);
  EXPECT_EQ(ask("shop", "scaled-down", 4096), 0U);
  EXPECT_EQ(ask("shop", "last", 10), 0U);
  grants_.erase("first");
  loop_.run_for(100ms);
  EXPECT_EQ(ask("shop", "scaled-down", 0), 0U);
  loop_.run_for(100ms);
  EXPECT_THAT(called_, ElementsAre("scaled-down", "last"));
}

}  // namespace
}  // namespace stowage
