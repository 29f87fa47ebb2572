// Writes one of the benchmark's input files to standard output: make_data NAME SCALE.
// The same name and scale always give the same bytes.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <random>
#include <string>

namespace {

std::mt19937_64 rng(20030814);

uint64_t Uniform(uint64_t n) { return rng() % n; }
double Unit() { return static_cast<double>(rng() >> 11) / 9007199254740992.0; }
// A rank below n whose frequency falls roughly as 1/rank.
uint64_t Zipf(uint64_t n) { return static_cast<uint64_t>(std::pow(n + 1.0, Unit())) - 1; }

std::string Word(uint64_t rank) {
  std::string word;
  for (uint64_t rest = rank + 26; rest > 0; rest /= 26) word += static_cast<char>('a' + rest % 26);
  static const char* const kEndings[] = {"", "s", "ing", "", "tion", "ed", "ly"};
  return word + kEndings[rank % 7];
}

std::string Stamp(const char* format, time_t second) {
  char stamp[32];
  strftime(stamp, sizeof stamp, format, gmtime(&second));
  return stamp;
}

struct Event {
  long second, user, status, size, latency_ms;
  double lat, lon;
  std::string country, path, ip;
  const char *method, *agent;
};

Event NextEvent(long index) {
  static const long kStatus[] = {200, 200, 200, 200, 200, 200, 304, 302, 404, 500};
  static const char* const kMethod[] = {"GET", "GET", "GET", "POST", "HEAD"};
  static const char* const kAgent[] = {
      "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
      "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36",
      "curl/8.5.0"};
  Event e;
  e.second = 1700000000 + index / 10;
  e.user = 1000000 + Uniform(1000000);
  e.status = kStatus[Uniform(10)];
  e.size = Uniform(50000);
  e.latency_ms = Zipf(5000);
  e.lat = Unit() * 120 - 60;
  e.lon = Unit() * 160 - 80;
  const uint64_t country = Zipf(120);
  e.country = {static_cast<char>('A' + country / 26), static_cast<char>('A' + country % 26)};
  const uint64_t page = Zipf(200000);
  e.path = "/" + Word(page % 40) + "/" + Word(page) + ".html";
  e.ip = "198.18." + std::to_string(e.user / 256 % 256) + "." + std::to_string(e.user % 256);
  e.method = kMethod[Uniform(5)];
  e.agent = kAgent[Uniform(3)];
  return e;
}

void WriteCsv(const Event& e) {
  printf("%ld,u%ld,%s,%s,%s,%ld,%ld,%ld,%.4f,%.4f\n", e.second, e.user, e.country.c_str(), e.method,
         e.path.c_str(), e.status, e.size, e.latency_ms, e.lat, e.lon);
}

void WriteAccessLog(const Event& e) {
  const std::string stamp = Stamp("%d/%b/%Y:%H:%M:%S", e.second);
  printf("%s - - [%s +0000] \"%s %s HTTP/1.1\" %ld %ld \"https://example.com/\" \"%s\"\n",
         e.ip.c_str(), stamp.c_str(), e.method, e.path.c_str(), e.status, e.size, e.agent);
}

void WriteJson(const Event& e) {
  printf(R"({"ts":%ld,"user":"u%ld","country":"%s","method":"%s","path":"%s","status":%ld,)"
         R"("size":%ld,"geo":{"lat":%.4f,"lon":%.4f},"agent":"%s"})"
         "\n",
         e.second, e.user, e.country.c_str(), e.method, e.path.c_str(), e.status, e.size, e.lat,
         e.lon, e.agent);
}

std::string Varint(uint64_t value) {
  std::string out;
  for (; value >= 128; value >>= 7) out += static_cast<char>(value | 128);
  return out + static_cast<char>(value);
}
std::string IntField(int tag, uint64_t value) { return Varint(tag << 3) + Varint(value); }
std::string BytesField(int tag, const std::string& s) {
  return Varint(tag << 3 | 2) + Varint(s.size()) + s;
}
std::string DoubleField(int tag, double value) {
  return Varint(tag << 3 | 1) + std::string(reinterpret_cast<const char*>(&value), 8);
}

// One length-prefixed Event of workloads/event.proto.
void WriteRecordIo(const Event& e) {
  const std::string message = IntField(1, e.second) + IntField(2, e.user) +
                              BytesField(3, e.country) + BytesField(4, e.method) +
                              BytesField(5, e.path) + IntField(6, e.status) + IntField(7, e.size) +
                              BytesField(8, DoubleField(1, e.lat) + DoubleField(2, e.lon)) +
                              BytesField(9, e.agent);
  const std::string record = Varint(message.size()) + message;
  fwrite(record.data(), 1, record.size(), stdout);
}

// Two of the letters become characters of two and three bytes.
std::string AccentedWord(uint64_t rank) {
  std::string word;
  for (const char c : Word(rank)) word += c == 'b' ? "ß" : c == 'i' ? "ị" : std::string(1, c);
  return word;
}

template <std::string (*kWord)(uint64_t)>
void WriteProse(const Event&) {
  for (uint64_t left = 5 + Uniform(14); left > 0; --left) {
    fputs(kWord(Zipf(100000)).c_str(), stdout);
    fputs(left == 1 ? ".\n" : Uniform(9) == 0 ? ", " : " ", stdout);
  }
}

// The shape of the One Billion Row Challenge: 413 names of 3 to 24 bytes, some not ASCII.
void WriteStation(const Event&) {
  const uint64_t station = Uniform(413);
  std::string name = Word(station * 37);
  name[0] += 'A' - 'a';
  if (station % 3 == 0) name += "-" + Word(station * 911);
  if (station % 11 == 0) name += "-s\u00e3o-" + Word(station);
  const double noise = (Unit() + Unit() + Unit() - 1.5) * 20;
  printf("%s;%.1f\n", name.c_str(), static_cast<double>(station % 30) + noise);
}

// An export with a header, quoted cells, decimals and ISO times.
void WriteOrder(const Event& e) {
  static long written = 0;
  if (written++ == 0) puts("Order ID,Placed,Customer,Country,Item,Quantity,Price,Note");
  const std::string stamp = Stamp("%FT%TZ", 1700000000 + written * 2);
  const std::string item = Word(Zipf(5000));
  const char* const note = e.size % 50 == 0 ? R"("said ""leave it, thanks""")" : "";
  printf("%ld,%s,\"%s, %s\",%s,%s,%ld,%ld.%02ld,%s\n", written, stamp.c_str(),
         Word(e.user % 9000).c_str(), Word(e.user % 300).c_str(), e.country.c_str(), item.c_str(),
         1 + e.size % 5, e.size / 100, e.size % 100, note);
}

std::string Hex(int digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789abcdef"[Uniform(16)];
  return text;
}

// An event stream whose members, nesting and array lengths differ from line to line.
void WritePost(const Event& e) {
  static const char* const kKinds[] = {"post", "post",   "like",   "like",   "like",
                                       "like", "follow", "follow", "repost", "profile"};
  static const char* const kLanguages[] = {R"("en")", R"("en")", R"("ja")", R"("pt","en")", ""};
  const std::string kind = kKinds[Uniform(10)];
  std::string body;
  if (kind == "post" || kind == "profile") {
    body = R"("text":")";
    for (uint64_t left = 3 + Uniform(28); left > 0; --left) body += Word(Zipf(50000)) + " ";
    body += Uniform(3) == 0 ? R"(\n\"so\" ü")" : "\"";
    body += R"(,"langs":[)" + std::string(kLanguages[Uniform(5)]) + "]";
    if (Uniform(5) < 2)
      body +=
          R"(,"reply":{"parent":")" + Hex(32) + R"(","depth":)" + std::to_string(Uniform(9)) + "}";
    if (uint64_t tags = Uniform(8); tags < 3) {
      body += R"(,"tags":[{"at":0,"name":")" + Word(Zipf(999)) + "\"}";
      while (tags-- > 0) body += R"(,{"at":7,"name":")" + Word(Zipf(999)) + "\"}";
      body += "]";
    }
  } else if (kind == "follow") {
    body = R"("subject":"id:)" + Hex(24) + "\"";
  } else {
    body = R"("subject":{"cid":")" + Hex(48) + R"(","uri":"at://)" + Hex(24) + "\"}";
  }
  const std::string revision = Hex(13), cid = Hex(48);
  printf(R"({"author":"id:%lu","time_us":%ld000000,"commit":{"rev":"%s","operation":"%s",)"
         R"("collection":"%s","record":{%s},"cid":"%s"}})"
         "\n",
         Zipf(200000), e.second, revision.c_str(), e.size % 20 == 0 ? "delete" : "create",
         kind.c_str(), body.c_str(), cid.c_str());
}

void WriteTrip(const Event& e) {
  static long written = 0;
  if (written++ == 0) puts("start,stop,riders,miles,origin,destination,payment,fare,tip");
  static const char* const kPayments[] = {"card", "card", "card", "cash", "voucher"};
  const long seconds = 60 + static_cast<long>(Uniform(60) * Uniform(60));
  const uint64_t origin = Zipf(260), destination = Zipf(260);
  printf("%s,%s,%ld,%.2f,%lu,%lu,%s,%.2f,%.2f\n", Stamp("%F %T", e.second).c_str(),
         Stamp("%F %T", e.second + seconds).c_str(), 1 + e.user % 4, seconds / 240.0, origin,
         destination, kPayments[e.size % 5], 3 + seconds / 80.0, e.user % 7 * 0.75);
}

void WriteSyslog(const Event& e) {
  printf("%s web%ld ", Stamp("%b %e %T", e.second).c_str(), e.user % 12);
  if (e.size % 10 < 4) {
    printf("sshd[%ld]: %s password for %s from %s port %ld ssh2\n", e.user % 30000,
           e.size % 10 == 0 ? "Failed" : "Accepted", Word(Zipf(500)).c_str(), e.ip.c_str(), e.size);
  } else {
    printf("%s[%ld]: finished %s in %ld ms\n", Word(Zipf(40)).c_str(), e.user % 30000,
           e.path.c_str(), e.latency_ms);
  }
}

void WriteLogfmt(const Event& e) {
  printf("at=%s level=%s msg=\"request served\" method=%s route=/%s status=%ld ms=%ld peer=%s\n",
         Stamp("%FT%TZ", e.second).c_str(), e.status == 500 ? "error" : "info", e.method,
         Word(Zipf(300)).c_str(), e.status, e.latency_ms, e.ip.c_str());
}

// The spans of distributed traces, a few to each trace.
void WriteSpan(const Event& e) {
  static std::string trace = Hex(32);
  if (Uniform(4) == 0) trace = Hex(32);
  const std::string span = Hex(16), service = Word(Zipf(30)), name = Word(Zipf(200));
  const std::string where =
      e.size % 3 == 0 ? R"("db.rows":)" + std::to_string(e.size) : R"("http.url":")" + e.path + '"';
  printf(R"({"trace":"%s","span":"%s","name":"%s","resource":{"service":"%s","zone":"%s"},)"
         R"("attributes":{%s},"micros":%ld,"status":{"code":"%s"}})"
         "\n",
         trace.c_str(), span.c_str(), name.c_str(), service.c_str(), e.country.c_str(),
         where.c_str(), e.latency_ms * 1000 + e.size % 1000, e.status == 500 ? "error" : "ok");
}

void WriteClick(const Event& e) {
  static long written = 0;
  if (written++ == 0) puts("second\tvisitor\turl\treferrer");
  std::string term = Word(Zipf(20000));
  if (e.size % 4 == 0) term[0] += 'A' - 'a';
  const std::string url = e.size % 3 == 0 ? "/search?page=1&q=" + term : e.path;
  printf("%ld\tv%ld\t%s\thttps://%s.example%s\n", e.second, e.user, url.c_str(),
         Word(Zipf(3000)).c_str(), e.path.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    long records;
    void (*write)(const Event&);
  } kFiles[] = {
      {"events.csv", 4000000, WriteCsv},        {"access.log", 1500000, WriteAccessLog},
      {"events.jsonl", 1500000, WriteJson},     {"events.rio", 4000000, WriteRecordIo},
      {"prose.txt", 1000000, WriteProse<Word>}, {"accents.txt", 1000000, WriteProse<AccentedWord>},
      {"stations.txt", 15000000, WriteStation}, {"orders.csv", 4000000, WriteOrder},
      {"posts.jsonl", 700000, WritePost},       {"trips.csv", 3000000, WriteTrip},
      {"auth.syslog", 2500000, WriteSyslog},    {"app.logfmt", 2000000, WriteLogfmt},
      {"spans.jsonl", 1000000, WriteSpan},      {"clicks.tsv", 2500000, WriteClick}};
  for (const auto& file : kFiles) {
    if (argc != 3 || strcmp(argv[1], file.name) != 0) continue;
    const long records = static_cast<long>(file.records * atof(argv[2]));
    for (long i = 0; i < records; ++i) file.write(NextEvent(i));
    return fflush(stdout) == 0 ? 0 : 1;
  }
  fputs("usage: make_data NAME SCALE\n", stderr);
  return 2;
}
