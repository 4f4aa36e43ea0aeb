// A system with all that its manifest and its source must agree on.
#pragma once

#include "core/equations/jacobian.hpp"

namespace throng::equations {

/// Before each of the user's names in the source, which no keyword, macro or name of ours has.
inline constexpr const char* name_prefix = "v_";

struct Method {
  std::string name;
  /// The member of `solve::Solution` that carries it out.
  std::string solver;
};

struct Model {
  explicit Model(System given);

  /// What one of Throng's own parameters or outputs is called here: as usual, unless the file
  /// has a use for that name.
  [[nodiscard]] std::string own(const std::string& usual) const;
  [[nodiscard]] std::vector<Quantity> courses() const;

  System system;
  /// Values that the file gives to the solver's settings. They are no parameters of their own.
  std::map<std::string, Constant> settings;
  std::optional<Jacobian> jacobian;
  /// Those that suit the system, "auto" first.
  std::vector<Method> methods;
  /// For each of the others, why it does not.
  std::map<std::string, std::string> unsuited;
};

[[nodiscard]] std::string manifest_text(const Model& model);
/// It adds to the model's expressions.
[[nodiscard]] std::string source_text(Model& model);

}  // namespace throng::equations
