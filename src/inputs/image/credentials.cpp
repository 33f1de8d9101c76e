#include "inputs/image/credentials.hpp"

#include <unistd.h>

#include "base/codec/base64.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::image {
namespace {

using util::environment_variable;
using util::Path;
using util::Value;

// The name under which Docker keeps a login to Docker Hub.
constexpr std::string_view kDockerHubKey = "https://index.docker.io/v1/";

// In Podman's order.
std::vector<Path> credential_files() {
  if (const auto only = environment_variable("REGISTRY_AUTH_FILE")) return {*only};
  const auto home = environment_variable("HOME");
  const auto runtime = environment_variable("XDG_RUNTIME_DIR");
  std::vector<Path> files{runtime ? Path(*runtime) / "containers/auth.json"
                                  : Path("/run/containers") / std::to_string(getuid()) / "auth.json"};
  const auto add = [&](const char* variable, std::string_view in_home, std::string_view name) {
    if (const auto folder = environment_variable(variable); folder || home)
      files.push_back((folder ? Path(*folder) : Path(*home) / in_home) / name);
  };
  add("XDG_CONFIG_HOME", ".config", "containers/auth.json");
  add("DOCKER_CONFIG", ".docker", "config.json");
  return files;
}

// A key is HOST[/NAMESPACE], or in older files a URL, whose path means nothing.
std::string scope_of(std::string_view key) {
  const std::size_t scheme = key.find("://");
  if (scheme != std::string_view::npos) key.remove_prefix(scheme + 3);
  const std::string host = util::lower(key.substr(0, key.find('/')));
  const bool is_hub = host == "index.docker.io" || host == "registry-1.docker.io";
  return (is_hub ? std::string(kDockerHub) : host) +
         std::string(scheme == std::string_view::npos ? key.substr(host.size()) : "");
}

// The member whose key covers the repository most closely.
const Value::Member* closest(const Value& table, const Reference& reference) {
  const std::string name = reference.registry + "/" + reference.repository + "/";
  const Value::Member* best = nullptr;
  for (const Value::Member& member : table.object()) {
    const std::string scope = scope_of(member.first);
    if (name.starts_with(scope + "/") && (best == nullptr || scope.size() > scope_of(best->first).size()))
      best = &member;
  }
  return best;
}

// A parser's message may quote the text, and so a secret.
Value parse_secret(const std::string& text, const std::string& what) try {
  return util::parse_json(text);
} catch (const util::FormatError&) {
  throw util::Error(what + " is not valid JSON");
}

std::optional<Credentials> ask_helper(const std::string& helper, const std::string& server) {
  const std::string program = "docker-credential-" + helper;
  if (util::contains(helper, "/") || !util::find_program(program)) throw util::Error(program + " is not installed");
  const util::Completed answer = util::run({.argv = {program, "get"}, .input = server});
  if (answer.status != 0) {
    if (util::contains(answer.output, "credentials not found")) return std::nullopt;
    throw util::Error(program + " failed: " + util::one_line(answer.output + " " + answer.errors, 300));
  }
  const Value login = parse_secret(answer.output, "the answer of " + program);
  const std::string& secret = login["Secret"].string();
  if (secret.empty()) return std::nullopt;
  if (login["Username"].string() == "<token>") return Credentials{.identity_token = secret, .found_in = program};
  return Credentials{.user = login["Username"].string(), .password = secret, .found_in = program};
}

std::optional<Credentials> stored_login(const Value& entry, const Path& file) {
  Credentials login{entry["username"].string(), entry["password"].string(), entry["identitytoken"].string(), file};
  if (const std::string pair = codec::from_base64(entry["auth"].string()); !pair.empty()) {
    const std::size_t colon = pair.find(':');
    if (colon == std::string::npos) throw util::Error("the login is not USER:PASSWORD");
    login.user = pair.substr(0, colon);
    login.password = pair.substr(colon + 1);
  }
  if (login.password.empty() && login.identity_token.empty()) return std::nullopt;
  return login;
}

std::optional<Credentials> look_in(const Path& file, const Reference& reference) {
  const Value settings = parse_secret(util::read_file(file), "it");
  if (const Value::Member* helper = closest(settings["credHelpers"], reference))
    return ask_helper(helper->second.string(), helper->first);
  const Value::Member* entry = closest(settings["auths"], reference);
  if (auto login = entry != nullptr ? stored_login(entry->second, file) : std::nullopt) return login;
  const std::string& store = settings["credsStore"].string();
  if (store.empty()) return std::nullopt;
  if (entry != nullptr) return ask_helper(store, entry->first);
  return ask_helper(store, reference.registry == kDockerHub ? std::string(kDockerHubKey) : reference.registry);
}

}  // namespace

CredentialSearch find_credentials(const Reference& reference) {
  CredentialSearch search;
  for (const Path& file : credential_files()) {
    std::error_code ignored;
    if (search.found || !std::filesystem::exists(file, ignored)) continue;
    try {
      search.found = look_in(file, reference);
    } catch (const util::Error& error) {
      search.faults.emplace_back(error.within(file.string()).what());
    }
  }
  return search;
}

}  // namespace gfxstack::image
