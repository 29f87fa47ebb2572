#pragma once

#include <memory>

#include "input/sources/source.h"

namespace szl {

// The objects that URLs name, with a prefix for a folder. The source remembers what it has listed
// until Forget, so that a job sees one version of each object and asks for it once. It costs
// nothing until it is used.
//
// An object's identity has a hash of its URL for a device, and one of its version for an inode.
std::shared_ptr<const Source> NewBucketSource();

}  // namespace szl
