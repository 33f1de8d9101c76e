#pragma once

// What happens to an image once an engine has built it, from a spec or from a Dockerfile. It is checked, slimmed if
// that was asked for, and tested. Only then is it named, saved or pushed.

#include "base/util/output_file.hpp"
#include "commands/build/request.hpp"
#include "commands/build/saved_image.hpp"
#include "commands/lock/base_image.hpp"

namespace gfxstack::build {

// The engine and the folders of one build. Making it throws if the image could not be named or saved later.
struct Workplace {
  explicit Workplace(const BuildRequest& request);

  std::string name;
  engine::Engine engine;
  util::Path home;
  util::ScratchFolder work;
  SavedImage saved;
};

// Returns the settings of a base image, and pulls it if need be. It returns nothing for an empty name, and for an image
// that cannot be had, of which the build itself will then complain. `digest` is empty if no lock pins the base.
std::optional<image::Config> config_of_base(const std::string& image, const std::string& digest,
                                            const lock::BaseImages& bases, const engine::Engine& engine);

class Gate {
 public:
  // Opens the build's log. The request and the workplace must outlive the gate.
  Gate(const BuildRequest& request, Workplace& place, std::optional<image::Config> base_config);

  const BuildLog& log() const { return log_; }
  // Says what is about to be built.
  void announce(bool has_health_check) const;

  // Checks the image, and applies the ignores and the baseline.
  BuildOutcome review(const std::string& id);
  // Goes on from the outcome of review(), until the image is published or refused.
  BuildOutcome finish(std::string id, BuildOutcome outcome);

  check::Request what_was_checked() const { return check_of(location_, request_); }
  test::Request stand_in_request(const std::string& id) const;

  std::vector<report::Finding> earlier_findings;  // that every review adds to the report, and reviews too
  std::vector<report::Finding> findings_of_lint;  // that were reviewed already, and that finish() adds to the report
  engine::Sandbox sandbox = engine::Sandbox::standard;  // that the engine turned out to need

 private:
  std::string publish(const std::string& id, const BuildOutcome& outcome) const;

  const BuildRequest& request_;
  Workplace& place_;
  std::optional<image::Config> base_config_;
  BuildLog log_;
  std::string location_;  // where `check` last read the image
};

}  // namespace gfxstack::build
