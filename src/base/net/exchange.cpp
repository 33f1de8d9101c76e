#include "base/net/exchange.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/net/certificates.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"

namespace gfxstack::net {
namespace {

using Cause = ConnectionError::Cause;
using Clock = std::chrono::steady_clock;
// A multi handle runs a transfer in steps, and owns the connections that can be used again.
using Multi = std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)>;

constexpr std::size_t kMostHeaderBytes = 256 * util::kKiB;
constexpr long kReceiveBuffer = 256 * util::kKiB;
// Bytes per second. A registry may verify and move all that it was sent before it answers.
constexpr std::int64_t kSlowestStoring = 10'000'000;
constexpr int kPollMilliseconds = 100;

ConnectionError failure_of(CURLcode code, const Url& url, std::string_view detail) {
  const std::string message = url.origin() + ": " + std::string(detail.empty() ? curl_easy_strerror(code) : detail);
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
      return {Cause::unreachable, message, "check the name, and https_proxy if this network needs a proxy"};
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
      return {Cause::certificate, message, "put the server's CA certificate, as NAME.crt, in --cert-dir"};
    case CURLE_SSL_CONNECT_ERROR:
      return {Cause::handshake, message, "a server that has no TLS needs --plain-http"};
    default:
      return {Cause::broken, message};
  }
}

}  // namespace

struct Client::Pool {
  std::mutex mutex;
  std::vector<Multi> idle;
  std::atomic<bool> answered{false};

  Multi take() {
    static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (kStarted != CURLE_OK) throw util::Error("libcurl cannot start");
    const std::scoped_lock lock(mutex);
    if (idle.empty()) return {curl_multi_init(), curl_multi_cleanup};
    Multi multi = std::move(idle.back());
    idle.pop_back();
    return multi;
  }

  void give_back(Multi multi) {
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(multi));
  }
};

class Client::Exchange final : public Response {
 public:
  Exchange(Client& client, Url url) : client_(client), url_(std::move(url)), multi_(client.pool_->take()) {
    if (!multi_ || !easy_) throw std::bad_alloc();
  }

  ~Exchange() override {
    curl_multi_remove_handle(multi_.get(), easy_.get());
    easy_.reset();
    client_.pool_->give_back(std::move(multi_));
  }

