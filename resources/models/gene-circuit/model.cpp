// The gap gene circuit. A team holds the row of nuclei in registers and takes fixed RK4 steps.
#include "throng/model.hpp"

#include "layout.hpp"

using namespace throng;
using namespace circuit;

constexpr int early_nuclei = constant::early_nuclei;
constexpr int late_nuclei = length::position;
constexpr int row = row_length(late_nuclei);

/// A value for each gene in each of N nuclei.
template <int N>
struct Field {
  Spread<real, N> gene[genes];
};

struct Score {
  real weighted = 0;
  real plain = 0;
};

/// One genotype's parameters. A gene's concentration is held in a `unit` of half its production
/// rate, which saves a multiplication in every rate of change.
struct Embryo {
  real weights[genes][genes];
  real unit[genes];
  /// 1, or 0 for a gene that makes no product. Its weights are then 0 too.
  real active[genes];
  real decay[genes];
  int genotype;
};

template <class F>
THRONG_INLINE void each_gene(F f) {
  THRONG_UNROLL
  for (int a = 0; a < genes; ++a) f(a);
}

/// The sum over inputs of E x, from one block of the input table.
template <int N>
THRONG_INLINE void weigh_inputs(const Instance& in, const Embryo& embryo, const real* block,
                                Field<N>& sum) {
  real weights[genes][inputs];
  each_gene(
      [&](int a) { each_gene([&](int e) { weights[a][e] = embryo.active[a] * in.p.E[a][e]; }); });
  in.team.each<N>([&](Slot i) {
    each_gene([&](int a) {
      real total = 0;
      each_gene([&](int e) { total += weights[a][e] * block[e * row + i.index]; });
      sum.gene[a][i] = total;
    });
  });
}

/// All of a gene's input that does not come from the circuit itself.
template <int N>
THRONG_INLINE void outside_drive(const Instance& in, const Embryo& embryo, const real* block,
                                 const real* bicoid, Field<N>& drive) {
  weigh_inputs(in, embryo, block, drive);
  each_gene([&](int a) {
    const real threshold = embryo.active[a] * in.p.h[a];
    const real maternal = embryo.active[a] * in.p.m[a];
    in.team.each<N>([&](Slot i) { drive.gene[a][i] += threshold + maternal * bicoid[i.index]; });
  });
}

/// Calls use(a, i, dv/dt) for each gene in each nucleus.
template <int N, bool Produces, class Use>
THRONG_INLINE void each_rate(const Team& team, const Embryo& embryo, const real (&exchange)[genes],
                             const Field<N>& v, const Field<N>& drive, Use use) {
  // In two passes, since a CPU cannot overlap enough of the long chains that one would make.
  Field<N> input;
  if constexpr (Produces) {
    team.each_bundle<real, N>([&](auto i) {
      each_gene([&](int a) {
        auto u = drive.gene[a][i];
        each_gene([&](int b) { u += embryo.weights[a][b] * v.gene[b][i]; });
        input.gene[a][i] = u;
      });
    });
  }
  team.each_bundle<real, N>([&](auto i) {
    each_gene([&](int a) {
      const real loss = embryo.decay[a] + 2 * exchange[a];
      const auto [left, right] = team.beside(v.gene[a], i);
      auto rate = (Produces ? embryo.active[a] : 0) - loss * v.gene[a][i];
      rate += exchange[a] * (left + right);
      if constexpr (Produces) {
        const auto u = input.gene[a][i];
        rate += u * math::rsqrt(1 + u * u);
      }
      use(a, i, rate);
    });
  });
}

/// Takes v through one piece of time.
template <int N, bool Produces>
THRONG_INLINE void advance(const Instance& in, const Embryo& embryo, int piece, bool early,
                           Field<N>& v) {
  const Team& team = in.team;
  const int* about = in.tables.pieces + piece * piece_fields;
  const int steps = about[piece_steps];
  const real dt = in.tables.step_sizes[piece];
  const real* block = in.tables.inputs + about[piece_inputs] * inputs * row;
  const real* bicoid = in.tables.bicoid + (embryo.genotype * 2 + (early ? 0 : 1)) * row;
  real exchange[genes];
  each_gene([&](int a) { exchange[a] = in.p.D[a] * real(early ? 0.25 : 1); });

  // Tabulated inputs come as a start and a change for each half step; formulas as a block for each.
  Field<N> drive, change;
  if constexpr (Produces) outside_drive(in, embryo, block, bicoid, drive);
  if constexpr (Produces && constant::linear_inputs)
    weigh_inputs(in, embryo, block + inputs * row, change);
  const auto half_step = [&] {
    if constexpr (Produces && constant::linear_inputs) {
      team.each_bundle<real, N>(
          [&](auto i) { each_gene([&](int a) { drive.gene[a][i] += change.gene[a][i]; }); });
    } else if constexpr (Produces) {
      outside_drive(in, embryo, block += inputs * row, bicoid, drive);
    }
  };

  Field<N> sum, one, other;
  const auto stage = [&](const Field<N>& at, auto use) {
    each_rate<N, Produces>(team, embryo, exchange, at, drive, use);
  };
  const real half = dt / 2;
  const real sixth = dt / 6;
  for (int step = 0; step < steps; ++step) {
    stage(v, [&](int a, auto i, auto rate) {
      sum.gene[a][i] = rate;
      one.gene[a][i] = v.gene[a][i] + half * rate;
    });
    half_step();
    stage(one, [&](int a, auto i, auto rate) {
      sum.gene[a][i] += 2 * rate;
      other.gene[a][i] = v.gene[a][i] + half * rate;
    });
    stage(other, [&](int a, auto i, auto rate) {
      sum.gene[a][i] += 2 * rate;
      one.gene[a][i] = v.gene[a][i] + dt * rate;
    });
    half_step();
    stage(one, [&](int a, auto i, auto rate) { v.gene[a][i] += sixth * (sum.gene[a][i] + rate); });
  }
}

