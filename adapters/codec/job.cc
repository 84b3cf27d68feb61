#include "adapters/codec/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "adapters/codec/common.h"
#include "adapters/codec/health.h"
#include "model/text.h"

namespace stowage {
namespace {

// Held to a range in which sums can't overflow.
std::optional<std::int64_t> decode_job_count(JsonView number) {
  constexpr std::int64_t highest = std::int64_t{1} << 53;
  const auto value = number.integer();
  return value ? std::optional(std::clamp<std::int64_t>(*value, 0, highest)) : std::nullopt;
}

std::optional<IndexSet> decode_indexes(JsonView text, ObjectMeta& meta) {
  if (!text.is_string()) {
    return std::nullopt;
  }
  auto indexes = IndexSet::parse(text.view());
  if (!indexes) {
    note_decode_error(meta, fmt::format("{} is not a rising list of indexes, such as \"1,3-5\"",
                                        in_quotes(shortened(text.view(), 60))));
  }
  return indexes;
}

void decode_retries(JsonView spec, JobSpec& job) {
  job.restarts_on_failure = spec["template"]["spec"]["restartPolicy"].view() == "OnFailure";
  job.backoff_limit_per_index = decode_job_count(spec["backoffLimitPerIndex"]);
  job.backoff_limit =
      decode_job_count(spec["backoffLimit"])
          .value_or(job.backoff_limit_per_index ? std::numeric_limits<std::int32_t>::max()
                                                : job.backoff_limit);
  job.max_failed_indexes = decode_job_count(spec["maxFailedIndexes"]);
  job.failure_rules = spec["podFailurePolicy"]["rules"].map(decode_failure_rule);
  if (spec["podFailurePolicy"].is_object() || spec["podReplacementPolicy"].view() == "Failed") {
    job.replacement = Replacement::Failed;
  }
}

JobSpec decode_job_spec(JsonView spec, ObjectMeta& meta) {
  JobSpec job{.pod_template = decode_pod_template(spec["template"]),
              .placement = parse_strategy(spec["placement"]["strategy"].view()),
              .gang = spec["placement"]["gang"].boolean().value_or(false),
              .gang_restart = spec["placement"]["gangRestart"].view() == "Whole"
                                  ? GangRestart::Whole
                                  : GangRestart::Member,
              .topology = {spec["placement"]["topology"]["required"].string(),
                           spec["placement"]["topology"]["preferred"].string()},
              .health = decode_health(spec["health"]),
              .indexed = spec["completionMode"].view() == "Indexed",
              .suspend = spec["suspend"].boolean().value_or(false),
              .active_deadline = decode_seconds(spec["activeDeadlineSeconds"]),
              .run_deadline = decode_seconds(spec["runDeadlineSeconds"]),
              .time_to_live = decode_seconds(spec["ttlSecondsAfterFinished"])};
  const auto parallelism = decode_job_count(spec["parallelism"]);
  const auto completions = decode_job_count(spec["completions"]);
  if (parallelism || completions) {
    job.parallelism = parallelism.value_or(1);
    job.completions = completions;
  }
  decode_retries(spec, job);
  job.success_rules = spec["successPolicy"]["rules"].map([&](JsonView rule) {
    return SuccessRule{decode_indexes(rule["succeededIndexes"], meta),
                       decode_job_count(rule["succeededCount"])};
  });
  if (spec["manualSelector"].boolean().value_or(false)) {
    job.manual_selector = decode_selector(spec["selector"]);
  }
  const std::string_view manager = spec["managedBy"].view();
  job.managed_elsewhere = !manager.empty() && manager != "kubernetes.io/job-controller" &&
                          manager != "stowage.dev/job-controller";
  return job;
}

// A streak is one line, "COUNTED IGNORED TIME", since a large Job may hold thousands.
std::string format_streak(const FailureStreak& streak) {
  return fmt::format("{} {} {}", streak.counted, streak.ignored, format_time(streak.last));
}

std::optional<FailureStreak> parse_streak(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() != 3) {
    return std::nullopt;
  }
  const auto counted = parse_integer(words[0]);
  const auto ignored = parse_integer(words[1]);
  const auto last = parse_time(words[2]);
  const auto sane = [](std::int64_t count) {
    return count >= 0 && count <= std::numeric_limits<std::uint32_t>::max();
  };
  return counted && ignored && last && sane(*counted) && sane(*ignored)
             ? std::optional(FailureStreak{*counted, *ignored, *last})
             : std::nullopt;
}

void decode_tracking(JsonView tracking, JobStatus& status, ObjectMeta& meta) {
  status.next_pod = decode_job_count(tracking["nextPod"]).value_or(0);
  if (auto open = parse_open_pods(tracking["openPods"].view())) {
    status.open_pods = std::move(*open);
  } else {
    note_decode_error(meta, "status.tracking.openPods is malformed");
  }
  status.moving_pods =
      parse_open_pods(tracking["movingPods"].view()).value_or(std::vector<OpenPod>());
  status.ran_before_suspension = tracking["ranBeforeSuspension"].boolean().value_or(false);
  status.failures = parse_streak(tracking["failures"].view());
  for (const auto& [key, line] : tracking["failuresByIndex"].members()) {
    const auto index = parse_integer(key);
    if (const auto streak = parse_streak(line.view()); index && streak) {
      status.failures_by_index[*index] = *streak;
    }
  }
  if (const JsonView rejections = tracking["rejections"]; rejections.is_object()) {
    status.rejections = {.rounds = decode_job_count(rejections["rounds"]).value_or(0),
                         .next_round = decode_job_count(rejections["nextRound"]).value_or(0),
                         .retry_at = decode_time(rejections["retryTime"]).value_or(WallTime()),
                         .tried_nodes = rejections["triedNodes"].string(),
                         .cause = rejections["cause"].string()};
  }
  status.gang_broken_since = decode_time(tracking["gangBrokenSince"]);
}

Json encode_tracking(const JobStatus& status) {
  std::vector<std::pair<std::string, std::string>> by_index;
  by_index.reserve(status.failures_by_index.size());
  for (const auto& [index, streak] : status.failures_by_index) {
    by_index.emplace_back(std::to_string(index), format_streak(streak));
  }
  const auto& rejections = status.rejections;
  return Json::object({
      {"nextPod", status.next_pod},
      {"openPods", Json(format_open_pods(status.open_pods)).unless_empty()},
      {"movingPods", Json(format_open_pods(status.moving_pods)).unless_empty()},
      {"ranBeforeSuspension", Json(true).only_if(status.ran_before_suspension)},
      {"failures", status.failures ? Json(format_streak(*status.failures)) : Json()},
      {"failuresByIndex", Json::object_of(by_index).unless_empty()},
      {"rejections",
       rejections ? Json::object({{"rounds", rejections->rounds},
                                  {"nextRound", rejections->next_round},
                                  {"retryTime", encode_time(rejections->retry_at)},
                                  {"triedNodes", Json(rejections->tried_nodes).unless_empty()},
                                  {"cause", rejections->cause}})
                  : Json()},
      {"gangBrokenSince", encode_time(status.gang_broken_since)},
  });
}

JobStatus decode_job_status(JsonView status, ObjectMeta& meta) {
  const auto count = [&](std::string_view name) {
    return decode_job_count(status[name]).value_or(0);
  };
  JobStatus decoded{
      .observed_generation = status["observedGeneration"].integer().value_or(-1),
      .conditions = decode_conditions(status["conditions"], ConditionStamp::LastProbeTime),
      .start_time = decode_time(status["startTime"]),
      .run_start_time = decode_time(status["runStartTime"]),
      .completion_time = decode_time(status["completionTime"]),
      .active = count("active"),
      .ready = count("ready"),
      .terminating = count("terminating"),
      .succeeded = count("succeeded"),
      .failed = count("failed"),
      .completed_indexes = decode_indexes(status["completedIndexes"], meta).value_or(IndexSet()),
      .failed_indexes = decode_indexes(status["failedIndexes"], meta),
      .progress = status["progress"].string(),
      .health = decode_health_record(status["health"]),
      .clock_offset = decode_clock_offset(status["clockOffsetSeconds"])};
  decode_tracking(status["tracking"], decoded, meta);
  return decoded;
}

}  // namespace

