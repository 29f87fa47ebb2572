#include "input/sources/bucket_source.h"

#include <absl/container/flat_hash_map.h>
#include <xxhash.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/url.h"
#include "base/url_secrets.h"
#include "input/sources/bucket_object.h"
#include "input/sources/local_source.h"
#include "os/resources.h"

namespace szl {
namespace {

using Failure = BucketRequest::Failure;

constexpr size_t kMostObjectsAhead = 512;
// A sample's objects are opened several times over, and once more by the job.
constexpr size_t kSampledObjectsKept = 8;

uint64_t HashOfText(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::string WithoutEndSlash(std::string_view url) {
  const size_t least = url.find("//") + 2;
  return std::string(url.substr(0, std::max(url.find_last_not_of('/') + 1, least)));
}

// The `s3://logs` of `s3://logs/a/b`.
std::string_view BucketOf(std::string_view url) {
  return url.substr(0, url.find('/', url.find("//") + 2));
}

FileInfo InfoOfFolder(std::string_view url) {
  return {.type = FileInfo::Type::kFolder, .identity = {HashOfText(url), 0}};
}

class BucketSource final : public Source {
 public:
  Result<FileInfo> Stat(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    const std::string name = Name(path);
    SZL_ASSIGN_OR_RETURN(const Object* const object, Find(name));
    return object != nullptr ? InfoOfObject(name, *object) : InfoOfFolder(WithoutEndSlash(name));
  }

  Result<std::vector<FolderEntry>> List(const std::string& folder) const override {
    const std::scoped_lock lock(mutex_);
    const std::string url = WithoutEndSlash(folder);
    SZL_RETURN_IF_ERROR(Load(url, /*is_recursive=*/false));
    std::vector<FolderEntry> entries;
    const Folder& known = folders_[url];
    for (const std::string& name : known.objects) {
      const std::string child = fmt::format("{}/{}", url, name);
      entries.push_back({name, InfoOfObject(child, objects_.at(child))});
    }
    for (const std::string& name : known.folders)
      entries.push_back({name, InfoOfFolder(fmt::format("{}/{}", url, name))});
    return entries;
  }

  Result<std::shared_ptr<StoredFile>> Open(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    const std::string name = Name(path);
    const auto early = ahead_.extract(name);
    SZL_ASSIGN_OR_RETURN(const ObjectPointer object, early ? early.mapped() : Make(name));
    if (!early && !upcoming_.empty() && upcoming_.front() == name) upcoming_.pop_front();
    if (!early && need_ == Need::kAll) object->Expect(need_);
    if (need_ != Need::kAll && std::ranges::count(sampled_, name, &Sampled::first) == 0) {
      sampled_.emplace_back(name, object);
      if (sampled_.size() > kSampledObjectsKept) sampled_.pop_front();
    }
    FetchAhead();
    return std::shared_ptr<StoredFile>(object);
  }

  std::string NameOf(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    return Name(path);
  }

  std::string Resolve(const std::string& path) const override { return WithoutSecrets(path); }
  int64_t Now() const override { return LocalSource().Now(); }

  void Expect(std::span<const std::string> paths, Need need) const override {
    const std::scoped_lock lock(mutex_);
    if (need >= Need::kStart) {
      need_ = need;
      upcoming_.clear();
      ahead_.clear();
    }
    for (const std::string& path : paths) {
      if (!IsUrl(path)) continue;
      if (need >= Need::kStart) {
        upcoming_.push_back(Name(path));
      } else if (need == Need::kInfo) {
        StartStat(Name(path));
      } else if (!IsWebUrl(path)) {
        StartListing(WithoutEndSlash(path), need == Need::kTree);
      }
    }
    FetchAhead();
  }

  void Forget() const override {
    const std::scoped_lock lock(mutex_);
    objects_.clear();
    folders_.clear();
    stats_.clear();
    sampled_.clear();
    upcoming_.clear();
    ahead_.clear();
  }

 private:
  struct Object {
    ObjectInfo info;
    std::shared_ptr<const File> copy;
  };
  struct Folder {
    std::optional<BucketRequest> request;
    bool is_listed = false;  // Or is being listed, by `request`.
    bool is_recursive = false;
    bool exists = false;
    std::set<std::string> objects;
    std::set<std::string> folders;
  };
  using ObjectPointer = std::shared_ptr<BucketObject>;
  using Sampled = std::pair<std::string, ObjectPointer>;

  static Status CannotRead(std::string_view name, const Status& cause) {
    return Error("cannot read {}: {}", WithoutSecrets(name), cause.message());
  }

  // All the functions below need `mutex_` to be held.

  // A web URL's query is no part of its name, so the version tells `log?day=1` from `log?day=2`.
  FileInfo InfoOfObject(const std::string& name, const Object& object) const {
    const std::string url = IsWebUrl(name) ? DigestUrlSecrets(UrlOf(name)) : "";
    const size_t mark = url.find('?');
    const std::string query = mark == std::string::npos ? "" : url.substr(mark + 1);
    return {.type = FileInfo::Type::kRegular,
            .size = object.info.size,
            .identity = {HashOfText(name), HashOfText(object.info.version + query)},
            .modified = object.info.modified};
  }

  // URLs that differ only in their secrets are told apart as `log`, `log#2`, `log#3` and so on.
  std::string Name(const std::string& path) const {
    if (!IsWebUrl(path) || urls_.contains(path)) return path;
    std::string& name = names_[path];
    if (!name.empty()) return name;
    const std::string bare = WithoutSecrets(path);
    const size_t number = ++namesakes_[bare];
    name = number == 1 ? bare : fmt::format("{}#{}", bare, number);
    urls_[name] = path;
    return name;
  }

  const std::string& UrlOf(const std::string& name) const {
    return IsWebUrl(name) ? urls_.at(name) : name;
  }

  // Does nothing if the name cannot be that of an object, or is known.
  void StartStat(const std::string& name) const {
    const bool is_prefix = !IsWebUrl(name) && (name.ends_with('/') || BucketOf(name) == name);
    if (!is_prefix && !objects_.contains(name) && !stats_.contains(name))
      stats_.emplace(name, session_->client.Stat(UrlOf(name)));
  }

  // Null for a folder.
  Result<const Object*> Find(const std::string& name) const {
    if (const auto known = objects_.find(name); known != objects_.end()) return &known->second;
    StartStat(name);
    const auto stat = stats_.find(name);
    if (stat == stats_.end()) return FindFolder(name, Error("no object has that prefix"));
    BucketRequest request = stat->second;
    const bool may_be_folder = !IsWebUrl(name);
    if (may_be_folder && request.failure() == Failure::kMissing)
      return FindFolder(name, Error("there is no such object or prefix"));
    // S3 hides whether an object is missing from those who may not list the whole bucket. Azure
    // has an empty object for each folder, if the account has real folders.
    const bool is_empty = request.status().ok() && request.Objects()->front().size == 0;
    if (may_be_folder && (request.failure() == Failure::kDenied || is_empty) &&
        FindFolder(name, Error("")).ok())
      return static_cast<const Object*>(nullptr);

    Object object;
    if (request.failure() == Failure::kNoRanges) {
      SZL_ASSIGN_OR_RETURN(File copy, File::Temporary(TemporaryFolder()));
      request = session_->client.Download(UrlOf(name), copy);
      object.copy = std::make_shared<File>(std::move(copy));
    }
    if (!request.status().ok()) return CannotRead(name, request.status());
    object.info = request.Objects()->front();
    stats_.erase(name);
    return &(objects_[name] = std::move(object));
  }

  // A folder that is named is about to be walked, so list it recursively.
  Result<const Object*> FindFolder(const std::string& name, const Status& if_empty) const {
    const std::string url = WithoutEndSlash(name);
    SZL_RETURN_IF_ERROR(Load(url, /*is_recursive=*/true));
    if (!folders_[url].exists && BucketOf(url) != url) return CannotRead(name, if_empty);
    return static_cast<const Object*>(nullptr);
  }

  void StartListing(const std::string& url, bool is_recursive) const {
    Folder& folder = folders_[url];
    if (folder.is_listed && (folder.is_recursive || !is_recursive)) return;
    folder.request = session_->client.List(url, is_recursive);
    folder.is_listed = true;
    folder.is_recursive = is_recursive;
  }

  Status Load(const std::string& url, bool is_recursive) const {
    StartListing(url, is_recursive);
    const Folder& folder = folders_[url];
    if (!folder.request) return {};
    Result<std::vector<ObjectInfo>> listed = folder.request->Objects();
    if (!listed.ok()) return CannotRead(url, listed.status());
    const bool is_tree = folder.is_recursive;
    folders_[url].request.reset();
    for (ObjectInfo& object : *listed) Add(url, is_tree, std::move(object));
    return {};
  }

  // Notes an object that a listing of `root` has found, and the folders that lead to it.
  void Add(const std::string& root, bool is_tree, ObjectInfo object) const {
    std::string url = fmt::format("{}/{}", BucketOf(root), std::exchange(object.key, {}));
    folders_[root].exists = true;
    bool is_folder = object.is_folder;
    // What was seen first stays, since it may have been sampled.
    if (!is_folder) objects_.try_emplace(url, Object{std::move(object)});
    while (url.size() > root.size() + 1) {
      if (is_folder && is_tree) {
        Folder& folder = folders_[url];
        folder.request.reset();
        folder.is_listed = folder.is_recursive = folder.exists = true;
      }
      const size_t slash = url.rfind('/');
      std::string name = url.substr(slash + 1);
      url.resize(slash);
      Folder& parent = folders_[url];
      (std::exchange(is_folder, true) ? parent.folders : parent.objects).insert(std::move(name));
    }
  }

  Result<ObjectPointer> Make(const std::string& name) const {
    if (const auto kept = std::ranges::find(sampled_, name, &Sampled::first);
        kept != sampled_.end()) {
      ObjectPointer object = kept->second;
      if (need_ == Need::kAll) sampled_.erase(kept);
      return object;
    }
    SZL_ASSIGN_OR_RETURN(const Object* const object, Find(name));
    if (object == nullptr) return CannotRead(name, Error("it is a folder"));
    return std::make_shared<BucketObject>(session_, UrlOf(name), object->info,
                                          InfoOfObject(name, *object), object->copy);
  }

  // Half of the memory is left for the objects that are being read.
  void FetchAhead() const {
    for (; !upcoming_.empty() && ahead_.size() < kMostObjectsAhead &&
           (ahead_.empty() || session_->held_bytes < BucketSession::kMostBytesAhead / 2);
         upcoming_.pop_front()) {
      // A failure comes again when the object is opened.
      const Result<ObjectPointer> object = Make(upcoming_.front());
      if (!object.ok()) continue;
      (*object)->Expect(need_);
      ahead_.emplace(upcoming_.front(), *object);
    }
  }

  const std::shared_ptr<BucketSession> session_ = std::make_shared<BucketSession>();

  mutable std::mutex mutex_;
  mutable absl::flat_hash_map<std::string, std::string> names_;  // Of web URLs.
  mutable absl::flat_hash_map<std::string, std::string> urls_;   // The reverse.
  mutable absl::flat_hash_map<std::string, size_t> namesakes_;

  mutable absl::flat_hash_map<std::string, Object> objects_;
  mutable std::map<std::string, Folder> folders_;
  mutable absl::flat_hash_map<std::string, BucketRequest> stats_;  // Running, or failed.

  mutable Need need_ = Need::kStart;
  mutable std::deque<std::string> upcoming_;
  mutable absl::flat_hash_map<std::string, ObjectPointer> ahead_;  // Begun, but not yet opened.
  mutable std::deque<Sampled> sampled_;
};

}  // namespace

std::shared_ptr<const Source> NewBucketSource() { return std::make_shared<BucketSource>(); }

}  // namespace szl
