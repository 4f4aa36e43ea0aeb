#include "core/result/result_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/result/result_fields.hpp"
#include "core/result/row_table.hpp"

namespace throng {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t queued_blocks = 4;
constexpr std::uint64_t write_back_bytes = 16'000'000;

}  // namespace

void check_room(const fs::path& target, const fs::path& folder, double bytes,
                const std::string& what) {
  std::error_code error;
  const fs::space_info disk = fs::space(folder, error);
  // Some network file systems report no size at all.
  if (error || disk.capacity == 0 || bytes <= static_cast<double>(disk.available)) return;
  throw Refusal({.file = target.string()},
                fmt::format("{} needs {}, and the disk has {} free; make room, or keep fewer "
                            "instances with `rows` under [study]",
                            what, byte_size(static_cast<std::uint64_t>(std::min(bytes, 1e19))),
                            byte_size(disk.available)));
}

class ResultWriter::Impl {
 public:
  Impl(const fs::path& target, bool replace, const RowLayout& layout, std::uint64_t other_bytes,
       const fs::path& folder)
      : target_(target), replacement_(target, replace, folder), outputs_(layout.outputs.size()) {
    const double row_bytes =
        static_cast<double>(layout.capacity) * static_cast<double>(RowTable::row_bytes(layout));
    check_room(target, replacement_.path(), row_bytes + static_cast<double>(other_bytes),
               "the result");
    try {
      file_.emplace(replacement_.path(), hdf5::File::Access::create);
      table_.emplace(file_->root().create_group("instances"), layout);
    } catch (const hdf5::Error& error) {
      throw Refusal({.file = target.string()}, fmt::format("cannot be written: {}", error.what()));
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { write_blocks(stop); });
  }

  void append(Rows rows) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || queue_.size() < queued_blocks; });
    if (failure_) report(failure_);
    appended_ += rows.count;
    queue_.push_back(std::move(rows));
    changed_.notify_all();
  }

  void append(const std::shared_ptr<const RowBlock>& block) {
    Rows rows{.count = block->count,
              .status = reinterpret_cast<const std::uint8_t*>(block->columns.at(0).data()),
              .owner = block};
    for (const auto& column : std::span(block->columns).subspan(1)) {
      if (rows.outputs.size() < outputs_) {
        rows.outputs.push_back(reinterpret_cast<const double*>(column.data()));
      } else {
        rows.parameters.push_back(column.data());
      }
    }
    append(std::move(rows));
  }

  [[nodiscard]] std::uint64_t rows() const { return appended_; }

  RowBlock read_back(std::uint64_t first, std::uint64_t end) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return failure_ || stored_ >= end; });
      if (failure_) report(failure_);
    }
    const std::lock_guard lock(table_mutex_);
    return table_.value().read(first, end);
  }

  void finish(const Result& result) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return failure_ || queue_.empty(); });
      if (failure_) report(failure_);
    }
    try {
      table_.value().finish();
      table_.reset();
      write_fields(file_.value().root(), result);
      if (write_back_.valid()) write_back_.wait();
      file_.value().close();
    } catch (const hdf5::Error&) {
      report(std::current_exception());
    }
    replacement_.commit();
  }

 private:
  [[noreturn]] void report(const std::exception_ptr& failure) const {
    try {
      std::rethrow_exception(failure);
    } catch (const hdf5::Error& error) {
      throw std::runtime_error(fmt::format("cannot write {}: {}", target_.string(), error.what()));
    }
  }

  /// A block stays in the queue until it is written, so an empty queue means an idle thread.
  void write_blocks(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
      Rows rows = std::move(queue_.front());
      lock.unlock();
      std::exception_ptr failure;
      try {
        const std::lock_guard table_lock(table_mutex_);
        table_.value().append(rows);
        start_write_back();
      } catch (...) {
        failure = std::current_exception();
      }
      const std::uint64_t count = std::exchange(rows, {}).count;
      lock.lock();
      stored_ += count;
      queue_.pop_front();
      failure_ = failure;
      // Whoever lent the blocks may be waiting to have them back.
      if (failure_) queue_.clear();
      changed_.notify_all();
    }
  }

  /// Sends what has been written on its way to the disk, so that the last sync is short. The call
  /// waits when the disk is behind, and so has a thread to itself.
  void start_write_back() {
    const std::uint64_t written = table_.value().bytes_written();
    if (written < written_back_ + write_back_bytes) return;
    if (write_back_.valid() &&
        write_back_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      return;
    }
    written_back_ = written;
    write_back_ = std::async(std::launch::async, [descriptor = file_.value().descriptor()] {
      ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    });
  }

  // Each of these uses those above it, and is destroyed before them.
  fs::path target_;
  Replacement replacement_;
  std::size_t outputs_;
  /// Rows that have been queued, and of those, given to the table.
  std::uint64_t appended_ = 0;
  std::uint64_t stored_ = 0;
  std::optional<hdf5::File> file_;
  std::mutex table_mutex_;
  std::optional<RowTable> table_;
  std::uint64_t written_back_ = 0;
  std::future<void> write_back_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Rows> queue_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

ResultWriter::ResultWriter(const fs::path& target, bool replace, const RowLayout& layout,
                           std::uint64_t other_bytes, const fs::path& folder)
    : impl_(std::make_unique<Impl>(target, replace, layout, other_bytes, folder)) {}

ResultWriter::~ResultWriter() = default;

void ResultWriter::append(Rows rows) { impl_->append(std::move(rows)); }

void ResultWriter::append(RowBlock block) {
  impl_->append(std::make_shared<const RowBlock>(std::move(block)));
}

std::uint64_t ResultWriter::rows() const { return impl_->rows(); }

RowBlock ResultWriter::read_back(std::uint64_t first, std::uint64_t end) {
  return impl_->read_back(first, end);
}

void ResultWriter::finish(const Result& result) { impl_->finish(result); }

Result read_result(const fs::path& file) {
  const Place place{.file = file.string()};
  std::error_code error;
  std::ignore = fs::file_size(file, error);
  if (error) throw Refusal(place, "cannot be read: " + error.message());
  if (!std::ifstream(file)) {
    throw Refusal(place, "cannot be read: " + std::generic_category().message(errno));
  }
  if (!is_result_file(file)) throw Refusal(place, "is not an HDF5 file, so not a Throng result");
  try {
    const hdf5::File opened(file, hdf5::File::Access::read);
    return read_fields(opened.root(), file);
  } catch (const hdf5::Error& damage) {
    throw Refusal(place, fmt::format("is damaged: {}", damage.what()));
  }
}

bool is_result_file(const fs::path& file) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return false;
  std::string start(signature.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == signature;
}

}  // namespace throng
