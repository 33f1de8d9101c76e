#pragma once

#include <optional>
#include <string>

#include "base/util/file.hpp"

namespace gfxstack::engine {

// A place in a registry. No part holds a comma, which would start another of BuildKit's attributes.
struct RegistryName {
  std::string repository;    // HOST/NAME
  std::string tag;           // may be empty
  bool is_insecure = false;  // TLS is not required

  std::string text() const { return repository + ":" + (tag.empty() ? "latest" : tag); }
  // With the word in its tag.
  RegistryName joined_by(const std::string& word) const;
};

// What a build uses beyond this machine.
struct Remotes {
  std::string builder;  // of buildx
  std::optional<RegistryName> cache_from;
  std::optional<RegistryName> cache_to;
  std::optional<RegistryName> push_to;
  util::Path certificate_folder;
  bool plain_http = false;
  // Keeps apart the caches of builds that share cache_to. Only BuildKit's would replace each other.
  std::string cache_word;

  bool needs_buildx() const { return !builder.empty() || has_cache(); }
  bool has_cache() const { return cache_from || cache_to; }
  bool has_insecure_cache() const {
    return (cache_from && cache_from->is_insecure) || (cache_to && cache_to->is_insecure);
  }
  bool has_own_tls_settings() const { return plain_http || !certificate_folder.empty(); }
  // For one of several builds, which `word` tells from the others.
  void join_by(const std::string& word);
};

}  // namespace gfxstack::engine
