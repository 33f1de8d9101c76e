#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "commands/check/service.hpp"
#include "domain/gpu/target.hpp"
#include "domain/report/check_report.hpp"
#include "domain/report/ignore.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::check {
struct Request;
}
namespace gfxstack::inventory {
class Inventory;
}

namespace gfxstack::doctor {

using Variables = std::map<std::string, std::string>;

// What starting an image depends on.
struct ImageFacts {
  std::string name;
  Variables variables;
  std::string user;
  std::string id;                                  // the digest of its configuration; empty if it has none
  std::string site;                                // that its label suggests
  std::string rocm;                                // its version, if that is known
  std::string starter;                             // of `init`, if one makes such an image
  std::set<std::string> libraries;                 // by stem
  std::map<std::string, std::string> providers;    // of RDMA, by name: the package that brought each
  std::set<std::string> caching_libraries;         // of data/libraries.toml
  std::map<std::string, check::Service> coverage;  // by target id
  std::vector<report::Finding> findings;           // of `check`, but for those that `coverage` sums up

  // For a target that was not asked about, the verdict is unknown.
  check::Service coverage_of(const gpu::Target& target) const;
  // The name under which to judge a GPU that an override may have renamed. Another generation's code does not count.
  const gpu::Target& judged_as(const gpu::Target& own, const gpu::Target& reported) const;
  // False if its run time is known to be older than HSA_OVERRIDE_GFX_VERSION_N.
  bool reads_numbered_overrides = true;
};

// An image whose files have been read. Its variables bear on the host's GPUs, and those on the verdicts.
class ScannedImage {
 public:
  // The request must outlive it. An error that one of `ignores` covers makes no verdict `broken`.
  ScannedImage(const check::Request& request, std::vector<report::Ignore> ignores);
  ~ScannedImage();
  ScannedImage(const ScannedImage&) = delete;
  ScannedImage& operator=(const ScannedImage&) = delete;

  const image::Config& config() const;
  const Variables& variables() const;
  const std::string& user() const;
  // Judges it for targets as the GPUs will report them. Masks and overrides are left to the rules about the host.
  ImageFacts judge(const std::vector<gpu::Target>& targets) const;
  // Returns the errors that make `check` call one of the GPUs `broken`, with the image's masks and overrides in force.
  std::vector<report::Finding> errors_that_break(const std::vector<gpu::Gpu>& gpus) const;

 private:
  const check::Request& request_;
  std::vector<report::Ignore> ignores_;
  std::unique_ptr<inventory::Inventory> inventory_;
};

}  // namespace gfxstack::doctor
