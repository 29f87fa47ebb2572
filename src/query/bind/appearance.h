// What a field's sampled text looks like.
#pragma once

#include "formats/schema.h"
#include "query/term.h"

namespace szl::query {

Appearance AppearanceOf(const SchemaField* sampled);

}  // namespace szl::query
