#include "core/result/hdf5.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <hdf5_hl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <system_error>
#include <tuple>

namespace throng::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// Held around every use of the library, its constants included: they are calls too.
[[nodiscard]] std::unique_lock<std::recursive_mutex> enter() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  [[maybe_unused]] static const bool configured = [] {
    // The library's exit handler crashes on a file that could not be written.
    H5dont_atexit();
    // A file can name a filter, and must not get code loaded by that.
    H5PLset_loading_state(0);
    return true;
  }();
  // A thread-safe build keeps this setting for each thread.
  [[maybe_unused]] static thread_local const herr_t quiet =
      H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

/// The innermost cause of the last failure, or the system's own words if it began there.
std::string last_cause() {
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  constexpr std::string_view marker = "errno = ";
  if (const std::size_t at = cause.rfind(marker); at != std::string::npos) {
    const auto code = std::strtol(&cause[at + marker.size()], nullptr, 10);
    return std::generic_category().message(static_cast<int>(code));
  }
  return cause.empty() ? "the HDF5 library failed" : cause;
}

template <class Status>
Status check(Status status) {
  if (status < 0) throw Error(last_cause());
  return status;
}

Handle data_type(Type type) {
  const std::array types{H5T_NATIVE_UINT8, H5T_NATIVE_INT,    H5T_NATIVE_UINT64,
                         H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_C_S1};
  Handle copy(H5Tcopy(types.at(static_cast<std::size_t>(type))));
  if (type == Type::text) {
    check(H5Tset_size(copy.id(), H5T_VARIABLE));
    check(H5Tset_cset(copy.id(), H5T_CSET_UTF8));
  }
  return copy;
}

Handle data_space(const Shape& shape) {
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  return Handle(shape.empty()
                    ? H5Screate(H5S_SCALAR)
                    : H5Screate_simple(static_cast<int>(shape.size()), lengths.data(), nullptr));
}

/// Values as the library takes them: text as an array of pointers.
class Buffer {
 public:
  explicit Buffer(Values values) : data_(values.data) {
    if (values.type != Type::text) return;
    for (const std::string& text :
         std::span(static_cast<const std::string*>(values.data), values.count)) {
      texts_.push_back(text.c_str());
    }
    data_ = static_cast<const void*>(texts_.data());
  }

  [[nodiscard]] const void* data() const { return data_; }

 private:
  const void* data_;
  std::vector<const char*> texts_;
};

Handle utf8_link() {
  Handle list(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_char_encoding(list.id(), H5T_CSET_UTF8));
  return list;
}

/// For H5P_GROUP_CREATE, or H5P_FILE_CREATE, which describes the root group.
Handle group_properties(hid_t kind) {
  Handle list(H5Pcreate(kind));
  // Readers then list things as they were written, and netCDF can add to the file.
  constexpr unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  check(H5Pset_link_creation_order(list.id(), ordered));
  check(H5Pset_attr_creation_order(list.id(), ordered));
  // An index costs kilobytes, which only a large group repays.
  constexpr unsigned unindexed = 64;
  check(H5Pset_link_phase_change(list.id(), unindexed, unindexed));
  check(H5Pset_attr_phase_change(list.id(), unindexed, unindexed));
  check(H5Pset_obj_track_times(list.id(), false));
  return list;
}

/// With no chunks if `chunk_rows` is 0.
Dataset new_dataset(hid_t group, const std::string& name, Type type, const Shape& shape,
                    hsize_t chunk_rows) {
  const Handle list(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(list.id(), false));
  if (chunk_rows > 0) {
    check(H5Pset_chunk(list.id(), 1, &chunk_rows));
    check(H5Pset_fletcher32(list.id()));
  }
  return Dataset(H5Dcreate2(group, name.c_str(), data_type(type).id(), data_space(shape).id(),
                            utf8_link().id(), list.id(), H5P_DEFAULT));
}

