#include "by_hand.h"
int main(int, char** argv) {
  Totals totals(14);
  for (std::string_view rest = MapFile(argv[1]); !rest.empty();) {
    std::string_view line = Take(rest, '\n');
    Take(line, '[');
    const std::string_view hour = Take(line, '"').substr(0, 14);
    Take(line, '"');
    Take(line, ' ');
    const long status = ToInt(Take(line, ' '));
    totals.Add(hour, status, ToInt(Take(line, ' ')));
  }
  totals.ForEach([](const char* text, auto& s) {
    printf("%s %d %d %ld\n", text, s.number, s.count, s.total);
  });
}
