#include "core/stats/array_quantiles.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/result/result.hpp"

namespace throng {
namespace {

using engine::CellExtent;
using engine::SketchScale;
using ExtentWords = std::array<u64, sizeof(CellExtent) / sizeof(u64)>;

/// A long time course has millions of bins, and a GPU waits while the host goes through them.
template <class Work>
void each_cell(std::size_t cells, const Work& work) {
  using Range = tbb::blocked_range<std::size_t>;
  constexpr std::size_t cells_a_thread = 128;
  tbb::parallel_for(Range(0, cells, cells_a_thread), [&](const Range& part) {
    for (std::size_t cell = part.begin(); cell < part.end(); ++cell) work(cell);
  });
}

/// Adds counts to those of a scale that is no finer.
template <class Count>
void add_counts(const Count* counts, const SketchScale& from, std::vector<u64>& totals,
                const SketchScale& to) {
  totals[0] += counts[0];
  for (const auto side : {&SketchScale::negative, &SketchScale::positive}) {
    const SketchScale::Side own = from.*side;
    for (u32 bin = own.first_bin; bin < own.first_bin + own.bins; ++bin) {
      if (counts[bin] > 0) totals[to.bin_of(to.*side, from.start_of(own, bin))] += counts[bin];
    }
  }
}

/// Most counts are small, and a long time course has millions. So each takes 7 bits a byte, lowest
/// first, with the top bit set where more follow.
std::vector<std::uint64_t> packed(const std::vector<std::vector<u64>>& cells) {
  std::vector<std::uint64_t> words;
  std::size_t bytes = 0;
  for (const std::vector<u64>& counts : cells) {
    for (u64 count : counts) {
      do {
        if (bytes % 8 == 0) words.push_back(0);
        words.back() |= ((count & 127) | (count > 127 ? 128 : 0)) << 8 * (bytes++ % 8);
      } while ((count >>= 7) != 0);
    }
  }
  return words;
}

std::vector<u64> unpacked(std::span<const std::uint64_t> words) {
  std::vector<u64> counts;
  u64 count = 0;
  unsigned shift = 0;
  for (std::size_t at = 0; at < 8 * words.size(); ++at) {
    const u64 byte = words[at / 8] >> 8 * (at % 8);
    count |= (byte & 127) << shift;
    shift = (byte & 128) != 0 ? std::min(shift + 7, 63U) : 0;
    if (shift == 0) counts.push_back(std::exchange(count, 0));
  }
  return counts;
}

/// Estimates one cell's values by their rank, as if those in each bin were evenly spread.
class RankedValues {
 public:
  RankedValues(const CellExtent& extent, const SketchScale& scale, std::span<const u64> counts)
      : extent_(extent),
        scale_(scale),
        counts_(counts),
        size_(std::reduce(counts.begin(), counts.end())) {}

  /// The levels must not fall from one call to the next.
  double quantile(double level) {
    if (size_ == 0) return unknown;
    const double rank = level * static_cast<double>(size_ - 1);
    const auto below = static_cast<u64>(rank);
    const double low = value(below, cursor_);
    Cursor further = cursor_;
    return std::lerp(low, value(std::min(below + 1, size_ - 1), further),
                     rank - static_cast<double>(below));
  }

 private:
  /// A place among the bins in order of value, and the values before it.
  struct Cursor {
    u32 place = 0;
    u64 passed = 0;
  };

  [[nodiscard]] u32 bin_at(u32 place) const {
    return place <= scale_.negative.bins ? scale_.negative.bins - place : place;
  }

  double value(u64 rank, Cursor& at) const {
    while (at.passed + counts_[bin_at(at.place)] <= rank) at.passed += counts_[bin_at(at.place++)];
    const u32 bin = bin_at(at.place);
    if (bin == 0) return 0;
    const u64 within = rank - at.passed;
    return bin < scale_.positive.first_bin
               ? -magnitude(extent_.negative, scale_.negative, bin, counts_[bin] - 1 - within)
               : magnitude(extent_.positive, scale_.positive, bin, within);
  }

