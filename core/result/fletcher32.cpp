#include "core/result/fletcher32.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace throng::hdf5 {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t modulus = 65'535;
/// Words that are summed side by side, and the turns that their 32-bit sums can hold.
constexpr std::size_t lanes = 16;
constexpr std::size_t turns = 256;

/// Of 16-bit words: their sum, and the sum of its running totals.
struct Sums {
  std::uint64_t words = 0;
  std::uint64_t totals = 0;
};

Sums sums_of(std::span<const std::byte> bytes) {
  Sums sums;
  std::array<std::uint16_t, lanes> turn{};
  while (bytes.size() >= sizeof turn) {
    const std::size_t count = std::min(turns, bytes.size() / sizeof turn);
    std::array<std::uint32_t, lanes> words{};
    std::array<std::uint32_t, lanes> totals{};
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(turn.data(), &bytes[i * sizeof turn], sizeof turn);
      for (std::size_t k = 0; k < lanes; ++k) totals[k] += words[k] += turn[k];
    }
    sums.totals = sums.totals % modulus + sums.words % modulus * count * lanes;
    for (std::size_t k = 0; k < lanes; ++k) {
      sums.words += words[k];
      sums.totals += lanes * totals[k] - k * words[k];
    }
    bytes = bytes.subspan(count * sizeof turn);
  }
  turn = {};
  std::memcpy(turn.data(), bytes.data(), bytes.size());
  for (std::size_t k = 0; 2 * k < bytes.size(); ++k) sums.totals += sums.words += turn[k];
  return sums;
}

}  // namespace

std::vector<std::byte> with_fletcher32(std::span<const std::byte> chunk) {
  std::vector<std::byte> stored;
  stored.reserve(chunk.size() + sizeof(std::uint32_t));
  stored.assign(chunk.begin(), chunk.end());
  const auto [words, totals] = sums_of(stored);
  for (const std::uint64_t sum : {words, totals}) {
    // HDF5 keeps 0 for a chunk of zeros. It sums big-endian words, which only swaps a sum's bytes.
    const std::uint64_t rest = words == 0 ? 0 : (sum + modulus - 1) % modulus + 1;
    stored.insert(stored.end(), {static_cast<std::byte>(rest >> 8), static_cast<std::byte>(rest)});
  }
  return stored;
}

}  // namespace throng::hdf5
