#include "check/manual.hpp"

#include "check/rule.hpp"
#include "report/baseline.hpp"
#include "report/ignore.hpp"

namespace gfxstack::check {

report::Manual manual() {
  report::Manual entries;
  for (const Rule* rule : all_rules())
    entries.push_back({rule->id, rule->summary, rule->why, rule->remedy, rule->bad, rule->good});
  entries.push_back(report::kLostCoverage);
  entries.push_back(report::kUnusedIgnore);
  return entries;
}

}  // namespace gfxstack::check
