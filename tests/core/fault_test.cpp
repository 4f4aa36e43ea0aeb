// Each kind of bug in a user's model, followed by a good run. On a GPU every loop ends by itself.
#include <fmt/core.h>

#include "core/device/cpu_device.hpp"
#include "core/device/fault.hpp"
#include "core/result/result_file.hpp"
#include "tests/support/own_model.hpp"

namespace throng::testing {
namespace {

/// Instance 70 does deed `x`, each on the line of that number. The loop takes a GPU about 3 s.
constexpr const char* buggy = R"(void misbehave(throng::Instance& in, int x, double& y) {
  if (x == 2) assert(in.replica != 70);
  if (x == 3) y = in.scratch.cells[x + 5];
  if (x == 4) y = *reinterpret_cast<volatile double*>(8L * x);
  if (x == 5) for (long i = 0; i < in.p.turns; ++i) y = sqrt(y + 2);
  if (x == 6) y = 1000 / (x - 6 + int(y));
  if (x == 7) { volatile char pad[900]; pad[0] = 1; misbehave(in, x, y); y += pad[0]; }
})";
constexpr const char* as_run = R"(
void run(throng::Instance& in) {
  double y = 0;
  if (in.replica == 70) misbehave(in, int(in.p.x), y);
  in.out.y = y + 1;
})";
constexpr const char* as_steps = R"(
struct State { double y; long steps; };
void start(throng::Instance&, State&) {}
bool step(throng::Instance& in, State& s) {
  if (in.replica == 70) misbehave(in, int(in.p.x), s.y);
  return in.replica == 70 && in.p.x == 8 && ++s.steps < in.p.turns;
}
void finish(throng::Instance& in, State& s) { in.out.y = s.y + 1; })";

OwnModel buggy_model(bool steps, const std::string& limits) {
  return OwnModel(fmt::format("struct Scratch {{ throng::Array<double, 8> cells; }}; {}{}", buggy,
                              steps ? as_steps : as_run),
                  limits + (steps ? "\nform = 'steps'" : ""),
                  "[[parameters]]\nname = 'turns'\ndefault = 1e18");
}

Experiment doing(const OwnModel& model, int deed, const std::string& device) {
  Experiment experiment = model.experiment(100, device);
  set(experiment, "x", std::to_string(deed));
  if (device == "gpu") set(experiment, "turns", "4e7");
  return experiment;
}

}  // namespace

class FaultTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aBugNamesItsInstanceAndLine_data() { add_devices(); }
  void aBugNamesItsInstanceAndLine() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const std::string device = QTest::currentDataTag();
    for (const bool steps : {false, true}) {
      const OwnModel model = buggy_model(steps, "call_limit = 0.3\ninstance_limit = 0.6");
      std::map<int, std::string> expected{
          {2, ":2: instance 70 failed assert(in.replica != 70)"},
          {3, ":3: instance 70 used index 8 in an array of 8"},
          {4, ":4: instance 70 used a bad address"},
          {5, ":5: instance 70 was still in one call after 300 ms"}};
      if (!row_is_gpu()) {
        expected[6] = ":6: instance 70 divided a whole number by zero";
        expected[7] = ": instance 70 used a bad address";
      }
      if (steps) expected[8] = "model.cpp: instance 70 was still stepping after 600 ms";
      for (const auto& [deed, message] : expected) {
        const auto failed = run(doing(model, deed, device));
        THRONG_VERIFY_CONTAINS(failed->error, message);
        QCOMPARE(failed->status, Status::failed);
        QVERIFY(failed->error.starts_with((model.folder() / "model.cpp").string()));
        QCOMPARE(scalar(*run(doing(model, 0, device)), "y").mean, 1.0);
      }
    }
  }

  void finishedInstancesSurvive() {
    const OwnModel model = buggy_model(false, "");
    const std::filesystem::path file = model.folder() / "part.h5";
    const auto result = run(doing(model, 4, "cpu"), {.result_file = file, .batch = 16});
    QCOMPARE(result->instances, 64U);
    const Result kept = read_result(file);
    QCOMPARE(kept.status, Status::failed);
    QCOMPARE(kept.instances, 64U);
    THRONG_VERIFY_CONTAINS(kept.error, "instance 70");
  }

  void cancellingEndsAnEndlessLoop() {
    const OwnModel model = buggy_model(false, "call_limit = 1e6");
    const auto started = shared_engine().start(make_plan(doing(model, 5, "cpu")), {.batch = 16});
    while (started->snapshot()->instances < 64) QVERIFY(!started->wait_for(0.01));
    started->cancel();
    QCOMPARE(started->wait()->status, Status::cancelled);
    QCOMPARE(started->wait()->instances, 64U);
    QCOMPARE(run(doing(model, 0, "cpu"))->status, Status::done);
  }

  void aHostPartsBugCostsNothing() {
    const OwnModel model("void run(throng::Instance& in) { in.out.y = 2; }", "call_limit = 0.2",
                         "[[parameters]]\nname = 'deed'\nsetup = true\ndefault = 0\n"
                         "[[outputs]]\nname = 'twice'\nkind = 'derived'");
    model.write("host/prepare.cpp", R"(#include "throng/host.hpp"
      void throng_prepare(throng::Setup& setup) {
        if (setup.number("deed") == 1) *static_cast<volatile int*>(nullptr) = 1;
        for (volatile bool stuck = setup.number("deed") == 2; stuck;) {}
      }
      void throng_derive(throng::Means& means) {
        if (means.parameter("deed") == 3) *static_cast<volatile int*>(nullptr) = 1;
        for (volatile bool stuck = means.parameter("deed") == 4; stuck;) {}
        means.set("twice", 2 * means.of("y")[0]);
      })");
    Experiment experiment = model.experiment(10);
    for (const auto& [deed, message] :
         {std::pair("1", "prepare.cpp:3: throng_prepare used a bad address"),
          {"2", "throng_prepare was still in one call"},
          {"3", "prepare.cpp:7: throng_derive used a bad address"}}) {
      set(experiment, "deed", deed);
      std::string error;
      try {
        error = run(experiment)->error;
      } catch (const ModelFault& fault) {
        error = fault.what();
      }
      THRONG_VERIFY_CONTAINS(error, message);
      set(experiment, "deed", "0");
      QCOMPARE(scalar(*run(experiment), "twice").mean, 4.0);
    }

    set(experiment, "deed", "4");
    const std::filesystem::path file = model.folder() / "kept.h5";
    const auto stuck = run(experiment, {.result_file = file});
    THRONG_VERIFY_CONTAINS(stuck->error, "throng_derive was still in one call after");
    QCOMPARE(scalar(read_result(file), "y").mean, 2.0);

    auto patient = std::make_shared<Plan>(*make_plan(experiment));
    patient->manifest.limits.call_seconds = 1e6;
    const auto started = shared_engine().start(patient, {});
    while (started->snapshot()->status == Status::compiling) QVERIFY(!started->wait_for(0.01));
    QVERIFY(!started->wait_for(0.2));
    started->cancel();
    QVERIFY(started->wait()->unfinished);
  }

  void aDisplayCardIsSparedSlowCode() {
    // The CPU stands in for the card: the trial comes before any launch.
    Engine engine([] {
      DeviceOffer card = cpu_offer(1);
      card.id = "cpu1";
      card.drives_display = true;
      return DeviceList{{card}};
    });
    const OwnModel model(R"(void run(throng::Instance& in) {
      for (long i = 0; i < in.p.x; ++i) in.out.y = sqrt(in.out.y + 2);
    })");
    Experiment experiment = model.experiment(4, "cpu1");
    set(experiment, "x", "1e18");
    const auto refused = engine.start(make_plan(experiment), {});
    QVERIFY_THROWS_EXCEPTION(Refusal, (void)refused->wait());
    THRONG_VERIFY_CONTAINS(refused->snapshot()->error, "--device cpu");
    set(experiment, "x", "100");
    QCOMPARE(scalar(*engine.start(make_plan(experiment), {})->wait(), "y").mean, 2.0);
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::FaultTest)
#include "fault_test.moc"
