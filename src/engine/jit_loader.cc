#include "engine/jit_loader.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#define SZL_TEXT_OF(tokens) #tokens
#define SZL_EXPANDED_TEXT_OF(macro) SZL_TEXT_OF(macro)

namespace szl {
namespace {

std::filesystem::path OwnFolder() {
  Dl_info info;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&OwnFolder), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool is_program = *object->l_name == '\0';
  std::error_code ignored;  // dlopen then says what is missing.
  return std::filesystem::canonical(is_program ? "/proc/self/exe" : object->l_name, ignored)
      .parent_path();
}

}  // namespace

Result<jit::Compile> LoadJit() {
  const std::filesystem::path path = OwnFolder().parent_path() / "lib/szl/szl-jit.so";
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, SZL_EXPANDED_TEXT_OF(SZL_JIT_ENTRY));
  if (entry == nullptr) return Error("cannot load the JIT module: {}", dlerror());
  return reinterpret_cast<jit::Compile>(entry);
}

}  // namespace szl