  [[nodiscard]] double magnitude(const engine::Magnitudes& ends, const SketchScale::Side& side,
                                 u32 bin, u64 within) const {
    const bool first = bin == side.first_bin;
    const bool last = bin + 1 == side.first_bin + side.bins;
    const u64 low = first ? ~ends.smallest_complement : scale_.start_of(side, bin);
    const u64 high = last ? ends.largest : scale_.start_of(side, bin + 1) - 1;
    if (first && within == 0) return std::bit_cast<double>(low);
    if (last && within + 1 == counts_[bin]) return std::bit_cast<double>(high);
    const double share = (static_cast<double>(within) + 0.5) / static_cast<double>(counts_[bin]);
    if (extent_.fractional == 0) {
      const double least = std::ceil(std::bit_cast<double>(low));
      return least + std::floor(share * (std::floor(std::bit_cast<double>(high)) + 1 - least));
    }
    // In bits, since a first bin may span many decades.
    return std::bit_cast<double>(low + static_cast<u64>(share * static_cast<double>(high - low)));
  }

  CellExtent extent_;
  SketchScale scale_;
  std::span<const u64> counts_;
  u64 size_;
  Cursor cursor_;
};

}  // namespace

ArrayQuantiles::ArrayQuantiles(std::size_t cells)
    : extents_(cells), counts_(cells, std::vector<u64>(1)) {}

ArrayQuantiles::ArrayQuantiles(std::size_t cells, const SketchState& state)
    : ArrayQuantiles(cells) {
  const auto require = [](bool fits) {
    if (!fits) throw Refusal({}, "the earlier run binned its arrays in another way");
  };
  ExtentWords words{};
  require(state.extents.size() == cells * words.size());
  const std::vector<u64> all = unpacked(state.counts);
  std::span<const u64> counts = all;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    std::copy_n(&state.extents[cell * words.size()], words.size(), words.begin());
    const CellExtent& extent = extents_[cell] = std::bit_cast<CellExtent>(words);
    for (const engine::Magnitudes& side : {extent.negative, extent.positive}) {
      require(side.largest == 0 ||
              (side.largest >= ~side.smallest_complement && side.largest >> 63 == 0));
    }
    const u32 bins = sketch_scale(extent, room()).bins();
    require(bins <= counts.size());
    counts_[cell].assign(counts.begin(), counts.begin() + bins);
    counts = counts.subspan(bins);
  }
}

SketchState ArrayQuantiles::state() const {
  SketchState state{.counts = packed(counts_)};
  for (const CellExtent& extent : extents_) {
    std::ranges::copy(std::bit_cast<ExtentWords>(extent), back_inserter(state.extents));
  }
  return state;
}

template <class Count>
void ArrayQuantiles::add_to_cell(std::size_t cell, const CellExtent& extent, const Count* counts) {
  const u32 bins = room();
  const SketchScale before = sketch_scale(extents_[cell], bins);
  bool wider = false;
  each_member(extents_[cell], extent, [&](u64& known, u64 found) {
    wider |= found > known;
    known = std::max(known, found);
  });
  const SketchScale scale = wider ? sketch_scale(extents_[cell], bins) : before;
  if (wider) {
    std::vector<u64> joined(scale.bins());
    add_counts(counts_[cell].data(), before, joined, scale);
    counts_[cell] = std::move(joined);
  }
  add_counts(counts, sketch_scale(extent, bins), counts_[cell], scale);
}

void ArrayQuantiles::add(std::span<const CellExtent> extents, std::span<const u32> counts) {
  each_cell(extents.size(),
            [&](std::size_t cell) { add_to_cell(cell, extents[cell], &counts[cell * room()]); });
}

void ArrayQuantiles::add(const ArrayQuantiles& other) {
  for (std::size_t cell = 0; cell < extents_.size(); ++cell)
    add_to_cell(cell, other.extents_.at(cell), other.counts_[cell].data());
}

std::vector<double> ArrayQuantiles::quantiles(std::size_t first, std::size_t cells) const {
  std::vector<double> found(quantile_levels.size() * cells);
  each_cell(cells, [&](std::size_t cell) {
    const CellExtent& extent = extents_[first + cell];
    RankedValues values(extent, sketch_scale(extent, room()), counts_[first + cell]);
    for (std::size_t level = 0; level < quantile_levels.size(); ++level) {
      found[level * cells + cell] = values.quantile(quantile_levels.at(level));
    }
  });
  return found;
}

}  // namespace throng
