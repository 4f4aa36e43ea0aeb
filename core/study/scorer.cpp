#include "core/study/scorer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <istream>
#include <ostream>
#include <set>

#include "core/base/text.hpp"
#include "core/model/binding.hpp"
#include "core/result/result_csv.hpp"
#include "core/study/point_means.hpp"
#include "core/study/study_runner.hpp"

namespace throng {
namespace {

/// Numbers in a batch, with its answer.
constexpr std::size_t batch_values_limit = 100'000'000;
constexpr int explanations_limit = 20;

Place line_of_input(int line) { return {.file = "standard input", .line = line}; }

/// The words between commas, semicolons and blanks.
void split(std::string_view line, std::vector<std::string_view>& words) {
  const auto parts = [](char c) {
    return c == ',' || c == ';' || c == ' ' || c == '\t' || c == '\r';
  };
  words.clear();
  for (const auto* at = line.begin();
       (at = std::find_if_not(at, line.end(), parts)) != line.end();) {
    const auto* end = std::find_if(at, line.end(), parts);
    words.emplace_back(at, end);
    at = end;
  }
}

/// The elements that the header names. A vector or a matrix stands for all of its own.
std::vector<const Parameter*> read_header(const std::string& line, const Plan& plan) {
  std::vector<std::string_view> words;
  split(line, words);
  std::vector<const Parameter*> named;
  std::map<std::string, Cells> cells = cells_by_name(plan.parameters, plan);
  for (std::string_view word : words) {
    if (word.size() > 2 && word.starts_with('"')) word = word.substr(1, word.size() - 2);
    const std::string name(word);
    const auto [first, count] = cells[name];
    for (const Parameter& parameter : std::span(plan.parameters).subspan(first, count)) {
      if (plan.manifest.parameters[parameter.spec].scope != ParameterSpec::Scope::instance) {
        throw Refusal(line_of_input(1), name + " is the same for a whole run; give it with --set");
      }
      if (std::ranges::find(named, &parameter) != named.end()) {
        throw Refusal(line_of_input(1), parameter.name + " is named twice");
      }
      named.push_back(&parameter);
    }
    if (count > 0) continue;
    throw Refusal(line_of_input(1), "the first line names the parameters: " +
                                        unknown_name("parameter", name, names_of(plan.parameters)));
  }
  if (named.empty()) throw Refusal(line_of_input(1), "the first line must name the parameters");
  return named;
}

/// Lets the host part see how far each named parameter may go: between the ends that the
/// experiment gives it, or else over its whole allowed range.
Experiment opened_up(const Plan& plan, const std::vector<const Parameter*>& named) {
  Experiment experiment = plan.experiment;
  const Study& study = plan.experiment.study;
  experiment.study = {.size = study.kind == StudyKind::sensitivity ? study.replicas : study.size};
  for (const Parameter& parameter : plan.parameters) {
    const bool given = std::ranges::find(named, &parameter) != named.end();
    if (!given && (parameter.swept || (parameter.variation && study.kind != StudyKind::ensemble))) {
      throw Refusal(line_of_input(1),
                    fmt::format("{} varies in this {} study; name it too, or fix it with --set",
                                parameter.name, name_of(study.kind)));
    }
    if (parameter.swept) experiment.unassign(parameter.swept->name);
  }
  for (const Parameter* parameter : named) {
    if (parameter->variation && parameter->variation->from) {
      experiment.assign({parameter->name, *parameter->variation});
    } else {
      experiment.assign(
          {parameter->name,
           Variation{.law = Variation::Law::normal, .centre = parameter->value, .spread = 1}});
    }
  }
  return experiment;
}

class Scorer final : public StudyRunner {
 public:
  struct Streams {
    std::istream& in;
    std::ostream& out;
    std::ostream& messages;
  };

  Scorer(std::shared_ptr<const Plan> plan, const std::vector<const Parameter*>& named,
         std::vector<std::string> outputs, Streams streams)
      : plan_(std::move(plan)), outputs_(std::move(outputs)), streams_(streams) {
    for (const Parameter* old : named) {
      const Parameter* parameter = find_named(plan_->parameters, old->name);
      if (parameter == nullptr) throw Refusal(line_of_input(1), old->name + " cannot be varied");
      cells_.push_back({static_cast<std::size_t>(parameter - plan_->parameters.data())});
      ParameterSpec& allowed = allowed_.emplace_back(plan_->manifest.parameters[parameter->spec]);
      const Extent extent = extent_of(*parameter, allowed);
      allowed.name = parameter->name;
      allowed.min = extent.low;
      allowed.max = extent.high;
      if (allowed.type == ParameterSpec::Type::real || allowed.type == ParameterSpec::Type::integer)
        continue;
      throw Refusal(line_of_input(1), allowed.name + " is no number; give it with --set");
    }
    std::vector<std::string> known;
    for (const Output* output : shown_scalars(*plan_)) known.push_back(output->name);
    if (outputs_.empty()) outputs_ = known;
    for (const std::string& name : outputs_) {
      const auto found = std::ranges::find(known, name);
      if (found == known.end())
        throw Refusal({.file = "--outputs"}, unknown_name("output", name, known));
      estimates_.push_back(static_cast<std::size_t>(found - known.begin()));
      derived_ |= find_named(plan_->derived, name) != nullptr;
    }
  }

  [[nodiscard]] RowLayout row_layout() const override { return {}; }
  [[nodiscard]] std::uint64_t summary_bytes() const override { return 0; }
  void summarise(Result& result) const override { result.progress = 0; }

