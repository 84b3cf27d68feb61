#pragma once

#include <fmt/core.h>

#include <atomic>
#include <compare>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace stowage {

// A string of the size of one pointer, for a field of a pod that is nearly always empty or the same
// as in other pods. Equal texts that one thread makes mostly share their storage. It reads as a
// const std::string does.
class SharedText {
 public:
  SharedText() = default;
  explicit SharedText(std::string_view text);
  // NOLINTBEGIN(google-explicit-constructor): it stands in for a std::string.
  SharedText(const std::string& text) : SharedText(std::string_view(text)) {}
  SharedText(const char* text) : SharedText(std::string_view(text)) {}
  operator const std::string&() const { return str(); }
  operator std::string_view() const { return str(); }
  // NOLINTEND(google-explicit-constructor)

  SharedText(const SharedText& other) noexcept;
  SharedText(SharedText&& other) noexcept : stored_(std::exchange(other.stored_, nullptr)) {}
  SharedText& operator=(const SharedText& other) noexcept {
    SharedText copy(other);
    std::swap(stored_, copy.stored_);
    return *this;
  }
  SharedText& operator=(SharedText&& other) noexcept {
    std::swap(stored_, other.stored_);
    return *this;
  }
  template <std::same_as<std::string_view> View>
  SharedText& operator=(View text) {
    *this = SharedText(text);
    return *this;
  }
  ~SharedText();

  [[nodiscard]] const std::string& str() const { return stored_ != nullptr ? stored_->text : none; }
  [[nodiscard]] bool empty() const { return stored_ == nullptr; }
  [[nodiscard]] std::size_t size() const { return str().size(); }
  [[nodiscard]] std::size_t find(std::string_view part) const { return str().find(part); }
  [[nodiscard]] bool starts_with(std::string_view part) const { return str().starts_with(part); }
  void clear() { *this = SharedText(); }
  SharedText& operator+=(std::string_view more) { return *this = std::string(str()).append(more); }

  template <std::convertible_to<std::string_view> Text>
  bool operator==(const Text& other) const {
    return str() == std::string_view(other);
  }
  bool operator==(const SharedText& other) const {
    return stored_ == other.stored_ || str() == other.str();
  }
  std::strong_ordering operator<=>(const SharedText& other) const { return str() <=> other.str(); }

  template <std::same_as<SharedText> Self, class Right>
  friend std::string operator+(const Self& left, const Right& right) {
    return std::string(left.str()) += right;
  }
  template <class Left, std::same_as<SharedText> Self>
    requires(!std::same_as<Left, SharedText>)
  friend std::string operator+(const Left& left, const Self& right) {
    return left + right.str();
  }

 private:
  struct Stored {
    std::string text;
    std::atomic<std::size_t> owners = 1;
  };

  static const std::string none;
  Stored* stored_ = nullptr;  // A std::shared_ptr would be twice as large.
};

}  // namespace stowage

template <>
struct fmt::formatter<stowage::SharedText> : fmt::formatter<fmt::string_view> {
  auto format(const stowage::SharedText& text, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(text.str(), context);
  }
};
