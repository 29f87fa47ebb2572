#include "formats/logs/entry_layout.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "runtime/value.h"

namespace szl {
namespace {

// Copies of the lines, which live in `storage`.
std::vector<std::string_view> PaddedLines(std::vector<std::string_view> lines,
                                          std::deque<std::string>& storage) {
  for (std::string_view& line : lines)
    line = {storage.emplace_back(line).append(kTextPadding, 'x').data(), line.size()};
  return lines;
}

// The fields of the first line, by the layout of them all.
std::string FieldsOfFirst(const std::vector<std::string_view>& texts) {
  std::deque<std::string> storage;
  const std::vector<std::string_view> lines = PaddedLines(texts, storage);
  std::array<std::string_view, kEntryFieldNames.size()> fields;
  if (!EntryLayout::Find(lines).Read(lines[0], /*wants_tail=*/true, fields)) return "no entry";
  std::string text;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].empty()) text += fmt::format("{}=<{}>", kEntryFieldNames[i], fields[i]);
  }
  return text;
}

struct LayoutCase {
  std::string_view header;
  std::string_view fields;
};

constexpr auto kLayouts = std::to_array<LayoutCase>({
    {"2025-03-14 09:26:53,120 INFO [main] a.b.Cart: ",
     "time=<2025-03-14 09:26:53,120>level=<INFO>logger=<a.b.Cart>thread=<main>"},
    {"2025-03-14 09:26:53,120 INFO [main] [ann] a.b.Cart - ",
     "time=<2025-03-14 09:26:53,120>level=<INFO>logger=<a.b.Cart>thread=<main>context=<ann>"},
    {"25/03/14 09:26:53 WARN BlockManager: ",
     "time=<25/03/14 09:26:53>level=<WARN>logger=<BlockManager>"},
    {"250314 092653 148 INFO dfs.Node$Reader: ",
     "time=<250314 092653>level=<INFO>logger=<dfs.Node$Reader>pid=<148>"},
    {"09:26:53.120 [pool 1] DEBUG a.b.Cart -- ",
     "time=<09:26:53.120>level=<DEBUG>logger=<a.b.Cart>thread=<pool 1>"},
    {"2025-03-14 09:26:53,120 - INFO  [Peer[id=1]/0:0:Vote@77] - ",
     "time=<2025-03-14 09:26:53,120>level=<INFO>thread=<Peer[id=1]/0:0:Vote@77>"},
    {"2025-03-14T09:26:53.120+01:00  INFO 31 --- [shop] [      main] o.s.Cart     : ",
     "time=<2025-03-14T09:26:53.120+01:00>level=<INFO>logger=<o.s.Cart>thread=<main>pid=<31>"},
    {"[2025-03-14T09:26:53,120][INFO ][o.e.n.Node   ] [node-1] ",
     "time=<2025-03-14T09:26:53,120>level=<INFO>logger=<o.e.n.Node>context=<node-1>"},
    {"INFO  [main] 2025-03-14 09:26:53,120 Cart.java:12 - ",
     "time=<2025-03-14 09:26:53,120>level=<INFO>logger=<Cart.java:12>thread=<main>"},
    {"14-Mar-2025 09:26:53.120 SEVERE [main] a.b.Cart.open ",
     "time=<14-Mar-2025 09:26:53.120>level=<SEVERE>logger=<a.b.Cart.open>thread=<main>"},
    {"api.log.1.2025-03-14_10:00:00 2025-03-14 09:26:53.120 31 INFO nova.api [req-7 - -] ",
     "time=<2025-03-14 09:26:53.120>level=<INFO>logger=<nova.api>pid=<31>context=<req-7 - ->"},
    {"WARNING:root:", "level=<WARNING>logger=<root>"},
    {"2025-03-14 09:26:53,120 - root - ERROR - ",
     "time=<2025-03-14 09:26:53,120>level=<ERROR>logger=<root>"},
    {"2025-03-14 09:26:53,120 root         INFO     ",
     "time=<2025-03-14 09:26:53,120>level=<INFO>logger=<root>"},
    {"2025-03-14 09:26:53.120 | INFO     | cart:open:12 - ",
     "time=<2025-03-14 09:26:53.120>level=<INFO>logger=<cart:open:12>"},
    {"[2025-03-14 09:26:53 +0000] [31] [INFO] ",
     "time=<2025-03-14 09:26:53 +0000>level=<INFO>pid=<31>"},
    {"2025/03/14 09:26:53 ", "time=<2025/03/14 09:26:53>"},
    {"shop: 2025/03/14 09:26:53.120000 cart.go:12: ",
     "time=<2025/03/14 09:26:53.120000>logger=<cart.go:12>"},
    {"W0314 09:26:53.120000      31 cart.go:12] ",
     "time=<0314 09:26:53.120000>level=<W>logger=<cart.go:12>pid=<31>"},
    {"2025-03-14T09:26:53.120Z\tinfo\tshop/cart.go:12\t",
     "time=<2025-03-14T09:26:53.120Z>level=<info>logger=<shop/cart.go:12>"},
    {"I, [2025-03-14T09:26:53.120000 #31]  INFO -- : ",
     "time=<2025-03-14T09:26:53.120000>level=<INFO>pid=<31>"},
    {"03-14 09:26:53.120  31  32 D WindowManager: ",
     "time=<03-14 09:26:53.120>level=<D>logger=<WindowManager>thread=<32>pid=<31>"},
    {"03-14 09:26:53.120 E/Cart(   31): ",
     "time=<03-14 09:26:53.120>level=<E>logger=<Cart>pid=<31>"},
    {"[2025-03-14T09:26:53Z WARN  shop::cart] ",
     "time=<2025-03-14T09:26:53Z>level=<WARN>logger=<shop::cart>"},
    {"[2025-03-14 09:26:53] production.ERROR: ",
     "time=<2025-03-14 09:26:53>level=<ERROR>logger=<production>"},
    {"2025-03-14 09:26:53.1200|INFO|Shop.Cart|",
     "time=<2025-03-14 09:26:53.1200>level=<INFO>logger=<Shop.Cart>"},
    {"3/14/2025 9:26:53 PM [Warning] ", "time=<3/14/2025 9:26:53 PM>level=<Warning>"},
    {"2025-03-14 09:26:53 CET INFO ", "time=<2025-03-14 09:26:53 CET>level=<INFO>"},
    {"web-1  | 2025-03-14 09:26:53 INFO ", "time=<2025-03-14 09:26:53>level=<INFO>service=<web-1>"},
});