FailureRule decode_failure_rule(JsonView rule) {
  const std::string_view action = rule["action"].view();
  FailureRule decoded{.action = action == "FailJob"     ? FailureAction::FailJob
                                : action == "FailIndex" ? FailureAction::FailIndex
                                : action == "Ignore"    ? FailureAction::Ignore
                                                        : FailureAction::Count};
  if (const JsonView codes = rule["onExitCodes"]; codes.is_object()) {
    decoded.exit_codes = {.container = codes["containerName"].string(),
                          .among = codes["operator"].view() != "NotIn",
                          .values = codes["values"].map(
                              [](JsonView code) { return decode_int32(code).value_or(0); })};
  }
  decoded.conditions = rule["onPodConditions"].map([](JsonView pattern) {
    const std::string_view status = pattern["status"].view();
    return FailureRule::PodCondition{
        pattern["type"].string(),
        status == "Unknown" ? ConditionStatus::Unknown : condition_status_of(status != "False")};
  });
  return decoded;
}

Job decode_job(JsonView object) {
  Job job{.meta = decode_meta(object["metadata"])};
  job.spec = decode_job_spec(object["spec"], job.meta);
  job.status = decode_job_status(object["status"], job.meta);
  return job;
}

Json encode_status(const JobStatus& status) {
  // Stock leaves these out at zero, and scripts test for that.
  const auto unless_zero = [](std::int64_t count) { return Json(count).only_if(count != 0); };
  return Json::object({
      {"observedGeneration", status.observed_generation},
      {"conditions", encode_conditions(status.conditions, ConditionStamp::LastProbeTime)},
      {"startTime", encode_time(status.start_time)},
      {"runStartTime", encode_time(status.run_start_time)},
      {"completionTime", encode_time(status.completion_time)},
      {"active", unless_zero(status.active)},
      {"ready", status.ready},
      {"terminating", status.terminating},
      {"succeeded", unless_zero(status.succeeded)},
      {"failed", unless_zero(status.failed)},
      {"completedIndexes", Json(status.completed_indexes.text()).unless_empty()},
      {"failedIndexes", status.failed_indexes ? Json(status.failed_indexes->text()) : Json()},
      {"progress", Json(status.progress).unless_empty()},
      {"tracking", encode_tracking(status)},
      {"health", encode_health_record(status.health)},
      {"clockOffsetSeconds", encode_clock_offset(status.clock_offset)},
  });
}

}  // namespace stowage
