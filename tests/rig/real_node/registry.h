#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "tests/rig/process.h"
#include "tests/rig/socket.h"

namespace stowage::rig {

// Passes connections on to another port, and limits the rate of what comes back on each.
class Throttle {
 public:
  static constexpr std::size_t bytes_per_second = 100'000;

  Throttle(int port, int target_port);
  Throttle(const Throttle&) = delete;
  Throttle& operator=(const Throttle&) = delete;
  ~Throttle();

 private:
  struct Link {
    int client;
    int server;
    std::thread up;
    std::thread down;
  };
  std::list<Link> links_;
  std::optional<Acceptor> acceptor_;
};

// A local image registry. It has fixed ports, so it needs a network namespace of the rig's own.
class Registry {
 public:
  Registry();

  // What a pod calls the image `name`, such as "web:1", whether or not it has been pushed.
  [[nodiscard]] static std::string image(const std::string& name);
  [[nodiscard]] static std::string slow_image(const std::string& name);  // Through the throttle.

  // Pushes busybox, with a command that runs until SIGTERM, and gives what a pod calls it. With a
  // `pull_time`, it gets a layer of its own that takes at least so long through the throttle.
  std::string push(const std::string& name, Duration pull_time = 0s);
  std::string push_oci_archive(const std::string& name, const std::string& archive);

  void remove(const std::string& name) const;  // Only the tag, as a pruning does.

  // From now on it serves only the user "shop", with the password "open". Push all images first.
  void require_login();

  void stop();  // Connections are then refused. Images are kept.
  void start();

 private:
  void build_base_image() const;

  std::string folder_;
  std::string layout_;
  std::unique_ptr<Process> server_;
  std::optional<Throttle> throttle_;
};

}  // namespace stowage::rig
