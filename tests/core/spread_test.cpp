// The same bits from any number of workers, and from runs that lose one or are suspended.
#include <QTemporaryDir>
#include <QTest>
#include <future>

#include "core/base/files.hpp"
#include "core/checkpoint/progress.hpp"
#include "core/child/guarded_device.hpp"
#include "core/cluster/cluster.hpp"
#include "core/cluster/dealing.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_csv.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path studies() { return fs::path(THRONG_SOURCE_DIR) / "tests/fixtures/spread"; }

/// Calls `before` with each launch's number, or minus each load's, and adds up the work done.
class WatchedDevice final : public Device {
 public:
  struct Watch {
    std::function<void(int)> before = [](int) {};
    std::atomic<int> loads = 0;
    std::atomic<int> launches = 0;
    std::atomic<double> instances = 0;
  };

  WatchedDevice(const DeviceOffer& offer, Watch& watch)
      : device_(guarded_device(offer, [] { return false; })), watch_(&watch) {}

  static DeviceOffer offer(DeviceOffer plain, Watch& watch) {
    DeviceOffer watched = plain;
    watched.rank = 1;
    watched.open = [plain = std::move(plain), &watch] {
      return std::make_unique<WatchedDevice>(plain, watch);
    };
    return watched;
  }

  Capacity load(std::shared_ptr<const Program> program) override {
    watch_->before(-++watch_->loads);
    return device_->load(program);
  }
  void submit(std::shared_ptr<const Batch> batch) override { device_->submit(batch); }
  [[nodiscard]] bool busy() const override { return device_->busy(); }
  Report advance() override {
    watch_->before(++watch_->launches);
    Report report = device_->advance();
    watch_->instances += report.timing.instances;
    return report;
  }
  Packed pack(const PackRequest& request) override { return device_->pack(request); }
  void release() override { device_->release(); }

 private:
  std::unique_ptr<Device> device_;
  Watch* watch_;
};

/// Ranks as threads. One can be cut off without a word, as a machine that loses power.
class Wire final : public Transport {
 public:
  struct Network {
    std::mutex mutex;
    std::array<std::deque<Letter>, 3> inboxes;
    /// Large letters that rank 2 may still send.
    int last_words = 0;
  };

  Wire(Network& network, int rank) : network_(&network), rank_(rank) {}
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return 3; }
  void send(Letter letter) override {
    const std::lock_guard lock(network_->mutex);
    if (rank_ == 2 && (network_->last_words -= letter.bytes.empty() ? 0 : 1) < 0) return;
    const auto to = static_cast<std::size_t>(std::exchange(letter.rank, rank_));
    network_->inboxes.at(to).push_back(std::move(letter));
  }
  [[nodiscard]] std::optional<Letter> receive() override {
    const std::lock_guard lock(network_->mutex);
    std::deque<Letter>& inbox = network_->inboxes.at(static_cast<std::size_t>(rank_));
    if (inbox.empty()) return std::nullopt;
    Letter letter = std::move(inbox.front());
    inbox.pop_front();
    return letter;
  }
  [[nodiscard]] bool in_transit() const override { return false; }
  void finish() override {}

 private:
  Network* network_;
  int rank_;
};

}  // namespace

class SpreadTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  fs::path target_ = folder_.filePath("r.h5").toStdString();

  static DeviceOffer worker(bool gpu) {
    return shared_engine().choose({.device = gpu ? "gpu" : "cpu:1"});
  }

  /// Every figure, and every row of the file.
  [[nodiscard]] std::string findings(const Result& result) const {
    if (result.status != Status::done) return "not done: " + result.error;
    const fs::path rows = target_.parent_path() / "rows.csv";
    export_instances_csv(target_, rows, true);
    return fingerprint(result) + file_sha256(rows);
  }

  /// On `count` watched workers. With `suspend_at`, it is suspended there.
  std::shared_ptr<const Result> run_watched(const std::shared_ptr<const Plan>& plan, bool gpu,
                                            std::size_t count, WatchedDevice::Watch& watch,
                                            int suspend_at = 0) const {
    std::promise<Run*> started;
    watch.before = [&, run = started.get_future().share()](int launch) {
      if (launch != suspend_at) return;
      run.get()->suspend();
      // A load that finds its code in the cache would be over before the run looks up.
      if (launch < 0) std::this_thread::sleep_for(1s);
    };
    std::unique_ptr<Run> run;
    Engine engine([] { return DeviceList{}; });
    run = engine.start(plan, {.result_file = target_,
                              .replace = true,
                              .devices = {count, WatchedDevice::offer(worker(gpu), watch)}});
    started.set_value(run.get());
    const auto result = run->wait();
    run.reset();
    return result;
  }

 private Q_SLOTS:
  void everyStudyKeepsItsBits_data() {
    QTest::addColumn<QString>("study");
    QTest::addColumn<bool>("gpu");
    for (const auto& file : std::set<fs::path>(fs::directory_iterator(studies()), {})) {
      for (const char* device : {"cpu", "gpu"}) {
        QTest::addRow("%s %s", device, file.stem().c_str()) << file.c_str() << (*device == 'g');
      }
    }
  }
  void everyStudyKeepsItsBits() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    QFETCH(QString, study);
    const bool gpu = row_is_gpu();
    const auto plan = make_plan(read_experiment(study.toStdString()));
    const auto run_on = [&](std::vector<DeviceOffer> devices) {
      return shared_engine()
          .start(plan, {.result_file = target_, .replace = true, .devices = std::move(devices)})
          ->wait();
    };
    WatchedDevice::Watch alone;
    const std::string expected = findings(*run_watched(plan, gpu, 1, alone));
    THRONG_VERIFY_CONTAINS(expected, "\"done\"");
    for (const std::size_t count : {2U, 3U}) {
      const auto shared = run_on({count, worker(gpu)});
      QCOMPARE(findings(*shared), expected);
      QCOMPARE(shared->provenance->lanes.size(), count);
    }

    std::shared_ptr<const Result> result;
    int suspensions = 0;
    for (const std::size_t count : {1U, 3U, 2U, 1U}) {
      WatchedDevice::Watch watch;
      result = run_watched(plan, gpu, count, watch, suspensions < 3 ? 1 + alone.launches / 4 : 0);
      if (result->status != Status::cancelled) break;
      QCOMPARE(run_state(target_), RunState::interrupted);
      ++suspensions;
    }
    QVERIFY(suspensions > 0);
    QCOMPARE(findings(*result), expected);
    QCOMPARE(run_state(target_), RunState::none);

    WatchedDevice::Watch failing;
    failing.before = [&](int launch) {
      if (launch > alone.launches / 8) throw std::runtime_error("it fell off the bus");
    };
    Engine engine([] { return DeviceList{}; });
    result =
        engine
            .start(plan, {.result_file = target_,
                          .replace = true,
                          .checkpoint_seconds = 0.01,
                          .devices = {WatchedDevice::offer(worker(gpu), failing), worker(gpu)}})
            ->wait();
    QCOMPARE(findings(*result), expected);
    // On a busy machine the other worker may leave it too little to get that far.
    const auto tells = [](const std::string& notice) {
      return notice.ends_with("took over its work: it fell off the bus");
    };
    QCOMPARE(std::ranges::any_of(result->notices, tells), failing.launches > alone.launches / 8);
  }

  void instancesGoOnFromMidRun_data() { add_devices_and_precisions(); }
  void instancesGoOnFromMidRun() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = read_experiment(studies() / "particles.toml");
    use_row(experiment);
    set(experiment, "sweeps", "20000");
    experiment.study.size = 1;
    const auto plan = make_plan(experiment);
    WatchedDevice::Watch whole;
    WatchedDevice::Watch first;
    WatchedDevice::Watch second;
    const std::string expected = findings(*run_watched(plan, row_is_gpu(), 1, whole));
    QCOMPARE(run_watched(plan, row_is_gpu(), 1, first, 1 + whole.launches / 3)->instances, 0U);
    QCOMPARE(findings(*run_watched(plan, row_is_gpu(), 1, second)), expected);
    QVERIFY(second.instances < 0.99);
  }

  void aSuspensionWhileCompilingKeepsTheSearch() {
    const auto plan = make_plan(read_experiment(studies() / "search.toml"));
    WatchedDevice::Watch whole;
    WatchedDevice::Watch first;
    WatchedDevice::Watch second;
    const std::string expected = findings(*run_watched(plan, false, 1, whole));
    QCOMPARE(run_watched(plan, false, 1, first, -2)->status, Status::cancelled);
    QCOMPARE(findings(*run_watched(plan, false, 1, second)), expected);
    QVERIFY(second.instances < whole.instances / 2);
  }

  void theWorkOfASilentRankGoesToTheOthers() {
    Experiment experiment = read_experiment(studies() / "gene-circuit.toml");
    experiment.device = "cpu:1";
    Wire::Network network{.last_words = 6};
    const auto join = [&](int rank) {
      return std::make_unique<Cluster>(std::make_unique<Wire>(network, rank), "a task", 1500ms);
    };
    const auto serve = [&](int rank) { join(rank)->serve(shared_engine()); };
    auto sound = std::async(std::launch::async, serve, 1);
    auto silent = std::async(std::launch::async, serve, 2);
    Engine engine([] { return DeviceList{}; });
    std::unique_ptr<Cluster> cluster = join(0);
    const auto result = engine
                            .start(make_plan(experiment),
                                   {.batch = 50, .devices = cluster->devices(engine, experiment)})
                            ->wait();
    cluster.reset();
    QCOMPARE(fingerprint(*result), fingerprint(*run(experiment)));
    THRONG_VERIFY_CONTAINS(result->notices.at(0), "rank 2 has been silent");
    sound.get();
    QVERIFY_THROWS_EXCEPTION(std::runtime_error, silent.get());
  }

  void cardsAndCoresAreDealtOnce() {
    const std::vector<Reach> ranks{{"a", {0, 1, 2, 3, 4}, {"x", "y", "z"}},
                                   {"a", {0, 1, 2, 3, 4}, {"x", "y", "z"}},
                                   {"b", {0}, {"x"}},
                                   {"b", {0}, {"x"}},
                                   {"b", {1, 2}, {"y"}}};
    QVERIFY(
        (deal_cards(ranks) == std::vector<std::vector<std::size_t>>{{0, 2}, {1}, {0}, {}, {0}}));
    QCOMPARE(deal_threads(ranks), (std::vector{3, 2, 1, 1, 2}));
  }

  void autoTakesEveryCardWithoutADisplay() {
    Engine engine([] {
      return DeviceList{{{.id = "gpu:0", .processors = 128, .drives_display = true},
                         {.id = "gpu:1", .processors = 20},
                         {.id = "gpu:2", .processors = 80}}};
    });
    const auto chosen = [&](const char* device) {
      std::string ids;
      for (const DeviceOffer& offer : engine.choose_all({.device = device})) ids += offer.id + " ";
      return ids;
    };
    QCOMPARE(chosen("auto"), "gpu:2 gpu:1 ");
    QCOMPARE(chosen("gpu:0, gpu:0,1"), "gpu:0 gpu:0 gpu:1 ");
    for (const char* bad : {"gpu:0,3", "gpu:0,", "gpu:0,cpu", "cpu:1,0"}) {
      QVERIFY_THROWS_EXCEPTION(Refusal, (void)chosen(bad));
    }
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::SpreadTest)
#include "spread_test.moc"
