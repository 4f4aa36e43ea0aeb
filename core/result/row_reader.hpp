// Reads the table of instances in a result file, a block at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace throng {

/// Throws a Refusal if the file is damaged.
class RowReader {
 public:
  using Columns = std::vector<std::vector<double>>;

  explicit RowReader(std::filesystem::path file);

  /// "instance", "status", the outputs and the parameters.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// Hands over the first `most` rows, in order.
  void read(std::uint64_t most, const std::function<void(Columns)>& take) const;
  [[nodiscard]] std::vector<double> column(const std::string& name,
                                           std::uint64_t most = UINT64_MAX) const;
  /// By the columns' names.
  [[nodiscard]] std::map<std::string, double> row(std::uint64_t instance) const;

 private:
  std::filesystem::path file_;
  std::vector<std::string> names_;
  std::uint64_t rows_ = 0;
};

}  // namespace throng
