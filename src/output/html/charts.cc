#include "output/html/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "output/safe_text.h"

namespace szl {
namespace {

constexpr double kWidth = 880;
constexpr double kCharacterWidth = 7;

// The plot of a line chart or heat map, with room around it for the axes.
constexpr double kHeight = 340;
constexpr double kLeft = 76;
constexpr double kRight = kWidth - 40;
constexpr double kTop = 30;
constexpr double kBottom = kHeight - 48;

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void Include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // Halved first, so that the widest range of floats does not overflow.
  double Fraction(double value) const {
    return high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
  }
};

struct Plot {
  Range x;
  Range y;

  double X(double value) const { return std::lerp(kLeft, kRight, x.Fraction(value)); }
  double Y(double value) const { return std::lerp(kBottom, kTop, y.Fraction(value)); }
};

std::string Svg(std::string_view kind, double height, std::string_view body) {
  return fmt::format(R"(<svg class="{0}" role="img" aria-label="{0} chart" viewBox="0 0 {1} {2}">)"
                     "\n{3}</svg>\n",
                     kind, kWidth, height, body);
}

std::string Text(double x, double y, std::string_view style, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)"
                     "\n",
                     x, y, style, HtmlEscaped(text));
}

std::string Line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" class="{}"/>)"
                     "\n",
                     x1, y1, x2, y2, style);
}

std::string Rectangle(double x, double y, double width, double height, double opacity,
                      std::string_view tip) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" )"
                     R"(opacity="{:.2f}"><title>{}</title></rect>)"
                     "\n",
                     x, y, std::max(width, 1.0), std::max(height, 1.0), opacity, HtmlEscaped(tip));
}

std::string Axes(const Plot& plot, const Axis& x, const Axis& y, bool with_grid) {
  std::string svg;
  for (const Tick& tick : TicksBetween(y, plot.y.low, plot.y.high)) {
    const double at = plot.Y(tick.value);
    svg += Line(kLeft - 4, at, with_grid ? kRight : kLeft, at, "grid");
    svg += Text(kLeft - 8, at + 4, "tick end", tick.label);
  }
  for (const Tick& tick : TicksBetween(x, plot.x.low, plot.x.high)) {
    const double at = plot.X(tick.value);
    svg += Line(at, kBottom, at, kBottom + 5, "axis");
    svg += Text(at, kBottom + 19, "tick middle", tick.label);
  }
  svg += Line(kLeft, kBottom, kRight, kBottom, "axis");
  svg += Text((kLeft + kRight) / 2, kHeight - 8, "tick middle", x.title);
  return svg + Text(8, 14, "tick", y.title);
}

Plot PlotOf(std::span<const Series> series) {
  Plot plot;
  plot.y.Include(0);
  for (const Series& one : series) {
    for (const Point& point : one.points) {
      plot.x.Include(point.x);
      plot.y.Include(point.y);
    }
  }
  if (plot.y.low == plot.y.high) plot.y.Include(1);
  const double step = RoundStep(plot.y.low, plot.y.high);
  for (const double end : {std::floor(plot.y.low / step), std::ceil(plot.y.high / step)}) {
    if (std::isfinite(end * step)) plot.y.Include(end * step);
  }
  return plot;
}

std::string Curve(const Plot& plot, const Series& series, size_t colour, bool filled) {
  constexpr size_t kMostMarkedPoints = 200;
  const bool is_broken = series.points.front().stretch != series.points.back().stretch;
  std::string path;
  std::string marks;
  for (const Point& point : series.points) {
    const double x = plot.X(point.x);
    const double y = plot.Y(point.y);
    const bool is_joined = !path.empty() && (&point)[-1].stretch == point.stretch;
    path += fmt::format("{}{:.1f} {:.1f}", is_joined ? 'L' : 'M', x, y);
    if (is_broken && !is_joined) path += "h0";  // So that a lone point is a dot.
    if (series.points.size() > kMostMarkedPoints) continue;
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", x,
                         y, series.points.size() > 40 ? 1 : 3, HtmlEscaped(point.tip));
  }
  const std::string area = filled && !is_broken
                               ? fmt::format(R"(<path class="area" d="{}V{:.1f}H{:.1f}Z"/>)", path,
                                             plot.Y(0), plot.X(series.points.front().x))
                               : "";
  return fmt::format(R"(<g class="c{}">{}<path class="curve" d="{}"/>{}</g>)"
                     "\n",
                     colour, area, path, marks);
}

