// The only file that includes cpprestsdk, which is slow to compile.

// Otherwise cpprestsdk defines a macro U, which breaks the headers of fmt.
#define _TURN_OFF_PLATFORM_STRING  // NOLINT(readability-identifier-naming)

#include <cpprest/containerstream.h>
#include <cpprest/http_client.h>
#include <pplx/threadpool.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <mutex>
#include <unordered_set>

#include "adapters/http/server_clock.h"
#include "adapters/http/tcp.h"
#include "adapters/http/tls.h"
#include "adapters/http/transport.h"
#include "adapters/http/url.h"
#include "model/text.h"

namespace stowage {
namespace {

namespace http = web::http;
using Bytes = std::vector<std::uint8_t>;

// A load balancer's dead backend drops packets, so it is better to give up early and try again.
constexpr Duration connect_timeout = 10s;
// A streamed reply may last long, but must begin promptly.
constexpr Duration response_header_timeout = 30s;

constexpr std::string_view connection_lost = "the connection was lost";

// One thread does all the networking of the process. cpprestsdk's timers and cancellation are not
// safe against its own handlers on a second one, and nothing below needs a lock.
boost::asio::io_context& network() {
  static std::once_flag started;
  std::call_once(started, [] { crossplat::threadpool::initialize_with_threads(1); });
  return crossplat::threadpool::shared_instance().service();
}

Url parse_or_throw(const std::string& text, const std::string& what) {
  std::optional<Url> url = parse_url(text);
  if (!url) {
    throw std::runtime_error(what + " is not a URL: fix it in the kubeconfig");
  }
  return *std::move(url);
}

// Built from parts, since cpprestsdk would keep an IPv6 address's brackets and fail to resolve it.
web::uri uri_of(const std::string& scheme, const std::string& host, std::uint16_t port) {
  web::uri_builder uri;
  return uri.set_scheme(scheme).set_host(host).set_port(port).to_uri();
}

std::string_view as_text(const Bytes& bytes) {
  return {static_cast<const char*>(static_cast<const void*>(bytes.data())), bytes.size()};
}

std::optional<WallTime> date_of(const http::http_response& head) {
  const auto date = utility::datetime::from_string(head.headers().date());
  return date.is_initialized() ? parse_time(date.to_string(utility::datetime::ISO_8601))
                               : std::nullopt;
}

// Connections to one address of the server, or of its proxy, as one identity.
struct Pool {
  Shared<ClientCertificate> identity;
  http::client::http_client client;
};

// One request and its reply.
struct Exchange {
  HttpRequest request;
  HttpHandlers handlers;
  HttpResponse response;
  concurrency::streams::container_buffer<Bytes> received;
  pplx::cancellation_token_source cancellation;
  boost::asio::steady_timer deadline{network()};
  std::chrono::steady_clock::time_point begun = std::chrono::steady_clock::now();
  std::optional<TcpEndpoint> peer;  // Where it was sent.
  bool connected = false;
  int uploads = 0;

  // An exchange that could not connect is followed by a second, if there is another address.
  std::string failure;
  std::weak_ptr<Exchange> second;
  std::shared_ptr<Exchange> first;  // Kept alive, because the caller's cancel refers to it.

  [[nodiscard]] Duration time_left() const {
    return request.timeout - std::chrono::floor<Duration>(std::chrono::steady_clock::now() - begun);
  }
};
using ExchangePtr = std::shared_ptr<Exchange>;

// Runs the exchanges of one transport, and chooses their address and connections. After
// construction, only the network thread touches it.
class Connections : public std::enable_shared_from_this<Connections> {
 public:
  explicit Connections(const ClusterAccess& access)
      : server_(parse_or_throw(access.server, "the cluster's server")),
        host_header_(host_and_port(server_.host, std::to_string(server_.port))),
        tls_(std::make_shared<TlsPolicy>(access, server_.host)) {
    if (!access.proxy.empty()) {
      proxy_ = parse_or_throw(access.proxy, "the proxy");
    }
  }

