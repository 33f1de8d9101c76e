#pragma once

#include <set>
#include <string>
#include <vector>

#include "commands/check/subject.hpp"

namespace gfxstack::slim {

// Which code and data the chosen GPUs could load. Whatever is not known to be another GPU's is wanted.
class Wanted {
 public:
  enum class Related { unwanted, wanted };  // the code of processors that an override could name

  explicit Wanted(const check::Subject& subject);
  // By the GPUs' names alone.
  Wanted(const gpu::Table& table, const std::vector<gpu::Gpu>& gpus, Related related);

  // For the targets of one bundle, which to keep.
  std::vector<bool> choose(const std::vector<std::string>& targets) const;
  // Whether the text names GPUs, and only others.
  bool names_only_others(std::string_view text) const;

  std::vector<std::string> processors() const { return {processors_.begin(), processors_.end()}; }

  bool wants_some_of(const binary::GpuCode& code) const;
  // The stored bytes of the entries that choose() leaves out.
  std::uint64_t unwanted_bytes(const binary::GpuCode& code) const;

 private:
  void add(const gpu::Processor* processor, Related related);
  bool is_other(const std::string& mention) const;

  const gpu::Table& table_;
  std::vector<gpu::Device> devices_;
  std::set<std::string> processors_;
  bool forces_spirv_ = false;
};

std::vector<std::string> targets_in(const binary::Bundle& bundle);

}  // namespace gfxstack::slim
