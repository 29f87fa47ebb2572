// Writes protocol buffers to recordio files, which `szl --use_recordio` reads.
//
//   write_pages FILE...

#include <cstdio>
#include <string>

#include "page.pb.h"
#include "sawzall/recordio.h"

namespace {

sawzall::Status WritePages(const std::string& path, int shard) {
  sawzall::Result<sawzall::RecordWriter> writer = sawzall::RecordWriter::Open(path);
  if (!writer.ok()) return writer.status();
  for (int i = 0; i < 1000; ++i) {
    const int number = 1000 * shard + i;
    Page page;
    page.set_url((i % 4 == 0 ? "https://example.org/" : "https://example.com/") +
                 std::to_string(number));
    page.set_size(number);
    if (auto status = writer->Write(page.SerializeAsString()); !status.ok()) return status;
  }
  return writer->Close();
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (const sawzall::Status status = WritePages(argv[i], i - 1); !status.ok()) {
      std::fprintf(stderr, "%s\n", status.message().c_str());
      return 1;
    }
  }
}
