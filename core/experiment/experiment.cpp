#include "core/experiment/experiment.hpp"

#include <array>
#include <utility>

#include "core/base/text.hpp"

namespace throng {

void Experiment::assign(Assignment assignment) {
  unassign(assignment.name);
  parameters.push_back(std::move(assignment));
}

void Experiment::unassign(const std::string& name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const bool ends_in_number = name.find('.') != std::string::npos && is_digit(name.back());
  std::erase_if(parameters, [&](const Assignment& assignment) {
    const std::string& other = assignment.name;
    if (!other.starts_with(name + ".")) return other == name;
    // w.0.5 may be a neighbour of w.0, on an axis with the values 0 and 0.5.
    return !ends_in_number || !is_digit(other[name.size() + 1]);
  });
}

const Assignment* Experiment::find(const std::string& name) const {
  return find_named(parameters, name);
}

Place Experiment::place_of(const std::string& field) const {
  const auto found = places.find(field);
  return found == places.end() ? Place{.field = field} : found->second;
}

std::string name_of(Precision precision) {
  return precision == Precision::single_precision ? "single" : "double";
}

std::string name_of(Variation::Law law) {
  constexpr std::array names{"uniform", "log-uniform", "normal", "log-normal"};
  return names.at(static_cast<std::size_t>(law));
}

std::string name_of(StudyKind kind) {
  constexpr std::array names{"ensemble", "sweep", "sensitivity", "fit"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string name_of(Statistic statistic) {
  constexpr std::array names{"none", "log-likelihood", "chi-square", "sum-of-squares"};
  return names.at(static_cast<std::size_t>(statistic));
}

std::string name_of(Design design) {
  constexpr std::array names{"grid", "sobol", "latin-hypercube", "table"};
  return names.at(static_cast<std::size_t>(design));
}

}  // namespace throng
