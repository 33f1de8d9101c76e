#pragma once

// `render` turns a spec and its pins into a Plan: the stages of a Containerfile as typed instructions, and the files
// that they read. Each NAME_stages.cpp adds its stages through a PlanWriter, containerfile.hpp prints them, and
// context.hpp writes the Plan into a folder. A spec gets only the stages that it needs. These are the main ones:
//
//   base -- repositories -+- runtime -+- image -- test
//                         |           `- python-tools -- python-torch, python-packages, python-sources
//                         `- toolchain -- builder -- build-NAME, one per component
//
// A stage that is not the image's ancestor leaves what the image takes from it in /out/files.

#include <optional>
#include <string>
#include <vector>

#include "commands/lock/lock_file.hpp"
#include "commands/render/containerfile.hpp"
#include "commands/render/debian_base.hpp"
#include "commands/render/instructions.hpp"
#include "domain/data/data_files.hpp"
#include "inputs/image/artifact.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::render {

inline constexpr const char* kImageStage = "image";
inline constexpr const char* kTestStage = "test";
inline constexpr const char* kSpecLabel = "gfxstack.spec";
// `build` puts this on the stages that the engine keeps as untagged images, so that `clean` can find them.
inline constexpr const char* kStageLabel = "gfxstack.stage";

// A file or folder that the Containerfile copies.
struct Source {
  std::string user;    // "the component saxpy"
  util::Path on_disk;  // empty for a program that is not installed
  util::Path in_context;
  bool must_be_folder = false;
  bool is_private = false;           // it is only mounted, and is left out of any folder that is copied
  std::vector<util::Path> left_out;  // the files of a folder that an ignore file excludes, and its secrets
};

struct ComponentStages {
  std::string name;
  std::string build;
  std::string files;
};

// One command of image.test, which has a stage of its own so that a failure says which it was.
struct Test {
  std::string stage;
  std::string command;
};

// Who will build the Containerfile.
struct Builder {
  AptSettings apt;
  bool checks_components = false;  // as `build` does, and so needs a stage with each one's files alone
  bool can_mount = true;
  ScriptPlace scripts = ScriptPlace::in_context;
  std::string_view guard_program;
  std::optional<image::Config> base_config;  // of base.image, if it could be read
};

struct Plan {
  std::string header;
  std::vector<Stage> stages;                // the base first
  std::vector<ComponentStages> components;  // in the order of building, if the builder checks them
  std::vector<Test> tests;
  std::vector<Source> sources;
  std::vector<util::Path> left_out;                         // of every folder
  std::vector<std::pair<util::Path, std::string>> written;  // further files of the context, with their text
  std::vector<util::Path> programs;                         // those of them that must be executable
  std::optional<DebianBase> debian_base;
  std::string repositories;  // the text of the spec's repository files
  std::vector<std::string> warnings;
  Printer printer;

  bool has_stage(std::string_view name) const;
  bool has_mounts() const;

  // Returns the servers, as in "https://host:8443", that its commands and repository files name.
  Words origins() const;

  std::string containerfile() const;
};

// The variables that its components get as secrets.
std::vector<std::string> secrets_of(const spec::Spec& spec);

// Reads nothing but `data`, the spec's repository files, the folders that it copies and, for a builder that checks
// components, their private files.
Plan make_plan(const spec::Spec& spec, const lock::Pinned& pinned, const data::DataFiles& data, const Builder& builder);

}  // namespace gfxstack::render
