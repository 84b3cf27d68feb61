#include "model/shared_text.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace stowage {
namespace {

TEST(SharedText, EqualTextsShareTheirStorage) {
  const SharedText one = "registry.example.com/app:1";
  const SharedText other = std::string("registry.example.com/app:1");
  EXPECT_EQ(&one.str(), &other.str());
  EXPECT_EQ(sizeof(SharedText), sizeof(void*));
}

TEST(SharedText, AnEditLeavesCopiesAlone) {
  const SharedText original = "app";
  SharedText copy = original;
  copy += ":2";
  EXPECT_EQ(fmt::format("{} {}", original, copy), "app app:2");
  EXPECT_EQ("<" + original + '/' + copy, "<app/app:2");
  copy.clear();
  EXPECT_TRUE(copy.empty());
  EXPECT_EQ(copy, SharedText(""));
}

TEST(SharedText, ItOutlivesTheThreadThatMadeIt) {
  std::vector<SharedText> texts(20'000);  // More than a thread remembers.
  std::thread([&] {
    for (std::size_t i = 0; i < texts.size(); ++i) {
      texts[i] = std::to_string(i);
    }
  }).join();
  for (std::size_t i = 0; i < texts.size(); ++i) {
    ASSERT_EQ(texts[i], SharedText(std::to_string(i)));
  }
}

}  // namespace
}  // namespace stowage
