// Typed access to TOML, with refusals that name the line. For experiments and manifests.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

#include "core/experiment/experiment.hpp"

namespace throng {

/// One value of a document, with the place that a refusal would name.
class TomlValue {
 public:
  TomlValue(const toml::node& node, Place place, std::string key);

  /// `origin` is the file; for a value typed alone it is the whole place, and lines are not
  /// counted.
  [[nodiscard]] static toml::table parse(const std::string& text, const Place& origin);

  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[noreturn]] void refuse(const std::string& cause) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  /// The index of this text among `names`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& names) const;
  /// Of an enumeration that runs from 0 to `last`, the value whose `name_of` is this text.
  template <class Enum>
    requires std::is_enum_v<Enum>
  [[nodiscard]] Enum choice(Enum last) const {
    std::vector<std::string> names;
    for (int i = 0; i <= static_cast<int>(last); ++i)
      names.push_back(name_of(static_cast<Enum>(i)));
    return static_cast<Enum>(choice(names));
  }
  [[nodiscard]] std::vector<TomlValue> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  /// Nested lists are flattened.
  [[nodiscard]] std::vector<double> numbers() const;

  /// A table's entries, in the order of the file.
  [[nodiscard]] std::vector<TomlValue> entries() const;
  [[nodiscard]] std::optional<TomlValue> find(const std::string& key) const;
  [[nodiscard]] TomlValue at(const std::string& key) const;
  [[nodiscard]] std::string text_or(const std::string& key, const std::string& otherwise) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  /// Refuses a table with any other key.
  void allow_only(const std::vector<std::string>& keys) const;

 private:
  [[nodiscard]] TomlValue child(const toml::node& node, const std::string& key, bool named) const;

  const toml::node* node_;
  Place place_;
  std::string key_;
};

}  // namespace throng
