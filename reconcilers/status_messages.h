#pragma once

#include <string>

#include "model/deployment.h"
#include "model/job.h"

namespace stowage {

// Takes the parts that are only for people out of a status, and returns them: the messages,
// `waitingFor` and `pullAhead`. They quote the times at which an instance saw things, so two
// instances that manage one workload differ in them.
[[nodiscard]] std::string take_messages(DeploymentStatus& status);
[[nodiscard]] std::string take_messages(JobStatus& status);

}  // namespace stowage
