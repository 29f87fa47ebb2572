#include "output/html/figure.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "output/html/charts.h"
#include "output/html/periods.h"
#include "output/safe_text.h"

namespace szl {
namespace {

using Role = SzlColumn::Role;

constexpr size_t kMostBars = 25;
constexpr size_t kMostPatches = 10'000;
constexpr size_t kMostPoints = 200'000;
constexpr size_t kMostDrawnPoints = 2000;  // Of one line: about two to a pixel.
constexpr size_t kMostTimelines = 8;
constexpr size_t kWidestLabel = 100;

std::string Joined(Row row, std::span<const size_t> columns) {
  std::string text;
  for (const size_t& column : columns) {
    if (&column != columns.data()) text += ", ";
    text += Shortened(row[column].text, kWidestLabel);
  }
  return text;
}

Axis AxisOf(const Grid& grid, size_t column) {
  using enum SzlType::Kind;
  const SzlType::Kind kind = grid.shown_type(column).kind;
  return {.title = Printable(grid.columns()[column].name) + (kind == kDuration ? " (seconds)" : ""),
          .is_time = kind == kTime,
          .is_whole = kind == kInt || kind == kUint};
}

// Whether a key that has no row would have 0 in the column, as opposed to an unknown value.
bool IsZeroWithoutRow(const Grid& grid, size_t column) {
  const SzlTableType& type = grid.rows().writer().type();
  if (grid.rows().is_limited()) return false;
  for (size_t i = 0; i < type.aggregates.size(); ++i) {
    if (type.element.type.fields[i].name != grid.columns()[column].name) continue;
    const std::string& name = type.aggregates[i].name;
    return name == "count" || name == "sum" || name.ends_with("distinct");
  }
  return type.kind == "sum" || type.kind == "unique";
}

std::string NoteIfCut(size_t rows, size_t most) {
  return rows > most ? Note(fmt::format("The chart shows the first {} of {} rows.", most, rows))
                     : "";
}

// The rows of the largest magnitude.
class Bars final : public Figure {
 public:
  // With `keep_order`, rows that all fit stay in the table's order.
  Bars(std::vector<size_t> labels, size_t measure, bool keep_order)
      : labels_(std::move(labels)), measure_(measure), keep_order_(keep_order) {}

  void Add(Row row) override {
    const Cell& cell = row[measure_];
    if (!cell.number) return;
    ++count_;
    if (count_ > kMostBars && std::abs(*cell.number) <= largest_.rbegin()->first) return;
    const Bar bar{Joined(row, labels_), *cell.number, cell.text};
    largest_.emplace(std::abs(bar.value), bar);
    if (count_ <= kMostBars) {
      first_.push_back(bar);
    } else {
      largest_.erase(std::prev(largest_.end()));
    }
  }

  std::string Draw() override {
    if (count_ < 2) return "";
    if (keep_order_ && count_ <= kMostBars) return BarChart(first_);
    std::vector<Bar> bars;
    for (const auto& [magnitude, bar] : largest_) bars.push_back(bar);
    if (count_ <= kMostBars) return BarChart(bars);
    return BarChart(bars) +
           Note(fmt::format("The chart shows the largest {} of {} rows.", kMostBars, count_));
  }

 private:
  std::vector<size_t> labels_;
  size_t measure_;
  bool keep_order_;
  std::vector<Bar> first_;
  std::multimap<double, Bar, std::greater<>> largest_;
  size_t count_ = 0;
};

// Keeps the lowest and the highest point of each stretch, so that spikes stay.
std::vector<Point> Thinned(std::vector<Point> points) {
  if (points.size() <= kMostDrawnPoints) return points;
  const size_t stretch = 1 + 2 * points.size() / kMostDrawnPoints;
  std::vector<Point> kept;
  for (size_t i = 0; i < points.size(); i += stretch) {
    const std::span part = std::span(points).subspan(i, std::min(stretch, points.size() - i));
    const auto [low, high] = std::ranges::minmax_element(part, {}, &Point::y);
    kept.push_back(*std::min(low, high));
    kept.push_back(*std::max(low, high));
  }
  return kept;
}

// A line for each value of the `names` columns.
class Lines final : public Figure {
 public:
  Lines(const Grid& grid, std::vector<size_t> names, size_t x, size_t y)
      : grid_(grid), names_(std::move(names)), x_(x), y_(y) {}

  void Add(Row row) override {
    if (!row[x_].number || !row[y_].number || ++count_ > kMostPoints) return;
    Line& line = lines_[Joined(row, names_)];
    line.points.push_back(
        {*row[x_].number, *row[y_].number, fmt::format("{}: {}", row[x_].text, row[y_].text)});
    line.size += std::abs(*row[y_].number);
  }

