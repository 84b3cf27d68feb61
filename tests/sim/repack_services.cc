#include "tests/sim/repack_services.h"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/codec/common.h"
#include "adapters/codec/deployment.h"
#include "model/admission.h"
#include "model/node.h"
#include "tests/sim/builds.h"

namespace stowage::sim {
namespace {

constexpr int services_in_a_namespace = 5;
constexpr std::string_view pin_annotation = "karpenter.sh/do-not-disrupt";

ObjectKey service_key(std::string_view ns, int number) {
  return {std::string(ns), fmt::format("svc{}", number)};
}

std::string select_app(std::string_view app) {
  return fmt::format(R"({{"matchLabels": {{"app": "{}"}}}})", app);
}

std::string required_term(std::string_view kind, std::string_view app, std::string_view topology) {
  return fmt::format(R"("affinity": {{"{}": {{"requiredDuringSchedulingIgnoredDuringExecution":
                        [{{"labelSelector": {}, "topologyKey": "{}"}}]}}}},)",
                     kind, select_app(app), topology);
}

// Members of a pod's spec, each with a comma after it.
std::string members_for(Service::Rule rule, const std::string& app) {
  switch (rule) {
    case Service::Rule::AntiAffinity:
      return required_term("podAntiAffinity", app, host_label);
    case Service::Rule::FollowsLeader:
      return required_term("podAffinity", leader_service, zone_label);
    case Service::Rule::ZoneSpread:
      return fmt::format(R"("topologySpreadConstraints": [{{"maxSkew": 1, "topologyKey": "{}",
                            "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}}],)",
                         zone_label, select_app(app));
    case Service::Rule::FirstZone:
      return fmt::format(R"("nodeSelector": {{"{}": "0"}},)", zone_label);
    case Service::Rule::None:
      break;
  }
  return "";
}

PodTemplate service_template(const std::string& app, const Service& service,
                             std::string members = "") {
  members += members_for(service.rule, app);
  if (service.pin == Service::Pin::LocalData) {
    members += R"("volumes": [{"name": "scratch", "emptyDir": {}}],)";
  }
  const JsonDocument document(fmt::format(
      R"({{"metadata": {{"labels": {{"app": "{}"}}, "annotations": {{"{}": "{}"}}}},
           "spec": {{{} "restartPolicy": "Always", "containers": [{{"name": "main", "image": "{}",
                     "resources": {{"requests": {{"cpu": "{}m"}}}}}}]}}}})",
      app, pin_annotation, service.pin == Service::Pin::Annotation, members, service.image,
      service.cpu));
  return decode_pod_template(document.root());
}

}  // namespace

ServiceUsers::ServiceUsers(Surroundings& around, Amount node_size)
    : world_(around.world), node_size_(node_size) {
  for (const std::string_view ns : namespaces) {
    world_.server.create(
        Namespace{{.name = std::string(ns), .labels = {{std::string(enabled_label), "true"}}}});
    for (int number = 0; number < services_in_a_namespace; ++number) {
      if (const ObjectKey key = service_key(ns, number); world_.dice.chance(0.3)) {
        fewest_replicas_[key] = world_.dice.between(1, 3);
        around.controllers.create_budget(key, fewest_replicas_[key]);
      }
    }
  }
}

void ServiceUsers::move_in() {
  for (const std::string_view ns : namespaces) {
    for (int number = 0; number < services_in_a_namespace; ++number) {
      if (const ObjectKey key = service_key(ns, number); number == 0 || world_.dice.chance(0.6)) {
        apply(key, draw_service(key));
      }
    }
  }
}

void ServiceUsers::act() {
  Dice& dice = world_.dice;
  const std::string ns(dice.one_of(namespaces));
  const std::vector<Shared<Pod>> pods = world_.server.all<Pod>();
  if (dice.chance(0.1)) {
    create_bare_pod({ns, "large"}, node_size_ - dice.one_of<Amount>({0, 400, 800}));
  } else if (dice.chance(0.1) && !pods.empty()) {
    world_.server.remove(any_version_of(*dice.one_of(pods)));
  } else if (dice.chance(0.1)) {
    dice.chance(0.8) ? pin_one<Pod>() : pin_one<Node>();
  } else {
    edit(service_key(ns, dice.between(0, services_in_a_namespace - 1)));
  }
}

template <class T>
void ServiceUsers::pin_one() {
  if (const std::vector<Shared<T>> all = world_.server.all<T>(); !all.empty()) {
    T object = *world_.dice.one_of(all);
    object.meta.annotations.set(pin_annotation, "true");
    pinned_.try_emplace(object.meta.uid, world_.timeline.now());
    world_.server.update(std::move(object));
  }
}

