// All that Throng asks of MPI. The one implementation is a plug-in, so that a desktop needs no MPI.
#pragma once

#include <optional>
#include <string>

namespace throng {

struct Letter {
  /// The other end: where it goes, or where it came from.
  int rank = 0;
  int channel = 0;
  /// They may arrive with zeros after them.
  std::string bytes{};
};

/// One thread at a time calls it, and only `finish` waits.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int ranks() const = 0;
  virtual void send(Letter letter) = 0;
  /// Moves all letters along, and gives the next that is whole. Those of one channel keep their
  /// order.
  [[nodiscard]] virtual std::optional<Letter> receive() = 0;
  /// Whether a letter is partly sent or partly received.
  [[nodiscard]] virtual bool in_transit() const = 0;
  /// Returns once every rank has called it.
  virtual void finish() = 0;
};

/// The plug-in's only function. The caller owns the result.
using JoinFunction = Transport*();
inline constexpr const char* join_function_name = "throng_join_mpi";

}  // namespace throng
