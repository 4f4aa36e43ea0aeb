// A thin layer over HDF5's C interface. Any thread may use it: one mutex serialises every call,
// since not every build of the library does so itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace throng::hdf5 {

/// Its text is the cause alone, such as "No space left on device".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `text` is UTF-8 of any length, and a std::string in memory.
enum class Type : std::uint8_t { u8, i32, u64, f32, f64, text };

template <class T>
consteval Type type_of() {
  if (std::is_same_v<T, std::uint8_t>) return Type::u8;
  if (std::is_same_v<T, int>) return Type::i32;
  if (std::is_same_v<T, std::uint64_t>) return Type::u64;
  if (std::is_same_v<T, float>) return Type::f32;
  if (std::is_same_v<T, double>) return Type::f64;
  if (std::is_same_v<T, std::string>) return Type::text;
  throw Error("not a type that a file can hold");
}

/// Bytes of one value in memory.
[[nodiscard]] std::size_t size_of(Type type);

/// A view of values of any of the types.
struct Values {
  Type type;
  const void* data;
  std::size_t count;
};

template <class Range>
[[nodiscard]] Values values_of(const Range& range) {
  return {type_of<typename Range::value_type>(), range.data(), range.size()};
}

template <class T>
[[nodiscard]] Values value_of(const T& value) {
  return {type_of<T>(), &value, 1};
}

/// The length of each axis. A single value has none.
using Shape = std::vector<std::uint64_t>;

/// Owns one identifier of any kind.
class Handle {
 public:
  /// Takes what an HDF5 call returned, and throws if that was a failure.
  explicit Handle(std::int64_t id);
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  [[nodiscard]] std::int64_t id() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

/// What groups and datasets share: attributes, each a single value.
class Object : public Handle {
 public:
  using Handle::Handle;

  void set_attribute(const std::string& name, Values value) const;
  [[nodiscard]] bool has_attribute(const std::string& name) const;
  [[nodiscard]] int integer_attribute(const std::string& name) const;
};

class Dataset : public Object {
 public:
  using Object::Object;

  [[nodiscard]] Shape shape() const;
  /// Reads numbers, converted to `type`. Throws unless there are exactly `count`.
  void read(Type type, void* data, std::size_t count) const;
  /// The rows in each chunk of a column, or 1 if it has no chunks.
  [[nodiscard]] std::uint64_t chunk_rows() const;
  /// Fills `values` from a column of numbers. Throws if a chunk fails its checksum.
  void read_rows(std::uint64_t first_row, std::span<double> values) const;

  /// Writes the chunk of a column that starts at `first_row`. The last may be short.
  void write_chunk(std::uint64_t first_row, std::span<const std::byte> chunk) const;
  /// As it is stored, with the checksum at its end.
  [[nodiscard]] std::vector<std::byte> read_chunk(std::uint64_t first_row) const;
  void shrink(std::uint64_t rows) const;

  void make_scale(const std::string& name) const;
  void attach_scale(std::size_t axis, const Dataset& scale) const;
};

class Group : public Object {
 public:
  using Object::Object;

  [[nodiscard]] bool has(const std::string& name) const;
  /// Of its members, in the order of their creation.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] Group open_group(const std::string& name) const;
  [[nodiscard]] Dataset open_dataset(const std::string& name) const;

  [[nodiscard]] Group create_group(const std::string& name) const;
  [[nodiscard]] Dataset create_dataset(const std::string& name, Values values,
                                       const Shape& shape) const;
  /// A dataset of one axis, to be written in chunks with checksums. It takes no room until then.
  [[nodiscard]] Dataset create_column(const std::string& name, Type type, std::uint64_t rows,
                                      std::uint64_t chunk_rows) const;

  /// `wanted`, changed as little as makes it a name that is legal and not yet taken here.
  [[nodiscard]] std::string free_name(std::string wanted) const;
};

/// Its groups and datasets must be destroyed before it is closed or destroyed.
class File {
 public:
  enum class Access : std::uint8_t { read, create };

  File(const std::filesystem::path& path, Access access);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  /// A new file that was not closed is left unusable.
  ~File();

  [[nodiscard]] Group root() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Throws if anything could not be written.
  void close();

 private:
  Handle handle_;
  Access access_;
  int descriptor_ = -1;
};

}  // namespace throng::hdf5
