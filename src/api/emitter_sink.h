#pragma once

#include <memory>

#include "runtime/sink.h"
#include "sawzall/emitter.h"
#include "sawzall/type.h"

namespace szl {

// Hands each emit to a table of this type on to `emitter`.
std::unique_ptr<Sink> NewEmitterSink(const sawzall::SzlTableType& type,
                                     std::shared_ptr<sawzall::Emitter> emitter);

}  // namespace szl
