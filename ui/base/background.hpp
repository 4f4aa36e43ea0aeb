// Keeps slow work off the window's thread.
#pragma once

#include <QObject>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include "throng/refusal.hpp"

namespace throng::ui {

/// The window's libraries may leave the upper halves of a thread's vector registers in use, and a
/// new thread inherits that. On a Xeon, code that mixes SSE with libm's AVX is then several times
/// slower. Each job begins with this; call it again between a use of Qt and the start of a run.
void clear_upper_halves();

/// Runs `work` on a pool thread.
void detach(std::function<void()> work);
[[nodiscard]] bool has_detached_work();
/// Blocks until all detached work has ended.
void wait_for_detached_work();

/// The same object, destroyed on a pool thread: for runs, files and arrays of a gigabyte.
template <class T>
[[nodiscard]] std::shared_ptr<T> destroyed_in_background(std::shared_ptr<T> object) {
  T* const pointer = object.get();
  return {pointer, [owner = std::move(object)](T*) mutable {
            auto* const last = new std::shared_ptr<T>(std::move(owner));
            detach([last] { delete last; });
          }};
}

/// Runs jobs one at a time on another thread, and hands each answer to the window's thread.
class Background : public QObject {
 public:
  using Failed = std::function<void(const Refusal&)>;

  Background() = default;
  /// Waits for the job in hand. No answer arrives afterwards.
  ~Background() override;

  /// Calls `done` with what `work` returns, if anything, or `failed` with whatever `work` threw, as
  /// a Refusal.
  template <class Work, class Done>
  void submit(Work work, Done done, Failed failed = {}) {
    enqueue(
        [work = std::move(work), done = std::move(done), failed = std::move(failed)]() -> Reply {
          const auto failure = [&failed](const Refusal& refusal) -> Reply {
            return [failed, refusal] {
              if (failed) failed(refusal);
            };
          };
          try {
            if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
              work();
              return done;
            } else {
              return [done, answer = work()] { done(answer); };
            }
          } catch (const Refusal& refusal) {
            return failure(refusal);
          } catch (const std::exception& error) {
            return failure(Refusal({}, error.what()));
          }
        });
  }

  /// Forgets the jobs that wait, and drops the answer of the one in hand.
  void drop_stale();
  /// Blocks until the job in hand has ended.
  void wait() const;
  [[nodiscard]] bool busy() const { return in_hand_.valid(); }

 private:
  using Reply = std::function<void()>;
  using Job = std::function<Reply()>;

  void enqueue(Job job);
  void start_next();
  void deliver();

  std::deque<Job> waiting_;
  std::future<Reply> in_hand_;
  bool stale_ = false;
};

}  // namespace throng::ui
