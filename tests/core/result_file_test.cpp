#include "core/result/result_file.hpp"

#include <sys/resource.h>

#include <QTemporaryDir>
#include <QTest>
#include <csignal>
#include <fstream>
#include <future>
#include <random>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/result/contents.hpp"
#include "core/result/hdf5.hpp"
#include "core/result/row_reader.hpp"
#include "tests/core/sample_result.hpp"

namespace throng {
namespace {

namespace fs = std::filesystem;

void write(const fs::path& file, const Result& result,
           const RowLayout& layout = sample::layout(100),
           const std::vector<std::uint64_t>& blocks = {100}) {
  ResultWriter writer(file, true, layout, 0);
  std::uint64_t first = 0;
  for (const std::uint64_t count : blocks) {
    writer.append(sample::rows(layout, first, count));
    first += count;
  }
  writer.finish(result);
}

std::string bytes_of(const fs::path& file) { return read_file(file, 100'000'000); }

std::vector<double> column(const hdf5::File& file, const std::string& name) {
  const hdf5::Dataset dataset = file.root().open_group("instances").open_dataset(name);
  std::vector<double> values(dataset.shape().at(0));
  dataset.read(hdf5::Type::f64, values.data(), values.size());
  return values;
}

/// The message of the `Error` that `action` throws, or empty.
template <class Error = Refusal>
QString thrown_by(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

QString refusal_of(const fs::path& file) {
  return thrown_by([&] { std::ignore = read_result(file); });
}

/// Stands in for a full disk while it lives.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{.rlim_cur = bytes, .rlim_max = before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

}  // namespace

class ResultFileTest : public QObject {
  Q_OBJECT

  std::unique_ptr<QTemporaryDir> temporary_;
  fs::path folder_;
  fs::path file_;

  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(fs::directory_iterator(folder_), {});
  }

 private Q_SLOTS:
  void init() {
    temporary_ = std::make_unique<QTemporaryDir>();
    folder_ = temporary_->path().toStdString();
    file_ = folder_ / "result.h5";
  }

  void gives_back_every_field() {
    for (const Result& result : {sample::result(), Result{.provenance = sample::provenance()},
                                 sample::result_with_names(sample::awkward_names())}) {
      write(file_, result);
      QVERIFY(is_result_file(file_));
      QCOMPARE(sample::listing(read_result(file_)), sample::listing(result));
      QCOMPARE(files(), 1);
    }
  }

