// What the chain and the host part must agree on.
#pragma once

namespace particles {

/// The production run is cut into at most this many blocks of sweeps, whose means are correlated.
inline constexpr int most_blocks = 1024;
/// Ewald's wave vectors are the integer vectors n with 0 < n^2 <= this, one of each pair +-n.
inline constexpr int largest_wave_squared = 38;
inline constexpr int wave_count = 510;
/// Ewald's splitting parameter times the cutoff.
inline constexpr double ewald_damping = 3;
/// The fewest particles whose moves are screened in floats.
inline constexpr int least_screened = 200;
/// A column of cells.hpp has this many cells in a length that equals its width.
inline constexpr int cells_per_width = 4;
/// The widest team. Tables are padded to it.
inline constexpr int most_lanes = 512;

/// Room for rounding, so that a cutoff of just half the box is allowed in either precision.
inline constexpr double edge_slack = 1 + 1e-6;
/// The contact value comes from the pairs out to here.
inline constexpr double contact_reach = 1.1;
/// Widom's weights stop at e to this power, so that their squares stay finite.
inline constexpr double largest_log_weight = 300;

}  // namespace particles
