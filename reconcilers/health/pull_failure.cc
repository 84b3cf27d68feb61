#include "reconcilers/health/pull_failure.h"

#include <cctype>
#include <string>
#include <vector>

#include "model/text.h"
#include "reconcilers/health/text_matching.h"

// Each fragment that is looked for has a space in it or before it, so no image's name can match.
namespace stowage {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// The kubelet tries each credential, and joins the errors as "[first, second]". An error has commas
// of its own, so a new one is known by how it begins.
std::vector<std::string_view> attempts_in(std::string_view text) {
  const Words beginnings{"rpc error:",        "failed to pull and unpack",
                         "failed to resolve", "initializing source",
                         "reading manifest",  "error reading manifest",
                         "copying system",    "unable to pull image",
                         "pull qps exceeded", "error response from daemon",
                         "context canceled"};
  std::vector<std::string_view> attempts;
  std::size_t start = 0;
  for (std::size_t comma = text.find(", "); comma != nowhere; comma = text.find(", ", comma + 1)) {
    const std::string_view rest = text.substr(comma + 2);
    if (std::any_of(beginnings.begin(), beginnings.end(),
                    [&](std::string_view words) { return rest.starts_with(words); })) {
      attempts.push_back(text.substr(start, comma - start));
      start = comma + 2;
    }
  }
  attempts.push_back(text.substr(start));
  return attempts;
}

// An outage outweighs a denial in the same text, because a rate limit also tells its caller to log
// in.
bool is_outage(std::string_view attempt) {
  return mentions(attempt,
                  {"too many requests", " toomanyrequests", "rate exceeded", "quota exceeded",
                   "rate limit", "dial tcp", "i/o timeout", "no such host",
                   " x509:", "connection reset", "connection refused", "handshake timeout",
                   "deadline exceeded", "unexpected eof", "internal server error", "bad gateway",
                   "service unavailable", "gateway time", "no space left"});
}

// A pull that got past the manifest shows that the registry has the tag and allows the pull.
bool is_past_manifest(std::string_view attempt) {
  return mentions(attempt, {"failed to copy", "failed to extract", "failed to prepare",
                            "reading blob", "writing blob", "fetching blob", "parsing image config",
                            "error pulling image config"});
}

// containerd says "IMAGE: not found" for a missing tag, and ends many other errors with the same
// two words.
bool says_image_not_found(std::string_view attempt) {
  const std::size_t end = attempt.find(": not found");
  const std::size_t space = end == nowhere ? nowhere : attempt.rfind(' ', end);
  if (space == nowhere || space == 0) {
    return false;
  }
  const std::string_view image = attempt.substr(space + 1, end - space - 1);
  return (attempt[space - 1] == ':' || attempt[space - 1] == '=') && image.find(':') != nowhere &&
         !image.starts_with("sha256:") && !image.starts_with('"');
}

// Some registries answer with one word.
bool ends_with_denial(std::string_view answer) {
  answer = answer.substr(0, answer.find_last_not_of("] \n") + 1);
  return answer.ends_with(": denied") || answer.ends_with(": unauthorized");
}

PullFault classify_answer(std::string_view answer) {
  if (says_image_not_found(answer) ||
      mentions(answer, {"manifest unknown", "name unknown", "was deleted or has expired"}) ||
      (mentions(answer, {"reading manifest", "manifest for "}) &&
       mentions(answer, {"not found", "statuscode: 404"}))) {
    return PullFault::NotFound;
  }
  const bool denied =
      mentions(answer, {"401 unauthorized", "403 forbidden", "403 (forbidden)", "statuscode: 401",
                        "statuscode: 403", " unauthorized: ", ": denied: ", "access denied",
                        "access to the resource is denied", "authentication required",
                        "invalid username/password", "no basic auth credentials",
                        "source image rejected", "with pull policy of never"}) ||
      ends_with_denial(answer) || answer.starts_with("errimageneverpull") ||
      answer.starts_with("signaturevalidationfailed");
  return denied ? PullFault::Denied : PullFault::Other;
}

// CRI-O quotes its mirrors' answers, each in brackets, before the registry's. It tries the image as
// an artifact after.
PullFault classify_attempt(std::string_view attempt) {
  if (is_outage(attempt) || is_past_manifest(attempt)) {
    return PullFault::Other;
  }
  attempt = attempt.substr(0, attempt.find("; artifact err:"));
  const std::size_t start = attempt.find("(mirrors also failed:");
  const std::size_t end = start == nowhere ? nowhere : attempt.find("]): ", start);
  if (end == nowhere) {
    return classify_answer(attempt);
  }
  const std::string_view mirrors = attempt.substr(start, end - start);
  for (const std::string_view mirror : split(mirrors, '\n')) {
    if (classify_answer(mirror) == PullFault::Other) {
      return PullFault::Other;
    }
  }
  return classify_answer(attempt.substr(end));
}

}  // namespace

PullFault classify_pull_failure(std::string_view cause) {
  std::string text(cause);
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  if (text.starts_with("invalidimagename")) {
    return PullFault::InvalidName;
  }
  // One credential that works is enough, so the attempt that came furthest decides. One that ended
  // for another cause might have succeeded.
  PullFault fault = PullFault::Denied;
  for (const std::string_view attempt : attempts_in(text)) {
    const PullFault own = classify_attempt(attempt);
    if (own == PullFault::Other) {
      return own;
    }
    fault = own == PullFault::NotFound ? own : fault;
  }
  return fault;
}

bool is_for_another_platform(std::string_view cause) {
  return mentions(cause,
                  {"no match for platform", "no image found in ", "no matching manifest for "});
}

Stage stage_for(PullFault fault) {
  return fault == PullFault::InvalidName || fault == PullFault::NotFound ? Stage::BadImage
                                                                         : Stage::PullError;
}

}  // namespace stowage
