#include "ui/base/background.hpp"

#include <QThreadPool>

namespace throng::ui {
namespace {

/// Most jobs wait on a disk or a driver, so there are more threads than a small machine has cores.
class Pool : public QThreadPool {
 public:
  Pool() { setMaxThreadCount(16); }
};

QThreadPool& pool() {
  static Pool threads;
  return threads;
}

}  // namespace

void clear_upper_halves() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

void detach(std::function<void()> work) {
  pool().start([work = std::move(work)] {
    clear_upper_halves();
    work();
  });
}

bool has_detached_work() { return pool().activeThreadCount() > 0; }

void wait_for_detached_work() { pool().waitForDone(); }

Background::~Background() { wait(); }

void Background::wait() const {
  if (busy()) in_hand_.wait();
}

void Background::drop_stale() {
  waiting_.clear();
  stale_ = busy();
}

void Background::enqueue(Job job) {
  waiting_.push_back(std::move(job));
  start_next();
}

void Background::start_next() {
  if (busy() || waiting_.empty()) return;
  const auto promise = std::make_shared<std::promise<Reply>>();
  in_hand_ = promise->get_future();
  detach([this, promise, job = std::move(waiting_.front())] {
    Reply reply = job();
    // Posted first: once the promise is kept, `this` may be gone.
    QMetaObject::invokeMethod(this, &Background::deliver, Qt::QueuedConnection);
    promise->set_value(std::move(reply));
  });
  waiting_.pop_front();
}

void Background::deliver() {
  const Reply reply = in_hand_.get();
  const bool stale = std::exchange(stale_, false);
  start_next();
  if (!stale) reply();
}

}  // namespace throng::ui
