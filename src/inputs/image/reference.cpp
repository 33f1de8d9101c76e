#include "inputs/image/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/codec/digest.hpp"
#include "base/net/url.hpp"
#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::image {
namespace {

using util::FormatError;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestName = 255;
constexpr std::size_t kLongestTag = 128;
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789";

// Runs of letters and digits, parted by one of: / . _ __ or any number of hyphens.
bool is_repository(std::string_view text) {
  if (text.empty() || text.find_first_of(kLetters) != 0 || text.find_last_of(kLetters) != text.size() - 1) return false;
  return std::ranges::all_of(util::split(text, kLetters), [](std::string_view gap) {
    return gap == "/" || gap == "." || gap == "_" || gap == "__" || gap.find_first_not_of('-') == kNowhere;
  });
}

bool is_tag(std::string_view text) {
  return !text.empty() && text.size() <= kLongestTag && text[0] != '.' && text[0] != '-' &&
         util::lower(text).find_first_not_of(std::string(kLetters) + "_.-") == kNowhere;
}

bool is_registry(std::string_view text) try {
  return net::Url::parse(fmt::format("https://{}/", text)).path == "/" && !util::contains(text, "#") &&
         text[0] != '.' && text[0] != '-';
} catch (const FormatError&) {
  return false;
}

}  // namespace

Reference Reference::parse(std::string_view text) {
  const auto invalid = [](std::string_view what, std::string_view part) {
    return FormatError(fmt::format("'{}' is not a valid {}", part, what),
                       "an image is named [HOST[:PORT]/]name-in-lower-case[:TAG][@sha256:DIGEST]");
  };
  Reference reference{.registry = std::string(kDockerHub)};
  if (const std::size_t at = text.find('@'); at != kNowhere) {
    reference.digest = text.substr(at + 1);
    if (!codec::is_digest(reference.digest)) throw invalid("digest", reference.digest);
    text = text.substr(0, at);
  }
  if (const std::size_t colon = text.rfind(':'); colon != kNowhere && text.find('/', colon) == kNowhere) {
    reference.tag = text.substr(colon + 1);
    if (!is_tag(reference.tag)) throw invalid("tag", reference.tag);
    text = text.substr(0, colon);
  }
  if (reference.tag.empty() && reference.digest.empty()) reference.tag = "latest";

  const std::string_view first = text.substr(0, text.find('/'));
  if (first != text && (first.find_first_of(".:") != kNowhere || first == "localhost")) {
    if (!is_registry(first)) throw invalid("registry", first);
    if (first != "index.docker.io") reference.registry = util::lower(first);
    text.remove_prefix(first.size() + 1);
  }
  const bool official = reference.registry == kDockerHub && !util::contains(text, "/");
  reference.repository = (official ? "library/" : "") + std::string(text);
  if (!is_repository(text) || reference.registry.size() + 1 + reference.repository.size() > kLongestName)
    throw invalid("repository name", text);
  return reference;
}

std::string Reference::text() const {
  return registry + "/" + repository + (tag.empty() ? "" : ":" + tag) + (digest.empty() ? "" : "@" + digest);
}

bool is_image_id(std::string_view name) {
  return codec::is_digest(name) || codec::is_digest("sha256:" + std::string(name));
}

bool looks_like_path(std::string_view name) try {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {".a",    ".bz2",      ".co",  ".conda", ".deb", ".gz",  ".hipfb", ".hsaco", ".img",
       ".json", ".kpack",    ".o",   ".oci",   ".out", ".rpm", ".sif",   ".simg",  ".so",
       ".sqsh", ".squashfs", ".tar", ".tgz",   ".whl", ".xz",  ".zip",   ".zst"});
  if (is_image_id(name)) return false;
  const auto ends_name = [&](std::string_view ending) { return name.ends_with(ending); };
  if (std::ranges::any_of(kEndings, ends_name) || util::contains(util::base_name(name), ".so.")) return true;
  Reference::parse(name);
  return false;
} catch (const FormatError&) {
  return true;
}

}  // namespace gfxstack::image