std::optional<WallTime> ServiceUsers::pinned_since(const Pod& pod) const {
  const Shared<Node> node = world_.server.find<Node>({"", pod.node});
  for (const Uid& uid : {pod.meta.uid, node ? node->meta.uid : Uid()}) {
    if (const auto found = pinned_.find(uid); found != pinned_.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

void ServiceUsers::create_bare_pod(const ObjectKey& key, Amount cpu, const std::string& node) {
  const std::string selector =
      node.empty() ? "" : fmt::format(R"("nodeSelector": {{"{}": "{}"}},)", host_label, node);
  const Service like{.cpu = cpu, .image = image_named(Build::Quick, 0)};
  world_.server.write(
      CreatePod{.key = key, .pod_template = service_template("bare", like, selector)}, "");
}

std::int32_t ServiceUsers::draw_replicas(const ObjectKey& key) {
  return world_.dice.between(std::max(fewest_replicas_[key], 1), 4);
}

Service ServiceUsers::draw_service(const ObjectKey& key) {
  using Pin = Service::Pin;
  using Rule = Service::Rule;
  Dice& dice = world_.dice;
  Service service{.stock = dice.chance(0.3),
                  .replicas = draw_replicas(key),
                  .max_surge = dice.one_of({0, 1, 1, 1}),
                  .max_unavailable = dice.one_of({0, 1, 1}),
                  .cpu = dice.one_of<Amount>({200, 400, 400, 700, 1100}),
                  .image = image_named(Build::Quick, ++tags_)};
  service.max_unavailable = service.max_surge == 0 ? 1 : service.max_unavailable;
  if (dice.chance(0.15)) {
    service.pin = dice.one_of(
        {Pin::Annotation, Pin::LocalData, service.stock ? Pin::Annotation : Pin::Recreate});
  }
  if (dice.chance(0.35)) {
    service.rule = dice.one_of({Rule::AntiAffinity, Rule::ZoneSpread, Rule::FirstZone,
                                key.name == leader_service ? Rule::None : Rule::FollowsLeader});
  }
  return service;
}

void ServiceUsers::edit(const ObjectKey& key) {
  Dice& dice = world_.dice;
  if (!services_.contains(key)) {
    return apply(key, draw_service(key));
  }
  Service service = services_.at(key);
  if (dice.chance(0.4)) {
    return remove(key);
  }
  if (dice.chance(0.15)) {
    service.image = image_named(Build::Quick, ++tags_);
  } else {
    service.replicas = draw_replicas(key);
  }
  apply(key, service);
}

void ServiceUsers::apply(const ObjectKey& key, Service service) {
  service.edited = world_.timeline.now();
  services_[key] = service;
  const PodTemplate pod_template = service_template(key.name, service);
  if (service.stock) {
    return apply_stock(key, service, pod_template);
  }
  const std::string strategy =
      service.pin == Service::Pin::Recreate
          ? R"("type": "Recreate")"
          : fmt::format(R"("rollingUpdate": {{"maxSurge": {}, "maxUnavailable": {}}})",
                        service.max_surge, service.max_unavailable);
  const JsonDocument document(fmt::format(
      R"({{"metadata": {{"namespace": "{}", "name": "{}"}},
           "spec": {{"replicas": {}, "selector": {}, "template": {}, "strategy": {{{}}}}}}})",
      key.ns, key.name, service.replicas, select_app(key.name), *pod_template.json, strategy));
  Deployment wanted = decode_deployment(document.root());
  if (const Shared<Deployment> stored = world_.server.find<Deployment>(key)) {
    Deployment next{stored->meta, wanted.spec, stored->status};
    ++next.meta.generation;
    world_.server.update(std::move(next));
  } else {
    world_.server.create(std::move(wanted));
  }
}

// StockWorkloads stores neither these fields nor the template, since only a move reads them.
void ServiceUsers::apply_stock(const ObjectKey& key, const Service& service,
                               const PodTemplate& pod_template) {
  stock_.apply(key, {.pod_template = pod_template,
                     .replicas = service.replicas,
                     .max_surge = service.max_surge,
                     .max_unavailable = service.max_unavailable});
  StockDeployment stored = *world_.server.find<StockDeployment>(key);
  stored.replicas = service.replicas;
  stored.max_unavailable = service.max_unavailable;
  world_.server.update(std::move(stored));
  world_.server.create(
      ReplicaSetTemplate{{key.ns, key.name + '-' + revision_of(pod_template)}, pod_template});
}

void ServiceUsers::remove(const ObjectKey& key) {
  if (services_.extract(key).mapped().stock) {
    stock_.remove(key);
  } else {
    world_.server.remove(any_version_of(*world_.server.find<Deployment>(key)));
  }
}

}  // namespace stowage::sim
