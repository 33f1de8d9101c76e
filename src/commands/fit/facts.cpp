#include "commands/fit/facts.hpp"

#include "base/util/cursor.hpp"
#include "inputs/model_files/settings.hpp"

namespace gfxstack::fit {

Facts load_facts(const data::DataFiles& data) {
  return data.load("inference-engines.toml", [](const util::Value& document) {
    const auto mib = [&](std::string_view path) { return model_files::value_at(document, path).real() * util::kMiB; };
    const auto count = [](const util::Value& table, std::string_view key) {
      return model_files::Settings({&table}).required({key}, model_files::kLongestContext);
    };
    const util::Value& vllm = document["vllm"];
    Facts facts{.hip_bytes = mib("hip.mib"),
                .inference_bytes = mib("pytorch.inference_mib"),
                .training_bytes = mib("pytorch.training_mib"),
                .memory_share = vllm["memory_share"].real(),
                .block_tokens = count(vllm, "block_tokens"),
                .graph_bytes = mib("vllm.graphs_mib"),
                .collective_bytes = mib("vllm.collectives_mib"),
                .llama_cpp_gpus = count(document["llama_cpp"], "most_gpus"),
                .llama_cpp_sequences = count(document["llama_cpp"], "most_sequences")};
    for (const util::Value& row : vllm["batched_tokens"].array())
      facts.batched_tokens.push_back({row["gib"].real() * util::kGiB, count(row, "tokens")});
    for (const util::Value& row : document["llama_cpp"]["expands"].array())
      facts.expansions.push_back({row["gpus"].strings(), row["types"].strings()});
    return facts;
  });
}

}  // namespace gfxstack::fit
