// Where input files are kept. The rest of szl lists, measures and reads them only through a Source,
// so formats, folders and the ledger work alike on all of them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "os/file.h"

namespace szl {

struct InputOptions;

template <class Hash>
Hash AbslHashValue(Hash hash, const FileIdentity& identity) {
  return Hash::combine(std::move(hash), identity.device, identity.inode);
}

// An open file. It stays the same file if it is renamed. Errors give the cause, and the caller adds
// the name.
class StoredFile {
 public:
  virtual ~StoredFile() = default;

  // As the file is now, which may not be as it was when it was opened.
  virtual FileInfo Info() const = 0;

  // Reads a range of a regular file, and less than was asked only if the file ends first. Any
  // threads may call it at once.
  virtual Result<size_t> ReadAt(uint64_t offset, std::span<char> out) const = 0;

  // Reads what has arrived in a pipe or a terminal. See File::ReadSome.
  virtual Result<size_t> ReadSome(std::span<char> /*out*/, const Interrupt& /*interrupt*/) {
    return Error("it can be read only in ranges");
  }

  // False if the source itself fails a read of a file that has changed since it was opened.
  virtual bool can_change() const { return true; }

  // Says that these ranges are about to be read. A source that is slow to answer starts to fetch
  // them, and keeps them for as long as the result lives.
  virtual std::shared_ptr<void> Prefetch(std::span<const ByteRange> /*ranges*/) const {
    return nullptr;
  }

  // For a library that needs a descriptor. Null unless this is all of a regular local file.
  virtual const File* local_file() const { return nullptr; }
};

struct FolderEntry {
  std::string name;
  Result<FileInfo> info;  // For a link, of what it leads to.
  bool is_link = false;
};

// What is about to be asked of a path.
enum class Need : uint8_t {
  kInfo,
  kListing,
  kTree,   // The listings of all the folders below it too.
  kStart,  // Its first bytes.
  kEnds,   // Its first and its last, as for Parquet.
  kAll,
};

// Any threads may use a Source at once.
class Source {
 public:
  virtual ~Source() = default;

  // Follows links.
  virtual Result<FileInfo> Stat(const std::string& path) const = 0;

  // What is directly in a folder, in any order. Files come and go while logs are rotated, so an
  // entry or a folder that has just vanished is no error. A link that leads nowhere is left out.
  virtual Result<std::vector<FolderEntry>> List(const std::string& folder) const = 0;

  // Does not wait for the writer of a named pipe.
  virtual Result<std::shared_ptr<StoredFile>> Open(const std::string& path) const = 0;

  // What messages, results and programs call the file. It has no secrets, and serves as a path.
  virtual std::string NameOf(const std::string& path) const { return path; }

  // A prefetch hint. A remote source starts concurrent requests for those of the paths that belong
  // to it. Files are expected to be opened in this order, and replace any that were expected
  // before.
  virtual void Expect(std::span<const std::string> /*paths*/, Need /*need*/) const {}

  // Drops a remote source's cached listings and metadata.
  virtual void Forget() const {}

  // A spelling of `path` that depends on neither the working folder nor any link.
  virtual std::string Resolve(const std::string& path) const = 0;

  // The time by the clock that stamps the files, in nanoseconds since 1970.
  virtual int64_t Now() const = 0;
};

// The source that keeps `path`.
const Source& SourceOf(std::string_view path, const InputOptions& options);

}  // namespace szl
