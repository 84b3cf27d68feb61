#pragma once

#include <functional>
#include <vector>

#include "controllers/client/client.h"

namespace stowage {

struct FailedWrite {
  Write write;
  ApiError error;
};
using BatchDone = std::function<void(const std::vector<FailedWrite>&)>;

// Sends writes side by side, except that those to one object go in order and stop at a failure.
// With no writes, `done` is called at once.
void write_all(Client& client, RequestPriority priority, std::vector<Write> writes, BatchDone done);

// Sends each stage as write_all does, once the one before it has ended. An object whose write has
// failed gets no later one.
void write_in_stages(Client& client, RequestPriority priority,
                     std::vector<std::vector<Write>> stages, const BatchDone& done);

// Sends them in batches of 1, 2, 4..., until a batch has a failure: what admission refuses costs
// one request, not one for each replica.
void write_with_slow_start(Client& client, RequestPriority priority, std::vector<Write> writes,
                           const BatchDone& done);

}  // namespace stowage