  void start(const ExchangePtr& exchange) {
    open_.insert(exchange);
    set_deadline(exchange, connect_timeout);
    if (peer_) {
      send(exchange);
      return;
    }
    awaiting_peer_.push_back(exchange);
    if (awaiting_peer_.size() == 1) {
      const Url& first_hop = proxy_ ? *proxy_ : server_;
      choose_address(network(), {first_hop.host, first_hop.port, failed_peer_, connect_timeout},
                     std::bind_front(&Connections::on_address, shared_from_this()));
    }
  }

  void cancel_exchange(const ExchangePtr& exchange) {
    if (open_.erase(exchange) > 0) {
      exchange->deadline.cancel();
      exchange->cancellation.cancel();
    } else if (exchange) {
      cancel_exchange(exchange->second.lock());
    }
  }

  void close() {
    while (!open_.empty()) {
      const ExchangePtr exchange = *open_.begin();
      cancel_exchange(exchange);
    }
    pool_.reset();
  }

  [[nodiscard]] const ServerClock& clock() const { return clock_; }  // For any thread.

 private:
  void on_address(const AddressChoice& choice) {
    if (const auto* chosen = std::get_if<TcpEndpoint>(&choice)) {
      tls_->on_connected([peer = *chosen] { keep_alive_connections_to(peer); });
    }
    for (const ExchangePtr& exchange : std::exchange(awaiting_peer_, {})) {
      if (const auto* failure = std::get_if<NoAddress>(&choice)) {
        finish(exchange, describe_failure(*failure));
      } else if (exchange->first && exchange->first->peer == std::get<TcpEndpoint>(choice)) {
        finish(exchange, exchange->first->failure);
      } else if (open_.contains(exchange)) {
        peer_ = std::get<TcpEndpoint>(choice);
        send(exchange);
      }
    }
  }

  void send(const ExchangePtr& exchange) {
    exchange->peer = peer_;
    run_or_fail(exchange, [&] {
      client_for(exchange->request.identity)
          .request(build_request(exchange), exchange->cancellation.get_token())
          .then([self = shared_from_this(), exchange](const pplx::task<http::http_response>& head) {
            self->run_or_fail(exchange, [&] { self->read_body(exchange, head.get()); });
          });
    });
  }

  // A new identity needs new connections. Exchanges on the old ones run to their end.
  http::client::http_client& client_for(const Shared<ClientCertificate>& identity) {
    if (!pool_ || identity != pool_->identity) {
      // cpprestsdk copies the host into a proxy's request as it is, so there it needs brackets.
      const std::string host =
          proxy_ ? host_header_.substr(0, host_header_.rfind(':')) : peer_->address().to_string();
      pool_ = {identity, {uri_of(server_.scheme, host, server_.port), build_config(identity)}};
    }
    return pool_->client;
  }

  [[nodiscard]] http::client::http_client_config build_config(
      const Shared<ClientCertificate>& identity) const {
    http::client::http_client_config config;
    config.set_timeout(24h);  // It only measures idleness; exchanges have deadlines of their own.
    config.set_max_redirects(0);
    config.set_tlsext_sni_enabled(false);  // TlsPolicy names the server.
    config.set_ssl_context_callback([tls = tls_, identity](auto& context) {
      tls->apply(context.native_handle());
      if (identity) {
        present_certificate(context.native_handle(), *identity);
      }
    });
    if (proxy_) {
      web::web_proxy proxy(uri_of(proxy_->scheme, peer_->address().to_string(), proxy_->port));
      if (!proxy_->user.empty()) {
        proxy.set_credentials({proxy_->user, proxy_->password});
      }
      config.set_proxy(proxy);
    }
    return config;
  }

