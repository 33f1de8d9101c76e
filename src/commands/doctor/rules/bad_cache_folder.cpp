#include <fmt/core.h>
#include "base/util/cursor.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_caches(const Subject& subject, Findings& findings) {
  std::map<std::string, std::vector<const CacheFolder*>> by_fault;
  for (const CacheFolder& cache : subject.caches) {
    if (!cache.is_writable)
      by_fault["cannot be written"].push_back(&cache);
    else if (!cache.remote_type.empty())
      by_fault["would be on " + cache.remote_type + ", where locks fail or are slow"].push_back(&cache);
  }
  for (const auto& [fault, caches] : by_fault) {
    std::vector<std::string> places;
    std::string command = "export";
    for (const CacheFolder* cache : caches) {
      places.push_back(fmt::format("{} ({})", cache->path, cache->variable));
      command += fmt::format(" {}=\"/tmp/$(id -u)-{}\"", cache->variable, util::lower(cache->library));
    }
    findings.add(Severity::warning, fmt::format("the kernel cache in {} {}", util::join_words(places, "and"), fault),
                 {}, variable_help(subject, command));
  }
}

}  // namespace

extern const Rule bad_cache_folder{
    .id = "bad-cache-folder",
    .summary = "a kernel cache folder is read-only, belongs to another user, or is on a network file system",
    .why = "MIOpen then fails with an SQLite error, and Triton and aiter with a permission error, at the first kernel.",
    .remedy = "point the variables at local storage",
    .bad =
        "gpu gfx942\n"
        "env MIOPEN_USER_DB_PATH=/dev/null/miopen\n",
    .good =
        "gpu gfx942\n"
        "env MIOPEN_USER_DB_PATH=/tmp/miopen\n",
    .check = check_caches,
};

}  // namespace gfxstack::doctor
