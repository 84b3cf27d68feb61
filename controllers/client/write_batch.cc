#include "controllers/client/write_batch.h"

#include <deque>
#include <map>

namespace stowage {
namespace {

// Writes under way, in one chain for each object.
struct Batch {
  Client& client;
  RequestPriority priority;
  BatchDone done;
  std::map<std::pair<Kind, ObjectKey>, std::deque<Write>> chains;
  std::size_t unfinished = 0;
  std::vector<FailedWrite> failures;
};

void send_chain(const std::shared_ptr<Batch>& batch, std::deque<Write>& chain) {
  batch->client.write(batch->priority, chain.front(),
                      [batch, &chain](const std::optional<ApiError>& error) {
                        if (error) {
                          batch->failures.push_back({std::move(chain.front()), *error});
                        }
                        chain.pop_front();
                        if (!error && !chain.empty()) {
                          send_chain(batch, chain);
                        } else if (--batch->unfinished == 0) {
                          batch->done(batch->failures);
                        }
                      });
}

void send_slow_start_batch(Client& client, RequestPriority priority,
                           const Shared<std::vector<Write>>& writes, std::ptrdiff_t sent,
                           const BatchDone& done) {
  const std::ptrdiff_t end = std::min(2 * sent + 1, std::ssize(*writes));
  write_all(client, priority, {writes->begin() + sent, writes->begin() + end},
            [&client, priority, writes, end, done](const std::vector<FailedWrite>& failures) {
              if (failures.empty() && end < std::ssize(*writes)) {
                send_slow_start_batch(client, priority, writes, end, done);
              } else {
                done(failures);
              }
            });
}

}  // namespace

void write_all(Client& client, RequestPriority priority, std::vector<Write> writes,
               BatchDone done) {
  if (writes.empty()) {
    done({});
    return;
  }
  const auto batch = std::make_shared<Batch>(Batch{client, priority, std::move(done)});
  std::vector<std::deque<Write>*> in_order;
  for (Write& write : writes) {
    const ObjectRef target = target_of(write);
    std::deque<Write>& chain = batch->chains[{target.kind, target.key}];
    if (chain.empty()) {
      in_order.push_back(&chain);
    }
    chain.push_back(std::move(write));
  }
  batch->unfinished = in_order.size();
  for (std::deque<Write>* chain : in_order) {
    send_chain(batch, *chain);
  }
}

void write_in_stages(Client& client, RequestPriority priority,
                     std::vector<std::vector<Write>> stages, const BatchDone& done) {
  if (stages.empty()) {
    return done({});
  }
  std::vector<Write> first = std::move(stages.front());
  stages.erase(stages.begin());
  const auto go_on = [&client, priority, stages, done](const std::vector<FailedWrite>& failures) {
    std::vector<std::vector<Write>> rest = stages;
    for (const FailedWrite& failed : failures) {
      const ObjectKey key = target_of(failed.write).key;
      for (std::vector<Write>& stage : rest) {
        std::erase_if(stage, [&](const Write& write) { return target_of(write).key == key; });
      }
    }
    write_in_stages(client, priority, std::move(rest),
                    [failures, done](std::vector<FailedWrite> later) {
                      later.insert(later.begin(), failures.begin(), failures.end());
                      done(later);
                    });
  };
  write_all(client, priority, std::move(first), go_on);
}

void write_with_slow_start(Client& client, RequestPriority priority, std::vector<Write> writes,
                           const BatchDone& done) {
  send_slow_start_batch(client, priority, share(std::move(writes)), 0, done);
}

}  // namespace stowage
