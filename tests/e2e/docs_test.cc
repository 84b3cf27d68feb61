// Checks the docs' YAML blocks and sample output on a real cluster. With STOWAGE_WRITE_SAMPLES=1,
// as in `make docs`, it writes the samples into the pages instead.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <regex>
#include <set>

#include "model/text.h"
#include "tests/e2e/simple_workloads.h"
#include "tests/rig/fixture.h"
#include "tests/rig/webhook.h"

namespace stowage::rig {
namespace {

// A fenced code block of a page.
struct CodeBlock {
  std::string page;
  std::string language;
  std::string sample;  // The name in a `<!-- sample: NAME -->` comment just before it, if any.
  std::string text;
  std::size_t offset = 0;  // Where `text` starts in the page.
};

std::vector<CodeBlock> code_blocks_of(const std::string& page) {
  constexpr std::string_view marker = "<!-- sample: ";
  const std::string text = read_file(page);
  std::vector<CodeBlock> blocks;
  std::optional<CodeBlock> open;
  std::string_view previous;
  for (const std::string_view line : split(text, '\n')) {
    const auto start = static_cast<std::size_t>(line.data() - text.data());
    const std::string_view bare = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    if (bare.starts_with("```") && open) {
      open->text = text.substr(open->offset, start - open->offset);
      blocks.push_back(*open);
      open.reset();
    } else if (bare.starts_with("```")) {
      open = {
          .page = page, .language = std::string(bare.substr(3)), .offset = start + line.size() + 1};
      if (previous.starts_with(marker)) {
        open->sample = split(previous.substr(marker.size()), ' ').front();
      }
    }
    previous = line;
  }
  return blocks;
}

std::vector<CodeBlock> all_code_blocks() {
  std::vector<CodeBlock> blocks;
  for (const char* folder : {"", "docs"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_path(folder))) {
      if (entry.path().extension() == ".md") {
        const std::vector<CodeBlock> more = code_blocks_of(entry.path());
        blocks.insert(blocks.end(), more.begin(), more.end());
      }
    }
  }
  return blocks;
}

// The words of some output, without those that differ from run to run: numbers, times and the
// names of pods and nodes.
std::set<std::string> stable_words(const std::string& output) {
  static const std::regex varying(R"(\S*(\d|web-|node-)\S*)");
  static const std::regex word(R"(\S+)");
  const std::string rest = std::regex_replace(output, varying, "");
  return {std::sregex_token_iterator(rest.begin(), rest.end(), word), {}};
}

std::string web_deployment(const std::string& tag, int replicas) {
  return Simple{.name = "web",
                .requests = "cpu: 1, memory: 1Gi",
                .count = replicas,
                .image = "shop/web:" + tag}
      .deployment();
}

class Docs : public ClusterTest {
 protected:
  void record_sample(const std::string& name, const Arguments& arguments) {
    const bool is_plugin = arguments.front() == "stowage";
    const CommandResult result = is_plugin
                                     ? cluster.stowage({arguments.begin() + 1, arguments.end()})
                                     : cluster.kubectl(arguments);
    ASSERT_NE(result.out, "") << name << ": " << result.err;
    samples_[name] = fmt::format("$ kubectl {}\n{}", joined(arguments, " "), result.out);
  }

  bool web_becomes(const std::string& state) {
    return eventually([&] {
      const Object web = cluster.get(kinds::deployment, "web");
      return web.observed() && web["status"]["state"].view() == state;
    });
  }

  void record_rollout_samples() {
    cluster.apply(web_deployment("1.0", 3));
    ASSERT_TRUE(web_becomes("Complete"));
    record_sample("nodes", {"stowage", "nodes"});

    const std::string folder = scratch_folder("samples");
    write_file(folder + "/web.yaml", web_deployment("1.1", 4));
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(folder);
    record_sample("plan", {"stowage", "plan", "-f", "web.yaml"});
    std::filesystem::current_path(before);

    cluster.script_image("shop/web:1.1", {.pull_time = 1h});
    cluster.apply(web_deployment("1.1", 3));
    ASSERT_TRUE(web_becomes("Pulling"));
    ASSERT_TRUE(eventually([&] {
      return cluster.stowage({"status", "web", "--watch=false"}).out.find("shop/web:1.1") !=
             std::string::npos;
    }));
    record_sample("status", {"stowage", "status", "web", "--watch=false"});
    record_sample("get-pulling", {"get", "sdeploy"});

    cluster.script_image("shop/web:1.1", {});
    ASSERT_TRUE(web_becomes("Complete"));
    cluster.scale(kinds::deployment, "web", 8);
    ASSERT_TRUE(eventually([&] {
      return cluster.get(kinds::deployment, "web").count("availableReplicas") == 6 &&
             cluster.count_pods("", &Pod::unschedulable) == 2 && cluster.pods().size() == 8;
    }));
    ASSERT_TRUE(web_becomes("Blocked"));
    record_sample("why", {"stowage", "why", "web"});
  }

  void record_faulty_node_sample() {
    cluster.add_node({.name = "node-7", .script = {.rejects_with = "UnexpectedAdmissionError"}});
    ASSERT_TRUE(eventually(
        [&] { return cluster.get(kinds::ledger, "node-7")["status"]["faulty"].exists(); }));
    record_sample("get-ledgers", {"get", "nodeledger", "node-7"});
    cluster.remove_node("node-7");
    cluster.scale(kinds::deployment, "web", 0);
  }

