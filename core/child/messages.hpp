// What passes between a process and another that runs models for it, over any stream of bytes.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <variant>
#include <vector>

#include "core/device/device.hpp"
#include "core/stats/derivation.hpp"

namespace throng {

/// The answer is a Capacity.
struct LoadRequest {
  /// As in DeviceOffer.
  std::string device;
  std::shared_ptr<const Program> program;
};
/// Submits the batches, then advances. The answer is an Advanced.
struct AdvanceRequest {
  std::vector<std::shared_ptr<const Batch>> batches;
};
/// Submits the batches, then packs. The answer is a PackedUp.
struct PackUpRequest {
  std::vector<std::shared_ptr<const Batch>> batches;
  PackRequest request;
};
/// The answer is empty.
struct ReleaseRequest {};
/// The answer is a Plan.
struct PlanRequest {
  Experiment experiment;
};
/// The answer is a Derived.
struct DeriveRequest {
  /// Null for the same as last time.
  std::shared_ptr<const Plan> plan;
  DerivationInput input;
};
using Request = std::variant<ReleaseRequest, LoadRequest, AdvanceRequest, PackUpRequest,
                             PlanRequest, DeriveRequest>;

struct Advanced {
  Report report;
  bool busy = false;
};
struct PackedUp {
  Packed packed;
  bool busy = false;
};
/// An exception, in answer to any request.
struct Thrown {
  enum class Kind : std::uint8_t { refusal, model_fault, other };

  Kind kind = Kind::other;
  Place place{};
  std::string cause{};
};
using Reply = std::variant<std::monostate, Capacity, Advanced, PackedUp,
                           std::shared_ptr<const Plan>, Derived, Thrown>;

/// Each throws std::runtime_error if the stream ends first.
void write_message(std::ostream& stream, const Request& request);
void write_message(std::ostream& stream, const Reply& reply);
[[nodiscard]] Request read_request(std::istream& stream);
[[nodiscard]] Reply read_reply(std::istream& stream);

}  // namespace throng
