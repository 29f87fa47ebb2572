#include "by_hand.h"
int main(int, char** argv) {
  Totals totals(12);
  for (std::string_view rest = MapFile(argv[1]); !rest.empty();) {
    std::string_view line = Take(rest, '\n'), fields[7];
    for (auto& field : fields) field = Take(line, ',');
    totals.Add(fields[2], ToInt(fields[5]), ToInt(fields[6]));
  }
  totals.ForEach([](const char* text, auto& s) {
    printf("%s %d %d %ld\n", text, s.number, s.count, s.total);
  });
}
