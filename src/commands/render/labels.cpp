#include "commands/render/labels.hpp"

#include "base/util/text.hpp"
#include "commands/check/check.hpp"

namespace gfxstack::render {

Pairs check_labels(const spec::Spec& spec) {
  Pairs pairs;
  pairs.emplace_back(gpu::kGpusLabel, util::join(gpu::target_ids(spec.gpus), ","));
  if (!spec.check.site.empty()) pairs.emplace_back(check::kSiteLabel, spec.check.site);
  if (!spec.check.provided.empty()) pairs.emplace_back(check::kProvidedLabel, util::join(spec.check.provided, ","));
  return pairs;
}

}  // namespace gfxstack::render