  http::http_request build_request(const ExchangePtr& exchange) {
    HttpRequest& request = exchange->request;
    http::http_request message(request.method);
    message.set_request_uri(server_.path + request.target);
    message.headers().add("Host", host_header_);
    message.headers().add("User-Agent", "stowage");
    message.headers().add("Accept", "application/json");
    for (const auto& [name, value] : request.headers) {
      // cpprestsdk would join the values of one name with commas, which the server doesn't split.
      std::string& line = message.headers()[name];
      line.append(line.empty() ? "" : "\r\n" + name + ": ").append(value);
    }
    const std::size_t body_size = request.body.size();
    if (body_size > 0) {
      // As bytes: given a string, cpprestsdk casts one kind of stream buffer to another.
      message.set_body(Bytes(request.body.begin(), request.body.end()));
      message.headers().set_content_type(request.content_type);
    }
    message.set_response_stream(exchange->received.create_ostream());
    message.set_progress_handler([self = shared_from_this(), exchange, body_size](
                                     http::message_direction::direction way, std::size_t bytes) {
      if (way == http::message_direction::upload) {
        self->on_connected(exchange);
        exchange->uploads += bytes > 0 && bytes == body_size ? 1 : 0;
      } else if (exchange->handlers.on_data) {
        // Progress is reported just before the bytes are stored.
        boost::asio::post(network(), [self, exchange] { self->forward_data(exchange); });
      }
    });
    return message;
  }

  void on_connected(const ExchangePtr& exchange) {
    if (!std::exchange(exchange->connected, true) && open_.contains(exchange)) {
      set_deadline(exchange,
                   exchange->handlers.on_data ? response_header_timeout : longest_duration);
    }
  }

  void read_body(const ExchangePtr& exchange, const http::http_response& head) {
    exchange->response.status = head.status_code();
    // An error may come from a gateway, which has a clock of its own.
    if (const auto date = date_of(head); date && head.status_code() / 100 == 2) {
      clock_.note(*date, exchange->begun, std::chrono::steady_clock::now());
    }
    if (const auto wait = head.headers().find("Retry-After"); wait != head.headers().end()) {
      if (const std::optional<std::int64_t> seconds = parse_integer(wait->second)) {
        exchange->response.retry_after = from_seconds(*seconds);
      }
    }
    if (const auto target = head.headers().find("Location");
        target != head.headers().end() && head.status_code() / 100 == 3) {
      // A sign-in page's query can hold a secret.
      const std::string place = printable(target->second.substr(0, target->second.find('?')));
      throw std::runtime_error("it redirects to " + place +
                               ", and redirects are not followed: check server in the kubeconfig");
    }
    if (exchange->handlers.on_data && open_.contains(exchange)) {
      exchange->begun = std::chrono::steady_clock::now();  // The server's own limit starts now.
      set_deadline(exchange, longest_duration);
      forward_data(exchange);
    }
    head.content_ready().then(
        [self = shared_from_this(), exchange](const pplx::task<http::http_response>& whole) {
          self->run_or_fail(exchange, [&] { whole.wait(); });
          self->finish(exchange, "");
        });
  }

  void forward_data(const ExchangePtr& exchange) {
    Bytes& data = exchange->received.collection();
    if (exchange->handlers.on_data && exchange->response.status == http::status_codes::OK &&
        !data.empty() && open_.contains(exchange)) {
      exchange->handlers.on_data(as_text(data));
      exchange->received.seekpos(0, std::ios::out);
      data.clear();
    }
  }

  // The next step must be over within `most`, and within what is left of the request's timeout.
  void set_deadline(const ExchangePtr& exchange, Duration most) {
    const Duration left = exchange->time_left();
    exchange->deadline.expires_after(std::min(most, left));
    exchange->deadline.async_wait([self = shared_from_this(), exchange,
                                   passed = most < left ? most : exchange->request.timeout](
                                      const boost::system::error_code& cancelled) {
      if (!cancelled) {
        self->fail(exchange, "timed out after " + format_duration(passed));
      }
    });
  }

  void run_or_fail(const ExchangePtr& exchange, const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      fail(exchange, describe_failure(error.what(), *exchange));
    }
  }

  void fail(const ExchangePtr& exchange, const std::string& failure) {
    if (!open_.contains(exchange)) {
      return;
    }
    // What cut off one connection has likely cut off the idle ones, and the name may have moved.
    if (exchange->peer && exchange->peer == peer_) {
      pool_.reset();
      peer_.reset();
    }
    if (exchange->peer && !exchange->connected) {
      failed_peer_ = exchange->peer;
      if (!exchange->first && exchange->time_left() > 0s) {
        retry_on_next_address(exchange, failure);
        return;
      }
    }
    finish(exchange, failure);
    exchange->cancellation.cancel();
  }

