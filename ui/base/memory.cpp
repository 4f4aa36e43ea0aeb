#include "ui/base/memory.hpp"

#include <malloc.h>

#include "ui/base/background.hpp"

namespace throng::ui {

void share_memory_pools() {
  constexpr int megabyte = 1 << 20;
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet.
  mallopt(M_ARENA_MAX, 1);
  // Each move of a slider frees megabytes that the next needs. Pages that went back to the system
  // in between would each cost a fault.
  mallopt(M_TRIM_THRESHOLD, 128 * megabyte);
  mallopt(M_MMAP_THRESHOLD, 32 * megabyte);
  // NOLINTEND(concurrency-mt-unsafe)
}

void return_freed_memory() {
  detach([] { malloc_trim(0); });
}

}  // namespace throng::ui
