// What libFuzzer calls.
#include <cstdint>

#include "tests/fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  (void)throng::testing::feed(THRONG_READER, {bytes, bytes + size});
  return 0;
}
