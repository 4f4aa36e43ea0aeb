#include "core/study/sampling.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/special_functions/erf.hpp>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <numbers>

#include "core/base/text.hpp"
#include "core/engine/round.hpp"
#include "core/model/binding.hpp"

namespace throng {
namespace {

using engine::Law;

bool is_log(Law law) { return law == Law::log_uniform || law == Law::log_normal; }

std::uint32_t reversed(std::uint32_t bits) {
  bits = (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
  bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
  bits = (bits & 0x0F0F0F0FU) << 4 | (bits >> 4 & 0x0F0F0F0FU);
  return __builtin_bswap32(bits);
}

double share_of(std::uint32_t bits) { return (bits + 0.5) * 0x1p-32; }

}  // namespace

std::uint64_t mixed(std::uint64_t seed, std::uint64_t purpose) {
  // The output function of SplitMix64.
  std::uint64_t bits = seed + (purpose + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

Marginal::Marginal(const engine::Draw& draw) : draw_(draw) {
  if (draw.law < Law::normal) return;
  const auto share_below = [&](double value) {
    if (is_log(draw.law)) value = std::log(std::max(value, 0.0));
    return std::erfc((draw.a - value) / draw.b / std::numbers::sqrt2) / 2;
  };
  const double margin = draw.whole != 0 ? 0.5 : 0;
  below_ = share_below(draw.min - margin);
  within_ = share_below(draw.max + margin) - below_;
}

double Marginal::quantile(double share) const {
  double x = share;
  if (draw_.law >= Law::normal) {
    using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const double level = std::clamp(below_ + within_ * share, 0x1p-60, 1 - 0x1p-53);
    x = -std::numbers::sqrt2 * boost::math::erfc_inv(2 * level, InDouble());
  }
  double value = draw_.a + draw_.b * x;
  if (is_log(draw_.law)) value = std::exp(value);
  if (draw_.whole != 0) value = std::floor(value + 0.5);
  return std::clamp(value, draw_.min, draw_.max);
}

Factor factor_named(const std::string& name, const ParameterSpec& spec) {
  Factor factor{.name = name, .label = spec.label, .unit = spec.unit, .texts = spec.choices};
  if (name != spec.name) factor.label += " " + name.substr(spec.name.size() + 1);
  if (spec.type == ParameterSpec::Type::boolean) factor.texts = {"false", "true"};
  return factor;
}

std::vector<Covered> covered_parameters(const Plan& plan) {
  const std::vector<std::string>& over = plan.experiment.study.over;
  const std::vector<engine::Draw> draws = draws_of(plan);
  std::vector<Covered> covered;
  std::vector<std::string> varying;
  std::map<std::string, Cells> cells = cells_by_name(plan.parameters, plan);
  for (std::size_t cell = 0; cell < draws.size(); ++cell) {
    const Parameter& parameter = plan.parameters[cell];
    if (!parameter.variation) continue;
    varying.push_back(parameter.name);
    const auto names_it = [&](const std::string& name) {
      return cell - cells[name].first < cells[name].count;
    };
    if (!over.empty() && std::ranges::none_of(over, names_it)) continue;
    covered.push_back({cell, factor_named(parameter.name, plan.manifest.parameters[parameter.spec]),
                       Marginal(draws[cell])});
    covered.back().factor.log = is_log(draws[cell].law);
  }
  for (const std::string& name : over) {
    const auto named = std::span(plan.parameters).subspan(cells[name].first, cells[name].count);
    if (std::ranges::any_of(named, [](const Parameter& p) { return p.variation.has_value(); }))
      continue;
    throw Refusal(plan.experiment.place_of("study.over"),
                  unknown_name("varying parameter", name, varying));
  }
  const Place place = plan.experiment.place_of("study.kind");
  if (covered.empty()) {
    throw Refusal(place, "no parameter varies; give some a range, such as { from = 1, to = 2 }");
  }
  if (2 * covered.size() > SobolSequence::most_dimensions) {
    throw Refusal(place, "a study can cover " + grouped(SobolSequence::most_dimensions / 2) +
                             " parameters, not " + grouped(covered.size()));
  }
  return covered;
}

SobolSequence::SobolSequence(std::size_t dimensions) : digits_(dimensions) {
  boost::random::sobol_engine<std::uint32_t, 32> sequence(dimensions);
  for (unsigned bit = 0; bit < 32; ++bit) {
    // The engine counts in Gray code and leaves out 0, so this is the point of that one bit.
    sequence.seed(static_cast<std::uint32_t>((std::uint64_t{2} << bit) - 2));
    for (auto& bytes : digits_) {
      const std::uint32_t direction = reversed(sequence());
      auto& table = bytes.at(bit / 8);
      const unsigned own = 1U << bit % 8;
      for (unsigned lower = 0; lower < own; ++lower)
        table.at(own + lower) = table.at(lower) ^ direction;
    }
  }
}

double SobolSequence::at(std::uint32_t index, std::size_t dimension, std::uint64_t scramble) const {
  const auto& bytes = digits_[dimension];
  std::uint32_t bits = bytes[0][index & 255] ^ bytes[1][index >> 8 & 255] ^
                       bytes[2][index >> 16 & 255] ^ bytes[3][index >> 24];
  // Owen's scramble flips each digit by chance, given those before it. With the digits in reverse,
  // sums and products do so, since they carry only upwards (Laine and Karras 2011).
  const auto low = static_cast<std::uint32_t>(scramble);
  const auto high = static_cast<std::uint32_t>(scramble >> 32);
  bits ^= bits * 0x9E3779BAU;
  bits += low;
  bits *= high | 1;
  bits ^= bits * 0x85EBCA6CU;
  bits ^= bits * 0xC2B2AE36U;
  return share_of(reversed(bits));
}

std::vector<double> latin_shares(std::uint64_t points, std::uint64_t seed) {
  std::vector<double> shares(points);
  for (std::uint64_t slice = 0; slice < points; ++slice) {
    const double within = share_of(static_cast<std::uint32_t>(mixed(seed, 2 * slice)));
    shares[slice] = (static_cast<double>(slice) + within) / static_cast<double>(points);
    std::swap(shares[slice], shares[mixed(seed, 2 * slice + 1) % (slice + 1)]);
  }
  return shares;
}

}  // namespace throng
