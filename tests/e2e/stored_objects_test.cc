// What a release has stored in a cluster must mean the same to every later one.

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "model/text.h"
#include "tests/e2e/app.h"
#include "tests/e2e/jobs.h"
#include "tests/rig/fixture.h"

namespace stowage::rig {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

std::string with_replaced(std::string text, const std::map<std::string, std::string>& changes) {
  for (const auto& [from, to] : changes) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

Object patched(const Object& object, const std::string& patch) {
  return Object(JsonDocument(merge_patched(object.root(), JsonDocument(patch).root()).text()));
}

class StoredObjects : public ClusterTest {
 protected:
  void run_deployments_into_each_lasting_state() {
    const App web(cluster, "web", "replicas: 2");
    const App canary(cluster, "canary", "replicas: 1, rollout: {canaries: 1}");
    const App reverted(cluster, "reverted", "replicas: 1, rollout: {autoRevert: true}");
    cluster.script_image("failed:1", {.pull_error = PullError::NotFound});
    const App failed(cluster, "failed", "replicas: 1");
    ASSERT_TRUE(web.becomes("Complete"));
    web.apply("2");
    ASSERT_TRUE(web.becomes_proven() && canary.becomes_proven() && reverted.becomes_proven());
    canary.apply("2");
    reverted.script("2", {.pull_error = PullError::NotFound});
    reverted.apply("2");
    ASSERT_TRUE(canary.becomes("AwaitingPromotion") && reverted.becomes("Reverted") &&
                failed.becomes("Failed"));
  }

  void run_jobs_into_each_lasting_state() {
    cluster.script_image("quick", {.exit = Exit{}});
    cluster.apply(JobManifest{"done", "", "quick"}.text() + a_gang("gang", 2).text() +
                  JobManifest{"indexed",
                              "completionMode: Indexed, completions: 3, "
                              "parallelism: 3, backoffLimitPerIndex: 0"}
                      .text());
    const auto has = [&](const char* job, const char* field, int count) {
      return eventually([&] { return cluster.get(kinds::job, job).count(field) == count; });
    };
    ASSERT_TRUE(has("indexed", "ready", 3));
    const std::vector<Pod> indexed = cluster.pods("app=indexed");
    cluster.finish_pod(indexed.at(0).name(), 0);
    cluster.finish_pod(indexed.at(1).name(), 1);
    ASSERT_TRUE(has("indexed", "succeeded", 1) && has("indexed", "failed", 1) &&
                has("gang", "ready", 2) && job_becomes(cluster, "done", "Complete"));
    ASSERT_TRUE(eventually([&] { return cluster.count_pods("", has_finalizer) == 3; }));
  }

  // One object on each line, owners first.
  std::string capture() {
    std::string lines;
    for (const Kind kind :
         {kinds::deployment, kinds::job, kinds::revision, kinds::pod, kinds::ledger}) {
      const Json patch = Json::object({{"apiVersion", kind.api_version},
                                       {"kind", kind.name},
                                       {"metadata", Json::raw(R"({"managedFields": null})")}});
      for (const Object& object : cluster.list(kind)) {
        lines += patched(object, patch.text()).text() + '\n';
      }
    }
    return with_replaced(lines, {{cluster.ns(), "stored-namespace"}});
  }

  // The server hands out new UIDs, which replace the old ones wherever those are named. Gives the
  // workloads, which read as not yet observed.
  std::vector<Object> restore(std::string_view text) {
    const std::vector<std::string_view> lines = split(text.substr(0, text.rfind('\n')), '\n');
    std::map<std::string, std::string> renamed{{"stored-namespace", cluster.ns()}};
    const auto read = [&](std::string_view line) {
      return Object(JsonDocument(with_replaced(std::string(line), renamed)));
    };
    for (const std::string_view line : lines) {
      const Object stored = read(line);
      const Object fresh =
          patched(stored, R"({"metadata": {"uid": null, "resourceVersion": null}})");
      const std::string collection = cluster.api().path(kind_of(stored), cluster.ns());
      renamed[stored.uid()] =
          cluster.api().must("POST", collection + "?fieldValidation=Strict", fresh.text()).uid();
    }
    std::vector<Object> workloads;
    for (const std::string_view line : lines) {
      const Object stored = read(line);
      const std::string_view kind = stored["kind"].view();
      if (kind == "Deployment" || kind == "Job") {
        workloads.push_back(patched(stored, R"({"status": {"observedGeneration": -1}})"));
        restore_status(workloads.back());
      } else if (kind == "Pod") {
        restore_status(stored);
      }
    }
    return workloads;
  }

  void restore_status(const Object& stored) {
    const std::string path = cluster.api().path(kind_of(stored), cluster.ns(), stored.name());
    cluster.api().must("PATCH", path + "/status?fieldValidation=Strict",
                       Json::object({{"status", stored["status"].json()}}).text());
  }

  void expect_taken_up_untouched(const std::string& lines) {
    cluster.reset();
    cluster.add_node({.name = "node", .script = {.no_kubelet = true}});
    const std::vector<Object> workloads = restore(lines);
    ASSERT_THAT(workloads, testing::Not(IsEmpty()));
    const std::size_t pods = cluster.pods().size();
    const std::size_t revisions = cluster.list(kinds::revision).size();

    const Operator stowage = cluster.start_operator({"--image-error-grace=0"});
    for (const Object& before : workloads) {
      Object after;
      // A new instance gives a canary that has only just proved itself up to 2 s more.
      ASSERT_TRUE(eventually([&] {
        after = cluster.get(kind_of(before), before.name());
        return after.observed() && (after["status"]["state"].view() != "Proving" ||
                                    before["status"]["state"].view() == "Proving");
      }));
      for (const char* field : {"state", "rollout", "readyReplicas", "active", "succeeded",
                                "failed", "completedIndexes", "failedIndexes", "tracking"}) {
        // A later release may say more, but must not change what was said.
        const JsonView now = after["status"][field];
        const JsonView stored = before["status"][field];
        EXPECT_EQ(now.json().text(),
                  (stored.is_object() ? merge_patched(now, stored) : stored.json()).text())
            << before.name() << ": " << field;
      }
    }

    // A canary from before the label gets it in place.
    EXPECT_TRUE(eventually([&] { return cluster.count_pods("stowage.dev/track=canary") == 1; }));

    // One more pod of the same revision shows that the operator is at work on these objects.
    const std::string hash = cluster.pods("app=web").at(0).label("pod-template-hash");
    cluster.scale(kinds::deployment, "web", 3);
    EXPECT_TRUE(eventually(
        [&] { return cluster.count_pods("pod-template-hash=" + hash, &Pod::bound) == 3; }));
    EXPECT_THAT(cluster.history().created(), SizeIs(pods + 1));
    EXPECT_THAT(cluster.history().deleted(), IsEmpty());
    EXPECT_THAT(cluster.list(kinds::revision), SizeIs(revisions));
    cluster.patch(kinds::deployment, "canary",
                  "metadata: {annotations: {stowage.dev/promote: '2'}}");
    EXPECT_TRUE(eventually([&] {
      return cluster.get(kinds::deployment, "canary")["status"]["state"].view() == "Complete";
    }));
    EXPECT_THAT(cluster.history().created(), SizeIs(pods + 1));
    EXPECT_THAT(stowage.log(), testing::Not(testing::HasSubstr("level=error")));
  }
};

// Leaves its capture beside the binary. At a release, copy that to tests/data/stored/VERSION.jsonl.
TEST_F(StoredObjects, OfThisBuildAreTakenUpUntouched) {
  cluster.add_node({.name = "node", .script = {.rejects_with = "UnexpectedAdmissionError"}});
  const Operator stowage = cluster.start_operator({"--image-error-grace=0"});
  const App rejected(cluster, "once-rejected", "replicas: 1");
  ASSERT_TRUE(eventually([&] { return cluster.history().ever(&Pod::finished) > 0; }));
  cluster.script_node("node", {});
  ASSERT_TRUE(rejected.becomes_proven());
  ASSERT_NO_FATAL_FAILURE(run_jobs_into_each_lasting_state());
  ASSERT_NO_FATAL_FAILURE(run_deployments_into_each_lasting_state());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::terminating) == 0; }));
  ASSERT_EQ(stowage.terminate(), 0);

  const std::string lines = capture();
  write_file(std::filesystem::path(stowage_binary()).replace_filename("stored.jsonl"), lines);
  expect_taken_up_untouched(lines);
}

TEST_F(StoredObjects, OfEveryReleaseAreTakenUpUntouched) {
  int releases = 0;
  for (const auto& release :
       std::filesystem::directory_iterator(source_path("tests/data/stored"))) {
    SCOPED_TRACE(release.path().string());
    expect_taken_up_untouched(read_file(release.path()));
    ++releases;
  }
  EXPECT_GT(releases, 0);
}

}  // namespace
}  // namespace stowage::rig
