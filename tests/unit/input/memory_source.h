#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "input/sources/source.h"

namespace szl {

// One folder, `/logs`, whose files get inodes and times as they do on Linux, by a clock that the
// test moves.
class MemorySource final : public Source {
 public:
  static constexpr std::string_view kFolder = "/logs/";

  // Is called before each operation of a reader, so that a test can change the files in between.
  std::function<void()> interleave = [] {};

  void Wait(int64_t nanoseconds) { now_ += nanoseconds; }

  bool Has(const std::string& name) const { return files_.contains(name); }
  const std::string& Bytes(const std::string& name) const { return files_.at(name)->bytes; }

  // The file gets the lowest free inode.
  void Create(const std::string& name) {
    uint64_t inode = 1;
    while (!inodes_[inode].expired()) ++inode;
    folder_.modified = Tick();
    const FileInfo info = {.type = FileInfo::Type::kRegular,
                           .identity = {1, inode},
                           .modified = now_,
                           .changed = now_,
                           .accessed = now_,
                           .created = now_};
    inodes_[inode] = files_[name] = std::make_shared<Node>(Node{info});
  }
  void Append(const std::string& name, std::string_view bytes) {
    Write(name, Bytes(name) + std::string(bytes));
  }
  void Write(const std::string& name, std::string bytes) {
    Node& node = *files_.at(name);
    node.bytes = std::move(bytes);
    node.info.size = node.bytes.size();
    node.info.modified = node.info.changed = Tick();
  }
  void CopyTime(const std::string& from, const std::string& to) {
    files_.at(to)->info.modified = files_.at(from)->info.modified;
    files_.at(to)->info.changed = Tick();
  }
  void Rename(const std::string& from, const std::string& to) {
    (files_[to] = files_.at(from))->info.changed = folder_.modified = Tick();
    files_.erase(from);
  }
  void Remove(const std::string& name) {
    files_.at(name)->info.is_deleted = true;
    folder_.modified = Tick();
    files_.erase(name);
  }

  Result<FileInfo> Stat(const std::string& path) const override {
    interleave();
    if (path == kFolder) return folder_;
    SZL_ASSIGN_OR_RETURN(const std::shared_ptr<Node> node, Find(path));
    return node->info;
  }
  // As on a disk, the names are read at one moment, and each file is examined at a later one.
  Result<std::vector<FolderEntry>> List(const std::string& folder) const override {
    std::vector<std::string> names;
    for (const auto& [name, node] : files_) names.push_back(name);
    std::vector<FolderEntry> entries;
    for (const std::string& name : names) {
      if (Result<FileInfo> info = Stat(folder + name); info.ok()) entries.push_back({name, info});
    }
    return entries;
  }
  Result<std::shared_ptr<StoredFile>> Open(const std::string& path) const override {
    interleave();
    SZL_ASSIGN_OR_RETURN(std::shared_ptr<Node> node, Find(path));
    ++opened_;
    return std::shared_ptr<StoredFile>(std::make_shared<OpenNode>(std::move(node), *this));
  }
  std::string Resolve(const std::string& path) const override {
    return path.ends_with("/.") ? path.substr(0, path.size() - 1) : path;
  }
  int64_t Now() const override { return Tick(); }

  // How many times a file has been opened.
  size_t opened() const { return opened_; }

 private:
  struct Node {
    FileInfo info;
    std::string bytes;
  };

  class OpenNode final : public StoredFile {
   public:
    OpenNode(std::shared_ptr<Node> node, const MemorySource& source)
        : node_(std::move(node)), source_(source) {}
    FileInfo Info() const override {
      source_.interleave();
      return node_->info;
    }
    Result<size_t> ReadAt(uint64_t offset, std::span<char> out) const override {
      source_.interleave();
      const std::string& bytes = node_->bytes;
      return bytes.copy(out.data(), out.size(), std::min<size_t>(offset, bytes.size()));
    }

   private:
    const std::shared_ptr<Node> node_;
    const MemorySource& source_;
  };

  int64_t Tick() const { return now_ += 1001; }

  Result<std::shared_ptr<Node>> Find(const std::string& path) const {
    const auto found = files_.find(path.substr(std::min(path.size(), kFolder.size())));
    if (found == files_.end()) return Error("cannot open {}", path);
    return found->second;
  }

  mutable int64_t now_ = int64_t{1'700'000'000} * 1'000'000'000;
  mutable size_t opened_ = 0;
  FileInfo folder_ = {.type = FileInfo::Type::kFolder};
  std::map<std::string, std::shared_ptr<Node>> files_;
  std::map<uint64_t, std::weak_ptr<Node>> inodes_;
};

}  // namespace szl
