#pragma once

#include <llvm-c/Types.h>

#include <cstddef>
#include <string>

#include "ir/module.h"
#include "jit/interface.h"

namespace szl::jit {

inline constexpr const char* kResumeSymbol = "resume";
inline std::string FunctionSymbol(size_t index) { return "function." + std::to_string(index); }

// Adds the requested functions to `target`, as ir::NativeFunction and ir::NativeResume.
void Translate(const ir::Module& module, const Support& support, const Request& request,
               LLVMModuleRef target);

}  // namespace szl::jit
