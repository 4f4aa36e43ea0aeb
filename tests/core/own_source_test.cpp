// What a user's source may contain, and what it is told about the rest.
#include "tests/support/own_model.hpp"

#include <cmath>

#include "core/device/vetting.hpp"
#include "core/result/hdf5.hpp"
#include "cuda/gpus.hpp"

namespace throng::testing {
namespace {

/// With a GPU present the row runs there too, but this needs none.
void compile_for_gpu(const Experiment& experiment) {
  if (cuda::available()) (void)cuda::compile(vetted(*make_plan(experiment)->program), 90);
}

constexpr const char* pasted = R"(#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <limits>
#include <math.h>
#include <numeric>
#include <vector>
#include "own.h"
using namespace std;
#define N 4
#define launch 3
#define max(a, b) ((a) > (b) ? (a) : (b))
typedef float real;
struct State { double y0, y1; };
struct float3 { float x, y, z; };
const double gamma = 1.5;
const double step = gamma / 3;
static const double weights[N] = {4, step, 2, 1};
double norm(float3 v) { return sqrt(v.x * v.x + v.y * v.y + v.z * v.z); }
int time(int t) { return t + launch; }
double run(State s) { return s.y0 + s.y1; }  // no rand(), new or static int here
int main() { printf("%d", time(0)); }
void run(throng::Instance& in) {
  array<double, N> a{};
  copy(weights, weights + N, a.begin());
  sort(a.begin(), a.end());
  assert(a[0] == step && a.back() == 4 && lower_bound(a.begin(), a.end(), 2.0) == a.begin() + 2);
  assert(numeric_limits<int16_t>::min() == -32768 && isinf(numeric_limits<real>::infinity()));
  assert(min({3, 1, 2}) == 1 && clamp(7, 0, 5) == 5 && abs(-0.5) == 0.5 && max(1, 2) == 2);
  printf("malloc %g\n", a[1]);
  const int n = int(in.p.x);
  in.out.y = accumulate(a.begin(), a.end(), 0.0) + pow(2, n) + sqrt(4 * n) + cos(M_PI) +
             norm({3, 4, 0}) + time(1) + run(State{1, 2}) + twice(uint64_t(n)) + weights[n];
}
)";

/// Each constant is computed, and each line after one must keep its number.
constexpr const char* computed = R"(#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>
#include "units.h"
namespace {
constexpr double root = std::sqrt(2), half = root / 2;  // not, really = (a) declaration;
constexpr double twice = 2 * root;
}
namespace shape { const auto side = std::pow(2.0f, 3.0f); double const area{side * side}; }
const int whole = std::floor(root * 10), plain = 7;
const long double wide = std::sqrt(16.0);
static const double grid[2][2] = {{exp(0.0), /* ; */ log(0.0)},
                                  {cbrt(27.0), 4}};
struct Pair { Pair(int n, double x) : n(n), x(x) {} int n; double x; };
const Pair pair(whole, root);
struct Holder { static constexpr float third = 1 / std::sqrt(9.0f); };
template <int N, int M> std::array<double, N> squares() {
  std::array<double, N> all;
  for (int i = 0; i < N; ++i) all[i] = std::pow(i, M);
  return all;
}
const auto table = squares<5000, 2>();
std::tuple<int, std::optional<double>> both(int n) { return {n, n > 0 ? std::optional<double>(2.5) : std::nullopt}; }
void run(throng::Instance& in) {
  static const double turn = 8 * atan(1.0);
  constexpr double local = std::sqrt(25.0);
  register int i = int(in.p.x);
  assert(twice == 4 * half && root == 1.4142135623730951 && shape::area == 64 && wide == 4);
  assert(whole + plain == 21 && pair.n == 14 && pair.x == root && Holder::third == 1 / 3.0f);
  assert(grid[0][i] == -INFINITY && grid[i][0] == 3 && table[4998 + i] == 4999.0 * 4999);
  assert(fabs(turn - 360 * degree) < 1e-14 && local == 5);
  const auto [n, maybe] = both(i);
  int order[3];
  std::iota(std::begin(order), std::end(order), n);
  in.out.y = maybe.value() + order[2];
  struct Point { int x, y; bool operator==(Point) { return true; } };
  assert(((struct Point){i, 2}).y == 2);
})";