  void start(const std::vector<std::string>& headers, const std::optional<std::string>& form) {
    for (const std::string& header : headers) {
      if (header.find_first_of("\r\n") != std::string::npos) throw util::Error("a header would hold a line break");
      sent_headers_.reset(curl_slist_append(sent_headers_.release(), header.c_str()));
    }
    set(CURLOPT_URL, url_.text().c_str());
    set(CURLOPT_HTTPHEADER, sent_headers_.get());
    set(CURLOPT_USERAGENT, fmt::format("gfxstack/{}", util::program_version()).c_str());
    if (form) set(CURLOPT_COPYPOSTFIELDS, form->c_str());
    // With a connection for each transfer, TCP itself holds back a sender whose reader is busy.
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_BUFFERSIZE, kReceiveBuffer);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, this);
    choose_proxy();
    if (url_.secure) choose_certificates();
    curl_multi_add_handle(multi_.get(), easy_.get());
    run_until([&] { return has_headers_; });
    if (!has_headers_) throw ConnectionError(Cause::broken, url_.origin() + ": its answer is cut short");
    client_.pool_->answered = true;
  }

  void carry(const Sending& sending) {
    if (sending.method == "HEAD") return set(CURLOPT_NOBODY, 1L);
    sent_body_ = sending.body;
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_CUSTOMREQUEST, sending.method.c_str());
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(sending.size));
    set(CURLOPT_UPLOAD_BUFFERSIZE, kReceiveBuffer);
    set(CURLOPT_READFUNCTION, on_wanted_bytes);
    set(CURLOPT_READDATA, this);
  }

  long status() const override { return get<long>(CURLINFO_RESPONSE_CODE); }
  std::string header(const std::string& name) const override {
    return headers_.contains(name) ? headers_.at(name) : "";
  }
  std::chrono::seconds retry_after() const override {
    return std::chrono::seconds(std::max<curl_off_t>(get<curl_off_t>(CURLINFO_RETRY_AFTER), 0));
  }

  std::string redirect() const override {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> target(curl_url(), curl_url_cleanup);
    std::string location = header("location");
    // Rewriting an absolute address could break its signature.
    if (location.starts_with("https://") || location.starts_with("http://")) return location;
    char* text = nullptr;
    if (curl_url_set(target.get(), CURLUPART_URL, url_.text().c_str(), 0) != CURLUE_OK ||
        curl_url_set(target.get(), CURLUPART_URL, location.c_str(), 0) != CURLUE_OK ||
        curl_url_get(target.get(), CURLUPART_URL, &text, 0) != CURLUE_OK)
      return location;
    return std::unique_ptr<char, void (*)(void*)>(text, curl_free).get();
  }

  std::size_t fill(std::span<char> buffer) override {
    if (handed_over_ == body_.size()) {
      body_.clear();
      handed_over_ = 0;
      run_until([&] { return !body_.empty(); });
    }
    const std::size_t count = body_.copy(buffer.data(), buffer.size(), handed_over_);
    handed_over_ += count;
    return count;
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK)
      throw util::Error(
          fmt::format("libcurl refuses option {}: {}", static_cast<int>(option), curl_easy_strerror(code)));
  }

  template <class T>
  T get(CURLINFO what) const {
    T value{};
    curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }

  // libcurl reads the variables itself. It differs from the container engines in these two points.
  void choose_proxy() {
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    const auto upper_case = util::environment_variable("HTTP_PROXY");
    if (url_.is_loopback()) {
      set(CURLOPT_PROXY, "");
    } else if (!url_.secure && upper_case && !util::environment_variable("http_proxy")) {
      set(CURLOPT_PROXY, upper_case->c_str());
    }
  }

  void choose_certificates() {
    const util::Path system = system_authorities(get<char*>(CURLINFO_CAINFO));
    set(CURLOPT_CAINFO, system.empty() ? nullptr : system.c_str());
    set(CURLOPT_PROXY_CAINFO, system.empty() ? nullptr : system.c_str());
    if (const auto folder = util::environment_variable("SSL_CERT_DIR")) set(CURLOPT_CAPATH, folder->c_str());
    Certificates own = read_certificates(client_.settings_.certificate_folders);
    if (!own.client_certificate.empty()) {
      set(CURLOPT_SSLCERT, own.client_certificate.c_str());
      set(CURLOPT_SSLKEY, own.client_key.c_str());
    }
    if (own.authorities.empty()) return;
    // These would take the place of the system's, which a redirect to public storage still needs.
    if (std::filesystem::exists(system)) own.authorities += util::read_file(system);
    curl_blob blob{own.authorities.data(), own.authorities.size(), CURL_BLOB_COPY};
    set(CURLOPT_CAINFO_BLOB, &blob);
  }

  // Only time spent waiting here counts as silence, so a slow reader never looks like a stall.
  template <class Condition>
  void run_until(Condition is_met) {
    quiet_since_ = Clock::now();
    while (!is_met() && !result_) {
      util::throw_if_interrupted();
      int count = 0;
      if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) throw util::Error("libcurl failed");
      if (const CURLMsg* ended = curl_multi_info_read(multi_.get(), &count)) result_ = ended->data.result;
      if (body_failure_) std::rethrow_exception(body_failure_);
      if (is_met() || result_) break;
      if (Clock::now() >
          quiet_since_ + client_.settings_.patience + sent_bytes_ / kSlowestStoring * std::chrono::seconds(1))
        throw ConnectionError(
            Cause::broken, fmt::format("{} sent nothing for {} s", url_.origin(), client_.settings_.patience.count()));
      curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
    if (!is_met() && *result_ != CURLE_OK) throw failure_of(*result_, url_, detail_.data());
  }

  static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    Exchange& exchange = *static_cast<Exchange*>(self);
    exchange.header_bytes_ += count;
    if (exchange.header_bytes_ > kMostHeaderBytes) return 0;
    const std::string_view line = util::trim({bytes, count});
    if (line.empty()) {
      exchange.has_headers_ = exchange.status() >= 200;
      if (!exchange.has_headers_) exchange.headers_.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      std::string& value = exchange.headers_[util::lower(line.substr(0, colon))];
      value.append(value.empty() ? "" : ", ").append(util::trim(line.substr(colon + 1)));
    }
    return count;
  }

  static std::size_t on_wanted_bytes(char* bytes, std::size_t /*one*/, std::size_t room, void* self) {
    Exchange& exchange = *static_cast<Exchange*>(self);
    try {
      const std::size_t count = exchange.sent_body_ == nullptr ? 0 : exchange.sent_body_->fill({bytes, room});
      exchange.sent_bytes_ += static_cast<std::int64_t>(count);
      exchange.quiet_since_ = Clock::now();
      return count;
    } catch (...) {
      exchange.body_failure_ = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
  }

  static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    static_cast<Exchange*>(self)->body_.append(bytes, count);
    return count;
  }

  Client& client_;
  Url url_;
  Multi multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> sent_headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::map<std::string, std::string> headers_;
  std::size_t header_bytes_ = 0;
  bool has_headers_ = false;
  std::string body_;
  std::size_t handed_over_ = 0;
  std::optional<CURLcode> result_;
  Clock::time_point quiet_since_;
  util::Producer* sent_body_ = nullptr;
  std::int64_t sent_bytes_ = 0;
  std::exception_ptr body_failure_;  // it cannot be thrown through C
};

Client::Client(Settings settings) : settings_(std::move(settings)), pool_(std::make_unique<Pool>()) {}
Client::~Client() = default;

bool Client::was_answered() const { return pool_->answered; }

std::unique_ptr<Client::Exchange> Client::prepare(const Url& url) {
  if (!url.secure && !url.is_loopback() && !settings_.plain_http)
    throw util::Error(url.origin() + " is not encrypted", "allow that with --plain-http");
  return std::make_unique<Exchange>(*this, url);
}

std::unique_ptr<Response> Client::send(const Url& url, const std::vector<std::string>& headers,
                                       const std::optional<std::string>& form) {
  auto exchange = prepare(url);
  exchange->start(headers, form);
  return exchange;
}

std::unique_ptr<Response> Client::send(const Url& url, const std::vector<std::string>& headers,
                                       const Sending& sending) {
  auto exchange = prepare(url);
  exchange->carry(sending);
  exchange->start(headers, std::nullopt);
  return exchange;
}

}  // namespace gfxstack::net
