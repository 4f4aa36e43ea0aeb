// Runs on several GPUs, runs that outlive their window, and runs that another process has.
#include <QCheckBox>
#include <QPlainTextEdit>
#include <QTreeView>

#include "core/checkpoint/progress.hpp"
#include "core/device/cpu_device.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/charts/chart.hpp"

using namespace throng;
using namespace throng::ui;
using namespace throng::ui::testing;
namespace fs = std::filesystem;

namespace {

/// Three cards, each played by one thread of the CPU. The last drives a display.
DeviceList three_cards() {
  DeviceList list;
  for (const char* id : {"gpu:0", "gpu:1", "gpu:2"}) {
    DeviceOffer& card = list.offers.emplace_back(cpu_offer(1));
    card.id = id;
    card.name = "Stand-in";
  }
  list.offers.back().drives_display = true;
  return list;
}

std::string unlisted(const std::string& size) {
  return "model = 'ishigami'\nparameters.x2 = { from = 0, to = 3 }\n"
         "study = { rows = 0, size = " +
         size + " }\n";
}

constexpr auto endless = "1_000_000_000_000";

}  // namespace

class LongRunTest : public QObject, WindowFixture {
  Q_OBJECT

 public:
  LongRunTest() : WindowFixture(three_cards) {}

 private:
  /// A run that the window knows nothing of, once it has found something.
  std::unique_ptr<Run> start_elsewhere(const std::string& size, const fs::path& target) {
    const fs::path settings = target.parent_path() / "experiment.toml";
    fs::create_directories(target.parent_path());
    replace_file(settings, unlisted(size));
    auto run = elsewhere_.start(make_plan(read_experiment(settings)), {.result_file = target});
    wait_until([&] { return run->snapshot()->instances > 0; }, "instances");
    return run;
  }

  void run_until_instances() {
    click(*window_, "run");
    wait_until([this] { return runs().result() && runs().result()->instances > 0; }, "instances");
  }

  [[nodiscard]] bool bar_shows() { return window_->findChild<QWidget*>("resume bar")->isVisible(); }

  Engine elsewhere_{three_cards};

 private Q_SLOTS:
  void cleanup() {
    window_.reset();
    fs::remove_all(History::root());
  }

  void cards_are_ticked_and_each_has_a_lane() {
    MainWindow& window = open_experiment(unlisted("1"));
    const auto tick = [&](const char* id) { return find<QCheckBox>(window, id); };
    const auto toggle = [&](const char* id) {
      QTest::mouseClick(tick(id), Qt::LeftButton, {}, {6, tick(id)->height() / 2});
    };
    QVERIFY(tick("gpu:0")->isChecked() && tick("gpu:1")->isChecked());
    QVERIFY(!tick("gpu:2")->isChecked());
    toggle("gpu:0");
    QCOMPARE(document().experiment().device, "gpu:1");
    const double alone = run("1e7")->scalars[0].mean;
    toggle("gpu:2");
    QCOMPARE(document().experiment().device, "gpu:1,2");
    QCOMPARE(find<QComboBox>(window, "device")->currentText(), "GPU 1 + 2");
    QVERIFY(run("1e7")->scalars[0].mean == alone);

    open_tab("Timing");
    const Plot& lanes = within<Chart>("share")->plot();
    QCOMPARE(lanes.y.labels.size(), 2);
    QVERIFY(lanes.y.labels[1].startsWith("GPU 1") && lanes.y.labels[0].startsWith("GPU 2"));
    QCOMPARE(lanes.traces[0].x.size() + lanes.traces[1].x.size(), runs().result()->launches.size());
    toggle("gpu:1");
    toggle("gpu:2");
    QCOMPARE(document().experiment().device, "cpu");
  }

