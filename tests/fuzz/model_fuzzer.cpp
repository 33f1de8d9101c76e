// The same bytes as each of a model's files, through the readers and every kind of estimate.

#include <cstdlib>

#include "base/util/text.hpp"
#include "commands/fit/answer.hpp"
#include "inputs/model_files/hub.hpp"

namespace {

using namespace gfxstack;

class OneFile final : public model_files::Files {
 public:
  OneFile(std::string name, std::string_view bytes) : name_(std::move(name)), bytes_(bytes) {}
  util::SourcePtr open(const std::string& name) const override {
    return name == name_ ? util::source_of(bytes_) : nullptr;
  }
  std::vector<std::string> gguf_names() const override { return {}; }

 private:
  std::string name_;
  std::string_view bytes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const model_files::Knowledge kKnowledge{data::DataFiles()};
  static const fit::Facts kFacts = fit::load_facts(data::DataFiles());
  static const fit::Machine kMachine{
      .allowed = {{.devices = {{.bytes = 8e9, .total_bytes = 8e9}, {.bytes = 16e9, .total_bytes = 16e9}}}}};
  const std::string_view bytes(data, size);
  model_files::HubName::parse(bytes);
  for (const char* name : {"config.json", "a.gguf", "a.safetensors", "model.safetensors.index.json"}) {
    try {
      const model_files::Model model = read_model(OneFile(name, bytes), name, kKnowledge);
      fit::Job job{.mode = static_cast<fit::Mode>(size % 4), .engine = static_cast<fit::Engine>(size % 3)};
      job.engine_is_named = !job.trains() && !model.is_gguf;
      const fit::Answer answer = fit::answer(name, model, job, kMachine, kFacts);
      if (util::contains(to_text(answer, {}), "\x1b") || to_value(answer)["total_bytes"].integer() < 0) std::abort();
    } catch (const util::Error&) {  // NOLINT(bugprone-empty-catch): most bytes are no model
    }
  }
  return 0;
}
