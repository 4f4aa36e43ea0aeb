#include "core/volume/volume_file.hpp"

#include <fmt/format.h>
#include <nifti2_io.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <mutex>

#include "core/base/text.hpp"
#include "core/result/hdf5.hpp"
#include "throng/refusal.hpp"
#include "throng/table.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

using Order = VolumeLayout::Order;

template <class T>
void decode(const char* bytes, std::size_t count, bool swapped, float* values) {
  for (std::size_t i = 0; i < count; ++i) {
    std::array<char, sizeof(T)> one{};
    std::memcpy(one.data(), bytes + i * sizeof(T), sizeof(T));
    if (swapped) std::ranges::reverse(one);
    values[i] = static_cast<float>(std::bit_cast<T>(one));
  }
}

struct NumberType {
  std::string name;
  int nifti_code;
  std::size_t bytes;
  void (*decode)(const char*, std::size_t, bool, float*);
};

template <class T>
NumberType number_type(const char* name, int nifti_code) {
  return {name, nifti_code, sizeof(T), decode<T>};
}

const std::vector<NumberType>& number_types() {
  static const std::vector types{
      number_type<std::uint8_t>("uint8", DT_UINT8),    number_type<std::int8_t>("int8", DT_INT8),
      number_type<std::uint16_t>("uint16", DT_UINT16), number_type<std::int16_t>("int16", DT_INT16),
      number_type<std::uint32_t>("uint32", DT_UINT32), number_type<std::int32_t>("int32", DT_INT32),
      number_type<std::uint64_t>("uint64", DT_UINT64), number_type<std::int64_t>("int64", DT_INT64),
      number_type<float>("float32", DT_FLOAT32),       number_type<double>("float64", DT_FLOAT64)};
  return types;
}

[[noreturn]] void refuse(const fs::path& file, const std::string& cause) {
  throw Refusal({.file = file}, cause);
}

std::size_t checked_count(const fs::path& file, const std::array<std::size_t, 3>& size) {
  double count = 1;
  for (const std::size_t side : size) count *= static_cast<double>(side);
  if (count < 1 || count > voxel_limit) {
    refuse(file, fmt::format("a volume has from 1 to {} voxels, not {}", grouped(voxel_limit),
                             fmt::join(size, " x ")));
  }
  return static_cast<std::size_t>(count);
}

auto open_at(const fs::path& file, bool compressed, std::int64_t offset) {
  const auto close = [](znzFile stream) { znzclose(stream); };
  std::unique_ptr<znzptr, decltype(close)> stream(znzopen(file.c_str(), "rb", compressed));
  if (!stream || znzseek(stream.get(), offset, SEEK_SET) < 0) refuse(file, "cannot be read");
  return stream;
}

/// Memory grows only as values arrive, whatever a header promised.
std::vector<float> read_values(const fs::path& file, bool compressed, std::int64_t offset,
                               std::size_t count, const NumberType& type, bool swapped) {
  const auto stream = open_at(file, compressed, offset);
  constexpr std::size_t piece = 1 << 20;
  std::vector<char> bytes(piece * type.bytes);
  std::vector<float> values;
  while (values.size() < count) {
    const std::size_t wanted = std::min(piece, count - values.size());
    if (znzread(bytes.data(), 1, wanted * type.bytes, stream.get()) != wanted * type.bytes) {
      refuse(file, fmt::format("is damaged, or ends before its {} voxels", grouped(count)));
    }
    values.resize(values.size() + wanted);
    type.decode(bytes.data(), wanted, swapped, &values[values.size() - wanted]);
  }
  return values;
}

/// Null if it has none. The library's own reader would prefer a.nii to the a.nii.gz that was named,
/// and overruns its stack on a NIfTI-2 header that claims more than seven dimensions.
nifti_image* read_nifti_header(const fs::path& file, bool compressed) {
  static std::once_flag quiet;
  std::call_once(quiet, nifti_set_debug_level, 0);
  std::array<char, sizeof(nifti_2_header)> bytes{};
  const std::size_t length =
      znzread(bytes.data(), 1, bytes.size(), open_at(file, compressed, 0).get());
  const int version = length <= bytes.size() ? nifti_header_version(bytes.data(), length) : -1;
  if (version == 0 || version == 1) {
    nifti_1_header header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    return nifti_convert_n1hdr2nim(header, nullptr);
  }
  if (version != 2 || length < bytes.size()) return nullptr;
  const auto header = std::bit_cast<nifti_2_header>(bytes);
  std::int64_t rank = header.dim[0];
  if (NIFTI2_NEEDS_SWAP(header)) nifti_swap_8bytes(1, &rank);
  return rank >= 1 && rank <= 7 ? nifti_convert_n2hdr2nim(header, nullptr) : nullptr;
}

