#include "core/equations/model.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"

namespace throng::equations {
namespace {

std::string why_not_gillespie(const System& system) {
  if (system.has_rate_rules) return "it takes reactions only, and the model has a rate such as x'";
  const auto timed = [&](Expression e) { return system.expressions.uses(e, Uses::time); };
  if (std::ranges::any_of(system.reactions, timed, &Reaction::rate) ||
      std::ranges::any_of(system.events, timed, &Event::trigger)) {
    return "its rates and triggers may use the time only in comparisons such as time > 25";
  }
  return system.reactions.empty() ? "the model has no reactions" : "";
}

}  // namespace

Model::Model(System given) : system(std::move(given)) {
  const std::set<std::string> names{"t_end", "rtol", "atol", "step", "max_steps", "points"};
  for (const Constant& constant : system.parameters) {
    if (!constant.used && names.contains(constant.name)) settings[constant.name] = constant;
  }
  jacobian = jacobian_of(system);

  const bool noisy = system.noises > 0;
  const auto offer = [&](const std::string& name, const std::string& why_not) {
    if (why_not.empty()) {
      methods.push_back({name, name});
    } else {
      unsuited[name] = why_not;
    }
  };
  const std::string if_noisy = noisy ? "it would leave out the noise" : "";
  const std::string if_quiet = noisy ? "" : "the model has no noise()";
  methods.push_back({"auto", noisy ? "platen" : "rk45"});
  if (!noisy && jacobian) methods.front().solver = "rk45_or_rosenbrock";
  offer("rk4", if_noisy);
  offer("rk45", if_noisy);
  offer("rosenbrock", jacobian ? if_noisy : "the states depend on too many of each other");
  offer("gillespie", why_not_gillespie(system));
  offer("euler_maruyama", if_quiet);
  offer("platen", if_quiet);
}

std::string Model::own(const std::string& usual) const {
  std::string name = usual;
  while (!settings.contains(name) && (find_named(system.parameters, name) != nullptr ||
                                      find_named(system.outputs, name) != nullptr)) {
    name.insert(0, "solver_");
  }
  return name;
}

std::vector<Quantity> Model::courses() const {
  std::vector<Quantity> chosen = system.outputs;
  std::erase_if(chosen, [](const Quantity& q) { return q.kind != Quantity::Kind::course; });
  return chosen;
}

}  // namespace throng::equations
