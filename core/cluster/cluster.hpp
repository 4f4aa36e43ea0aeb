// The ranks of an MPI job. Rank 0 runs the study, and the others lend it their devices.
#pragma once

#include "core/cluster/post.hpp"
#include "core/engine/engine.hpp"

namespace throng {

class Cluster {
 public:
  /// Every rank makes one. `task` is what it was started to do, in any words.
  Cluster(std::unique_ptr<Transport> transport, const std::string& task,
          Post::Clock::duration patience = std::chrono::seconds(30));
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Ends the job. The devices then fail.
  ~Cluster() { post_->close(); }

  [[nodiscard]] bool leads() const { return post_->rank() == 0; }
  /// Whether all ranks have the same task. If not, nothing more may be asked.
  [[nodiscard]] bool shares_task() const { return shares_task_; }

  /// For rank 0, once: the devices of all ranks that the experiment's `device` stands for. Throws a
  /// Refusal.
  [[nodiscard]] std::vector<DeviceOffer> devices(Engine& engine, const Experiment& experiment);
  /// Ranks that got no device from that.
  [[nodiscard]] int idle_ranks() const { return idle_ranks_; }
  /// For the others: returns when the job ends. Throws std::runtime_error if rank 0 is lost.
  void serve(Engine& engine);

 private:
  std::shared_ptr<Post> post_;
  bool shares_task_ = true;
  int idle_ranks_ = 0;
};

}  // namespace throng
