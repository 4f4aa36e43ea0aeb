#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"

namespace throng::app {
namespace {

std::string with_axes(const std::string& name, const std::vector<std::string>& axes) {
  return axes.empty() ? name : fmt::format("{}[{}]", name, fmt::join(axes, ", "));
}

std::string allowed_values(const ParameterSpec& spec) {
  if (!spec.choices.empty()) return fmt::format("{}", fmt::join(spec.choices, " | "));
  if (std::isinf(spec.max)) return std::isinf(spec.min) ? "" : fmt::format("from {}", spec.min);
  return fmt::format("{} to {}", spec.min, spec.max);
}

void describe(const Manifest& manifest) {
  fmt::print("{}\n{}\n\n", manifest.title, manifest.summary);
  TextRows parameters{{"parameter", "default", "range", "unit", ""}};
  for (const ParameterSpec& spec : manifest.parameters) {
    const std::string value = to_toml(spec.default_value);
    parameters.push_back({with_axes(spec.name, spec.axes), value.size() > 28 ? "[...]" : value,
                          allowed_values(spec), spec.unit, spec.label});
  }
  print_table(parameters);
  TextRows others{{}, {"output", "unit", ""}};
  for (const OutputSpec& spec : manifest.outputs) {
    if (!spec.internal) others.push_back({with_axes(spec.name, spec.axes), spec.unit, spec.label});
  }
  if (!manifest.inputs.empty()) others.insert(others.end(), {{}, {"input"}});
  for (const InputSpec& spec : manifest.inputs) others.push_back({spec.name, "", spec.label});
  print_table(others);
}

std::string per_second(double bytes) { return byte_size(static_cast<std::uint64_t>(bytes)) + "/s"; }

void add_copy_rates(const DeviceOffer& gpu, Json& entry, TextRows& rows) try {
  const CopyRates rates = gpu.measure_copies();
  entry["from_host_bytes_per_second"] = rates.from_host;
  entry["to_host_bytes_per_second"] = rates.to_host;
  rows.push_back({"host to " + gpu.id, per_second(rates.from_host)});
  rows.push_back({gpu.id + " to host", per_second(rates.to_host)});
  for (const CopyRates::Peer& peer : rates.peers) {
    entry["peers"].push_back(
        {{"id", peer.id}, {"peer_access", peer.direct}, {"bytes_per_second", peer.rate}});
    const char* way = peer.direct ? "peer access" : "no peer access: through the host";
    rows.push_back({peer.id + " to " + gpu.id, per_second(peer.rate),
                    peer.id == gpu.id ? "within the card" : way});
  }
} catch (const std::runtime_error& error) {
  entry["copies_error"] = error.what();
  rows.push_back({gpu.id, "not measured", error.what()});
}

}  // namespace

int list_models(const std::string& name, bool json) {
  const std::vector<Manifest> models =
      name.empty() ? shipped_models() : std::vector{find_model({.model = name})};
  if (json) {
    Json list = Json::array();
    for (const Manifest& model : models) {
      list.push_back({{"name", model.name},
                      {"title", model.title},
                      {"summary", model.summary},
                      {"parameters", names_of(model.parameters)},
                      {"inputs", names_of(model.inputs)},
                      {"outputs", names_of(model.outputs)}});
    }
    print_json({{"models", list}});
  } else if (name.empty()) {
    TextRows rows;
    for (const Manifest& model : models) rows.push_back({model.name, model.summary});
    print_table(rows);
  } else {
    describe(models.front());
  }
  return exit_done;
}

int list_devices(Engine& engine, bool json) {
  const DeviceList& devices = engine.devices();
  const std::vector<DeviceOffer> defaults = engine.choose_all({});
  Json list = Json::array();
  TextRows rows;
  TextRows copies;
  for (const DeviceOffer& offer : devices.offers) {
    const bool chosen = std::ranges::count(defaults, offer.id, &DeviceOffer::id) > 0;
    list.push_back({{"id", offer.id},
                    {"name", offer.name},
                    {"processors", offer.processors},
                    {"memory_bytes", offer.memory_bytes},
                    {"drives_display", offer.drives_display},
                    {"default", chosen}});
    rows.push_back(
        {offer.id, offer.name,
         fmt::format("{} {}", offer.processors, offer.is_gpu() ? "multiprocessors" : "threads"),
         byte_size(offer.memory_bytes), offer.drives_display ? "drives a display" : "",
         chosen ? "default" : ""});
    if (offer.measure_copies) add_copy_rates(offer, list.back(), copies);
  }
  if (json) {
    print_json({{"devices", list}, {"no_gpu_reason", devices.no_gpu_reason}});
  } else {
    print_table(rows);
    if (!copies.empty()) fmt::print("\nCopies, as measured just now:\n");
    print_table(copies);
    if (!devices.no_gpu_reason.empty()) fmt::print("{}\n", devices.no_gpu_reason);
  }
  return exit_done;
}

}  // namespace throng::app
