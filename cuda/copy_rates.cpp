#include "cuda/copy_rates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cuda/check.hpp"
#include "cuda/gpu_backend.hpp"

namespace throng::cuda {
namespace {

constexpr std::size_t copied_bytes = std::size_t{1} << 26;
/// The first of them also pays for setting the path up.
constexpr int copies = 3;

double rate_of(Backend& card, Backend::Queue queue, const std::function<void()>& copy) {
  double best = 0;
  for (int i = 0; i < copies; ++i) {
    const Mark start = card.mark(queue);
    copy();
    best = std::max(best, copied_bytes / card.seconds_between(start, card.mark(queue)));
  }
  return best;
}

}  // namespace

CopyRates measure_copies(int device) {
  const std::unique_ptr<Backend> card = open_gpu(device, false);
  const Memory own = card->allocate(copied_bytes);
  const Memory pinned = card->allocate_host(copied_bytes);
  CopyRates rates{rate_of(*card, Backend::Queue::work,
                          [&] { card->upload(own.get(), pinned.get(), copied_bytes); }),
                  rate_of(*card, Backend::Queue::download,
                          [&] { card->download(pinned.get(), own.get(), copied_bytes); })};
  int count = 0;
  check(cudaGetDeviceCount(&count), "describing itself");
  for (int peer = 0; peer < count; ++peer) {
    const std::unique_ptr<Backend> other = open_gpu(peer, false);
    const Parcel lent = other->lend(other->allocate(copied_bytes), copied_bytes);
    check(cudaSetDevice(device), "starting");
    int direct = 1;
    if (peer != device) check(cudaDeviceCanAccessPeer(&direct, device, peer), "describing itself");
    rates.peers.push_back(
        {fmt::format("gpu:{}", peer), direct != 0,
         rate_of(*card, Backend::Queue::work, [&] { card->receive(own.get(), lent); })});
  }
  return rates;
}

}  // namespace throng::cuda