Volume read_nifti(const fs::path& file, bool compressed) {
  const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> header(
      read_nifti_header(file, compressed), nifti_image_free);
  if (!header) refuse(file, "is not a NIfTI file");
  const auto side = [&](int axis) {
    return static_cast<std::size_t>(axis <= header->ndim ? header->dim[axis] : 1);
  };
  Volume volume{.size = {side(1), side(2), side(3)}};
  const std::size_t count = checked_count(file, volume.size);
  if (side(4) != 1 || side(5) != 1 || side(6) != 1 || side(7) != 1) {
    refuse(file, "has more than three dimensions; one volume is needed");
  }
  const auto type = std::ranges::find(number_types(), header->datatype, &NumberType::nifti_code);
  if (type == number_types().end()) {
    refuse(file, fmt::format("holds {} values; plain numbers are needed",
                             nifti_datatype_string(header->datatype)));
  }
  const double mm = header->xyz_units == NIFTI_UNITS_METER    ? 1e3
                    : header->xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                              : 1;
  // A header's 0.1 is a float, and means the decimal: else a source at 0.3 would miss its face.
  const auto in_mm = [&](double size) {
    return parse_number(fmt::format("{:.7g}", std::abs(size) * mm), '.').value_or(0);
  };
  volume.voxel_mm = {in_mm(header->dx), in_mm(header->dy), in_mm(header->dz)};
  volume.values = read_values(file, compressed, header->iname_offset, count, *type,
                              header->byteorder != nifti_short_order());
  if (header->scl_slope != 0) {
    for (float& value : volume.values) {
      value = static_cast<float>(value * header->scl_slope + header->scl_inter);
    }
  }
  return volume;
}

Volume read_raw(const fs::path& file, const VolumeLayout& layout) {
  const NumberType* type = find_named(number_types(), layout.type);
  if (type == nullptr) refuse(file, unknown_name("type", layout.type, names_of(number_types())));
  const std::size_t count = checked_count(file, layout.size);
  if (fs::file_size(file) != count * type->bytes) {
    refuse(file, fmt::format("has {} bytes, but a raw volume of {} voxels of {} has {}",
                             grouped(fs::file_size(file)), fmt::join(layout.size, " x "),
                             type->name, grouped(count * type->bytes)));
  }
  const bool swapped = layout.big_endian != (std::endian::native == std::endian::big);
  return {.size = layout.size, .values = read_values(file, false, 0, count, *type, swapped)};
}

Volume read_hdf5(const fs::path& file, const VolumeLayout& layout) try {
  const hdf5::File opened(file, hdf5::File::Access::read);
  const hdf5::Dataset dataset = opened.root().open_dataset(layout.dataset);
  const hdf5::Shape shape = dataset.shape();
  if (shape.size() != 3) {
    refuse(file, fmt::format("dataset \"{}\" has {} dimensions; a volume has 3", layout.dataset,
                             shape.size()));
  }
  Volume volume{.size = {shape[0], shape[1], shape[2]}};
  if (layout.order == Order::x_fastest) std::ranges::reverse(volume.size);
  volume.values.resize(checked_count(file, volume.size));
  dataset.read(hdf5::Type::f32, volume.values.data(), volume.values.size());
  return volume;
} catch (const hdf5::Error& error) {
  refuse(file,
         fmt::format("cannot read the HDF5 dataset \"{}\": {}", layout.dataset, error.what()));
}

void make_x_fastest(Volume& volume) {
  const auto [nx, ny, nz] = volume.size;
  std::vector<float> turned(volume.values.size());
  for (std::size_t y = 0; y < ny; ++y) {
    for (std::size_t z = 0; z < nz; ++z) {
      for (std::size_t x = 0; x < nx; ++x) {
        turned[(z * ny + y) * nx + x] = volume.values[(x * ny + y) * nz + z];
      }
    }
  }
  volume.values = std::move(turned);
}

}  // namespace

Volume read_volume_file(const fs::path& file, const VolumeLayout& layout) {
  std::string name = file.filename();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name.ends_with(".nii") || name.ends_with(".nii.gz")) {
    return read_nifti(file, name.ends_with(".gz"));
  }
  const bool is_hdf5 = name.ends_with(".h5") || name.ends_with(".hdf5") || name.ends_with(".mat");
  Volume volume = is_hdf5 ? read_hdf5(file, layout) : read_raw(file, layout);
  if (layout.order == Order::unknown) {
    refuse(file,
           "does not say in which order its axes lie. Give the order: x-fastest for a NumPy array "
           "indexed [z, y, x] or a MATLAB array indexed (x, y, z), and z-fastest for the reverse");
  }
  if (layout.order == Order::z_fastest) make_x_fastest(volume);
  return volume;
}

}  // namespace throng