  std::string Draw() override {
    if (count_ < 2) return "";
    std::vector<std::pair<std::string, Line>> lines(lines_.begin(), lines_.end());
    std::ranges::sort(lines, std::greater(), [](const auto& each) { return each.second.size; });
    std::vector<double> times;
    for (const auto& [name, line] : lines_) {
      for (const Point& point : line.points) times.push_back(point.x);
    }
    const auto periods = grid_.is_time(x_) ? std::optional(Periods(times)) : std::nullopt;
    // By name, so that a key has the same colour in each chart of a table.
    const std::span highest = std::span(lines).first(std::min(lines.size(), kSeriesColours));
    std::ranges::sort(highest, {}, &std::pair<std::string, Line>::first);
    std::vector<Series> series;
    for (auto& [name, line] : highest) {
      std::ranges::sort(line.points, {}, &Point::x);
      if (periods) {
        line.points = IsZeroWithoutRow(grid_, y_) && count_ <= kMostPoints
                          ? periods->WithZeros(line.points)
                          : periods->WithBreaks(std::move(line.points));
      }
      series.push_back({name, Thinned(std::move(line.points))});
    }
    std::string html = LineChart(series, AxisOf(grid_, x_), AxisOf(grid_, y_));
    if (!names_.empty()) html += Legend(series);
    if (series.size() < lines.size()) {
      html += Note(
          fmt::format("The chart shows the highest {} of {} lines.", series.size(), lines.size()));
    }
    return html + NoteIfCut(count_, kMostPoints);
  }

 private:
  struct Line {
    std::vector<Point> points;
    double size = 0;
  };

  const Grid& grid_;
  std::vector<size_t> names_;
  size_t x_;
  size_t y_;
  std::map<std::string, Line> lines_;
  size_t count_ = 0;
};

// The first index is on the vertical axis, so that [latitude][longitude] draws a map.
class Heat final : public Figure {
 public:
  Heat(const Grid& grid, size_t measure) : grid_(grid), measure_(measure) {}

  void Add(Row row) override {
    const Cell& value = row[measure_];
    if (!row[0].number || !row[1].number || !value.number || ++count_ > kMostPatches) return;
    std::string tip = fmt::format("{}, {}: {}", row[0].text, row[1].text, value.text);
    patches_.push_back({{*row[1].number, *row[0].number, std::move(tip)}, *value.number});
  }

  std::string Draw() override {
    if (count_ < 2) return "";
    return HeatMap(patches_, AxisOf(grid_, 1), AxisOf(grid_, 0)) + NoteIfCut(count_, kMostPatches);
  }

 private:
  const Grid& grid_;
  size_t measure_;
  std::vector<Patch> patches_;
  size_t count_ = 0;
};

// One index of numbers is a histogram: bars while they all fit, and then a line.
class Histogram final : public Figure {
 public:
  Histogram(const Grid& grid, size_t measure)
      : bars_({0}, measure, /*keep_order=*/true), line_(grid, {}, 0, measure) {}

  void Add(Row row) override {
    if (++count_ <= kMostBars) bars_.Add(row);
    line_.Add(row);
  }

  std::string Draw() override { return count_ <= kMostBars ? bars_.Draw() : line_.Draw(); }

 private:
  Bars bars_;
  Lines line_;
  size_t count_ = 0;
};

// A chart over time for each column of numbers, since their units may differ.
class Timelines final : public Figure {
 public:
  Timelines(const Grid& grid, std::vector<size_t> keys, size_t time) {
    std::erase(keys, time);
    for (size_t i = grid.key_count(); i < grid.columns().size(); ++i) {
      if (grid.is_number(i) && grid.columns()[i].role == Role::kValue &&
          charts_.size() < kMostTimelines)
        charts_.emplace_back(grid, keys, time, i);
    }
  }

  void Add(Row row) override {
    for (Lines& chart : charts_) chart.Add(row);
  }

  std::string Draw() override {
    std::string html;
    for (Lines& chart : charts_) html += chart.Draw();
    return html;
  }

 private:
  std::vector<Lines> charts_;
};

std::unique_ptr<Figure> FigureOfTotals(const Grid& grid, std::vector<size_t> keys, size_t measure) {
  if (std::ranges::all_of(keys, [&](size_t key) { return grid.is_number(key); })) {
    if (keys.size() == 1) return std::make_unique<Histogram>(grid, measure);
    if (keys.size() == 2) return std::make_unique<Heat>(grid, measure);
  }
  return std::make_unique<Bars>(std::move(keys), measure, /*keep_order=*/false);
}

}  // namespace

std::unique_ptr<Figure> FigureFor(const Grid& grid) {
  const std::optional<size_t> measure = grid.measure();
  if (!measure) return nullptr;
  std::vector<size_t> labels;
  for (size_t i = 0; i < grid.key_count(); ++i) labels.push_back(i);

  // The first few by some other measure are a ranking, and not a history.
  const bool has_totals = grid.has_totals();
  const auto time = std::ranges::find_if(labels, [&](size_t key) { return grid.is_time(key); });
  if (has_totals && time != labels.end() &&
      (!grid.rows().is_limited() || grid.rows().first_sort_column().value_or(*time) == *time))
    return std::make_unique<Timelines>(grid, labels, *time);

  // Histograms and heat maps need the rows in key order.
  if (!grid.rows().is_sorted()) {
    if (has_totals) return FigureOfTotals(grid, std::move(labels), *measure);
    if (const std::optional<size_t> x = grid.FindNumbers(Role::kLabel)) {
      return std::make_unique<Lines>(grid, std::move(labels), *x, *measure);
    }
  }
  for (size_t i = grid.key_count(); i < grid.columns().size() && !has_totals; ++i) {
    const Role role = grid.columns()[i].role;
    if (i != *measure && (role == Role::kValue || role == Role::kLabel)) labels.push_back(i);
  }
  return std::make_unique<Bars>(std::move(labels), *measure, /*keep_order=*/true);
}

std::string Note(std::string_view text) {
  return fmt::format(R"(<p class="note">{}</p>)"
                     "\n",
                     text);
}

}  // namespace szl
