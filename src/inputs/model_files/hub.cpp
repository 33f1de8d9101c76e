#include "inputs/model_files/hub.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/net/remote_file.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::model_files {
namespace {

using util::environment_variable;

constexpr std::uint64_t kLongestListing = 32 * util::kMiB;

bool is_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !text.empty() && text.front() != '.' && std::ranges::all_of(text, is_plain);
}

bool are_words(std::string_view path, std::size_t most) {
  const std::vector<std::string_view> parts = util::split(path, "/");
  return !parts.empty() && parts.size() <= most && util::join(parts, "/") == path &&
         std::ranges::all_of(parts, is_word);
}

// Without any home there is neither a token nor a cache, unless the variable names one.
util::Path place_of(const char* variable, std::string_view in_home) try {
  if (const std::optional<std::string> path = environment_variable(variable)) return *path;
  const std::optional<std::string> home = environment_variable("HF_HOME");
  return (home ? util::Path(*home) : util::cache_folder("huggingface")) / in_home;
} catch (const util::Error&) {
  return "/dev/null";
}

std::string trimmed_text(const util::Path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) ? std::string(util::trim(util::read_file(file))) : "";
}

std::string token() {
  std::optional<std::string> given = environment_variable("HF_TOKEN");
  if (!given) given = trimmed_text(place_of("HF_TOKEN_PATH", "token"));
  std::string word(util::trim(*given));
  if (std::ranges::any_of(word, [](unsigned char c) { return std::isgraph(c) == 0; }))
    throw util::Error("the Hugging Face token holds a blank or a control character");
  return word;
}

class HubFiles final : public Files {
 public:
  HubFiles(HubName name, net::Client& client)
      : name_(std::move(name)),
        client_(client),
        endpoint_(environment_variable("HF_ENDPOINT").value_or("https://huggingface.co")),
        token_(token()) {
    while (endpoint_.ends_with('/')) endpoint_.pop_back();
  }

  util::SourcePtr open(const std::string& name) const override {
    const std::string path = fmt::format("{}/resolve/{}/{}", name_.repository, net::percent_encode(name_.revision),
                                         util::replace_all(net::percent_encode(name), "%2F", "/"));
    return ask(path, [&](net::Request request) { return net::remote_file(client_, std::move(request)); });
  }

  std::vector<std::string> gguf_names() const override {
    const std::string listing =
        ask(fmt::format("api/models/{}/revision/{}", name_.repository, net::percent_encode(name_.revision)),
            [&](net::Request request) { return net::Download(client_, std::move(request)).read_all(kLongestListing); });
    if (listing.empty()) throw util::Error(fmt::format("there is no such file, and {} has no such model", endpoint_));
    const util::Value document = util::parse_json(listing);
    std::vector<std::string> names;
    for (const util::Value& file : document["siblings"].array())
      if (file["rfilename"].string().ends_with(".gguf")) names.push_back(file["rfilename"].string());
    return names;
  }

 private:
  // The result is empty if the hub has nothing at that path.
  template <class Fetch>
  std::invoke_result_t<Fetch, net::Request> ask(const std::string& path, Fetch fetch) const {
    net::Request request{.authorization = token_.empty() ? "" : "Bearer " + token_};
    try {
      request.url = net::Url::parse(endpoint_ + "/" + path);
    } catch (const util::Error& error) {
      throw error.within("HF_ENDPOINT");
    }
    try {
      return fetch(std::move(request));
    } catch (const net::StatusError& error) {
      if (error.status() == 404) return {};
      if (error.status() != 401 && error.status() != 403) throw;
      throw util::Error(
          fmt::format("{} refuses access: the model is gated or private, or there is none of that name", endpoint_),
          token_.empty() ? "accept its terms on its page, and set HF_TOKEN"
                         : "accept its terms on its page, and see that HF_TOKEN may read it");
    } catch (const util::Error& error) {
      if (client_.was_answered()) throw;
      throw HubUnreachable(fmt::format("there is no such file, and the hub cannot be reached: {}", error.what()),
                           "with no network, name a folder that holds the model's config.json");
    }
  }

  HubName name_;
  net::Client& client_;
  std::string endpoint_;
  std::string token_;
};

}  // namespace

std::optional<HubName> HubName::parse(std::string_view text) {
  HubName name;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    name.file = text.substr(colon + 1);
    text = text.substr(0, colon);
    if (!are_words(name.file, 4)) return std::nullopt;
  }
  const std::size_t at = text.find('@');
  if (at != std::string_view::npos) name.revision = text.substr(at + 1);
  name.repository = text.substr(0, at);
  return are_words(name.repository, 2) && are_words(name.revision, 4) ? std::optional(name) : std::nullopt;
}

bool hub_is_switched_off() {
  const std::string value = util::lower(environment_variable("HF_HUB_OFFLINE").value_or(""));
  return value == "1" || value == "true" || value == "yes" || value == "on";
}

std::optional<util::Path> cached_snapshot(const HubName& name) {
  const util::Path folder =
      place_of("HF_HUB_CACHE", "hub") / ("models--" + util::replace_all(name.repository, "/", "--"));
  const std::string commit = trimmed_text(folder / "refs" / name.revision);
  const util::Path snapshot = folder / "snapshots" / (is_word(commit) ? commit : name.revision);
  std::error_code ignored;
  return std::filesystem::is_directory(snapshot, ignored) ? std::optional(snapshot) : std::nullopt;
}

std::unique_ptr<Files> hub_files(const HubName& name, net::Client& client) {
  return std::make_unique<HubFiles>(name, client);
}

}  // namespace gfxstack::model_files
