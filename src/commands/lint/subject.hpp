#pragma once

#include "commands/lint/builds.hpp"
#include "domain/catalogue/build_variables.hpp"
#include "domain/catalogue/python_stacks.hpp"
#include "domain/catalogue/releases.hpp"
#include "domain/catalogue/secrets.hpp"
#include "domain/catalogue/torch_indexes.hpp"
#include "domain/gpu/table.hpp"
#include "domain/python/torch_family.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::lint {

// The files of data/ that linting needs.
struct Knowledge {
  explicit Knowledge(const data::DataFiles& data);

  gpu::Table gpus;
  catalogue::RecipeFacts facts;
  catalogue::PythonStacks stacks;
  std::vector<catalogue::BuildVariable> build_variables;
  std::vector<catalogue::Release> releases;
  std::vector<catalogue::TorchIndex> torch_indexes;
  catalogue::Secrets secrets;
  python::TorchFamily torch_family;
};

// All that a rule may look at: one stage, from its first base image on.
struct Subject {
  using Where = Span;

  // `lines` are those of the recipe as findings may quote it.
  Subject(const dockerfile::Recipe& whole, const dockerfile::Lines& lines, const dockerfile::Trace& followed,
          const Knowledge& known);

  void locate(report::Finding& finding, Span span) const;

  const dockerfile::Recipe& recipe;
  const dockerfile::Trace& trace;
  const Knowledge& knowledge;
  const catalogue::RecipeFacts::Base& base;
  std::string base_name;  // without its registry
  std::vector<PythonCall> python;
  std::vector<SystemCall> system;
  Files files;
  std::vector<Compilation> builds;
  bool is_for_rocm;
  std::vector<gpu::Gpu> gpus;                  // that the image must serve, if they are known
  std::vector<gpu::Target> targets_of_recipe;  // for which any stage compiles

  bool is_history() const { return recipe.kind == dockerfile::Recipe::Kind::history; }
  // "6.4" if the base's tag names a release of ROCm.
  std::string rocm_of_base() const;
  // Returns the version of torch that the base's tag names, which is empty if it names none.
  util::Version torch_of_base() const;
  // "line 12", or in a history "step 12".
  std::string place_of(Span span) const;
  std::string_view text_of(Span span) const;

 private:
  const dockerfile::Lines& lines_;
};

}  // namespace gfxstack::lint