  void after_a_crash_the_window_offers_to_resume() {
    const fs::path target = History::root() / "crashed" / "result.h5";
    const auto crashed = start_elsewhere("60_000_000", target);
    crashed->suspend();
    QVERIFY(crashed->wait()->unfinished);
    // A process that is killed leaves its checkpoint alone.
    fs::remove(target);

    MainWindow& window = open_window();
    QVERIFY(text_of(window, "unfinished run").contains("“crashed” was interrupted"));
    offer_picture(window, "interrupted");
    click(window, "resume run");
    wait_until([this] { return runs().result() != nullptr; }, "the resumed run");
    const auto resumed = finish();
    QCOMPARE(resumed->instances, 60'000'000U);
    QVERIFY(within<QPlainTextEdit>("banner")->toPlainText().contains("went on from a checkpoint"));
    QVERIFY(!bar_shows() && runs().can_export() && run_state(target) == RunState::none);
    offer_picture(window, "resumed");
    QVERIFY(run("6e7")->scalars[0].mean == resumed->scalars[0].mean);
  }

  void a_run_is_left_for_later_and_given_up() {
    open_experiment(unlisted(endless));
    run_until_instances();
    const fs::path target = runs().file().path;
    QVERIFY(!window_->close());
    offer_picture(*find<QMessageBox>(*window_), "finish later");
    answer(*window_, QMessageBox::Save);
    wait_until([this] { return !window_->isVisible(); }, "the checkpoint");
    const std::uint64_t found = runs().result()->instances;

    click(open_window(), "put off run");
    QVERIFY(!bar_shows());
    press(Qt::CTRL | Qt::Key_H);
    auto* list = find<QTreeView>(*window_, "past runs");
    QVERIFY(list->model()->index(0, 2).data().toString().endsWith("interrupted"));
    list->setCurrentIndex(list->model()->index(0, 0));
    click(*window_, "restore run");
    click(*window_, "resume run");
    wait_until(
        [&] { return runs().active() && runs().result() && runs().result()->instances > found; },
        "more");
    from_menu("Run", "Finish Later");
    finish();
    click(*window_, "give up run");
    answer(*window_, QMessageBox::Cancel);
    QCOMPARE(run_state(target), RunState::interrupted);
    click(*window_, "give up run");
    answer(*window_, QMessageBox::Yes);
    QTRY_VERIFY(!bar_shows());
    QVERIFY(run_state(target) == RunState::none && read_result(target).instances > found);
  }

  void a_run_elsewhere_is_followed_to_its_end() {
    const fs::path target = file("far") / "result.h5";
    const auto far = start_elsewhere(endless, target);
    MainWindow& window = open_window(checkpoint_folder(target));
    QVERIFY(text_of(window, "unfinished run").contains("Another process"));
    wait_until([this] { return runs().result() && runs().result()->instances > 0; }, "progress");
    const std::uint64_t first = runs().result()->instances;
    QVERIFY(text_of(window, "status").startsWith("Running elsewhere") && !runs().can_export());
    QVERIFY(within<Chart>("overview mean")->drawn_points() > 0);
    offer_picture(window, "elsewhere");
    wait_until([&] { return runs().result()->instances > first; }, "more progress");
    QVERIFY(window.close());

    open_window(target);
    far->cancel();
    const std::uint64_t last = far->wait()->instances;
    wait_until([this] { return runs().can_export(); }, "the result", patience_ms / 8);
    QCOMPARE(runs().result()->instances, last);
    QVERIFY(!bar_shows());
  }

  void a_damaged_checkpoint_is_refused() {
    const fs::path target = History::root() / "damaged" / "result.h5";
    const auto stopped = start_elsewhere(endless, target);
    stopped->suspend();
    stopped->wait();
    for (const fs::directory_entry& entry : fs::directory_iterator(checkpoint_folder(target))) {
      if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
    }
    MainWindow& window = open_window();
    click(window, "resume run");
    QVERIFY(answer(window, QMessageBox::Ok).contains("cannot be resumed"));
    QCOMPARE(run("16")->status, Status::done);
  }
};

QTEST_MAIN(LongRunTest)
#include "long_run_test.moc"
