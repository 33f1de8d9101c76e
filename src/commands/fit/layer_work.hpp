#pragma once

#include "commands/fit/estimate.hpp"

namespace gfxstack::fit {

// The most values that are alive at once, for each token, in each part of a layer. Neither counts the residual stream.
struct LayerWork {
  double mixing = 0;  // attention without its scores, or the recurrence
  double feed_forward = 0;
};

// `divisor` is the number of GPUs among which tensor parallelism divides the heads and widths.
LayerWork layer_work(const model_files::Shape& shape, const model_files::Layer& layer, Count divisor = 1);

// Returns how many values the residual stream and its copies take for each token.
double residual_values(const model_files::Shape& shape);

// Returns how many scores eager attention holds for each token, or zero for flash attention.
double score_values(const model_files::Layer& layer, const Job& job);

}  // namespace gfxstack::fit
