#include "tests/rig/real_node/registry.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>

#include "tests/rig/http.h"

namespace stowage::rig {
namespace {

constexpr int registry_port = 5000;
constexpr int throttled_port = 5001;

void pump(int from, int to, bool throttled) {
  std::array<char, Throttle::bytes_per_second / 10> bytes{};
  ssize_t count = 0;
  while ((count = read(from, bytes.data(), bytes.size())) > 0) {
    const auto size = static_cast<std::size_t>(count);
    if (throttled) {
      std::this_thread::sleep_for(1'000'000us * size / Throttle::bytes_per_second);
    }
    if (write(to, bytes.data(), size) != count) {
      break;
    }
  }
  shutdown(to, SHUT_RDWR);
}

std::string incompressible(std::size_t size) {
  std::mt19937 random(std::random_device{}());
  std::string bytes(size, '\0');
  std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<char>(random()); });
  return bytes;
}

void upload(const std::string& source, const std::string& name) {
  // As root, skopeo keeps a cache under /var/lib.
  output_of({"unshare", "--mount", "sh", "-c", R"(mount -n -t tmpfs tmpfs /var/lib && exec "$@")",
             "upload", "skopeo", "--insecure-policy", "--tmpdir", scratch_folder("skopeo"), "copy",
             "--dest-tls-verify=false", source, "docker://" + Registry::image(name)});
}

}  // namespace

Throttle::Throttle(int port, int target_port) {
  acceptor_.emplace(port, [this, target_port](int client) {
    const int server = connect_to(target_port);
    links_.push_back({client, server, std::thread(pump, client, server, false),
                      std::thread(pump, server, client, true)});
  });
}

Throttle::~Throttle() {
  acceptor_.reset();
  for (Link& link : links_) {
    shutdown(link.client, SHUT_RDWR);
    shutdown(link.server, SHUT_RDWR);
    link.up.join();
    link.down.join();
    close(link.client);
    close(link.server);
  }
}

Registry::Registry() : folder_(scratch_folder("registry")), layout_(folder_ + "/layout") {
  write_file(folder_ + "/config.yaml", fmt::format(R"(version: 0.1
log: {{level: error, accesslog: {{disabled: true}}}}
storage: {{filesystem: {{rootdirectory: {}/storage}}}}
http: {{addr: "127.0.0.1:{}"}}
)",
                                                   folder_, registry_port));
  build_base_image();
  start();
  push("pause:1");
}

void Registry::build_base_image() const {
  output_of({"sh", "-euc", R"sh(
    mkdir -p "$1/root/bin"
    cp "$(command -v busybox)" "$1/root/bin/"
    for tool in cat echo false httpd sh sleep test touch true wget; do
      ln -s busybox "$1/root/bin/$tool"
    done
    chmod -R a+rX "$1/root"
    umoci init --layout "$2"
    umoci new --image "$2:base"
    umoci insert --image "$2:base" "$1/root" /
    umoci config --image "$2:base" --config.env PATH=/bin --config.cmd sh --config.cmd -c \
      --config.cmd 'trap "exit 0" TERM; sleep 1000000 & wait'
  )sh",
             "build", folder_, layout_});
}

std::string Registry::image(const std::string& name) {
  return fmt::format("127.0.0.1:{}/{}", registry_port, name);
}

std::string Registry::slow_image(const std::string& name) {
  return fmt::format("127.0.0.1:{}/{}", throttled_port, name);
}

std::string Registry::push(const std::string& name, Duration pull_time) {
  if (pull_time == 0s) {
    upload("oci:" + layout_ + ":base", name);
    return image(name);
  }
  const std::size_t size =
      Throttle::bytes_per_second * static_cast<std::size_t>(pull_time / 1ms) / 1000;
  output_of({"umoci", "insert", "--image", layout_ + ":base", "--tag", "padded",
             scratch_file("padding", incompressible(size)), "/padding"});
  upload("oci:" + layout_ + ":padded", name);
  return slow_image(name);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs this one running.
std::string Registry::push_oci_archive(const std::string& name, const std::string& archive) {
  upload("oci-archive:" + archive, name);
  return image(name);
}

void Registry::remove(const std::string& name) const {
  const std::size_t colon = name.find(':');
  output_of({"rm", "-r",
             fmt::format("{}/storage/docker/registry/v2/repositories/{}/_manifests/tags/{}",
                         folder_, name.substr(0, colon), name.substr(colon + 1))});
}

void Registry::require_login() {
  const std::string users = scratch_file(
      "htpasswd", "shop:$2b$04$abcdefghijklmnopqrstuu5cldSTjqTa.nw4QeJC5.F6G/ueChgIa\n");
  const std::string config = folder_ + "/config.yaml";
  write_file(config, read_file(config) +
                         fmt::format("auth: {{htpasswd: {{realm: rig, path: {}}}}}\n", users));
  stop();
  start();
}

void Registry::stop() {
  throttle_.reset();
  server_.reset();
}

void Registry::start() {
  server_ =
      std::make_unique<Process>(Command{{"docker-registry", "serve", folder_ + "/config.yaml"}});
  if (!eventually([] { return probe({registry_port}, "/v2/").status != 0; })) {
    throw std::runtime_error("the registry did not start:\n" + server_->err());
  }
  throttle_.emplace(throttled_port, registry_port);
}

}  // namespace stowage::rig
