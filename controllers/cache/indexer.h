#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/object.h"

namespace stowage {

// For an index with one key, which holds the objects of which something is true.
[[nodiscard]] inline std::string key_if(bool holds) { return holds ? "true" : ""; }

// Finds the cached objects of one kind by something about them, such as their owner.
template <class T>
class Indexer {
 public:
  // An object whose key is empty is left out.
  explicit Indexer(std::string (*key_of)(const T&)) : key_of_(key_of) {}

  void update(const Shared<T>& before, const Shared<T>& after) {
    if (const auto entry = before ? index_.find(key_of_(*before)) : index_.end();
        entry != index_.end()) {
      entry->second.erase(before);
      if (entry->second.empty()) {
        index_.erase(entry);
      }
    }
    if (const std::string key = after ? key_of_(*after) : ""; !key.empty()) {
      index_[key].insert(after);
    }
  }

  // By name.
  [[nodiscard]] std::vector<Shared<T>> operator[](const std::string& key) const {
    const auto found = index_.find(key);
    return found == index_.end()
               ? std::vector<Shared<T>>()
               : std::vector<Shared<T>>(found->second.begin(), found->second.end());
  }

  [[nodiscard]] std::vector<Shared<T>> all() const {
    std::vector<Shared<T>> objects;
    for (const auto& [key, some] : index_) {
      objects.insert(objects.end(), some.begin(), some.end());
    }
    std::sort(objects.begin(), objects.end(), ByName());
    return objects;
  }

 private:
  struct ByName {
    bool operator()(const Shared<T>& one, const Shared<T>& other) const {
      return std::tie(one->meta.name, one->meta.ns) < std::tie(other->meta.name, other->meta.ns);
    }
  };

  std::string (*key_of_)(const T&);
  std::unordered_map<std::string, std::set<Shared<T>, ByName>> index_;
};

}  // namespace stowage