  void run(Evaluator& evaluator, ResultWriter* /*file*/) override {
    evaluator.load(plan_->program);
    for (const std::string& name : outputs_) streams_.out << csv_text(name) << ',';
    streams_.out << "failed\n" << std::flush;
    while (streams_.out && read_batch()) streams_.out << score(evaluator) << '\n' << std::flush;
  }

 private:
  /// False once the input has ended.
  bool read_batch() {
    values_.clear();
    accepted_.clear();
    std::vector<std::string_view> words;
    for (std::string line; std::getline(streams_.in, line);) {
      line_ += line_ < std::numeric_limits<int>::max() ? 1 : 0;
      split(line, words);
      if (words.empty()) return true;
      if (accepted_.size() * (cells_.size() + outputs_.size()) > batch_values_limit) {
        throw Refusal(line_of_input(line_), "a batch and its answer may have " +
                                                grouped(batch_values_limit) +
                                                " numbers; end it sooner, with an empty line");
      }
      const std::size_t before = values_.size();
      try {
        read_row(words);
      } catch (const Refusal& refusal) {
        values_.resize(before);
        explain(Refusal(line_of_input(line_), refusal.cause()).what());
      }
      accepted_.push_back(values_.size() > before);
    }
    return !accepted_.empty();
  }

  void read_row(const std::vector<std::string_view>& words) {
    if (words.size() != cells_.size()) {
      throw Refusal({}, fmt::format("a row needs {} numbers, not {}", cells_.size(), words.size()));
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i].substr(words[i].starts_with('+') ? 1 : 0);
      double value = 0;
      const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
      if (error != std::errc() || stop != word.end() || !std::isfinite(value)) {
        throw Refusal({}, fmt::format("\"{}\" is not a finite number", words[i].substr(0, 40)));
      }
      values_.push_back(checked(value, allowed_[i], allowed_[i].name, {}));
    }
  }

  void explain(const std::string& message) {
    if (explanations_ > explanations_limit) return;
    streams_.messages << "throng: "
                      << (explanations_++ < explanations_limit ? message
                                                               : "further warnings are not shown")
                      << '\n';
  }

  /// The whole answer is made first, since the other side may still be writing and not reading.
  std::string score(Evaluator& evaluator) {
    const std::uint64_t replicas = plan_->experiment.study.size;
    std::string answer;
    std::size_t row = 0;
    const auto pass_over_bad_rows = [&] {
      for (; row < accepted_.size() && !accepted_[row]; ++row) {
        for (std::size_t i = 0; i < outputs_.size(); ++i) answer += "nan,";
        answer += fmt::format("{}\n", replicas);
      }
    };
    PointMeans means(plan_, cells_,
                     [&](std::uint64_t point, std::span<double> values) {
                       std::copy_n(&values_[point * values.size()], values.size(), values.begin());
                     },
                     {.replicas = replicas, .derived = derived_});
    Round round = means.round(0, values_.size() / cells_.size());
    round.common_streams = true;
    round.commit = [&](const Batch& batch, const BatchResult& result) {
      for (std::size_t status = 1; status < plan_->causes.size(); ++status) {
        if (result.failures[status].count == 0 || !causes_.insert(status).second) continue;
        explain("an instance failed: " + plan_->causes[status]);
      }
      means.add(batch, result, [&](const PointFigures& figures) {
        if (figures.instances < replicas) return;
        pass_over_bad_rows();
        ++row;
        for (const std::size_t i : estimates_) {
          fmt::format_to(std::back_inserter(answer), FMT_COMPILE("{},"),
                         figures.estimates.scalars[i].mean);
        }
        fmt::format_to(std::back_inserter(answer), FMT_COMPILE("{}\n"), figures.failed);
        for (const std::string& warning : figures.estimates.warnings) explain(warning);
      });
    };
    evaluator.evaluate(round);
    pass_over_bad_rows();
    return answer;
  }

  std::shared_ptr<const Plan> plan_;
  std::vector<std::string> outputs_;
  Streams streams_;
  FactorCells cells_;
  /// For each column, its parameter with the range that the host part saw.
  std::vector<ParameterSpec> allowed_;
  /// For each output, its place among a point's estimates.
  std::vector<std::size_t> estimates_;
  bool derived_ = false;

  int line_ = 1;
  int explanations_ = 0;
  std::set<std::size_t> causes_;
  /// The batch: whether each row was accepted, and the numbers of those that were.
  std::vector<bool> accepted_;
  std::vector<double> values_;
};

}  // namespace

void serve_scores(Engine& engine, const Experiment& experiment,
                  const std::vector<std::string>& outputs, std::istream& in, std::ostream& out,
                  std::ostream& messages) {
  const std::shared_ptr<const Plan> given = make_plan(experiment);
  std::string header;
  std::getline(in, header);
  const std::vector<const Parameter*> named = read_header(header, *given);
  const std::shared_ptr<const Plan> plan = make_plan(opened_up(*given, named));
  for (const std::string& warning : plan->warnings) messages << "Warning: " << warning << '\n';
  const auto scorer =
      std::make_shared<Scorer>(plan, named, outputs, Scorer::Streams{in, out, messages});
  const std::shared_ptr<const Result> result = engine.start(plan, {.study = scorer})->wait();
  if (result->status != Status::done) throw std::runtime_error(result->error);
}

}  // namespace throng
