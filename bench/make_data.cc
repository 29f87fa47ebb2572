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
  char stamp[32];
  const time_t second = e.second;
  strftime(stamp, sizeof stamp, "%d/%b/%Y:%H:%M:%S", gmtime(&second));
  printf("%s - - [%s +0000] \"%s %s HTTP/1.1\" %ld %ld \"https://example.com/\" \"%s\"\n",
         e.ip.c_str(), stamp, e.method, e.path.c_str(), e.status, e.size, e.agent);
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

}  // namespace

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    long records;
    void (*write)(const Event&);
  } kFiles[] = {
      {"events.csv", 4000000, WriteCsv},        {"access.log", 1500000, WriteAccessLog},
      {"events.jsonl", 1500000, WriteJson},     {"events.rio", 4000000, WriteRecordIo},
      {"prose.txt", 1000000, WriteProse<Word>}, {"accents.txt", 1000000, WriteProse<AccentedWord>}};
  for (const auto& file : kFiles) {
    if (argc != 3 || strcmp(argv[1], file.name) != 0) continue;
    const long records = static_cast<long>(file.records * atof(argv[2]));
    for (long i = 0; i < records; ++i) file.write(NextEvent(i));
    return fflush(stdout) == 0 ? 0 : 1;
  }
  fputs(
      "usage: make_data events.csv|access.log|events.jsonl|events.rio|prose.txt|accents.txt "
      "SCALE\n",
      stderr);
  return 2;
}
