// What the card can do at best: multiply-adds in each precision, and 64-bit atomic sums to
// scattered places in a map that fits its cache and in one that does not. It prints one JSON line.
//   nvcc -O3 -arch=native limits.cu -o limits && ./limits
#include <algorithm>
#include <cstdio>

constexpr int threads = 1 << 20;
constexpr int block = 256;
constexpr int chains = 8;

template <class Real>
__global__ void multiply_add(Real* ends, Real a, Real b, int rounds) {
  Real x[chains];
  for (int k = 0; k < chains; ++k) x[k] = Real(threadIdx.x + k);
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    for (Real& value : x) value = fma(value, a, b);
  }
  Real sum = 0;
  for (const Real value : x) sum += value;
  ends[blockIdx.x * block + threadIdx.x] = sum;
}

__global__ void scatter(unsigned long long* cells, unsigned count, int rounds) {
  unsigned state = (blockIdx.x * block + threadIdx.x) * 0x9E3779B9U;
  for (int round = 0; round < rounds; ++round) {
    state = (state ^ state >> 15) * 747796405U + 2891336453U;
    atomicAdd(cells + __umulhi(state, count), state);
  }
}

/// Operations a second, in the best of three launches that do `each` in every thread.
template <class Launch>
double rate(double each, Launch launch) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float best = 1e30F;
  for (int repeat = 0; repeat < 3; ++repeat) {
    cudaEventRecord(start);
    launch();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    best = std::min(best, milliseconds);
  }
  return each * threads / (best * 1e-3);
}

template <class Real>
double flops(void* memory) {
  constexpr int rounds = 1 << 14;
  return rate(2.0 * chains * rounds, [&] {
    multiply_add<<<threads / block, block>>>(static_cast<Real*>(memory), Real(0.99), Real(1),
                                             rounds);
  });
}

double atomics(void* memory, unsigned megabytes) {
  constexpr int rounds = 512;
  return rate(rounds, [&] {
    scatter<<<threads / block, block>>>(static_cast<unsigned long long*>(memory), megabytes << 17,
                                        rounds);
  });
}

int main() {
  void* memory = nullptr;
  cudaMalloc(&memory, 512 << 20);
  const double figures[] = {flops<float>(memory), flops<double>(memory), atomics(memory, 2),
                            atomics(memory, 512)};
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  std::printf(
      "{\"single\": %.4g, \"double\": %.4g, \"atomics\": %.4g, \"uncached_atomics\": %.4g}\n",
      figures[0], figures[1], figures[2], figures[3]);
}
