#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stowage {

// A JSON value as text, built from its parts:
//
//   Json::object({{"name", name}, {"ports", Json::array(ports)}, {"since", maybe_time}})
//
// An empty optional gives an absent value, which objects and arrays leave out.
class Json {
 public:
  using Member = std::pair<std::string_view, Json>;

  Json() = default;  // Absent.
  // NOLINTBEGIN(google-explicit-constructor): conversions are what make documents readable.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <std::convertible_to<const std::string&> Text>
    requires std::is_class_v<Text>
  Json(const Text& text) : Json(static_cast<const std::string&>(text)) {}
  template <std::integral T>
  Json(T value) {
    if constexpr (std::same_as<T, bool>) {
      text_ = value ? "true" : "false";
    } else {
      text_ = std::to_string(value);
    }
  }
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  // NOLINTEND(google-explicit-constructor)

  // `text` must already be JSON.
  static Json raw(std::string text);
  static Json null() { return raw("null"); }
  static Json object(const std::vector<Member>& members);
  static Json array(const std::vector<Json>& items);
  static Json array(std::initializer_list<Json> items) { return array(std::vector<Json>(items)); }

  template <class Range, class Encode>
  static Json array_of(const Range& range, Encode encode) {
    std::vector<Json> items;
    items.reserve(range.size());
    for (const auto& item : range) {
      items.push_back(encode(item));
    }
    return array(items);
  }
  template <class Range>
  static Json array_of(const Range& range) {
    return array_of(range, [](const auto& item) { return Json(item); });
  }
  // From a range of (name, value) pairs.
  template <class Range>
  static Json object_of(const Range& pairs) {
    std::vector<Member> members;
    members.reserve(pairs.size());
    for (const auto& [name, value] : pairs) {
      members.emplace_back(name, value);
    }
    return object(members);
  }

  // Absent if this is "", [] or {}.
  [[nodiscard]] Json unless_empty() const;
  [[nodiscard]] Json only_if(bool condition) const { return condition ? *this : Json(); }

  [[nodiscard]] bool absent() const { return text_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace stowage
