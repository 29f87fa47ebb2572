#pragma once

#include <memory>
#include <string>

#include "intrinsics/call_site.h"
#include "os/file_set.h"
#include "runtime/value.h"

namespace szl {

// The first argument of a call that reads the file so named. It notes the file in
// LibraryOptions::side_files, so that the job will not overwrite it. A constant name is noted as
// the call is bound, and so before the job has written anything.
class SideFileArgument {
 public:
  explicit SideFileArgument(const CallSite& site) : files_(site.options.side_files) {
    if (files_ != nullptr && site.arguments[0].constant)
      files_->Add(site.arguments[0].constant->text);
  }

  std::string Path(const Value* args) const {
    std::string path(args[0].text());
    if (files_ != nullptr) files_->Add(path);
    return path;
  }

 private:
  std::shared_ptr<FileSet> files_;
};

}  // namespace szl
