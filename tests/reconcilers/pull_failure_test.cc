#include "reconcilers/health/pull_failure.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace stowage {
namespace {

using enum PullFault;
using Texts = std::vector<std::pair<std::string, PullFault>>;

void expect_read_rightly(const Texts& texts) {
  for (const auto& [text, fault] : texts) {
    for (const std::string prefix : {"Failed to pull image \"r.io/app:2\": ", "ErrImagePull: "}) {
      EXPECT_EQ(name_of(classify_pull_failure(prefix + text)), name_of(fault)) << text;
    }
  }
}

std::string pulling(const std::string& cause) {
  return "failed to pull and unpack image \"r.io/app:2\": " + cause;
}
std::string resolving(const std::string& cause) {
  return pulling("failed to resolve reference \"r.io/app:2\": " + cause);
}
std::string status_of_head(const std::string& status) {
  return resolving("unexpected status from HEAD request to https://r.io/v2/app/manifests/2: " +
                   status);
}
std::string no_tag() {
  return "rpc error: code = NotFound desc = " + resolving("r.io/app:2: not found");
}
std::string anonymous_try() {
  return resolving(
      "failed to authorize: failed to fetch anonymous token: unexpected status from GET request to "
      "https://r.io/oauth2/token?scope=repository%3Aapp%3Apull&service=r.io: 401 Unauthorized");
}
std::string reading_manifest(const std::string& cause) {
  return "initializing source docker://r.io/app:2: reading manifest 2 in r.io/app: " + cause;
}

TEST(PullFailure, OfContainerd) {
  const std::string not_found = "rpc error: code = NotFound desc = ";
  expect_read_rightly({
      {no_tag(), NotFound},
      {resolving("r.io/app@sha256:1a: not found"), NotFound},
      {anonymous_try(), Denied},
      {status_of_head("403 Forbidden"), Denied},
      {resolving("pull access denied, repository does not exist or may require authorization: "
                 "server message: insufficient_scope: authorization failed"),
       Denied},
      {resolving("authorization failed: no basic auth credentials"), Denied},
      {status_of_head("429 Too Many Requests"), Other},
      {status_of_head("503 Service Unavailable"), Other},
      {resolving("failed to authorize: failed to fetch oauth token: dial tcp: i/o timeout"), Other},
      {resolving("failed to do request: Head \"https://r.io/v2/app/manifests/2\": Forbidden"),
       Other},
      {not_found + pulling("failed to prepare extraction snapshot \"extract-1 sha256:1\": parent "
                           "snapshot sha256:2 does not exist: not found"),
       Other},
      {not_found + pulling("failed to extract layer sha256:1: content digest sha256:2: not found"),
       Other},
      {not_found + pulling("failed to copy: httpReadSeeker: failed open: could not fetch content "
                           "descriptor sha256:1 (application/json) from remote: not found"),
       Other},
      {not_found + pulling("no match for platform in manifest: not found"), Other},
      {not_found + pulling("lease \"1-a\": not found"), Other},
      {not_found + pulling("blob sha256:1 expected at /var/lib/x: blob not found: not found"),
       Other},
      {pulling("failed to copy: httpReadSeeker: failed open: unexpected status code "
               "https://cdn.r.io/blob: 403 Forbidden"),
       Other},
      {pulling("mkdir /var/lib/containerd/ingest: permission denied: unknown"), Other},
      {"pull QPS exceeded", Other},
  });
}

TEST(PullFailure, OfCriO) {
  const std::string mirror =
      "initializing source docker://r.io/app:2: (Mirrors also failed: [m.io/app:2: ";
  expect_read_rightly({
      {reading_manifest("manifest unknown"), NotFound},
      {reading_manifest("manifest unknown: Requested image not found"), NotFound},
      {reading_manifest("name unknown: The repository with name 'app' does not exist"), NotFound},
      {reading_manifest("unknown: Tag 2 was deleted or has expired. To pull, revive it"), NotFound},
      {reading_manifest("unknown: artifact app:2 not found"), NotFound},
      {reading_manifest("denied: Permission \"artifacts.download\" denied on resource"), Denied},
      {reading_manifest("denied: Your authorization token has expired."), Denied},
      {reading_manifest("unauthorized: access to the requested resource is not authorized"),
       Denied},
      {reading_manifest("requested access to the resource is denied"), Denied},
      {"initializing source docker://r.io/app:2: unable to retrieve auth token: invalid "
       "username/password: unauthorized",
       Denied},
      {reading_manifest("toomanyrequests: You have reached your unauthenticated pull limit"),
       Other},
      {reading_manifest("denied: Quota exceeded for quota metric 'Requests'"), Other},
      {reading_manifest("received unexpected HTTP status: 502 Bad Gateway"), Other},
      {"copying system image from manifest list: reading blob sha256:1: fetching blob: "
       "unauthorized: authentication required",
       Other},
      {mirror + "reading manifest 2 in m.io/app: manifest unknown]): r.io/app:2: reading manifest "
                "2 in r.io/app: unauthorized: authentication required",
       Denied},
      {mirror + "pinging container registry m.io: dial tcp: i/o timeout]): r.io/app:2: reading "
                "manifest 2 in r.io/app: manifest unknown",
       Other},
      {mirror + "pinging container registry m.io: Get \"https://m.io/v2/\": EOF]): r.io/app:2: "
                "reading manifest 2 in r.io/app: unauthorized: authentication required",
       Other},
      {mirror + "reading manifest 2 in m.io/app: manifest unknown]\n[n.io/app:2: request canceled "
                "(Client.Timeout exceeded while awaiting headers)]): r.io/app:2: reading manifest "
                "2 in r.io/app: manifest unknown",
       Other},
      {reading_manifest("denied"), Denied},
      {"[" + reading_manifest("denied") + ", " + reading_manifest("unauthorized") + "]", Denied},
      {"unable to pull image or OCI artifact: pull image err: " +
           reading_manifest("denied: no access") + "; artifact err: get manifest: manifest unknown",
       Denied},
  });
}

TEST(PullFailure, OfSeveralCredentialsIsThatOfTheOneThatCameFurthest) {
  const auto both = [](const std::string& first, const std::string& second) {
    return "[" + first + ", " + second + "]";
  };
  expect_read_rightly({
      {both(status_of_head("429 Too Many Requests"), anonymous_try()), Other},
      {both(no_tag(), anonymous_try()), NotFound},
      {both(anonymous_try(), no_tag()), NotFound},
      {both(status_of_head("403 Forbidden"), anonymous_try()), Denied},
      {both(pulling("something never seen before"), anonymous_try()), Other},
      {both(no_tag(), status_of_head("500 Internal Server Error")), Other},
      {both(reading_manifest("name unknown"), reading_manifest("denied: no access")), NotFound},
  });
}

TEST(PullFailure, IsNotReadFromTheNameOfTheImage) {
  for (const std::string name :
       {"r.io/unauthorized:1", "r.io/denied:429", "r.io/toomanyrequests:1"}) {
    const std::string start = "failed to pull and unpack image \"" + name + "\": ";
    expect_read_rightly({{start + name + ": not found", NotFound}, {start + "no reason", Other}});
  }
}

}  // namespace
}  // namespace stowage
