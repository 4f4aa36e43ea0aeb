// What a chart shows, as plain data. Views make these, and only Chart knows how they are drawn.
#pragma once

#include <QString>
#include <QStringList>
#include <cstdint>
#include <vector>

namespace throng::ui {

struct Scale {
  /// With its unit.
  QString title{};
  bool log = false;
  /// Values that the axis reaches whether or not the data do.
  std::vector<double> includes{};
  /// Names for the positions 0, 1, 2, … in place of numbers.
  QStringList labels{};
};

/// Points that are not finite, or not positive on a logarithmic axis, are left out.
struct Trace {
  enum class Kind : std::uint8_t {
    line,
    dashed,
    dots,
    band,  ///< a faint area from `low` to `y`
    area,  ///< a solid one
    // Each point of the rest is drawn alone, from (`left`, `low`) to (`x`, `y`).
    bars,      ///< lying, and a third of a unit thick
    whiskers,  ///< error bars
    segments,
  };

  Kind kind = Kind::line;
  /// Its entry in the legend, or empty for none.
  QString name{};
  /// As `series_colour` takes it.
  int colour = 0;
  std::vector<double> x{};
  std::vector<double> y{};
  /// Left empty, these are `y` and `x`.
  std::vector<double> low{};
  std::vector<double> left{};
  /// 0 for the result on show. The runs that are laid over it count from 1, and differ in dashes.
  int run = 0;
  /// Drawn faintly: what the result was before a slider moved.
  bool ghost = false;
  /// The user has switched it off. It has no points, and its entry in the legend is struck out.
  bool hidden = false;
};

/// A named vertical line.
struct Mark {
  double x = 0;
  QString name{};
};

/// Text to the right of a point.
struct Note {
  double x = 0;
  double y = 0;
  QString text{};
};

/// All text is plain.
struct Plot {
  QString title{};
  Scale x{};
  Scale y{};
  std::vector<Trace> traces{};
  std::vector<Mark> marks{};
  std::vector<Note> notes{};
  /// What to say if there is no point to draw.
  QString if_empty = "Waiting for the first instances.";
};

}  // namespace throng::ui