/// Neighbouring rows of a column.
struct Run {
  Run(const Dataset& column, hsize_t first, hsize_t count)
      : in_file(H5Dget_space(column.id())), in_memory(H5Screate_simple(1, &count, nullptr)) {
    check(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  }

  Handle in_file;
  Handle in_memory;
};

/// Whether its chunks are stored as they are, each with a checksum.
bool is_checksummed(const Dataset& dataset) {
  const Handle list(H5Dget_create_plist(dataset.id()));
  return H5Pget_nfilters(list.id()) == 1 &&
         H5Pget_filter2(list.id(), 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr) ==
             H5Z_FILTER_FLETCHER32;
}

hsize_t stored_bytes(const Dataset& column, hsize_t first_row) {
  hsize_t bytes = 0;
  check(H5Dget_chunk_storage_size(column.id(), &first_row, &bytes));
  return bytes;
}

/// The index of chunks has no checksum. The library would overrun a chunk that is listed as too
/// short, and read one that is missing as zeros.
void check_index(const Dataset& column, hsize_t first_row, hsize_t end_row) {
  const hsize_t rows = column.chunk_rows();
  const hsize_t bytes = rows * H5Tget_size(Handle(H5Dget_type(column.id())).id());
  for (hsize_t row = first_row / rows * rows; row < end_row; row += rows) {
    if (stored_bytes(column, row) != bytes + sizeof(std::uint32_t)) {
      throw Error("a chunk has the wrong size");
    }
  }
}

Handle open_file(const std::filesystem::path& path, File::Access access) {
  const auto lock = enter();
  const Handle list(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_sec2(list.id()));
  // No file is ever changed in place, and locks fail on many network file systems.
  check(H5Pset_file_locking(list.id(), false, true));
  // HDF5's cache of chunks trusts a size in the file, and reads past its buffer if that is
  // damaged. It also leaves writes to destructors, which cannot report a failure.
  check(H5Pset_cache(list.id(), 0, 0, 0, 0));
  if (access == File::Access::read) return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, list.id()));

  // The oldest format, and so the most widely read, whose headers carry checksums.
  check(H5Pset_libver_bounds(list.id(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  // Otherwise small datasets are written by their destructors, which cannot report a failure.
  check(H5Pset_sieve_buf_size(list.id(), 0));
  check(H5Pset_fclose_degree(list.id(), H5F_CLOSE_SEMI));
  // Chunks start on a page, so none has to wait for a page that is on its way to the disk.
  constexpr hsize_t page = 4096;
  check(H5Pset_alignment(list.id(), 16 * page, page));
  return Handle(
      H5Fcreate(path.c_str(), H5F_ACC_TRUNC, group_properties(H5P_FILE_CREATE).id(), list.id()));
}

}  // namespace

std::size_t size_of(Type type) {
  constexpr std::array sizes{sizeof(std::uint8_t), sizeof(int),    sizeof(std::uint64_t),
                             sizeof(float),        sizeof(double), sizeof(std::string)};
  return sizes.at(static_cast<std::size_t>(type));
}

Handle::Handle(std::int64_t id) : id_(check(id)) {}

Handle::~Handle() {
  if (id_ < 0) return;
  const auto lock = enter();
  H5Idec_ref(id_);
}

void Object::set_attribute(const std::string& name, Values value) const {
  const auto lock = enter();
  const Handle type = data_type(value.type);
  const Handle attribute(
      H5Acreate2(id(), name.c_str(), type.id(), data_space({}).id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type.id(), Buffer(value).data()));
}

bool Object::has_attribute(const std::string& name) const {
  const auto lock = enter();
  return check(H5Aexists(id(), name.c_str())) > 0;
}

int Object::integer_attribute(const std::string& name) const {
  const auto lock = enter();
  const Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
  const Handle space(H5Aget_space(attribute.id()));
  if (H5Sget_simple_extent_npoints(space.id()) != 1) throw Error(name + " is not one number");
  int value = 0;
  check(H5Aread(attribute.id(), H5T_NATIVE_INT, &value));
  return value;
}

Shape Dataset::shape() const {
  const auto lock = enter();
  const Handle space(H5Dget_space(id()));
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  const int rank = check(H5Sget_simple_extent_dims(space.id(), lengths.data(), nullptr));
  return {lengths.begin(), lengths.begin() + rank};
}

void Dataset::read(Type type, void* data, std::size_t count) const {
  if (type == Type::text) throw std::logic_error("only numbers are read");
  const auto lock = enter();
  const Handle space(H5Dget_space(id()));
  if (std::cmp_not_equal(H5Sget_simple_extent_npoints(space.id()), count)) {
    throw Error("a dataset has the wrong size");
  }
  if (count > 0) check(H5Dread(id(), data_type(type).id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
}

std::uint64_t Dataset::chunk_rows() const {
  const auto lock = enter();
  const Handle list(H5Dget_create_plist(id()));
  hsize_t rows = 1;
  if (H5Pget_layout(list.id()) == H5D_CHUNKED) check(H5Pget_chunk(list.id(), 1, &rows));
  return std::max<hsize_t>(rows, 1);
}

void Dataset::read_rows(std::uint64_t first_row, std::span<double> values) const {
  if (shape().size() != 1) throw Error("a dataset has the wrong shape");
  const auto lock = enter();
  if (is_checksummed(*this)) check_index(*this, first_row, first_row + values.size());
  const Run run(*this, first_row, values.size());
  check(H5Dread(id(), H5T_NATIVE_DOUBLE, run.in_memory.id(), run.in_file.id(), H5P_DEFAULT,
                values.data()));
}

void Dataset::write_chunk(std::uint64_t first_row, std::span<const std::byte> chunk) const {
  const auto lock = enter();
  const Handle type(H5Dget_type(id()));
  const Run run(*this, first_row, chunk.size() / H5Tget_size(type.id()));
  check(H5Dwrite(id(), type.id(), run.in_memory.id(), run.in_file.id(), H5P_DEFAULT, chunk.data()));
}

std::vector<std::byte> Dataset::read_chunk(std::uint64_t first_row) const {
  const auto lock = enter();
  const hsize_t offset = first_row;
  std::vector<std::byte> stored(stored_bytes(*this, offset));
  std::uint32_t filters = 0;
  check(H5Dread_chunk(id(), H5P_DEFAULT, &offset, &filters, stored.data()));
  return stored;
}

void Dataset::shrink(std::uint64_t rows) const {
  const auto lock = enter();
  const hsize_t length = rows;
  check(H5Dset_extent(id(), &length));
  // Shrinking rewrites the last chunk in a cache, which must not be left to the destructor.
  check(H5Dflush(id()));
}

void Dataset::make_scale(const std::string& name) const {
  const auto lock = enter();
  check(H5DSset_scale(id(), name.c_str()));
}

void Dataset::attach_scale(std::size_t axis, const Dataset& scale) const {
  const auto lock = enter();
  check(H5DSattach_scale(id(), scale.id(), static_cast<unsigned>(axis)));
}

bool Group::has(const std::string& name) const {
  const auto lock = enter();
  return check(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Group::names() const {
  const auto lock = enter();
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(id(), H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, note, &names));
  return names;
}

Group Group::open_group(const std::string& name) const {
  const auto lock = enter();
  return Group(H5Gopen2(id(), name.c_str(), H5P_DEFAULT));
}

Dataset Group::open_dataset(const std::string& name) const {
  const auto lock = enter();
  return Dataset(H5Dopen2(id(), name.c_str(), H5P_DEFAULT));
}

Group Group::create_group(const std::string& name) const {
  const auto lock = enter();
  return Group(H5Gcreate2(id(), name.c_str(), utf8_link().id(),
                          group_properties(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
}

Dataset Group::create_dataset(const std::string& name, Values values, const Shape& shape) const {
  std::uint64_t cells = 1;
  for (const std::uint64_t length : shape) cells *= length;
  if (cells != values.count) throw std::logic_error(name + " does not have the shape of its axes");
  const auto lock = enter();
  Dataset dataset = new_dataset(id(), name, values.type, shape, 0);
  if (cells > 0) {
    check(H5Dwrite(dataset.id(), data_type(values.type).id(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   Buffer(values).data()));
  }
  return dataset;
}

Dataset Group::create_column(const std::string& name, Type type, std::uint64_t rows,
                             std::uint64_t chunk_rows) const {
  const auto lock = enter();
  return new_dataset(id(), name, type, {rows}, chunk_rows);
}

std::string Group::free_name(std::string wanted) const {
  // netCDF takes 256 bytes. The cut falls between two characters of UTF-8.
  std::size_t length = std::min<std::size_t>(wanted.size(), 200);
  while (length > 0 && (wanted[length] & 0xC0) == 0x80) --length;
  wanted.resize(length);
  std::ranges::replace_if(wanted, [](unsigned char c) { return c == '/' || c < ' '; }, '_');
  if (wanted.empty() || wanted.front() == '.') wanted.insert(0, "_");
  std::string name = wanted;
  for (int copy = 2; has(name); ++copy) name = wanted + "_" + std::to_string(copy);
  return name;
}

File::File(const std::filesystem::path& path, Access access)
    : handle_(open_file(path, access)), access_(access) {
  const auto lock = enter();
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(handle_.id(), H5P_DEFAULT, &descriptor));
  descriptor_ = *static_cast<int*>(descriptor);
  ::fcntl(descriptor_, F_SETFD, FD_CLOEXEC);
}

File::~File() {
  if (handle_.id() < 0 || access_ == Access::read) return;
  const auto lock = enter();
  if (H5Fflush(handle_.id(), H5F_SCOPE_LOCAL) >= 0) return;
  // A close that fails leaves the library with dangling pointers. So a file that cannot be flushed
  // stays open for good, and only its room on the disk is given back.
  std::ignore = ::ftruncate(descriptor_, 0);
  handle_.release();
}

Group File::root() const {
  const auto lock = enter();
  return Group(H5Gopen2(handle_.id(), "/", H5P_DEFAULT));
}

void File::close() {
  const auto lock = enter();
  check(H5Fflush(handle_.id(), H5F_SCOPE_LOCAL));
  check(H5Fclose(handle_.release()));
}

}  // namespace throng::hdf5
