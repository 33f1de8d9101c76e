#pragma once

#include <string>
#include <vector>

#include "domain/gpu/table.hpp"
#include "domain/report/ignore.hpp"
#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

// The [check] table and the key `site`. docs/reports.md explains them.
struct CheckSettings {
  std::string site;
  std::vector<std::string> provided;  // none holds a comma, or anything that a Containerfile would expand
  std::vector<std::string> require;
  std::vector<std::string> forbid;
  std::vector<report::Ignore> ignores;

  bool empty() const {
    return site.empty() && provided.empty() && require.empty() && forbid.empty() && ignores.empty();
  }
};

CheckSettings read_check_settings(const Field& root, const gpu::Table& table);

}  // namespace gfxstack::spec
