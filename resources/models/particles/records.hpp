// What a chain writes down as it goes, and its outputs at the end.
#pragma once

#include "chain.hpp"

namespace particles {

/// Adds to the series by which mixing is judged: the energy, or for hard spheres the pressure.
/// Only the leader calls it.
THRONG_INLINE void add_sample(Instance& in, double value) {
  Series& series = in.shared.totals.series;
  if (series.samples == 0) series.origin = value;
  const double x = value - series.origin;
  const int half = series.samples++ < in.tables.samples / 2 ? 0 : 1;
  series.sum[half] += x;
  series.squares[half] += x * x;
  series.block_sum += x;
  if (++series.block_samples == in.tables.block_length) {
    workspace(in).block_means[series.blocks++] = real(series.block_sum / series.block_samples);
    series.block_sum = 0;
    series.block_samples = 0;
  }
}

/// Fills the points of a trace that stand for this sweep or an earlier one.
THRONG_INLINE void extend_trace(real* trace, const int* sweeps, int length, int& written, int sweep,
                                double value) {
  while (written < length && sweeps[written] <= sweep) trace[written++] = real(value);
}

THRONG_INLINE void write_box(Instance& in, const State& chain) {
  const Box& box = chain.box;
  const auto fraction = [&](real x) { return x / (2 * box.half) + real(0.5); };
  in.team.each(count, [&](int i) {
    const Point at = particles_of(in)[i].at;
    in.out.box[i][0] = fraction(at.x);
    in.out.box[i][1] = fraction(at.y);
    in.out.box[i][2] = fraction(at.z);
  });
}

/// Per particle, from the energies that the particles keep.
THRONG_INLINE double energy_of(const Instance& in, const State& chain) {
  if constexpr (hard_spheres) return 0;
  double sum = in.team.sum(count, [&](int i) { return double(particles_of(in)[i].energy); }) / 2;
  if constexpr (ewald) sum += workspace(in).structure.energy(in.tables, chain.box);
  return chain.potential.strength * sum * (1.0 / count) + in.shared.totals.energy_beyond;
}

/// Notes the energy after a pass that changed it.
THRONG_INLINE void update_energy(Instance& in, const State& chain) {
  const double energy = energy_of(in, chain);
  Totals& totals = in.shared.totals;
  if (!in.team.leads()) return;
  if (chain.pass == Pass::refresh && chain.sweep > settling_sweeps(in)) {
    totals.energy_drift = math::max(totals.energy_drift, fabs(energy - totals.energy));
  }
  totals.energy = energy;
}

THRONG_INLINE void record_sweep(Instance& in, const State& chain, bool counts) {
  if (in.sampled && (chain.sweep % 16 == 0 || chain.sweep == all_sweeps(in))) write_box(in, chain);
  if (hard_spheres || !in.team.leads()) return;
  Totals& totals = in.shared.totals;
  if (counts) add_sample(in, totals.energy);
  if (in.sampled) {
    extend_trace(in.out.energy_trace, in.tables.energy_trace_sweeps, length::sweep,
                 totals.energy_points, chain.sweep, totals.energy);
  }
}

/// After a pass over the pairs.
THRONG_INLINE void record_pressure(Instance& in, const State& chain) {
  if (!in.team.leads()) return;
  Totals& totals = in.shared.totals;
  const double excess =
      electrolyte ? totals.energy / 3 : chain.potential.strength * totals.virial / (3 * count);
  const double pressure = in.p.density * (in.p.temperature * (1 + totals.contact / count) + excess +
                                          totals.pressure_beyond);
  totals.pressure_sum += pressure;
  totals.contact_sum += totals.contact;
  totals.virial = totals.contact = 0;
  ++totals.measurements;
  if constexpr (hard_spheres) add_sample(in, pressure);
  if (in.sampled) {
    extend_trace(in.out.pressure_trace, in.tables.pressure_trace_sweeps, length::production_sweep,
                 totals.pressure_points, chain.sweep, pressure);
  }
}

/// The covariance of the block means at each lag, about this chain's own mean.
THRONG_INLINE void write_covariance(Instance& in) {
  const Series& series = in.shared.totals.series;
  const real* means = workspace(in).block_means;
  const real mean = real((series.sum[0] + series.sum[1]) / series.samples);
  for (int lag = 0; lag < math::min(length::lag, series.blocks); ++lag) {
    const int pairs = series.blocks - lag;
    const real sum =
        in.team.sum(pairs, [&](int b) { return (means[b] - mean) * (means[b + lag] - mean); });
    if (in.team.leads()) in.out.covariance[lag] = sum / real(pairs);
  }
}

THRONG_INLINE void write_series(Instance& in) {
  const Series& series = in.shared.totals.series;
  const double shift = (series.sum[0] + series.sum[1]) / series.samples;
  in.out.series_mean = series.origin + shift;
  in.out.series_mean_squared = math::square(in.out.series_mean);
  in.out.series_variance = (series.squares[0] + series.squares[1]) / series.samples - shift * shift;
  if (series.samples < 4) return;
  double means[2];
  for (int half = 0; half < 2; ++half) {
    const int samples = (series.samples + half) / 2;
    means[half] = series.sum[half] / samples;
    in.out.half_variance +=
        (series.squares[half] - series.sum[half] * means[half]) / (samples - 1) / 2;
  }
  in.out.halves_apart = math::square((means[0] - means[1]) / 2);
  in.out.own_heat_capacity =
      count * (in.out.series_variance + in.out.halves_apart) / math::square(in.p.temperature);
}

THRONG_INLINE void write_scalars(Instance& in, const State& chain) {
  if (!in.team.leads()) return;
  const Totals& totals = in.shared.totals;
  Outputs& out = in.out;
  write_series(in);
  out.energy = hard_spheres ? 0 : out.series_mean;
  out.pressure = totals.pressure_sum / totals.measurements;
  out.compressibility_factor = out.pressure / in.p.density / in.p.temperature;
  out.contact =
      totals.contact_sum / totals.measurements / count / (2 * math::pi / 3 * in.p.density);
  out.acceptance = double(totals.accepted) / count / math::max(in.p.sweeps, 1);
  out.step = chain.step;
  out.energy_drift = totals.energy_drift;
  const double ghosts = double(totals.measurements) * math::max(in.p.insertions, 1);
  out.ghost_weight = totals.weight_sum / ghosts;
  out.ghost_weight_squared = totals.weight_squares / ghosts;
}

}  // namespace particles
