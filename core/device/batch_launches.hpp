// The launches that one batch needs, in the order that KernelDevice calls for them.
#pragma once

#include <array>
#include <memory>

#include "core/device/generation_launches.hpp"

namespace throng {

class BatchLaunches {
 public:
  BatchLaunches(Backend& backend, LoadedProgram& loaded, std::shared_ptr<const Batch> batch,
                Buffer& outbox);

  /// Sends the batch's parameters and blocks to the device.
  void upload();
  /// Clears the outputs and draws the parameters.
  void begin();

  // The model's own kernels: one of these, by its form.
  void run();
  void run_slice();
  void run_stages(std::size_t first, std::size_t end);

  /// Puts the samples, as they stand, into the outbox.
  void collect_samples();
  /// Puts everything else that the batch asks for there.
  void reduce();
  /// The tally cells, if the batch hands them over. A copy to the host joins the downloads.
  [[nodiscard]] Parcel hand_over();

  /// Between launches: the batch as it stands, unless an instance keeps a pointer.
  [[nodiscard]] std::optional<BatchImage> image() const;
  [[nodiscard]] std::uint64_t image_bytes() const;
  /// The image that `begin` took up, or null.
  [[nodiscard]] const BatchImage* resumed() const { return resumed_; }
  [[nodiscard]] double slice_seconds() const;

  [[nodiscard]] std::uint32_t instances() const { return batch_->instances(); }
  [[nodiscard]] const engine::BatchShape& shape() const { return batch_->shape; }
  [[nodiscard]] const std::byte* outbox() const { return outbox_; }
  /// The leading part of the outbox to download: after any launch, and after `reduce`.
  [[nodiscard]] std::size_t interim_bytes() const { return samples_.end(); }
  [[nodiscard]] std::size_t final_bytes() const;

  // Each reads a downloaded outbox.
  [[nodiscard]] engine::SliceCounters counters(const Memory& copy) const;
  [[nodiscard]] std::vector<std::byte> samples(const Memory& copy) const;
  [[nodiscard]] BatchResult result(const Memory& copy) const;

 private:
  /// A stretch of the inbox or the outbox.
  struct Part {
    std::size_t offset = 0;
    std::size_t bytes = 0;

    [[nodiscard]] std::size_t end() const { return offset + bytes; }
    [[nodiscard]] Part then(std::size_t next_bytes) const {
      return {(end() + 255) / 256 * 256, next_bytes};
    }
    template <class T>
    [[nodiscard]] T* in(std::byte* box) const {
      return bytes == 0 ? nullptr : reinterpret_cast<T*>(box + offset);
    }
  };

  void launch_model(const Kernel& kernel, std::uint32_t teams);
  void prepare_model_launch();
  void prepare_slots();
  void fold();
  void sketch();
  [[nodiscard]] std::array<std::span<std::byte>, 7> working_memory() const;
  [[nodiscard]] bool holds_address(const Parcel& slots) const;
  void restore(const BatchImage& image);

  Backend* backend_;
  LoadedProgram* loaded_;
  const Program* program_;
  std::shared_ptr<const Batch> batch_;
  const BatchImage* resumed_ = nullptr;
  std::uint32_t columns_;
  std::uint32_t sampled_ = 0;
  engine::ModelLaunch launch_{};
  std::optional<GenerationLaunches> generation_;
  const std::byte* point_rows_on_device_ = nullptr;
  std::span<std::byte> point_tallies_;

  Memory staging_;
  std::byte* inbox_ = nullptr;
  Part point_rows_, draws_, laws_, freedoms_, terms_, given_objectives_, blocks_, sketched_, edges_;

  std::byte* outbox_ = nullptr;
  Part counters_, samples_, failures_, overflowed_, bins_, extents_, sketch_counts_, selections_,
      objectives_, moments_, tally_mean_, tally_error_, status_, scalars_, drawn_;
};

}  // namespace throng
