#include "commands/lock/access.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/codec/base64.hpp"
#include "base/codec/digest.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::lock {
namespace {

namespace fs = std::filesystem;

constexpr std::array kIndexVariables{"UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"};
constexpr std::array kExtraIndexVariables{"UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL"};
constexpr std::array kFindLinksVariables{"UV_FIND_LINKS", "PIP_FIND_LINKS"};
constexpr std::array kSteeringVariables{
    "UV_DEFAULT_INDEX",  "UV_INDEX_URL",  "UV_INDEX",     "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS",
    "UV_INDEX_STRATEGY", "UV_CONSTRAINT", "UV_OVERRIDE",  "UV_EXCLUDE",         "UV_EXCLUDE_NEWER",
    "UV_PRERELEASE",     "UV_RESOLUTION", "UV_NO_CONFIG", "UV_CONFIG_FILE",     "UV_PYTHON",
    "UV_TORCH_BACKEND",  "UV_NO_BUILD",   "UV_NO_BINARY", "CONDA_CHANNELS",     "MAMBA_CHANNELS",
    "GIT_WORK_TREE",     "GIT_DIR"};
// BuildKit's limit.
constexpr std::uintmax_t kLargestSecret = 500 * util::kKiB;
constexpr std::size_t kShortestBlanked = 6;

std::string expanded(std::string_view text, const std::string& origin) {
  std::string result;
  for (std::size_t start = 0;
       (start = text.find("${")) != std::string::npos && util::contains(text.substr(start), "}");) {
    const std::string name(text.substr(start + 2, text.find('}', start) - start - 2));
    const std::optional<std::string> value = util::environment_variable(name.c_str());
    if (!value)
      throw util::Error("the credentials for " + origin + " need the variable " + name + ", which is not set");
    result += net::percent_decode(text.substr(0, start)) + *value;
    text.remove_prefix(start + name.size() + 3);
  }
  return result + net::percent_decode(text);
}

// Returns the addresses in one of pip's or uv's variables, and moves their logins to `logins`. uv also takes
// NAME=ADDRESS, with the login in UV_INDEX_NAME_USERNAME and UV_INDEX_NAME_PASSWORD.
std::vector<std::string> addresses_in(const char* variable, spec::Logins& logins) try {
  const std::string value = util::environment_variable(variable).value_or("");
  const bool lists_files = std::string_view(variable).ends_with("_FIND_LINKS");
  std::vector<std::string> addresses;
  for (std::string_view word : util::split(value, lists_files ? " \t\n," : " \t\n")) {
    // A folder of this machine is a cache for its own installs, and no build could reach it.
    if (lists_files && spec::origin_of(word).empty()) continue;
    std::string name;
    if (const std::size_t equals = word.find('='); equals < word.find(':')) {
      for (const char c : word.substr(0, equals))
        name += std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c)) : '_';
      word.remove_prefix(equals + 1);
    }
    addresses.push_back(spec::without_login(word, logins));
    const std::string prefix = "UV_INDEX_" + name;
    if (name.empty() || !util::environment_variable((prefix + "_PASSWORD").c_str())) continue;
    const bool has_user = util::environment_variable((prefix + "_USERNAME").c_str()).has_value();
    logins.push_back({spec::origin_of(addresses.back()),
                      (has_user ? "${" + prefix + "_USERNAME}" : "__token__") + ":${" + prefix + "_PASSWORD}"});
  }
  return addresses;
} catch (const util::Error& error) {
  throw error.within(variable);
}

std::vector<Credential> users_own_logins() {
  const util::Path file =
      util::environment_variable("NETRC").value_or(util::environment_variable("HOME").value_or("") + "/.netrc");
  std::error_code ignored;
  const bool is_readable = fs::is_regular_file(file, ignored) && access(file.c_str(), R_OK) == 0;
  return is_readable ? parse_netrc(util::read_file(file)) : std::vector<Credential>();
}

std::optional<util::Path> certificate_bundle() {
  for (const std::string& file :
       {util::environment_variable("SSL_CERT_FILE").value_or(""), std::string("/etc/ssl/certs/ca-certificates.crt"),
        std::string("/etc/pki/tls/certs/ca-bundle.crt")}) {
    if (std::error_code ignored; fs::is_regular_file(file, ignored) && fs::file_size(file, ignored) < kLargestSecret)
      return fs::canonical(file);
  }
  return std::nullopt;
}

// A spec that writes http:// has chosen it.
net::Settings with_plain_http(net::Settings settings) {
  settings.plain_http = true;
  return settings;
}

}  // namespace

Access::Access(const spec::Spec& spec, net::Settings settings) : client_(with_plain_http(std::move(settings))) {
  spec::Logins logins = spec.logins;
  if (spec.python) {
    for (const char* name : kIndexVariables)
      if (index_mirror_.empty()) index_mirror_ = util::join(addresses_in(name, logins), "");
    for (const char* name : kExtraIndexVariables)
      for (const std::string& address : addresses_in(name, logins)) util::add_once(extra_indexes_, address);
    for (const char* name : kFindLinksVariables)
      for (const std::string& address : addresses_in(name, logins)) util::add_once(find_links_, address);
  }
  for (const auto& [origin, user_info, file] : logins) {
    const std::size_t colon = user_info.find(':');
    // A token alone is a user whose password does not matter.
    credentials_.push_back(
        {net::Url::parse(origin).host, expanded(user_info.substr(0, colon), origin),
         colon == std::string::npos ? "x-oauth-basic" : expanded(user_info.substr(colon + 1), origin)});
    if (const Credential& added = credentials_.back(); util::contains(added.user + added.password, "\n"))
      throw util::Error("the credentials for " + origin + " contain a line break");
    util::add_once(origins_, origin);
  }
  util::append(credentials_, users_own_logins());
}

