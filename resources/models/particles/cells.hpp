// In a large and dense box, a copy of the positions is sorted into cells, so that a point meets
// only the particles near it. The box is cut into columns along x, and each column into thin cells,
// so the partners in a column lie side by side.
#pragma once

#include "potentials.hpp"

namespace particles {

/// Along y and along z. 0 where there are no cells.
inline constexpr int columns = celled ? constant::columns : 0;
inline constexpr int column_length = columns * cells_per_width;
inline constexpr int cell_count = columns * columns * column_length;

/// The moves of one step. The first warp settles them, one in each lane.
inline constexpr int cell_row_length = 32;
/// The lanes that share out one point's partners. Each move of a step has a crew of its own.
using Crew = Subteam<math::max(Team::lanes / cell_row_length, 1)>;

/// Calls f(m) for each m in [0, n), in all lanes of one crew.
template <class F>
THRONG_INLINE void each_by_crew(int n, F f) {
  for (int m = Team{}.lane() / Crew::lanes; m < n; m += Team::lanes / Crew::lanes) f(m);
}

class Cells {
 public:
  /// A cell's members are put in the order of their indices, so that sums never change theirs.
  THRONG_INLINE void sort(const Box& box, const Particle* particles) {
    const Team team;
    team.each(cell_count, [&](int cell) { filled_[cell] = 0; });
    team.each(chunk, [&](int k) { y_[count + k] = z_[count + k] = sign_[count + k] = 0; });
    team.sync();
    team.each_adding(
        count, [&](int i) { place_[i] = atomic_add(filled_[cell_of(box, particles[i].at)], 1); });
    team.sync();
    for (int done = 0, total = 0; done <= cell_count; done += Team::lanes) {
      const int cell = done + team.lane();
      const auto [before, all] = team.running_total(cell < cell_count ? filled_[cell] : 0);
      if (cell <= cell_count) first_[cell] = total + before;
      total += all;
    }
    team.sync();
    team.each(count,
              [&](int i) { members_[first_[cell_of(box, particles[i].at)] + place_[i]] = i; });
    team.sync();
    team.each(count, [&](int i) {
      const int cell = cell_of(box, particles[i].at);
      int place = first_[cell];
      for (int k = first_[cell]; k < first_[cell + 1]; ++k) place += members_[k] < i ? 1 : 0;
      place_[i] = place;
      if constexpr (alternating) sign_[place] = sign_of(i, 0);
      set(i, particles[i].at);
    });
    team.sync();
  }

  /// The particle stays in its cell, wherever it goes.
  THRONG_INLINE void set(int i, Point at) {
    x_[place_[i]] = at.x;
    y_[place_[i]] = at.y;
    z_[place_[i]] = at.z;
  }

  /// A crew lane's part of the sum of term(position, charge), over at least those particles that
  /// were within `reach` of the centre on each axis when they were sorted.
  template <class Term>
  THRONG_INLINE real lane_sum(const Box& box, Point centre, real reach, Term term) const {
    const auto over = [&](int from_cell, int to_cell) {
      const int from = first_[from_cell];
      const int length = first_[to_cell] - from;
      return Crew{}.lane_sum((length + chunk - 1) / chunk * chunk, [&](int k) {
        const Point at{x_[from + k], y_[from + k], z_[from + k]};
        return term(Point{chunk == 1 || k < length ? at.x : parked, at.y, at.z},
                    alternating ? sign_[from + k] : 1);
      });
    };
    const Span x = span_of(box, centre.x, reach, column_length);
    const Span y = span_of(box, centre.y, reach, columns);
    const Span z = span_of(box, centre.z, reach, columns);
    real sum = 0;
    for (int k = z.from; k < z.to; ++k) {
      for (int j = y.from; j < y.to; ++j) {
        const int column = (wrapped(k) * columns + wrapped(j)) * column_length;
        sum += over(column + x.from, column + math::min(x.to, column_length));
        if (x.to > column_length) sum += over(column, column + x.to - column_length);
      }
    }
    return sum;
  }

 private:
  /// Parts of an axis. `to` may go on round the box.
  struct Span {
    int from, to;
  };

  static THRONG_INLINE int wrapped(int column) {
    return column < columns ? column : column - columns;
  }
  static THRONG_INLINE int part_at(const Box& box, real x, int parts) {
    return int(floor((x * math::reciprocal(box.half) + 1) * real(0.5 * parts)));
  }
  static THRONG_INLINE Span span_of(const Box& box, real x, real reach, int parts) {
    const real wide = math::min(reach, box.half) + box.half * real(1e-5);  // Room for rounding.
    const int from = part_at(box, x - wide, parts);
    const int length = math::min(part_at(box, x + wide, parts) + 1 - from, parts);
    const int start = (from + parts) % parts;
    return {start, start + length};
  }
  static THRONG_INLINE int cell_of(const Box& box, Point at) {
    const auto part = [&](real x, int parts) {
      return math::max(math::min(part_at(box, x, parts), parts - 1), 0);
    };
    return (part(at.z, columns) * columns + part(at.y, columns)) * column_length +
           part(at.x, column_length);
  }

  /// A lone thread takes whole vectors, since what is left over would cost it more.
  static constexpr int chunk = Team::lanes > 1 ? 1 : 64 / sizeof(real);
  static constexpr int size = celled ? count + chunk : 1;
  /// By place, which is the order of the cells.
  real x_[size], y_[size], z_[size], sign_[size];
  /// Each particle's place, and each cell's first.
  int place_[size];
  int first_[cell_count + 1];
  /// For sorting.
  int filled_[cell_count + 1];
  int members_[size];
};

}  // namespace particles