/// Each daughter copies her mother.
THRONG_INLINE void divide(const Team& team, const Field<early_nuclei>& mothers,
                          Field<late_nuclei>& daughters) {
  each_gene([&](int a) {
    team.each<late_nuclei>([&](Slot i) {
      const int mother = math::min((i.index + constant::first_daughter) / 2, early_nuclei - 1);
      daughters.gene[a][i] = team.at(mothers.gene[a], mother);
    });
  });
}

template <int N>
THRONG_INLINE void compare(const Instance& in, const Embryo& embryo, int time, const Field<N>& v,
                           Score& score) {
  each_gene([&](int a) {
    const int first = ((embryo.genotype * length::time + time) * genes + a) * row;
    const real* data = in.tables.data + first;
    const real* weights = in.tables.weights + first;
    score.weighted += in.team.sum<N>([&](Slot i) {
      return math::square(weights[i.index] * (data[i.index] - embryo.unit[a] * v.gene[a][i]));
    });
    score.plain += in.team.sum<N>([&](Slot i) {
      const real miss = data[i.index] - embryo.unit[a] * v.gene[a][i];
      return data[i.index] == -1 ? 0 : miss * miss;
    });
  });
}

THRONG_INLINE void show(Instance& in, const Embryo& embryo, int time, const Field<late_nuclei>& v) {
  each_gene([&](int a) {
    real* shown = in.out.pattern[embryo.genotype][time][a];
    in.team.each<late_nuclei>([&](Slot i) {
      if (i.index < late_nuclei) shown[i.index] = embryo.unit[a] * v.gene[a][i];
    });
  });
}

THRONG_INLINE void develop(Instance& in, int genotype, Score& score) {
  const int* mutations = in.tables.genotypes + genotype * genotype_fields;
  Embryo embryo{.genotype = genotype};
  each_gene([&](int a) {
    const bool silent = (mutations[genotype_silent] >> a & 1) != 0 || in.p.R[a] < real(1e-20);
    embryo.active[a] = silent ? 0 : 1;
    embryo.unit[a] = silent ? 1 : in.p.R[a] / 2;
    embryo.decay[a] = real(math::ln2) / in.p.half_life[a];
  });
  each_gene([&](int a) {
    each_gene([&](int b) {
      const bool inert = (mutations[genotype_inert] >> b & 1) != 0;
      embryo.weights[a][b] = inert ? 0 : embryo.active[a] * in.p.T[a][b] * embryo.unit[b];
    });
  });

  Field<early_nuclei> mothers;
  Field<late_nuclei> daughters;
  each_gene([&](int a) {
    const real* bias = in.tables.bias + (genotype * genes + a) * row;
    in.team.each<early_nuclei>(
        [&](Slot i) { mothers.gene[a][i] = bias[i.index] / embryo.unit[a]; });
  });
  int piece = genotype * (in.tables.early_pieces + in.tables.late_pieces);
  int time = 0;
  for (int k = 0; k < in.tables.early_pieces; ++k, ++piece) {
    if (time >= 0) compare(in, embryo, time, mothers, score);
    if (time >= 0 && in.wants_arrays) {
      divide(in.team, mothers, daughters);
      show(in, embryo, time, daughters);
    }
    if (in.tables.pieces[piece * piece_fields + piece_produces]) {
      advance<early_nuclei, true>(in, embryo, piece, true, mothers);
    } else {
      advance<early_nuclei, false>(in, embryo, piece, true, mothers);
    }
    time = in.tables.pieces[piece * piece_fields + piece_time];
  }
  divide(in.team, mothers, daughters);
  for (int k = 0;; ++k, ++piece) {
    if (time >= 0) compare(in, embryo, time, daughters, score);
    if (time >= 0 && in.wants_arrays) show(in, embryo, time, daughters);
    if (k == in.tables.late_pieces) break;
    advance<late_nuclei, true>(in, embryo, piece, false, daughters);
    time = in.tables.pieces[piece * piece_fields + piece_time];
  }
}

void run(Instance& in) {
  const real* values = &in.p.T[0][0];
  const real outside = in.team.sum(parameter_count, [&](int k) {
    return real(values[k] < in.tables.lowest[k] || values[k] > in.tables.highest[k] ? 1 : 0);
  });
  if (outside > 0) return in.fail(Failure::outside_limits);
  // In double, since the penalty is the small difference of two exponentials.
  const double size = in.team.sum(parameter_count, [&](int k) {
    return math::square(in.tables.penalty_scales[k] * values[k]);
  });
  if (size > 88.7228391) return in.fail(Failure::weights_too_large);

  Score score;
  for (int genotype = 0; genotype < length::genotype; ++genotype) develop(in, genotype, score);
  const double penalty = size > 1 ? exp(size) - exp(1.0) : 0;
  in.out.wls = score.weighted;
  in.out.rms = sqrt(double(score.plain) / in.tables.data_count);
  in.out.penalty = penalty;
  in.out.cost = score.weighted + penalty;
}
