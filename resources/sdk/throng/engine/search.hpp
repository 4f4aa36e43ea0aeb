// One generation of an evolution strategy. A device runs these as kernels, so that no candidate
// leaves it. Where only the host can work out the objective, the host calls the same functions.
#pragma once

#include "throng/engine/generation.hpp"
#include "throng/random.hpp"

namespace throng::engine {

THRONG_INLINE double worst_objective() { return bit_cast<double>(0x7FFULL << 52); }

inline constexpr double bound_margin = 0.05;

/// Mirrors the whole line into a parameter's bounds, with a parabola at each, so that an optimum on
/// a bound is as smooth to the search as any other.
THRONG_INLINE double into_bounds(const Freedom& freedom, double units) {
  constexpr double margin = bound_margin;
  const double low = freedom.lower - margin;
  const double high = freedom.upper + margin;
  if (math::is_finite(high - low)) {
    units -= 2 * (high - low) * floor((units - low) / (2 * (high - low)));
  }
  if (units < low) units = 2 * low - units;
  if (units > high) units = 2 * high - units;
  if (units < freedom.lower + margin)
    return freedom.lower + math::square(units - low) / (4 * margin);
  if (units > freedom.upper - margin)
    return freedom.upper - math::square(high - units) / (4 * margin);
  return units;
}

/// The nearest units that `into_bounds` takes to these.
THRONG_INLINE double before_bounds(const Freedom& freedom, double units) {
  constexpr double margin = bound_margin;
  const double above = math::max(0.0, units - freedom.lower);
  const double below = math::max(0.0, freedom.upper - units);
  if (above < margin) return freedom.lower - margin + sqrt(4 * margin * above);
  if (below < margin) return freedom.upper + margin - sqrt(4 * margin * below);
  return units;
}

THRONG_INLINE double value_at(const Freedom& freedom, double units) {
  if (units <= freedom.lower) return freedom.min;
  if (units >= freedom.upper) return freedom.max;
  const double scaled = freedom.origin + freedom.width * units;
  const double value = freedom.log ? ::exp(scaled) : scaled;
  return math::min(math::max(freedom.whole ? floor(value + 0.5) : value, freedom.min), freedom.max);
}

/// Item [freedom][candidate].
THRONG_INLINE void draw_normal(const GenerationLaunch& launch, u32 item) {
  // No instance has a stream with all of the top bits set.
  const Words words = BasicRandom<float>(launch.shape.seed, ~launch.shape.number).words_at(item);
  launch.normals[item] = to_normal(to_uniform(words.x), to_uniform(words.y));
}

/// Coordinate k of mean + factor × normals, before `into_bounds`.
template <class Normal>
THRONG_INLINE double unfolded_units(const double* law, u32 freedoms, u32 k, Normal normal) {
  double units = law[k];
  for (u32 j = 0; j <= k; ++j) units += law[freedoms * (k + 1) + j] * normal(j);
  return units;
}

THRONG_INLINE double candidate_units(const GenerationLaunch& launch, u32 candidate, u32 k) {
  const GenerationShape& shape = launch.shape;
  const double* law = launch.laws + u64(candidate / shape.population) * shape.law_size();
  return into_bounds(launch.freedoms[k], unfolded_units(law, shape.freedoms, k, [&](u32 j) {
                       return launch.normals[j * shape.candidates() + candidate];
                     }));
}

/// Item [cell][candidate].
template <class Real>
THRONG_INLINE void place_candidate(const GenerationLaunch& launch, u32 item) {
  const u32 candidate = item % launch.shape.candidates();
  const u32 cell = item / launch.shape.candidates();
  Real& target = static_cast<Real*>(launch.rows)[u64(candidate) * launch.cells + cell];
  u32 k = 0;
  while (k < launch.shape.freedoms && launch.freedoms[k].cell != cell) ++k;
  if (k == launch.shape.freedoms) {
    target = static_cast<const Real*>(launch.fixed_row)[cell];
    return;
  }
  const double value = value_at(launch.freedoms[k], candidate_units(launch, candidate, k));
  if (launch.freedoms[k].whole) {
    reinterpret_cast<int&>(target) = int(value);
  } else {
    target = Real(value);
  }
}

template <class Column>
THRONG_INLINE double output_of(const Term& term, Column column) {
  const double first = column(term.column);
  return term.share == 0 ? first : first + term.share * (column(term.next_column) - first);
}

/// Lower is better, and whatever is not finite ranks last.
template <class Column>
THRONG_INLINE double objective_of(const Term* terms, u32 count, bool squares, Column column) {
  double sum = 0;
  for (u32 t = 0; t < count; ++t) {
    const double miss = terms[t].weight * (output_of(terms[t], column) - terms[t].measured);
    sum += squares ? miss * miss : miss;
  }
  return math::is_finite(sum) ? sum : worst_objective();
}

/// Item: an instance of the batch.
template <class Real>
THRONG_INLINE void score_candidate(const GenerationLaunch& launch, u32 index) {
  const auto* scalars = reinterpret_cast<const double*>(launch.outputs + index * launch.row_bytes);
  const auto* cells = reinterpret_cast<const Real*>(scalars + launch.scalars);
  launch.objectives[launch.first_candidate + index] =
      launch.status[index] != 0
          ? worst_objective()
          : objective_of(launch.terms, launch.shape.terms, launch.shape.squares, [&](u32 column) {
              return column < launch.scalars ? scalars[column] : cells[column - launch.scalars];
            });
}

/// Falls with the logarithm of the rank. The better half's weights are positive, and the worse
/// half's about cancel them: those only narrow the covariance, and do not move the mean.
THRONG_INLINE float weight_of_rank(u32 rank, u32 population) {
  const float weight = ::logf(float(population + 1) / float(2 * (rank + 1)));
  return weight > 0 ? weight : 2.59F * weight;
}

/// Item: a candidate. A `Sum` called with (n, f) adds f(0) to f(n - 1).
template <class Sum>
THRONG_INLINE void rank_candidate(const GenerationLaunch& launch, u32 candidate) {
  const Sum sum;
  const GenerationShape& shape = launch.shape;
  const u32 own = candidate % shape.population;
  const double* rivals = launch.objectives + (candidate - own);
  const double objective = rivals[own];
  const u32 rank = sum(shape.population, [&](u32 i) {
    return u32(rivals[i] < objective) + (u32(rivals[i] == objective) & u32(i < own));
  });
  launch.weights[candidate] = weight_of_rank(rank, shape.population);
  double* best = launch.selections + u64(candidate / shape.population) * shape.selection_size() +
                 shape.law_size();
  if (rank == shape.population / 2) best[shape.freedoms + 1] = objective;
  if (rank != 0) return;
  for (u32 k = 0; k < shape.freedoms; ++k)
    best[k] = launch.normals[k * shape.candidates() + candidate];
  best[shape.freedoms] = objective;
}

/// Item [population][one of its weighted sums]. Only the lower triangle of Σwzzᵀ is filled.
template <class Sum>
THRONG_INLINE void select_candidates(const GenerationLaunch& launch, u32 item) {
  const Sum sum;
  const GenerationShape& shape = launch.shape;
  const u32 population = item / shape.law_size();
  const u32 row = item % shape.law_size() / shape.freedoms;
  const u32 column = item % shape.freedoms;
  if (row > 0 && column >= row) return;
  const u32 first = population * shape.population;
  const float* weights = launch.weights + first;
  const float* one = launch.normals + column * shape.candidates() + first;
  const float* other = launch.normals + (row > 0 ? row - 1 : 0) * shape.candidates() + first;
  launch.selections[u64(population) * shape.selection_size() + item % shape.law_size()] =
      sum(shape.population, [&](u32 i) {
        return one[i] * (row > 0 ? weights[i] * other[i] : math::max(weights[i], 0.0F));
      });
}

}  // namespace throng::engine
