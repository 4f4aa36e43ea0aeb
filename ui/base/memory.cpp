#include "ui/base/memory.hpp"

#include <malloc.h>

#include <QDeadlineTimer>

#include "ui/base/background.hpp"

namespace throng::ui {

void share_memory_pools() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  mallopt(M_ARENA_MAX, 1);
}

void return_freed_memory() {
  static QDeadlineTimer due(0);
  if (!due.hasExpired()) return;
  due.setRemainingTime(1000);
  detach([] { malloc_trim(0); });
}

}  // namespace throng::ui
