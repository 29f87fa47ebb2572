#include "buckets/client.h"

#include "base/url.h"
#include "os/process.h"

namespace szl {
namespace {

// The types and functions of module/src/lib.rs.
struct BucketsModule {
  enum class Operation : int { kStat, kListFolder, kListTree, kFetch, kDownload, kUpload };
  struct Text {
    static Text Of(std::string_view text) { return {text.data(), text.size()}; }
    std::string_view view() const { return {data, size}; }

    const char* data;
    size_t size;
  };
  struct Entry {
    Text key;
    Text version;
    uint64_t size;
    int64_t modified;
    bool is_folder;
  };
  struct Outcome {
    BucketRequest::Failure failure;
    Text message;
    size_t entries;
  };

  void* (*connect)();
  void (*disconnect)(void* session);
  void* (*start)(const void* session, const void* arguments);
  Outcome (*wait)(const void* session, const void* task);
  Entry (*entry)(const void* task, size_t index);
  void (*copy)(const void* task, size_t offset, char* out, size_t size);
  void (*release)(void* task);
};

using Operation = BucketsModule::Operation;
using Text = BucketsModule::Text;

Result<BucketsModule> LoadBucketsModule() {
  ModuleLoader loader(kBucketsModule);
  BucketsModule functions = {};
  loader.Find("szl_buckets_connect", functions.connect);
  loader.Find("szl_buckets_disconnect", functions.disconnect);
  loader.Find("szl_buckets_start", functions.start);
  loader.Find("szl_buckets_wait", functions.wait);
  loader.Find("szl_buckets_entry", functions.entry);
  loader.Find("szl_buckets_copy", functions.copy);
  loader.Find("szl_buckets_release", functions.release);
  if (!loader.status().ok())
    return Error("cannot load the module for URLs: {}", loader.status().message());
  return functions;
}

const Result<BucketsModule>& TheBucketsModule() {
  static const Result<BucketsModule> loaded = LoadBucketsModule();
  return loaded;
}

}  // namespace

Status BucketRequest::status() const {
  if (!task_) return not_started_;
  const BucketsModule::Outcome outcome = TheBucketsModule()->wait(session_.get(), task_.get());
  return outcome.failure == Failure::kNone ? Status() : Error("{}", outcome.message.view());
}

BucketRequest::Failure BucketRequest::failure() const {
  return task_ ? TheBucketsModule()->wait(session_.get(), task_.get()).failure : Failure::kOther;
}

Result<std::vector<ObjectInfo>> BucketRequest::Objects() const {
  SZL_RETURN_IF_ERROR(status());
  const BucketsModule& apache = *TheBucketsModule();
  std::vector<ObjectInfo> objects(apache.wait(session_.get(), task_.get()).entries);
  for (size_t i = 0; i < objects.size(); ++i) {
    const BucketsModule::Entry entry = apache.entry(task_.get(), i);
    objects[i] = {std::string(entry.key.view()), std::string(entry.version.view()), entry.size,
                  entry.modified, entry.is_folder};
  }
  return objects;
}

Status BucketRequest::CopyTo(uint64_t offset, std::span<char> out) const {
  SZL_RETURN_IF_ERROR(status());
  TheBucketsModule()->copy(task_.get(), offset, out.data(), out.size());
  return {};
}

// The module's `Request`.
struct BucketClient::Arguments {
  Operation operation;
  Text url;
  Text version = {};
  uint64_t size = 0;
  ByteRange range = {};
  int descriptor = -1;
};

BucketRequest BucketClient::Stat(const std::string& url) {
  return Start({Operation::kStat, Text::Of(url)});
}

BucketRequest BucketClient::List(const std::string& url, bool is_recursive) {
  return Start({is_recursive ? Operation::kListTree : Operation::kListFolder, Text::Of(url)});
}

BucketRequest BucketClient::Fetch(const std::string& url, const ObjectInfo& object,
                                  ByteRange range) {
  return Start({Operation::kFetch, Text::Of(url), Text::Of(object.version), object.size, range});
}

BucketRequest BucketClient::Download(const std::string& url, const File& file) {
  return Start(
      {.operation = Operation::kDownload, .url = Text::Of(url), .descriptor = file.descriptor()});
}

BucketRequest BucketClient::Upload(const std::string& url, const File& file) {
  return Start(
      {.operation = Operation::kUpload, .url = Text::Of(url), .descriptor = file.descriptor()});
}

BucketRequest BucketClient::Start(const Arguments& arguments) {
  BucketRequest request;
  request.not_started_ = [&]() -> Status {
    const std::string_view url = arguments.url.view();
    if (!IsWebUrl(url) && WithoutSecrets(url) != url)
      return Error("the credentials for a bucket go in the environment, not in its URL");
    // The library would drop the second slash, so one object would go by two names.
    if (const size_t key = url.find('/', url.find("//") + 2);
        !IsWebUrl(url) && key != std::string_view::npos && url.substr(key).starts_with("//"))
      return Error("two slashes follow the bucket's name");
    SZL_ASSIGN_OR_RETURN(const BucketsModule apache, TheBucketsModule());
    const std::scoped_lock lock(mutex_);
    if (!session_) {
      void* const session = apache.connect();
      if (session == nullptr) return Error("cannot start a thread for the network");
      session_.reset(session, apache.disconnect);
    }
    request.session_ = session_;
    request.task_.reset(apache.start(session_.get(), &arguments), apache.release);
    return {};
  }();
  return request;
}

}  // namespace szl
