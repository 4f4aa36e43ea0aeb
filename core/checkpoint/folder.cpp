#include "core/checkpoint/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/checkpoint/progress.hpp"
#include "throng/refusal.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr const char* lock_name = "lock";

/// These locks belong to an open file, not to a process, and end with it however it ends.
int control_lock(int descriptor, int command, struct flock& lock) {
  lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(descriptor, command, &lock);
}

/// What a kill left half written.
void remove_parts(const fs::path& folder) {
  std::error_code ignored;
  for (fs::directory_iterator at(folder, ignored); at != end(at); at.increment(ignored)) {
    if (at->path().extension() == ".part") fs::remove(at->path(), ignored);
  }
}

}  // namespace

CheckpointFolder::CheckpointFolder(const fs::path& target) : path_(checkpoint_folder(target)) {
  const auto unwritable = [&] {
    return Refusal({.file = target},
                   "cannot be written: " + std::generic_category().message(errno));
  };
  // It holds copies of the inputs, which may be confidential.
  if (mkdir(path_.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw unwritable();
  lock_ = open((path_ / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (lock_ < 0) throw unwritable();
  struct flock lock{};
  struct stat status{};
  // A file system without locks gives another error, and has to do without.
  const bool held =
      control_lock(lock_, F_OFD_SETLK, lock) != 0 && (errno == EAGAIN || errno == EACCES);
  if (held || (fstat(lock_, &status) == 0 && status.st_nlink == 0)) {
    close(lock_);
    throw Refusal({.file = target}, "is being written by another run");
  }
  remove_parts(path_);
}

CheckpointFolder::~CheckpointFolder() {
  if (!has(record_name)) {
    clear();
    unlink((path_ / lock_name).c_str());
  }
  close(lock_);
  // This does nothing to a folder that still holds anything.
  rmdir(path_.c_str());
}

bool CheckpointFolder::is_held(const fs::path& folder) {
  const int descriptor = open((folder / lock_name).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct flock lock{};
  const bool held = control_lock(descriptor, F_OFD_GETLK, lock) == 0 && lock.l_type != F_UNLCK;
  close(descriptor);
  return held;
}

bool CheckpointFolder::has(const char* name) const {
  std::error_code missing;
  return fs::exists(path_ / name, missing);
}

void CheckpointFolder::clear() const noexcept {
  std::error_code ignored;
  for (const char* name : {record_name, state_name, rows_name, kept_name, progress_name}) {
    fs::remove_all(path_ / name, ignored);
  }
}

}  // namespace throng