  void keeps_rows_however_they_are_cut() {
    std::mt19937_64 random(1);
    for (const std::uint64_t capacity : {0, 1, 1000, 32'768, 32'769, 100'000, 10'000'000}) {
      for (const std::uint64_t wanted : {0, 1, 25'000, 100'000}) {
        const std::uint64_t total = std::min(wanted, capacity);
        std::vector<std::uint64_t> blocks;
        for (std::uint64_t left = total; left > 0; left -= blocks.back()) {
          blocks.push_back(std::min(left, random() % (std::uint64_t{2} << random() % 18)));
        }
        write(file_, sample::result(), sample::layout(capacity), blocks);
        const hdf5::File file(file_, hdf5::File::Access::read);
        const std::array columns{column(file, "instance"), column(file, "status"),
                                 column(file, "rate"), column(file, "distance")};
        for (const auto& values : columns) QCOMPARE(values.size(), total);
        for (std::uint64_t i = 0; i < total; ++i) {
          QVERIFY(columns[0][i] == i && columns[1][i] == i % 3 && columns[2][i] == i % 1000 &&
                  columns[3][i] * 2 == i);
        }
      }
    }
  }

  void a_short_run_of_a_large_study_is_a_small_file() {
    write(file_, sample::result(), sample::layout(10'000'000));
    QVERIFY(fs::file_size(file_) < 80'000);
  }

  void holds_no_folder_of_the_user() {
    Result result = sample::result();
    result.error = "/home/private/walk/model.cpp:3: failed";
    result.warnings = {"/home/private/people.csv:9: row left out"};
    write(file_, result);
    QCOMPARE(bytes_of(file_).find("private"), std::string::npos);
    QCOMPARE(read_result(file_).error, "model.cpp:3: failed");

    const auto relative = std::make_shared<Provenance>(*result.provenance);
    relative->experiment.places["model"].file = "m/e.toml";
    result.provenance = relative;
    result.error = "m/e.toml:3: over 5 km/h";
    write(file_, result);
    QCOMPARE(read_result(file_).error, "e.toml:3: over 5 km/h");
  }

  void refuses_a_bad_target_before_any_work() {
    const auto refusal = [](const fs::path& target, std::uint64_t rows, std::uint64_t other) {
      return thrown_by(
          [&] { const ResultWriter writer(target, false, sample::layout(rows), other); });
    };
    QVERIFY(refusal(folder_ / "missing/result.h5", 1, 0).contains("cannot be written"));
    QVERIFY(refusal(file_, std::uint64_t{1} << 62, 0).contains("free"));
    QVERIFY(refusal(file_, 1, std::uint64_t{1} << 62).contains("free"));
    QCOMPARE(files(), 0);
    write(file_, sample::result());
    QVERIFY(refusal(file_, 1, 0).contains("already exists"));
  }

  void an_unfinished_writer_leaves_the_earlier_file() {
    write(file_, sample::result());
    const std::string before = bytes_of(file_);
    Result misshapen = sample::result();
    misshapen.scalars[0].mean_history.pop_back();
    QVERIFY_THROWS_EXCEPTION(std::logic_error, write(file_, misshapen));
    QVERIFY_THROWS_EXCEPTION(std::logic_error, write(file_, sample::result(), sample::layout(99)));
    {
      const RowLayout layout = sample::layout(1'000'000);
      ResultWriter writer(file_, true, layout, 0);
      writer.append(sample::rows(layout, 0, 200'000));
    }
    QVERIFY(bytes_of(file_) == before);
    QCOMPARE(files(), 1);
  }

  void a_full_disk_leaves_the_earlier_file() {
    // The disk fills among the rows, the summaries and the headers in turn.
    for (const std::uint64_t rows : {100, 70'000}) {
      const auto attempt = [&] {
        write(file_, sample::result(), sample::layout(100'000), std::vector(10, rows / 10));
      };
      attempt();
      const std::string before = bytes_of(file_);
      for (std::uint64_t missing = 1; missing < 2 * before.size();
           missing = missing * 3 / 2 + 500) {
        QString message;
        {
          const FileSizeLimit limit(before.size() - std::min(missing, before.size()));
          message = thrown_by<std::runtime_error>(attempt);
        }
        QVERIFY2(message.contains("result.h5") && message.endsWith("File too large"),
                 qPrintable(message));
        QVERIFY(bytes_of(file_) == before);
        QCOMPARE(files(), 1);
      }
    }
  }

  void a_reader_of_the_earlier_file_loses_nothing() {
    write(file_, sample::result());
    const hdf5::File held(file_, hdf5::File::Access::read);
    write(file_, Result{.provenance = sample::provenance()}, sample::layout(5), {5});
    QCOMPARE(column(held, "distance").at(99), 49.5);
    QVERIFY(read_result(file_).scalars.empty());
  }

  void threads_write_and_read_at_once() {
    const auto round_trip = [&](const char* name) {
      write(folder_ / name, sample::result(), sample::layout(200'000), {90'000, 90'000});
      return sample::listing(read_result(folder_ / name));
    };
    auto first = std::async(std::launch::async, round_trip, "first.h5");
    auto second = std::async(std::launch::async, round_trip, "second.h5");
    QCOMPARE(first.get(), sample::listing(sample::result()));
    QCOMPARE(second.get(), sample::listing(sample::result()));
  }

  void refuses_foreign_and_newer_files() {
    QVERIFY(refusal_of(file_).contains("No such file"));
    QVERIFY(refusal_of(folder_).contains("cannot be read"));
    replace_file(file_, "model = 'walk'");
    QVERIFY(!is_result_file(file_));
    QVERIFY(refusal_of(file_).contains("not an HDF5 file"));

    const auto refusal_with = [&](const std::function<void(const hdf5::Group&)>& fill) {
      hdf5::File file(file_, hdf5::File::Access::create);
      fill(file.root());
      file.close();
      return refusal_of(file_);
    };
    QVERIFY(refusal_with([](const hdf5::Group&) {}).contains("not a Throng result"));
    QVERIFY(refusal_with([](const hdf5::Group& root) {
              root.set_attribute("format_version", hdf5::value_of(2));
              write_contents(root, {});
            }).contains("version 2"));
    QVERIFY(refusal_with([](const hdf5::Group& root) {
              root.set_attribute("format_version", hdf5::value_of(1));
              std::ignore = root.create_column("history", hdf5::Type::u64, 1ULL << 40, 1024);
              write_contents(root, {{"/history", {"digest"}}});
            }).contains("larger than the file"));
  }

  void damage_is_refused_or_harmless() {
    write(file_, sample::result());
    const std::string whole = bytes_of(file_);
    const std::string expected = sample::listing(sample::result());
    std::mt19937_64 random(2);
    const int trials = 600;
    int refused = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::string bytes = whole;
      const std::size_t at = random() % bytes.size();
      const std::size_t end = std::min(bytes.size(), at + (trial % 2 == 0 ? 1 : random() % 600));
      for (std::size_t i = at; i < end; ++i) bytes[i] = static_cast<char>(random());
      if (trial % 20 == 0) bytes.resize(at);
      std::ofstream(file_, std::ios::binary) << bytes;
      try {
        QCOMPARE(sample::listing(read_result(file_)), expected);
      } catch (const Refusal& refusal) {
        QCOMPARE(refusal.place().file, file_.string());
        ++refused;
      }
    }
    QVERIFY(refused > trials / 4);
  }

  void a_changed_row_is_refused() {
    for (const std::uint64_t rows : {100, 70'000}) {
      write(file_, sample::result(), sample::layout(100'000), {rows});
      std::string bytes = bytes_of(file_);
      const std::array last{(rows - 2) / 2.0, (rows - 1) / 2.0};
      bytes.at(bytes.find(reinterpret_cast<const char*>(last.data()), 0, sizeof last)) ^= 1;
      replace_file(file_, bytes);
      QVERIFY(thrown_by([&] { (void)RowReader(file_).column("distance"); }).contains("checksum"));
    }
  }

  /// The index of a table's chunks has no checksum, so most trials aim at it.
  void a_damaged_table_is_refused_or_read_right() {
    write(file_, sample::result(), sample::layout(70'000), {70'000});
    const std::string whole = bytes_of(file_);
    std::vector<std::size_t> indices;
    for (auto at = whole.find("TREE"); at != std::string::npos; at = whole.find("TREE", at + 1))
      indices.push_back(at);
    QVERIFY(!indices.empty());
    const auto peak_kilobytes = [] {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_maxrss;
    };
    const long before = peak_kilobytes();
    std::mt19937_64 random(3);
    const int trials = 400;
    int refused = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::string bytes = whole;
      const std::size_t at = trial % 4 == 0 ? random() % bytes.size()
                                            : indices[random() % indices.size()] + random() % 160;
      bytes[at] = static_cast<char>(random());
      if (trial % 40 == 0) bytes.resize(at);
      std::ofstream(file_, std::ios::binary) << bytes;
      try {
        const RowReader reader(file_);
        std::uint64_t rows = 0;
        reader.read(reader.rows(), [&](const auto& columns) {
          for (const double distance : columns.at(2)) rows += 2 * distance == rows ? 1 : 0;
        });
        QCOMPARE(rows, 70'000U);
      } catch (const Refusal& refusal) {
        QCOMPARE(refusal.place().file, file_.string());
        ++refused;
      }
    }
    QVERIFY(refused > trials / 10);
    QVERIFY(peak_kilobytes() < before + 200'000);
  }

  /// tests/python/result_readers_test.py calls for these, and opens them with other readers.
  void writes_samples() {
    const std::string asked = environment("THRONG_SAMPLE_FOLDER");
    const fs::path folder = asked.empty() ? folder_ : fs::path(asked);
    write(folder / "plain.h5", sample::result(), sample::layout(100'000), {70'000});
    write(folder / "empty.h5", Result{.provenance = sample::provenance()}, sample::layout(9), {});
    RowLayout layout = sample::layout(100);
    for (const std::string& name : sample::awkward_names()) {
      layout.parameters.push_back({name});
      layout.outputs.push_back({name});
    }
    write(folder / "awkward.h5", sample::result_with_names(sample::awkward_names()), layout);
    QCOMPARE(std::distance(fs::directory_iterator(folder), {}), 3);
  }
};

}  // namespace throng

QTEST_GUILESS_MAIN(throng::ResultFileTest)
#include "result_file_test.moc"
