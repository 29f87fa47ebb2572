#include "by_hand.h"
static uint64_t Varint(const char*& p) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    const uint8_t byte = *p++;
    value |= uint64_t{byte & 127u} << shift;
    if (byte < 128) return value;
  }
}
int main(int, char** argv) {
  Totals totals(16);
  const std::string_view data = MapFile(argv[1]);
  for (const char* p = data.begin(); p < data.end();) {
    const uint64_t size = Varint(p);
    uint64_t status = 0;
    double lat = 0, lon = 0;
    for (const char* end = p + size; p < end;) {
      const uint64_t tag = Varint(p), value = Varint(p);
      if (tag == 6 << 3) status = value;
      if (tag == (8 << 3 | 2)) memcpy(&lat, p + 1, 8), memcpy(&lon, p + 10, 8);
      if ((tag & 7) == 2) p += value;
    }
    if (status == 200) totals.Add({}, (long(lat) + 500) * 1000 + long(lon) + 500, 0);
  }
  totals.ForEach([](const char*, auto& s) {
    printf("%d %d %d\n", s.number / 1000 - 500, s.number % 1000 - 500, s.count);
  });
}
