// Finds the words that are really values: those in a place where many messages differ.
//
//   Invalid user admin from <*>
//   Invalid user oracle from <*>    become    Invalid user <*> from <*>
//   Invalid user guest from <*>
#pragma once

#include <vector>

#include "patterns/shape.h"

namespace szl::patterns {

// Returns templates for distinct shapes, none of which fits another. A shape that is like no other
// is its own template. The order of `shapes` settles ties.
std::vector<Shape> JoinShapes(std::vector<Shape> shapes);

}  // namespace szl::patterns