std::vector<std::string> Access::mirrors() const {
  std::vector<std::string> all{index_mirror_, util::environment_variable("CONDA_CHANNEL_ALIAS").value_or("")};
  util::append(all, extra_indexes_);
  util::append(all, find_links_);
  return all;
}

std::string Access::authorization_for(const std::string& host) const {
  const auto found = std::ranges::find(credentials_, host, &Credential::host);
  return found == credentials_.end() ? "" : "Basic " + codec::to_base64(found->user + ":" + found->password);
}

util::Path Access::write_netrc(const std::string& name, const std::vector<Credential>& credentials) const {
  util::write_file(scratch_.path() / name, to_netrc(credentials));
  return scratch_.path() / name;
}

net::Download Access::download(const std::string& address, std::vector<std::string> headers) {
  const net::Url url = net::Url::parse(address);
  return {client_, {.url = url, .headers = std::move(headers), .authorization = authorization_for(url.host)}};
}

std::string Access::sha256_of(const std::string& address, const util::Path& copy) {
  codec::Digester digester;
  std::vector<char> buffer(256 * util::kKiB);
  const util::File saved = copy.empty() ? util::File() : util::File::create(copy);
  const auto take = [&](std::size_t count) {
    digester.update({buffer.data(), count});
    if (!copy.empty()) saved.write({buffer.data(), count});
  };
  try {
    if (address.starts_with("file://")) {
      const util::File file = util::File::open(net::percent_decode(address.substr(7)));
      while (const std::size_t count = file.read(buffer)) take(count);
    } else {
      net::Download resource = download(address);
      while (const std::size_t count = resource.fill(buffer)) take(count);
    }
  } catch (const util::Error& error) {
    throw error.within(address);
  }
  return std::string(codec::digest_hex(digester.finish()));
}

util::Completed Access::run(std::vector<std::string> argv, std::map<std::string, std::string> environment) const {
  std::vector<std::string> unset{"env"};
  for (const char* name : kSteeringVariables) util::append(unset, {"-u", name});
  argv.insert(argv.begin(), unset.begin(), unset.end());
  environment["NETRC"] = write_netrc("all-logins", credentials_);
  environment["GIT_TERMINAL_PROMPT"] = "0";
  // git reads ~/.netrc and no other.
  std::uint64_t count = util::parse_unsigned(util::environment_variable("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  for (const std::string& origin : origins_) {
    environment[fmt::format("GIT_CONFIG_KEY_{}", count)] = "http." + origin + "/.extraHeader";
    environment[fmt::format("GIT_CONFIG_VALUE_{}", count)] =
        "Authorization: " + authorization_for(net::Url::parse(origin).host);
    environment["GIT_CONFIG_COUNT"] = std::to_string(++count);
  }
  util::Completed completed = util::run({.argv = std::move(argv), .environment = std::move(environment)});
  for (const Credential& credential : credentials_)
    if (credential.password.size() >= kShortestBlanked)
      completed.errors = util::replace_all(completed.errors, credential.password, "****");
  return completed;
}

std::map<std::string, util::Path> Access::secrets_for(std::vector<std::string> origins,
                                                      const std::vector<std::string>& variables) const {
  std::map<std::string, util::Path> secrets;
  for (const std::string& name : variables) {
    const std::optional<std::string> value = util::environment_variable(name.c_str());
    if (!value) throw util::Error("a component needs the secret " + name + ", and that variable is not set");
    util::write_file(secrets[name] = scratch_.path() / ("secret-" + name), *value);
  }
  if (const std::optional<util::Path> bundle = certificate_bundle()) secrets["certificates"] = *bundle;

  std::string mirrors;
  std::vector<std::string> plain_hosts;
  for (const std::string& address : this->mirrors())
    if (address.starts_with("http://")) util::add_once(plain_hosts, spec::origin_of(address).substr(7));
  for (const auto& [name, value] :
       {std::pair("PIP_INDEX_URL", index_mirror_),
        {"PIP_EXTRA_INDEX_URL", util::join(extra_indexes_, " ")},
        {"PIP_FIND_LINKS", util::join(find_links_, " ")},
        {"PIP_TRUSTED_HOST", util::join(plain_hosts, " ")},
        {"CONDA_CHANNEL_ALIAS", util::environment_variable("CONDA_CHANNEL_ALIAS").value_or("")}})
    if (!value.empty()) mirrors += fmt::format("export {}={}\n", name, util::shell_quote(value));
  if (!mirrors.empty()) util::write_file(secrets["mirrors"] = scratch_.path() / "mirrors", mirrors);

  for (const std::string& address : this->mirrors()) origins.push_back(spec::origin_of(address));
  std::vector<Credential> needed;
  for (const Credential& each : credentials_) {
    const auto is_reached_by = [&](const std::string& scheme) {
      return std::ranges::any_of(origins, [&](const std::string& origin) {
        return (util::lower(origin) + ":").starts_with(scheme + util::lower(each.host) + ":");
      });
    };
    if (is_reached_by("https://") || is_reached_by("http://")) needed.push_back(each);
    // apt sends credentials over plain HTTP only if the entry says so.
    if (is_reached_by("http://")) needed.push_back({"http://" + each.host, each.user, each.password});
  }
  if (!needed.empty()) secrets["netrc"] = write_netrc("needed-logins", needed);
  return secrets;
}

}  // namespace gfxstack::lock