// Widens `range` to hold whole patches, and returns the size of one: the least gap in `places`.
double FitPatches(std::vector<double> places, Range& range) {
  std::ranges::sort(places);
  double size = places.back() > places.front() ? places.back() / 2 - places.front() / 2 : 0.5;
  for (size_t i = 1; i < places.size(); ++i) {
    if (places[i] > places[i - 1]) size = std::min(size, places[i] / 2 - places[i - 1] / 2);
  }
  range = {places.front(), places.back()};
  for (const double end : {places.front() - size, places.back() + size}) {
    if (std::isfinite(end)) range.Include(end);
  }
  return 2 * size;
}

}  // namespace

std::string BarChart(std::span<const Bar> bars) {
  constexpr double kPitch = 26;
  constexpr size_t kLongestLabel = 40;
  Range range{0, 0};
  size_t label_width = 0;
  size_t value_width = 0;
  for (const Bar& bar : bars) {
    range.Include(bar.value);
    label_width = std::max(label_width, std::min(DisplayWidth(bar.label), kLongestLabel));
    value_width = std::max(value_width, bar.value_text.size());
  }
  if (range.low == range.high) range.Include(1);
  const double left = kCharacterWidth * static_cast<double>(label_width) + 24;
  const double right = kWidth - kCharacterWidth * static_cast<double>(value_width) - 24;
  const double zero = std::lerp(left, right, range.Fraction(0));

  std::string svg;
  double y = 0;
  for (const Bar& bar : bars) {
    const double end = std::lerp(left, right, range.Fraction(bar.value));
    svg += Text(left - 10, y + 17, "end", Shortened(bar.label, kLongestLabel));
    svg += Rectangle(std::min(zero, end), y + 4, std::abs(end - zero), kPitch - 8, 1,
                     fmt::format("{}: {}", bar.label, bar.value_text));
    svg += Text(std::max(zero, end) + 6, y + 17, "tick", bar.value_text);
    y += kPitch;
  }
  return Svg("bar", y, svg + Line(zero, 0, zero, y, "axis"));
}

std::string LineChart(std::span<const Series> series, const Axis& x, const Axis& y) {
  const Plot plot = PlotOf(series);
  std::string svg = Axes(plot, x, y, /*with_grid=*/true);
  for (size_t i = 0; i < series.size(); ++i) svg += Curve(plot, series[i], i, series.size() == 1);
  return Svg("line", kHeight, svg);
}

std::string Legend(std::span<const Series> series) {
  std::string html = R"(<p class="legend">)";
  for (size_t i = 0; i < series.size(); ++i) {
    html += fmt::format(R"(<span><i class="c{}"></i>{}</span>)", i,
                        HtmlEscaped(Shortened(series[i].name, 40)));
  }
  return html + "</p>\n";
}

std::string HeatMap(std::span<const Patch> patches, const Axis& x, const Axis& y) {
  std::vector<double> xs;
  std::vector<double> ys;
  Range values;
  for (const Patch& patch : patches) {
    xs.push_back(patch.place.x);
    ys.push_back(patch.place.y);
    values.Include(patch.value);
  }
  Plot plot;
  const double x_size = FitPatches(std::move(xs), plot.x);
  const double y_size = FitPatches(std::move(ys), plot.y);
  const double width = std::min(plot.X(plot.x.low + x_size), kRight) - kLeft;
  const double height = kBottom - std::max(plot.Y(plot.y.low + y_size), kTop);

  std::string svg = Axes(plot, x, y, /*with_grid=*/false);
  for (const auto& [place, value] : patches) {
    svg += Rectangle(plot.X(place.x) - width / 2, plot.Y(place.y) - height / 2, width - 1,
                     height - 1, std::lerp(0.1, 1.0, values.Fraction(value)), place.tip);
  }
  return Svg("heat", kHeight, svg) +
         fmt::format(R"(<p class="legend">{:.10g}<i class="scale"></i>{:.10g}</p>)"
                     "\n",
                     values.low, values.high);
}

}  // namespace szl
