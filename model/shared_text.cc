#include "model/shared_text.h"

#include <fmt/format.h>

#include <functional>
#include <vector>

namespace stowage {

const std::string SharedText::none;

SharedText::SharedText(std::string_view text) {
  // Each thread remembers a fixed number of texts, so sharing needs no lock and no sweep.
  constexpr std::size_t most_remembered = 4096;
  constexpr std::size_t longest_remembered = 256;
  thread_local std::vector<SharedText> recent(most_remembered);
  if (text.empty()) {
    return;
  }
  SharedText& known = recent[std::hash<std::string_view>{}(text) % most_remembered];
  if (known == text) {
    *this = known;
    return;
  }
  stored_ = new Stored{std::string(text)};
  if (text.size() <= longest_remembered) {
    known = *this;
  }
}

SharedText::SharedText(const SharedText& other) noexcept : stored_(other.stored_) {
  if (stored_ != nullptr) {
    stored_->owners.fetch_add(1, std::memory_order_relaxed);
  }
}

SharedText::~SharedText() {
  if (stored_ != nullptr && stored_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete stored_;
  }
}

}  // namespace stowage

// fmt/core.h only declares this, and the header that defines it is slow to compile.
template fmt::appender fmt::formatter<fmt::string_view>::format(const fmt::string_view&,
                                                                fmt::format_context&) const;
