// What the transport model makes of its input. Nothing here compiles or runs a walker.
#include <QTemporaryDir>
#include <QTest>

#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/text.hpp"
#include "core/result/hdf5.hpp"
#include "resources/models/transport/layout.hpp"
#include "tests/models/model_support.hpp"

namespace throng::testing {
namespace {
namespace fs = std::filesystem;

Experiment transport(const std::string& parameters) {
  return experiment_of("model = 'transport'\n[parameters]\n" + parameters);
}

/// With x fastest, whether or not they are stored in bricks.
std::vector<std::uint8_t> labels_of(const Plan& plan) {
  auto stored = table_of<std::uint8_t>(plan, "labels");
  const auto starts = table_of<u32>(plan, "brick_starts");
  if (starts.empty()) return stored;
  const auto side = [&](const char* axis) { return static_cast<u32>(plan.axis(axis).size()); };
  const u32 width = side("x");
  const u32 depth = side("y");
  std::vector<std::uint8_t> labels(std::size_t{width} * depth * side("z"));
  for (u32 i = 0; i < labels.size(); ++i) {
    const u32 x = i % width;
    const u32 y = i / width % depth;
    const u32 z = i / width / depth;
    labels[i] = stored.at(starts.at(::transport::brick_of(x, y, z, width, depth)) +
                          ::transport::place_in_brick(x, y, z));
  }
  return labels;
}

std::string plan_refusal(const Experiment& experiment) {
  try {
    (void)make_plan(experiment);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "not refused";
}

/// A volume of 2 x 3 x 4 voxels whose labels count from 0, x fastest.
template <class T>
std::vector<T> counted(bool z_fastest = false) {
  std::vector<T> values(24);
  for (int i = 0; i < 24; ++i) values[z_fastest ? i % 2 * 12 + i / 2 % 3 * 4 + i / 6 : i] = T(i);
  return values;
}

template <class T>
std::string bytes_of(const std::vector<T>& values, bool big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  for (auto at = bytes.begin(); big_endian && at != bytes.end(); at += sizeof(T)) {
    std::reverse(at, at + sizeof(T));
  }
  return bytes;
}

/// NIfTI-1, from the offsets in its standard: float32 voxels of 100 x 200 x 300 µm.
std::string nifti(const std::vector<float>& values, bool big_endian, float slope = 0) {
  std::string file(352, '\0');
  const auto put = [&](std::size_t offset, const auto& numbers) {
    const std::string bytes = bytes_of(numbers, big_endian);
    file.replace(offset, bytes.size(), bytes);
  };
  put(0, std::vector<std::int32_t>{348});
  put(40, std::vector<std::int16_t>{3, 2, 3, 4, 1, 1, 1, 1});
  put(70, std::vector<std::int16_t>{16, 32});
  put(76, std::vector<float>{1, 100, 200, 300, 0, 0, 0, 0, 352, slope});
  file[123] = 3;
  file.replace(344, 3, "n+1");
  return file + bytes_of(values, big_endian);
}

}  // namespace

class TransportInputTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void paintsSkinvessel() {
    const std::vector<std::uint8_t> labels = labels_of(*make_plan(example("skinvessel.toml")));
    QCOMPARE(std::ranges::count(labels, 1), 800'000);
    QCOMPARE(std::ranges::count(labels, 2), 251'400);
    QCOMPARE(std::ranges::count(labels, 3), 6'468'600);
    QCOMPARE(std::ranges::count(labels, 4), 480'000);
  }

  void paintsCentresThatLieOnAShape() {
    const auto plan = make_plan(transport(R"(mua = [1, 1, 1, 1]
      voxel = 0.1
      shapes = [{kind = 'sphere', label = 2, centre = [3.05, 3.05, 3.05], radius = 0.5},
                {kind = 'cylinder', label = 3, from = [0.05, 0.05, 0.05], to = [0.35, 0.35, 0.35], radius = 0.01},
                {kind = 'layer', label = 4, axis = 'x', from = 5.85, to = 9},
                {kind = 'box', label = 4, from = [7, 7, 7], to = [8, 8, 8]}])"));
    // The points of the integer lattice within 5 of the origin.
    QCOMPARE(std::ranges::count(labels_of(*plan), 2), 515);
    QCOMPARE(std::ranges::count(labels_of(*plan), 3), 4);
    QCOMPARE(std::ranges::count(labels_of(*plan), 4), 2 * 60 * 60);
    THRONG_VERIFY_CONTAINS(plan->warnings.at(0), "Shape 4");
  }

  void choosesTracking() {
    const auto delta = [](const Experiment& e) { return make_plan(e)->prepared.at("delta") != 0; };
    QVERIFY(delta(example("cube60b.toml")));
    QVERIFY(delta(example("skinvessel.toml")));
    QVERIFY(!delta(example("kobayashi.toml")));
    const std::string speck =
        "shapes = [{kind = 'box', label = 2, from = [0, 0, 0], to = [1, 1, 1]}]\n";
    QVERIFY(delta(transport(speck + "mus = [1, 2]")));
    QVERIFY(!delta(transport(speck + "mus = [1, 200]")));
    QVERIFY(!delta(transport(speck + "n = [1, 1.1]")));
    QVERIFY(!delta(transport(speck + "n = [1, 1]\n'n.2' = {from = 1, to = 2}")));
  }

  void readsRawFiles() {
    const std::string grid = "grid = [2, 3, 4]\n";
    QCOMPARE(labels_of(*make_plan(with_file("a.raw", bytes_of(counted<std::uint8_t>()),
                                            grid + "order = 'x-fastest'"))),
             counted<std::uint8_t>());
    const std::string bytes = bytes_of(counted<std::int16_t>(true), true);
    const std::string layout = "order = 'z-fastest'\nraw_type = 'int16'\nbig_endian = true";
    const auto plan = make_plan(with_file("a.bin", bytes, grid + layout));
    QCOMPARE(labels_of(*plan), counted<std::uint8_t>());
    QCOMPARE(plan->inputs.at(0).sha256, sha256(bytes));
    THRONG_VERIFY_CONTAINS(plan_refusal(with_file("a.bin", bytes, grid)),
                           "a.bin: has 48 bytes, but a raw volume of 2 x 3 x 4 voxels of uint8");
  }

  void readsNiftiFiles() {
    for (const bool big_endian : {false, true}) {
      const auto plan = make_plan(with_file("a.nii", nifti(counted<float>(), big_endian)));
      QCOMPARE(labels_of(*plan), counted<std::uint8_t>());
      QCOMPARE(plan->prepared.at("voxel_y"), 0.2);
    }
    QVERIFY(run_program({"gzip", "a.nii"}, folder()).succeeded);
    // Its namesake beside it must not be read in its place.
    Experiment experiment = with_file("a.nii", nifti(std::vector<float>(24, 1), false));
    experiment.data["volume"] += ".gz";
    set(experiment, "length_unit", "cm");
    QCOMPARE(labels_of(*make_plan(experiment)), counted<std::uint8_t>());
    QCOMPARE(make_plan(experiment)->prepared.at("voxel_z"), 0.03);

    const auto refusal = [&](const std::string& bytes, const std::string& parameters = "") {
      return plan_refusal(with_file("b.nii", bytes, parameters));
    };
    THRONG_VERIFY_CONTAINS(refusal(nifti(counted<float>(), false, 0.5)),
                           "b.nii: voxel (1, 0, 0) has label 0.5, which is not a whole number");
    THRONG_VERIFY_CONTAINS(refusal(nifti(counted<float>(), false, 2)),
                           "b.nii: voxel (0, 0, 2) has label 24, which has no material");
    THRONG_VERIFY_CONTAINS(refusal(nifti(std::vector<float>(24, NAN), false)), "label nan");
    THRONG_VERIFY_CONTAINS(refusal(nifti({1, 2}, false)), "ends before its 24 voxels");
    THRONG_VERIFY_CONTAINS(refusal(std::string(400, 'x')), "b.nii: is not a NIfTI file");
    THRONG_VERIFY_CONTAINS(refusal(nifti(counted<float>(), false), "grid = [4, 3, 2]"),
                           "the volume file has 2 x 3 x 4 voxels");
  }

  void readsHdf5Files() {
    Experiment experiment = with_file("a.h5", "");
    hdf5::File file(folder() / "a.h5", hdf5::File::Access::create);
    (void)file.root().create_dataset("labels", hdf5::values_of(counted<int>()), {4, 3, 2});
    (void)file.root().create_dataset("xyz", hdf5::values_of(counted<double>(true)), {2, 3, 4});
    (void)file.root().create_dataset("flat", hdf5::values_of(counted<int>()), {24});
    file.close();
    THRONG_VERIFY_CONTAINS(plan_refusal(experiment), "a.h5: does not say in which order");
    for (const auto& [dataset, order] : {std::pair("labels", "x-fastest"), {"xyz", "z-fastest"}}) {
      set(experiment, "dataset", dataset);
      set(experiment, "order", order);
      QCOMPARE(labels_of(*make_plan(experiment)), counted<std::uint8_t>());
      QCOMPARE(make_plan(experiment)->axis("z").size(), 4U);
    }
    set(experiment, "dataset", "flat");
    THRONG_VERIFY_CONTAINS(plan_refusal(experiment), "has 1 dimensions");
    set(experiment, "dataset", "other");
    THRONG_VERIFY_CONTAINS(plan_refusal(experiment), "cannot read the HDF5 dataset \"other\"");
  }

  void refuses() {
    std::string mirrors;
    for (const char* face : {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"}) {
      mirrors += std::string(face) + " = 'mirror'\n";
    }
    const std::string two = "shapes = [{kind = 'layer', label = 2, from = 0, to = 9}]\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"mua = [0]\n" + mirrors, ":3: no walk could end"},
        {"mua = [-1]", ":3: mua.1 must be from 0"},
        {"g = [-1]", ":3: g.1 must be from"},
        {"n = [0]", ":3: n.1 must be from"},
        {"mua = [1, 2, 3]\nmus = [1, 2]", ":4: mus needs 3 numbers"},
        {"grid = [2, 2.5, 2]", ":3: grid counts voxels"},
        {"grid = 100000", ":3: grid has 1000000000000000 voxels"},
        {"gates = 100000\ntime_limit = 1", ":3: 100000 gates of 216000 voxels"},
        {"gates = 2", ":3: gates need a time_limit"},
        {"background = 0", "every voxel has label 0"},
        {"background = 2", ":3: background is label 2, which has no material"},
        {"direction = [0, 0, 0]", ":3: direction must not be zero"},
        {"box_to = [1, -1, 1]\nsource = 'box'", ":3: box_to must not lie below"},
        {two, ":3: shape 1 has label 2, which has no material"},
        {two + "n = [1, 2]\ntracking = 'delta'", ":5: delta tracking needs the same n"},
        {"shapes = [{kind = 'cone', label = 1}]", "shape 1 needs one of layer, box"},
        {"shapes = [{kind = 'box', label = 1.5}]", "label 1.5, which is not a whole number"},
        {"shapes = [{kind = 'box', label = 1, from = 1}]", "shape 1 needs [x, y, z] for from"},
        {"detectors = [{kind = 'exit', centre = [0, 0, 0]}]", ":3: detector 1 needs radius"},
        {"detectors = [{kind = 'label', label = 1, radius = 1}]", "takes no radius"},
        {"detectors = [{kind = 'layer', from = 70, to = 80}]", "covers the centre of no voxel"},
        {"detectors = [{kind = 'point', centre = [1, 1, 1]}]", "needs a box as the source"},
        {"detectors = [{kind = 'point', centre = [1, 1, 61]}]\nsource = 'box'", "in the outside"}};
    for (const auto& [parameters, message] : cases) {
      THRONG_VERIFY_CONTAINS(plan_refusal(transport(parameters)), message);
    }
  }

 private:
  [[nodiscard]] fs::path folder() const { return folder_.path().toStdString(); }

  /// With materials for labels 1 to 23.
  Experiment with_file(const std::string& name, const std::string& bytes,
                       const std::string& parameters = "") {
    replace_file(folder() / name, bytes);
    Experiment experiment = transport(parameters);
    experiment.assign({"mua", std::vector<double>(23, 0.1)});
    experiment.data["volume"] = folder() / name;
    return experiment;
  }

  QTemporaryDir folder_;
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::TransportInputTest)
#include "transport_input_test.moc"
