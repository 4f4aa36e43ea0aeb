// Turns plain data into bytes and back, for messages and checkpoints. Both ends must be the same
// build of Throng. A plain struct needs nothing more; a class has a `serialize` member.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <filesystem>
#include <sstream>

#include "core/base/members.hpp"

namespace throng {

using InputArchive = cereal::BinaryInputArchive;
using OutputArchive = cereal::BinaryOutputArchive;

/// Set for a struct that has a `save` and a `load` of its own.
template <class T>
inline constexpr bool archived_by_hand = std::is_same_v<T, std::monostate>;

/// Goes either way, so that a state's members are listed once.
class Archive {
 public:
  explicit Archive(InputArchive& input) : input_(&input) {}
  explicit Archive(OutputArchive& output) : output_(&output) {}

  [[nodiscard]] bool restoring() const { return input_ != nullptr; }
  template <class... Values>
  void operator()(Values&... values) {
    if (restoring()) {
      (*input_)(values...);
    } else {
      (*output_)(values...);
    }
  }

 private:
  InputArchive* input_ = nullptr;
  OutputArchive* output_ = nullptr;
};

template <class T>
[[nodiscard]] std::string archived(const T& value) {
  std::ostringstream stream;
  OutputArchive{stream}(value);
  return std::move(stream).str();
}

/// Throws std::runtime_error if the bytes end too soon.
template <class T>
[[nodiscard]] T unarchived(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  T value{};
  InputArchive{stream}(value);
  return value;
}

}  // namespace throng

namespace cereal {

template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> &&
                      !requires { std::tuple_size<T>::value; } && !throng::archived_by_hand<T>;

template <class Archive, PlainStruct T>
void serialize(Archive& archive, T& value) {
  throng::visit_members(value, archive);
}

inline void save(BinaryOutputArchive& archive, const std::filesystem::path& path) {
  archive(path.string());
}
inline void load(BinaryInputArchive& archive, std::filesystem::path& path) {
  std::string text;
  archive(text);
  path = text;
}

/// In one piece, where the library would go byte by byte.
inline void save(BinaryOutputArchive& archive, const std::vector<std::byte>& bytes) {
  archive(bytes.size(), binary_data(bytes.data(), bytes.size()));
}
inline void load(BinaryInputArchive& archive, std::vector<std::byte>& bytes) {
  std::size_t size = 0;
  archive(size);
  bytes.resize(size);
  archive(binary_data(bytes.data(), size));
}

}  // namespace cereal