  // Nothing was sent, so even a write is safe to send elsewhere.
  void retry_on_next_address(const ExchangePtr& first, const std::string& failure) {
    cancel_exchange(first);
    const auto second = std::make_shared<Exchange>();
    first->second = second;
    second->first = first;
    second->request = first->request;
    second->handlers = first->handlers;
    second->begun = first->begun;
    first->failure = failure;
    start(second);
  }

  [[nodiscard]] std::string describe_failure(NoAddress cause) const {
    if (cause == NoAddress::Unresolved) {
      return proxy_ ? "the proxy's name does not resolve" : "its name does not resolve";
    }
    return proxy_ ? "cannot connect to the proxy" : "cannot connect";
  }

  [[nodiscard]] std::string describe_failure(const std::string& error,
                                             const Exchange& exchange) const {
    const auto says = [&](const char* words) { return error.find(words) != std::string::npos; };
    if (says("handshake")) {
      const std::string verify_error = tls_->verify_error_since(exchange.begun);
      return verify_error.empty() ? "the TLS handshake failed" : verify_error;
    }
    if (says("any resolved") || says("Error resolving")) {
      return describe_failure(NoAddress::Unreachable);
    }
    return says("Failed to read") || says("Failed to write") || says("chunk")
               ? std::string(connection_lost)
               : error;
  }

  void finish(const ExchangePtr& exchange, const std::string& failure) {
    forward_data(exchange);
    if (open_.erase(exchange) == 0) {
      return;
    }
    exchange->deadline.cancel();
    HttpResponse response = exchange->response;
    if (failure.empty()) {
      // A page of a list is megabytes, so the buffer is freed before that is parsed.
      response.body = as_text(std::exchange(exchange->received.collection(), {}));
    } else {
      response.failure = "no answer from the API server at " + host_header_ + ": " + failure;
    }
    response.cut_off = failure == connection_lost;
    response.repeated = exchange->uploads > 1;
    exchange->handlers.on_done(std::move(response));
  }

  Url server_;
  std::string host_header_;
  std::optional<Url> proxy_;
  std::shared_ptr<TlsPolicy> tls_;
  std::optional<TcpEndpoint> peer_;  // The address in use; empty until one is chosen.
  std::optional<TcpEndpoint> failed_peer_;
  std::optional<Pool> pool_;
  ServerClock clock_;
  std::vector<ExchangePtr> awaiting_peer_;
  std::unordered_set<ExchangePtr> open_;
};

// Hands each request from its caller's thread to the network thread.
class CpprestTransport final : public Transport {
 public:
  explicit CpprestTransport(const ClusterAccess& access)
      : connections_(std::make_shared<Connections>(access)) {}

  ~CpprestTransport() override {
    boost::asio::post(network_, [connections = connections_] { connections->close(); });
  }

  Cancel send(HttpRequest request, HttpHandlers handlers) override {
    auto exchange = std::make_shared<Exchange>();
    exchange->request = std::move(request);
    exchange->handlers = std::move(handlers);
    boost::asio::post(network_,
                      [connections = connections_, exchange] { connections->start(exchange); });
    return [connections = std::weak_ptr(connections_), exchange = std::weak_ptr(exchange)] {
      boost::asio::post(network(), [connections, exchange] {
        if (const auto alive = connections.lock()) {
          alive->cancel_exchange(exchange.lock());
        }
      });
    };
  }

  [[nodiscard]] std::optional<WallTime> server_time() const override {
    return connections_->clock().read(std::chrono::steady_clock::now());
  }

 private:
  std::shared_ptr<Connections> connections_;
  boost::asio::io_context& network_ = network();
};

}  // namespace

std::unique_ptr<Transport> open_transport(const ClusterAccess& access) {
  return std::make_unique<CpprestTransport>(access);
}

}  // namespace stowage
