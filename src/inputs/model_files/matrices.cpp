#include "inputs/model_files/matrices.hpp"

#include "base/util/lists.hpp"

namespace gfxstack::model_files {
namespace {

class MatrixList {
 public:
  explicit MatrixList(const Shape& shape) : shape_(shape), hidden_(shape.hidden) {}

  std::vector<Matrix> of(const Layer& layer) && {
    if (layer.attention) add_attention(*layer.attention);
    if (layer.recurrence) add_recurrence(*layer.recurrence);
    if (layer.width > 0) add_feed_forward(Part::dense, hidden_, layer.width);
    if (layer.has_experts) add_experts();
    if (shape_.layer_input_size > 0) add_router("layer_input", hidden_, 2 * shape_.layer_input_size);
    return std::move(matrices_);
  }

 private:
  using Roles = std::vector<std::string>;

  Matrix& add(Part part, Roles roles, Count inputs, Count outputs, Spread spread = Spread::divided) {
    const bool has_bias = util::has(shape_.biases, part == Part::expert ? "expert" : roles.front());
    const Count copies = part == Part::expert ? shape_.experts.count : 1;
    matrices_.push_back({part, std::move(roles), inputs, outputs, spread, has_bias, copies});
    return matrices_.back();
  }

  void add_router(const char* role, Count inputs, Count outputs) {
    add(Part::router, {role}, inputs, outputs, Spread::copied);
  }

  void add_plain_inputs(const Attention& attention) {
    const Count queries = attention.heads * attention.key_size;
    const Count keys = attention.kv_heads * attention.key_size;
    const Count values = attention.kv_heads * attention.value_size;
    if (shape_.fused_qkv) {
      add(Part::attention, {"q", "k", "v"}, hidden_, queries + keys + values);
      return;
    }
    add(Part::attention, {"q"}, hidden_, queries);
    if (attention.shares_cache) return;
    add(Part::attention, {"k"}, hidden_, keys, Spread::by_kv_head);
    if (!attention.values_from_keys) add(Part::attention, {"v"}, hidden_, values, Spread::by_kv_head);
  }

  void add_low_rank_inputs(const Attention& attention) {
    const Count rank = attention.query_rank;
    if (rank > 0) add(Part::attention, {"q"}, hidden_, rank, Spread::copied);
    add(Part::attention, {"q"}, rank > 0 ? rank : hidden_, attention.heads * attention.key_size).has_bias = false;
    if (attention.form == Attention::Form::compressed) {
      add(Part::attention, {"k", "v"}, hidden_, attention.key_size, Spread::copied);
      return;
    }
    add(Part::attention, {"k", "v"}, hidden_, attention.latent_rank + attention.rotary_size, Spread::copied);
    const Count each_head = attention.key_size - attention.rotary_size + attention.value_size;
    add(Part::attention, {"k", "v"}, attention.latent_rank, attention.heads * each_head).has_bias = false;
  }

  void add_indexer(const Attention& attention) {
    const Indexer& indexer = attention.indexer;
    const bool is_plain = attention.form == Attention::Form::plain;
    add(Part::attention, {"index"}, is_plain ? hidden_ : attention.query_rank, indexer.heads * indexer.size,
        Spread::copied);
    if (attention.compression == 0) add(Part::attention, {"index"}, hidden_, indexer.size, Spread::copied);
    if (!is_plain) add_router("index_weights", hidden_, indexer.heads);
  }

  void add_attention(const Attention& attention) {
    if (attention.form == Attention::Form::plain) add_plain_inputs(attention);
    if (attention.form != Attention::Form::plain) add_low_rank_inputs(attention);
    if (attention.indexer.size > 0) add_indexer(attention);
    if (attention.compression > 0)
      add_router("compressor", hidden_,
                 2 * attention.compressor_overlap() * (attention.key_size + attention.indexer.size));
    const Count output = attention.heads * attention.value_size;
    // Where the gate is as wide as the queries, transformers makes both with q_proj.
    if (attention.gate == OutputGate::whole) add(Part::attention, {"q"}, hidden_, output);
    if (attention.gate == OutputGate::head) add(Part::attention, {"g"}, hidden_, attention.heads);
    const Count grouped = attention.output_groups * attention.output_rank;
    if (grouped > 0) add(Part::attention, {"o"}, output / attention.output_groups, grouped);
    add(Part::attention, {"o"}, grouped > 0 ? grouped : output, hidden_);
  }

  void add_recurrence(const Recurrence& recurrence) {
    const Count inner = recurrence.inner_size();
    const auto add_low_rank = [&] {
      add(Part::recurrence, {"low_rank"}, hidden_, recurrence.head_size, Spread::copied);
      add(Part::recurrence, {"low_rank"}, recurrence.head_size, inner);
    };
    const bool is_mamba = recurrence.form == Recurrence::Form::mamba2;
    add(Part::recurrence, {"in"}, hidden_, recurrence.channels() + (is_mamba ? inner + recurrence.heads : 0));
    add(Part::recurrence, {"out"}, inner, hidden_);
    if (is_mamba) return;
    const bool is_kimi = recurrence.form == Recurrence::Form::kimi_delta;
    add(Part::recurrence, {"rates"}, hidden_, (is_kimi ? 1 : 2) * recurrence.heads);
    if (is_kimi) add_low_rank();
    if (is_kimi && !recurrence.full_rank_gate) add_low_rank();
    if (!is_kimi || recurrence.full_rank_gate) add(Part::recurrence, {"z"}, hidden_, inner);
  }

  void add_feed_forward(Part part, Count size, Count width) {
    add(part, {"down"}, width, size);
    if (shape_.gated && shape_.fused_gate_up) {
      add(part, {"gate", "up"}, size, 2 * width);
      return;
    }
    if (shape_.gated) add(part, {"gate"}, size, width);
    add(part, {"up"}, size, width);
  }

  void add_experts() {
    const Experts& experts = shape_.experts;
    add_feed_forward(Part::expert, experts.latent > 0 ? experts.latent : hidden_, experts.width);
    add_router("router", hidden_, experts.count);
    if (experts.shared_width > 0) add_feed_forward(Part::shared, hidden_, experts.shared_width);
    if (experts.shared_gate) add_router("shared_gate", hidden_, 1);
    if (experts.latent == 0) return;
    add(Part::dense, {"latent"}, hidden_, experts.latent, Spread::copied);
    add(Part::dense, {"latent"}, experts.latent, hidden_, Spread::copied);
  }

  const Shape& shape_;
  Count hidden_;
  std::vector<Matrix> matrices_;
};

}  // namespace

std::vector<Matrix> matrices_of(const Shape& shape, const Layer& layer) { return MatrixList(shape).of(layer); }

}  // namespace gfxstack::model_files
