#include "by_hand.h"
static std::string_view After(std::string_view& line, std::string_view key) {
  line.remove_prefix(line.find(key) + key.size());
  return Take(line, ',');
}
int main(int, char** argv) {
  Totals totals(12);
  for (std::string_view rest = MapFile(argv[1]); !rest.empty();) {
    std::string_view line = Take(rest, '\n');
    const std::string_view country = After(line, "country\":\"").substr(0, 2);
    const long status = ToInt(After(line, "status\":"));
    totals.Add(country, status, ToInt(After(line, "size\":")));
  }
  totals.ForEach([](const char* text, auto& s) {
    printf("%s %d %d %ld\n", text, s.number, s.count, s.total);
  });
}