  void record_job_sample() {
    cluster.apply(read_file(source_path("examples/indexed-job.yaml")));
    ASSERT_TRUE(eventually([&] { return cluster.get(kinds::job, "shards").count("ready") == 4; }));
    for (const Pod& pod : cluster.pods("job-name=shards")) {
      cluster.finish_pod(pod.name());
    }
    ASSERT_TRUE(eventually([&] {
      const Object job = cluster.get(kinds::job, "shards");
      return job.count("succeeded") == 4 && job.count("ready") == 4;
    }));
    record_sample("get-job", {"get", "sjob"});
  }

  // Its nodes are the only ones left, and each has one service. One of those has local data.
  void record_repack_sample() {
    cluster.remove(kinds::job, "shards");
    cluster.remove_node("node-a");
    cluster.remove_node("node-b");
    for (const Pod& pod : cluster.pods()) {
      cluster.remove(kinds::pod, pod.name());
    }
    const std::vector<std::string> names{"web-cache", "web-cart", "web-search"};
    for (const std::string& name : names) {
      const std::string node = fmt::format("node-{}", cluster.list(kinds::node).size() + 1);
      cluster.add_node({.name = node, .cpu = "4", .memory = "8Gi"});
      cluster.apply(Simple{.name = name,
                           .requests = "cpu: 1, memory: 1Gi",
                           .pod_spec = name == names[0] ? "volumes: [{name: d, emptyDir: {}}]" : ""}
                        .deployment());
      ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=" + name, &Pod::ready) == 1; }));
      cluster.patch(kinds::node, node, "spec: {unschedulable: true}");
    }
    for (const Object& node : cluster.list(kinds::node)) {
      cluster.patch(kinds::node, node.name(), "spec: {unschedulable: false}");
    }
    ASSERT_TRUE(eventually(
        [&] { return cluster.stowage({"repack"}).out.find("free 2 nodes") != std::string::npos; }));
    record_sample("repack", {"stowage", "repack"});
  }

  void check_or_write(const CodeBlock& block) {
    ASSERT_TRUE(samples_.contains(block.sample)) << block.page << ": no sample " << block.sample;
    const std::string& fresh = samples_[block.sample];
    if (std::getenv("STOWAGE_WRITE_SAMPLES") != nullptr) {
      write_file(block.page, read_file(block.page).replace(block.offset, block.text.size(), fresh));
    } else {
      EXPECT_EQ(stable_words(block.text), stable_words(fresh))
          << block.page << " has a stale sample. Run `make docs`. The output is now:\n"
          << fresh;
    }
  }

  CommandResult try_manifest(const std::string& manifest) {
    if (manifest.find("kind: Kustomization") == std::string::npos) {
      return cluster.kubectl({"create", "--dry-run=server", "-f", "-"}, manifest);
    }
    const std::string folder = scratch_folder("kustomization");
    write_file(folder + "/kustomization.yaml", manifest);
    write_file(folder + "/web.yaml", read_file(source_path("examples/slow-pull/stock.yaml")));
    write_file(folder + "/transformer.yaml",
               read_file(source_path("deploy/kustomize/transformer.yaml")));
    return cluster.kubectl({"create", "--dry-run=server", "-k", folder});
  }

  void use_namespace_shop() {
    cluster.apply("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    cluster.apply(
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}");
    cluster.use_namespace("shop");
  }

 private:
  std::map<std::string, std::string> samples_;
};

TEST_F(Docs, TheServerAcceptsEveryYamlBlock) {
  use_namespace_shop();
  int tried = 0;
  for (const CodeBlock& block : all_code_blocks()) {
    if (block.language == "yaml" || block.language == "yml") {
      const CommandResult result = try_manifest(block.text);
      EXPECT_EQ(result.exit_code, 0) << block.page << ":\n" << block.text << result.err;
      ++tried;
    }
  }
  EXPECT_GT(tried, 0);
}

TEST_F(Docs, EverySampleMatchesARealRun) {
  use_namespace_shop();
  cluster.add_node({.name = "node-a", .cpu = "4", .memory = "8Gi"});
  cluster.add_node({.name = "node-b", .cpu = "2", .memory = "4Gi"});
  cluster.start_operator(with_election({"--fault-threshold=2"}));
  ASSERT_NO_FATAL_FAILURE(record_rollout_samples());
  ASSERT_NO_FATAL_FAILURE(record_faulty_node_sample());
  ASSERT_NO_FATAL_FAILURE(record_job_sample());
  ASSERT_NO_FATAL_FAILURE(record_repack_sample());

  // From the last block to the first, so that writing one moves none that is yet to come.
  std::vector<CodeBlock> blocks = all_code_blocks();
  std::erase_if(blocks, [](const CodeBlock& block) { return block.sample.empty(); });
  ASSERT_FALSE(blocks.empty());
  std::for_each(blocks.rbegin(), blocks.rend(),
                [&](const CodeBlock& block) { check_or_write(block); });
}

}  // namespace
}  // namespace stowage::rig
