#pragma once

#include <string>
#include <vector>

#include "adapters/interfaces/api_server.h"

namespace stowage {

// Shows the pods that ask for one of Stowage's further names as if they asked for `stowage`, so
// that nothing behind it need know those names.
class SchedulerNames final : public ApiServer {
 public:
  SchedulerNames(ApiServer& api, std::vector<std::string> names)
      : api_(api), names_(std::move(names)) {}

  void list(const ListOptions& source, const std::string& page_token, Reply<Page> reply) override;
  void get(Kind kind, const ObjectKey& key, Reply<AnyObject> reply) override;
  [[nodiscard]] std::unique_ptr<Watch> watch(const ListOptions& source, const ResourceVersion& from,
                                             Duration timeout, WatchHandlers handlers) override;
  void write(const Write& write, Reply<AnyObject> reply) override;
  [[nodiscard]] std::optional<WallTime> server_time() const override { return api_.server_time(); }

 private:
  void rename_in(AnyObject& object) const;
  [[nodiscard]] Reply<AnyObject> renaming(Reply<AnyObject> reply) const;

  ApiServer& api_;
  std::vector<std::string> names_;
};

}  // namespace stowage
