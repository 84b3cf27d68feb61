#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "controllers/context.h"
#include "controllers/runtime/keyed_worker.h"
#include "reconcilers/scheduling/partial_group.h"

namespace stowage {

// Looks after the groups that have some members on nodes, but too few: it keeps the room of lost
// members, and deletes the rest where reconcilers/scheduling/partial_group.h says so. A key is a
// group's id. Nothing is kept or done for a group that is whole, or that waits whole.
class PartialGroupController {
 public:
  // `on_synced` is called whenever kept room may have changed.
  PartialGroupController(Context& context, std::function<void()> on_synced);

  void set_active(bool active);
  // Whether a loss has yet to be looked at. Until then, no pod may be given the room.
  [[nodiscard]] bool is_behind() const { return losses_.size() > 0; }

 private:
  struct State {
    Shared<Pod> member;  // Any one, by which the group is found.
    std::map<Uid, LostMember> lost;
    std::optional<SteadyTime> stalled_since;
    bool overdue = false;
    Retry retry;
  };
  using Worker = KeyedWorker<State>;

  void on_pod(const Shared<Pod>& before, const Shared<Pod>& after);
  Worker::ItemPtr track(const Shared<Pod>& member);
  void keep_rooms(const GroupId& id);
  void sync(const GroupId& id);
  [[nodiscard]] std::vector<Shared<Pod>> find_overdue_members(Worker::Item& item,
                                                              const GroupView& view);
  void delete_members(const GroupId& id, std::vector<Shared<Pod>> members, const Event& event);
  [[nodiscard]] Duration deadline_of(const Pod& member) const;

  Context& context_;
  Lister lister_;
  std::function<void()> on_synced_;
  WorkQueue losses_;  // Runs keep_rooms, which never waits for a write.
  Worker worker_;
};

}  // namespace stowage
