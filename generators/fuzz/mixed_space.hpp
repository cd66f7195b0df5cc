#pragma once

#include "generators/fuzz/byte_space.hpp"
#include "generators/fuzz/recipe_draws.hpp"

namespace guardfuzz {

// Bytes for a guard's parser, in turn with chains whose right answer is known; without `draws`, bytes alone.
// A chain's input is a line that marks it as one, the seed's id, and its transforms, one to a line.
std::unique_ptr<InputSpace> mixed_space(ByteSpace bytes, std::unique_ptr<RecipeDraws> draws,
                                        std::uint64_t seed);

}  // namespace guardfuzz
