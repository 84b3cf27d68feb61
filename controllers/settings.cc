#include "controllers/settings.h"

#include "model/text.h"

namespace stowage {
namespace {

// Names the holder that published the settings. A release that publishes none can take the Lease
// over, and then leaves the last holder's annotations in place.
constexpr std::string_view publisher_annotation = "stowage.dev/settings-of";

std::string flag_text(const std::string& value) { return value; }
std::string flag_text(const std::vector<std::string>& values) { return joined(values, ","); }
std::string flag_text(std::size_t value) { return std::to_string(value); }
std::string flag_text(bool value) { return value ? "true" : "false"; }
std::string flag_text(Strategy value) { return std::string(name_of(value)); }
std::string flag_text(RepackMode value) { return std::string(name_of(value)); }
std::string flag_text(Duration value) { return format_duration(value); }

bool read_flag(std::string_view text, std::string& value) {
  value = text;
  return true;
}

bool read_flag(std::string_view text, std::vector<std::string>& values) {
  const std::vector<std::string_view> parts = split(text, ',');
  values = {parts.begin(), parts.end()};
  return true;
}

bool read_flag(std::string_view text, std::size_t& value) {
  const std::int64_t number = parse_integer(text).value_or(0);
  value = static_cast<std::size_t>(number);
  return number > 0;
}

bool read_flag(std::string_view text, bool& value) {
  value = text == "true";
  return value || text == "false";
}

bool read_flag(std::string_view text, Duration& value) {
  const std::optional<Duration> parsed = parse_duration(text);
  value = parsed.value_or(0s);
  return parsed.has_value();
}

bool read_flag(std::string_view text, Strategy& value) {
  value = parse_strategy(text).value_or(Strategy::Pack);
  return true;
}

bool read_flag(std::string_view text, RepackMode& value) {
  value = parse_repack_mode(text).value_or(RepackMode::Off);
  return true;
}

// The flags that bear on where pods go and how they are judged.
void for_each_published(auto& settings, const auto& visit) {
  visit("stowage.dev/namespace", settings.scope.only);
  visit("stowage.dev/exclude-namespace", settings.scope.excluded);
  visit("stowage.dev/healthy-deadline", settings.health.healthy_deadline);
  visit("stowage.dev/image-pull-deadline", settings.health.image_pull_deadline);
  visit("stowage.dev/image-error-grace", settings.health.image_error_grace);
  visit("stowage.dev/fault-threshold", settings.faults.threshold);
  visit("stowage.dev/fault-workloads", settings.faults.workloads);
  visit("stowage.dev/fault-window", settings.faults.window);
  visit("stowage.dev/placement-strategy", settings.placement_strategy);
  visit("stowage.dev/bind-volumes", settings.bind_volumes);
  visit("stowage.dev/scheduler-name", settings.scheduler_names);
  visit("stowage.dev/webhook", settings.serves_webhook);
  visit("stowage.dev/repack", settings.repack);
  visit("stowage.dev/repack-delay", settings.repack_delay);
}

}  // namespace

void publish(const Settings& settings, Lease& lease) {
  lease.meta.annotations.set(publisher_annotation, lease.holder);
  for_each_published(settings, [&](std::string_view name, const auto& value) {
    lease.meta.annotations.set(name, flag_text(value));
  });
}

std::optional<Settings> published_on(const Lease& lease) {
  const Labels& annotations = lease.meta.annotations;
  bool whole = !lease.holder.empty() && annotations.get(publisher_annotation) == lease.holder;
  Settings settings;
  for_each_published(settings, [&](std::string_view name, auto& value) {
    const std::optional<std::string_view> text = annotations.get(name);
    whole = whole && (!text || read_flag(*text, value));
  });
  return whole ? std::optional(settings) : std::nullopt;
}

}  // namespace stowage
