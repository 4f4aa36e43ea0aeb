// The SDK's spread arrays, against plain loops.
#include "tests/support/own_model.hpp"

namespace throng::testing {

class TeamTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  /// Lengths that end within a vector, at its end, and that are too short for any.
  void eachElementHasItsNeighbours_data() { add_devices_and_precisions(); }
  void eachElementHasItsNeighbours() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(R"(using namespace throng;
      template <class T, int N>
      int faults(const Team& team) {
        Spread<T, N> numbers, around;
        team.each<N>([&](Slot i) { numbers[i] = T(i.index + 1); });
        const auto sides = team.sides(numbers);
        team.each_bundle<T, N>([&](auto i) {
          const auto [left, right] = team.beside(numbers, i);
          around[i] = left + 2 * right;
        });
        return team.sum<N>([&](Slot i) {
          const int left = math::max(i.index, 1), right = math::min(i.index + 2, N);
          return int(sides.left[i] != left || sides.right[i] != right || around[i] != left + 2 * right);
        });
      }
      void run(Instance& in) {
        in.out.y = faults<real, 5>(in.team) + faults<real, 17>(in.team) + faults<real, 48>(in.team) +
                   faults<real, 53>(in.team) + faults<u8, 20>(in.team);
      })",
                         "team = 8");
    Experiment experiment = model.experiment(3);
    use_row(experiment);
    const auto result = run(experiment);
    QCOMPARE(result->instances - result->failed, 3U);
    QCOMPARE(scalar(*result, "y").max, 0.0);
  }

  void aBundlesReciprocalRootIsGoodToAFewUnits_data() { add_devices_and_precisions(); }
  void aBundlesReciprocalRootIsGoodToAFewUnits() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(R"(using namespace throng;
      void run(Instance& in) {
        Spread<real, 32> x, y;
        in.team.each_adding<32>([&](Slot i) { x[i] = exp(160 * in.random.uniform() - 80); });
        in.team.each_bundle<real, 32>([&](auto i) { y[i] = math::rsqrt(x[i]); });
        in.out.y = in.team.largest(32, [&](int i) {
          return fabs(in.team.at(y, i) * sqrt(double(in.team.at(x, i))) - 1);
        });
      })");
    Experiment experiment = model.experiment(10'000);
    use_row(experiment);
    const auto result = run(experiment);
    QCOMPARE(result->instances - result->failed, 10'000U);
    QVERIFY(scalar(*result, "y").max < 4 * (row_is_single() ? 0x1p-23 : 0x1p-52));
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::TeamTest)
#include "team_test.moc"