TEST(EntryLayout, FindsTheUsualHeaders) {
  for (const auto& [header, fields] : kLayouts) {
    const std::string start(header);
    EXPECT_EQ(FieldsOfFirst({start + "Note: 7 open", start + "[x] done", start + "GET /cart"}),
              std::string(fields) + "message=<Note: 7 open>")
        << header;
  }
}

TEST(EntryLayout, FindsALoggerAfterTheMessage) {
  const std::string_view line = "[2025-03-14 09:26:53,120] INFO [Log id=1] Rolled (kafka.log.Log)";
  EXPECT_EQ(FieldsOfFirst({line, line, line}),
            "time=<2025-03-14 09:26:53,120>level=<INFO>logger=<kafka.log.Log>message=<[Log id=1] "
            "Rolled>");
}

TEST(EntryLayout, TakesNoLevelFromAMessage) {
  for (const std::string message : {"error opening file", "got ERROR from db", "I tried"}) {
    EXPECT_EQ(FieldsOfFirst({"2025/03/14 09:26:53 " + message, "2025/03/14 09:26:54 listening"}),
              "time=<2025/03/14 09:26:53>message=<" + message + ">");
  }
}

TEST(EntryLayout, StartsNoEntryInTheMiddleOfAnother) {
  const std::string_view entry = "2025-03-14 09:26:53 INFO open";
  for (const std::string_view line :
       {"Date: 2025-03-14 09:26:53", "ERROR: no such file", "09:26:53 up 3 days",
        ")2025-03-14 09:26:53 x", "  2025-03-14 09:26:53 INFO quoted",
        "Error: expired at 2025-03-14 09:26:53"})
    EXPECT_EQ(FieldsOfFirst({line, entry, entry}), "no entry") << line;
}

uint8_t OrdersOf(const std::vector<std::string_view>& lines) {
  std::deque<std::string> storage;
  return EntryLayout::Find(PaddedLines(lines, storage)).date_orders();
}

TEST(EntryLayout, LetsOneDateSettleTheOrderOfAll) {
  EXPECT_EQ(OrdersOf({"12/03/2025 09:26:53 a"}), kDayFirst | kMonthFirst);
  EXPECT_EQ(OrdersOf({"12/03/2025 09:26:53 a", "13/03/2025 09:26:53 b"}), kDayFirst);
}

TEST(EntryLayout, PutsTheYearFirstOnlyInSparksLayout) {
  EXPECT_EQ(OrdersOf({"25/03/14 09:26:53 INFO Executor: a"}), kYearFirst);
  EXPECT_EQ(OrdersOf({"25/03/14 09:26:53 INFO a"}), kYearFirst | kDayFirst);
  EXPECT_EQ(OrdersOf({"25/03/14 09:26:53 INFO Executor: a", "26/03/14 00:00:01 INFO Executor: b"}),
            kYearFirst | kDayFirst);
}

}  // namespace
}  // namespace szl
