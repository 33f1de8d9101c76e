#pragma once

// Runs the commands of image.warm on a stand-in for each GPU. They write their caches into a folder of this machine,
// and all else that they write is lost with their containers. The compiled code in that folder becomes one more stage.

#include <optional>

#include "commands/check/subject.hpp"
#include "commands/render/instructions.hpp"
#include "commands/test/request.hpp"
#include "domain/report/check_report.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::build {

// Puts the kept files into `context`, and returns the stage that adds them to the image. It returns nothing if no file
// was kept. A command that fails adds its findings to the report. `work` is a private folder.
std::optional<render::Stage> warm_up(const spec::Spec& spec, test::Request request, const check::Request& what,
                                     const util::Path& work, const util::Path& context, report::CheckReport& report);

}  // namespace gfxstack::build