/// Its output is the product of two of the numbers 1 to 9, drawn without replacement.
constexpr const char* library = R"(#include <algorithm>
#include <complex>
using namespace std;
using C = complex<double>;
const C minus_i = polar(1.0, -M_PI / 2);
bool near(C a, C b) { return abs(a - b) < 1e-14 * abs(b); }
struct Scratch { throng::Array<int, 9> deck; };
void run(throng::Instance& in) {
  const C z = in.p.x * (3.0 + 4i);
  assert(near(z * conj(z), 25) && near(1.0 / z, {0.12, -0.16}) && near(z * 1e200 / (z * 1e199), 10));
  assert(near(sqrt(z), {2, 1}) && near(sqrt(-z), {1, -2}) && sqrt(z - z) == 0.0);
  assert(near(pow(z, 2), {-7, 24}) && near(pow(1i, 1i), exp(-M_PI / 2)) && near(exp(log(z)), z));
  assert(near(cos(z) + 1i * sin(-z), exp(minus_i * z)) && near(cosh(z) + sinh(z), exp(z)));
  assert(C(complex<float>(z)) == z && real(z) == 3 && z != 3.0);

  struct Event { double time; bool operator>(Event other) const { return time > other.time; } };
  array<Event, 9> events;
  for (int n = 0; n < 9; ++n) {
    events[n] = {n * 4 % 9 + 0.0};
    push_heap(events.begin(), events.begin() + n + 1, greater<>());
  }
  for (int n = 9; n > 0; --n) {
    assert(events[0].time == 9 - n);
    pop_heap(events.begin(), events.begin() + n, greater<>());
  }
  assert(make_pair(1, 2) < make_pair(1, 3) && make_pair(2, 0) > make_pair(1, 3));
  auto& deck = in.scratch.deck;
  iota(deck.begin(), deck.end(), 1);
  shuffle(deck.begin(), deck.end(), in.random);
  in.out.y = deck[0] * deck[8];
  sort(deck.begin(), deck.end());
  partial_sum(deck.begin(), deck.end(), deck.begin());
  assert(deck[2] == 6 && deck[8] == 45);
  int total = 0;
  for (auto cell = deck + 7; cell < deck.end();) total += *cell++;
  for (auto cell = deck + 1; cell >= deck.begin();) total += *cell--;
  assert(total == 36 + 45 + 3 + 1 && accumulate(deck + 0, deck + 3, 1, multiplies<int>()) == 18);
})";

}  // namespace

class OwnSourceTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void ordinaryCppKeepsItsOwnNames_data() { add_devices(); }
  void ordinaryCppKeepsItsOwnNames() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(pasted);
    model.write(
        "own.h",
        "#pragma once\n#include <stdint.h>\ninline uint64_t twice(uint64_t n) { return 2 * n; }\n");
    const Experiment experiment = model.experiment(3, QTest::currentDataTag());
    compile_for_gpu(experiment);
    THRONG_COMPARE_NEAR(scalar(*run(experiment), "y").mean, 7.5 + 2 + 2 - 1 + 5 + 4 + 3 + 2 + 0.5,
                        1e-12);
  }

  void constantsMayCallFunctions_data() { add_devices(); }
  void constantsMayCallFunctions() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(computed);
    model.write("include/units.h", "#pragma once\n#include \"../include/more/angles.h\"\n");
    model.write("include/more/angles.h",
                "#pragma once\r\n#include \"../units.h\"\r\nconst double degree = acos(-1) / 180;");
    Experiment experiment = model.experiment(3, QTest::currentDataTag());
    compile_for_gpu(experiment);
    const auto result = run(experiment);
    QCOMPARE(result->error, "");
    QCOMPARE(scalar(*result, "y").mean, 5.5);
    QCOMPARE(result->provenance->sources.size(), 3U);
    set(experiment, "x", "0");
    THRONG_VERIFY_CONTAINS(run(experiment)->error, "model.cpp:31: instance ");
  }

  void complexNumbersHeapsAndShuffles_data() { add_devices(); }
  void complexNumbersHeapsAndShuffles() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(library);
    const Experiment experiment = model.experiment(20'000, QTest::currentDataTag());
    compile_for_gpu(experiment);
    const auto result = run(experiment);
    QCOMPARE(result->error, "");
    const ScalarSummary& product = scalar(*result, "y");
    THRONG_COMPARE_NEAR(product.mean, (45.0 * 45 - 285) / 72, 4 * product.error);
  }

  void whatAGpuCannotDoIsRefusedAtItsLine_data() {
    QTest::addColumn<QString>("before");
    QTest::addColumn<QString>("inside");
    QTest::addColumn<QString>("expected");
    const auto row = [](const char* before, const char* inside, const char* expected) {
      QTest::addRow("%s%s", before, inside) << before << inside << expected;
    };
    row("", "in.out.y = *new double(1);", "model.cpp:3: new takes memory");
    row("#include <vector>", "std::vector<int> v(3);", "model.cpp:3: vector takes memory");
    row("#include <cstdlib>", "in.out.y = rand();", "model.cpp:3: rand does not give");
    row("extern \"C\" int rand();", "in.out.y = rand();", "model.cpp:3: rand does not give");
    row("#include <cstdio>", "fopen(\"a\", \"r\");", "model.cpp:3: fopen works on files");
    row("#include <iostream>", "std::cout << 1;", "model.cpp:3: cout cannot print");
    row("double total = 1;", "in.out.y = total;", "model.cpp:1: total is a global");
    row("double root = sqrt(2.0);", "in.out.y = root;", "model.cpp:1: root is a global");
    row("", "static const double k = sqrt(in.p.x); in.out.y = k;", "model.cpp:3: a lambda must");
    row("struct S { const char* s; double k; }; const S s{\"a\", sqrt(2.0)};", "in.out.y = s.k;",
        "model.cpp:1: s is worked out at start-up");
    row("double f(int* p) { return *p; } const double k = f(nullptr);", "",
        "model.cpp:1: working out this constant");
    row("constexpr int n = sqrt(9.0);", "double a[n];", "model.cpp:3: an array's length must be");
    row("#include <span>", "std::span<int> s;", "model.cpp:3: std::span is not in the part");
    row("", "static int calls; in.out.y = ++calls;",
        "model.cpp:3: run(throng::Instance&)::calls is a");
    row("", "throw 1;", "model.cpp:3: a GPU has no exceptions");
    row("double f(double);", "in.out.y = f(1);", "model.cpp:3: f(double) is declared but not");
    row("#include <gsl/gsl_sf.h>", "", "model.cpp:1: gsl/gsl_sf.h is neither");
    row("", "double a[int(in.p.x)];", "model.cpp:3: an array's length must be");
    row("", "double a[100000]; a[0] = 1;", "too large for a GPU's thread");
    row("", "in.out.z = 1;", "model.cpp:3: model.toml declares no z");
    row("", "in.team.each(3, 4);", "model.cpp:3: ");
    row("", "double x; in.out.y = x;", "model.cpp:3: 'x' is used uninitialized");
    row("struct Scratch { throng::Array<int, 9> a; };", "std::memset(&in.scratch.a, 0, 36);",
        "model.cpp:3: scratch cannot be copied or set as bytes");
    row("#define run other", "", "model.cpp: define void run");
    row("struct Scratch { throng::Array<int, 9> a; int b[9]; };", "", "each member of Scratch");
    row("struct Scratch { throng::Array<int, 9> a; };", "int* p = &in.scratch.a[0]; p[1] = 1;",
        "model.cpp:3: a pointer cannot step");
  }
  void whatAGpuCannotDoIsRefusedAtItsLine() {
    QFETCH(QString, before);
    QFETCH(QString, inside);
    QFETCH(QString, expected);
    const OwnModel model(
        (before + "\nvoid run(throng::Instance& in) {\n" + inside + "\n}\n").toStdString());
    const std::string refusal = refusal_of(model.experiment(1, "auto"));
    THRONG_VERIFY_CONTAINS(refusal, expected.toStdString());
    QVERIFY(refusal.starts_with(model.folder().string()) && refusal.size() < 400);
  }

  void drawsHaveTheirMoments_data() { add_devices_and_precisions(); }
  void drawsHaveTheirMoments() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(R"(void run(throng::Instance& in) {
      auto& r = in.random;
      const throng::real x = in.p.x;
      in.out.y = in.p.law == 0 ? r.gamma(x, 2) : in.p.law == 1 ? r.poisson(x)
               : in.p.law == 2 ? r.binomial(int(x), 0.75) : r.below(int(x));
    })",
                         "", "[[parameters]]\nname = 'law'\ndefault = 0");
    constexpr double n = 400'000;
    Experiment experiment = model.experiment(n);
    use_row(experiment);
    compile_for_gpu(experiment);
    for (const double x : {0.3, 1.0, 9.0, 11.0, 45.0, 1e6}) {
      const double k = std::floor(x);
      const std::array<std::pair<double, double>, 4> moments{
          {{2 * x, 4 * x}, {x, x}, {0.75 * k, 0.1875 * k}, {(k - 1) / 2, (k * k - 1) / 12}}};
      for (std::size_t law = 0; law < (x < 1 ? 2 : 4); ++law) {
        experiment.assign({"x", x});
        experiment.assign({"law", static_cast<double>(law)});
        const auto result = run(experiment);
        const auto [mean, variance] = moments.at(law);
        THRONG_COMPARE_NEAR(scalar(*result, "y").mean, mean, 4 * std::sqrt(variance / n));
        // Four standard errors of a deviation, for an excess kurtosis of at most 6 / x.
        THRONG_COMPARE_NEAR(scalar(*result, "y").deviation, std::sqrt(variance),
                            2 * std::sqrt(variance * (2 + 6 / x) / n));
      }
    }
  }

  void tablesComeFromCsvAndHdf5_data() { add_devices(); }
  void tablesComeFromCsvAndHdf5() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const OwnModel model(R"(void run(throng::Instance& in) {
      for (const double rain : in.tables.rain) in.out.y += rain;
      in.out.y += in.tables.height(1, int(in.p.x)) * in.tables.height.size(1);
      for (int i = 0; i < 4; ++i) in.tally.seen.add(i < 3 ? in.tables.rain[i] : -1);
    })",
                         "", R"([[inputs]]
      name = 'weather'
      tables = { rain = 'Rain (mm)' }
      [[inputs]]
      name = 'land'
      tables = ['height']
      [[outputs]]
      name = 'seen'
      kind = 'histogram'
      from = 0
      to = 4
      bins = 2)");
    model.write("weather.csv", "Day;Rain (mm)\r\n1;0,5\r\n2;1,5\r\n3;3\r\n");
    hdf5::File file(model.folder() / "land.h5", hdf5::File::Access::create);
    (void)file.root().create_dataset("height", hdf5::values_of(std::vector{1, 2, 3, 4, 5, 6}),
                                     {2, 3});
    file.close();
    Experiment experiment = model.experiment(100, QTest::currentDataTag());
    THRONG_VERIFY_CONTAINS(refusal_of(experiment), "give weather = ");
    experiment.data = {{"weather", model.folder() / "weather.csv"},
                       {"land", model.folder() / "land.h5"}};
    compile_for_gpu(experiment);
    const auto result = run(experiment);
    QCOMPARE(scalar(*result, "y").mean, 5.0 + 5 * 3);
    QCOMPARE(array(*result, "seen").mean, (std::vector{2.0, 1.0}));
    QCOMPARE(array(*result, "seen").axes[0].values, (std::vector{1.0, 3.0}));
    QCOMPARE(result->provenance->inputs.size(), 2U);
    set(experiment, "x", "3");
    THRONG_VERIFY_CONTAINS(run(experiment)->error, "used index 3 in an array of 3");
    model.write("weather.csv", "Day,Rain (mm)\n1,2\n2,wet\n");
    THRONG_VERIFY_CONTAINS(refusal_of(experiment), "weather.csv:3: ");
  }

  void scratchIsZeroedAndPrivate_data() { add_devices(); }
  void scratchIsZeroedAndPrivate() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const std::string common = R"(struct Pair { char tag; double value; };
      struct Scratch { throng::Array<int, 5, 33> grid, spare; throng::Array<Pair, 7> pairs; };
      void add(throng::Pointer<int> row, int i, int amount) { row[i] += amount; }
      void mark(throng::Instance& in) {
        const int own = int(in.replica);
        in.team.each(33, [&](int i) { add(in.scratch.grid[i % 5], i, own); });
        in.team.each(7, [&](int i) { in.scratch.pairs[i].value += own; });
        in.team.sync();
      }
      void judge(throng::Instance& in, int marks) {
        double total = 0;
        std::swap(in.scratch.grid, in.scratch.spare);
        for (int r = 0; r < 5; ++r) for (const int cell : in.scratch.spare[r]) total += cell;
        for (const Pair& pair : in.scratch.pairs) total += pair.value + pair.tag;
        in.out.y = total - 40.0 * marks * double(in.replica);
      }
    )";
    const std::string whole = "void run(throng::Instance& in) { mark(in); judge(in, 1); }";
    const std::string stepped = R"(struct State { int marks; };
      void start(throng::Instance&, State&) {}
      bool step(throng::Instance& in, State& s) { mark(in); return ++s.marks <= int(in.replica % 50); }
      void finish(throng::Instance& in, State& s) { judge(in, s.marks); })";
    for (const int team : row_is_gpu() ? std::vector{1, 8, 64} : std::vector{1}) {
      for (const bool steps : {false, true}) {
        const OwnModel model(common + (steps ? stepped : whole),
                             "team = " + std::to_string(team) + (steps ? "\nform = 'steps'" : ""));
        const Experiment experiment =
            model.experiment(row_is_gpu() ? 1'000'003 : 5003, QTest::currentDataTag());
        compile_for_gpu(experiment);
        const auto result = run(experiment, {.batch = row_is_gpu() ? 300'007U : 1001U});
        QCOMPARE(result->instances - result->failed, experiment.study.size);
        QCOMPARE(scalar(*result, "y").min, 0.0);
        QCOMPARE(scalar(*result, "y").max, 0.0);
      }
    }
    const OwnModel huge(
        "struct Scratch { throng::Array<double, 100000, 1000000> a; };\n"
        "void run(throng::Instance& in) { in.out.y = in.scratch.a[1][1]; }");
    THRONG_VERIFY_CONTAINS(refusal_of(huge.experiment(1)), "the device can spare");
  }

  void aChangedValueCompilesNothing() {
    const OwnModel model(
        "constexpr double one = std::sqrt(1.0);\nvoid run(throng::Instance& in) { in.out.y = "
        "in.p.x * one; }");
    Experiment experiment = model.experiment(1);
    (void)run(experiment);
    const auto products = [] {
      return std::ranges::distance(
          std::filesystem::directory_iterator(cache_folder() / "compiled"));
    };
    const auto before = products();
    set(experiment, "x", "5");
    QCOMPARE(scalar(*run(experiment), "y").mean, 5.0);
    QCOMPARE(products(), before);
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::OwnSourceTest)
#include "own_source_test.moc"
