#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "formats/framing/stream.h"
#include "input/sources/input_file.h"

struct archive;
struct archive_entry;

namespace szl {

// A zip or tar archive, read from start to end. As a Stream it gives the current member's bytes.
class Archive final : public Stream {
 public:
  // kBare is one compressed file, which is the only member.
  enum class Layout : uint8_t { kZipOrTar, kBare };

  struct Member {
    std::string name;
    int64_t modified = 0;  // In seconds since 1970.
    bool is_zipped = false;
  };

  Archive(std::unique_ptr<PeekableStream> source, Layout layout);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() override;

  // Whether these bytes start a zip or tar archive.
  static bool StartsOne(std::string_view head);

  // Only the directory at the end of a zip file tells its symbolic links from files that hold a
  // name. Call this first if `file` is the source, and can be read at any place.
  void NoteLinksOfZip(const InputFile& file);

  // Goes to the next regular file. Nothing at the end.
  Result<std::optional<Member>> NextMember();

  Result<size_t> Read(std::span<char> out) override;

 private:
  Status Open();
  Status CheckNothingFollows();
  Status Fault() const;

  std::unique_ptr<PeekableStream> source_;
  Layout layout_;
  archive* reader_ = nullptr;
  std::set<std::string> links_;
  Status source_status_;
  std::string_view last_given_;  // The source's bytes that libarchive was last given.
  uint64_t trailing_zeros_ = 0;  // Of all that it has been given.
  bool is_empty_ = false;
  bool has_ended_ = false;
};

}  // namespace szl
