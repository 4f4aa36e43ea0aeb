#include "ui/form/device_choice.hpp"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <algorithm>

#include "core/base/text.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/entry.hpp"

namespace throng::ui {
namespace {

constexpr int ticks_in_a_row = 4;

}  // namespace

DeviceChoice::DeviceChoice(Document& document, Engine& engine)
    : document_(document),
      engine_(engine),
      list_(narrow_combo("device", 8)),
      tick_rows_(new QGridLayout(this)) {
  list_->addItem("Automatic", "auto");
  setFocusProxy(list_);
  tick_rows_->setContentsMargins(0, 0, 0, 0);
  tick_rows_->setHorizontalSpacing(2);
  tick_rows_->addWidget(list_, 0, 0, 1, ticks_in_a_row);
  connect(list_, &QComboBox::activated, this,
          [this] { choose(list_->currentData().toString().toStdString()); });
  connect(&document, &Document::changed, this, &DeviceChoice::refresh);
  discovery_.submit([&engine] { return engine.devices(); },
                    [this](const DeviceList& devices) { list_devices(devices); });
}

void DeviceChoice::list_devices(const DeviceList& devices) {
  while (list_->count() > 1) list_->removeItem(1);
  const bool several = std::ranges::count_if(devices.offers, &DeviceOffer::is_gpu) > 1;
  for (const DeviceOffer& offer : devices.offers) {
    list_->addItem(device_title(offer.id) + ": " + qt(offer.name), qt(offer.id));
    if (!several || !offer.is_gpu()) continue;
    auto* tick = new QCheckBox(device_title(offer.id));
    tick->setObjectName(qt(offer.id));
    tick->setToolTip(tooltip(
        qt(offer.name + ", " + byte_size(offer.memory_bytes)) +
        (offer.drives_display ? ". It drives a display, so Automatic leaves it alone." : "")));
    connect(tick, &QCheckBox::clicked, this, &DeviceChoice::choose_ticked);
    const auto place = static_cast<int>(ticks_.size());
    tick_rows_->addWidget(tick, 1 + place / ticks_in_a_row, place % ticks_in_a_row);
    tick_rows_->setColumnStretch(place % ticks_in_a_row, 1);
    ticks_.emplace_back(offer.id, tick);
  }
  usual_items_ = list_->count();
  list_->view()->setMinimumWidth(list_->view()->sizeHintForColumn(0) + 8);
  list_->setItemText(
      0, devices.no_gpu_reason.empty() ? "Automatic" : "Automatic: the CPU (no usable GPU)");
  list_->setToolTip(tooltip(qt(devices.no_gpu_reason)));
  refresh();
}

void DeviceChoice::choose(const std::string& device) {
  document_.edit("device", [&](Experiment& experiment) { experiment.device = device; });
}

void DeviceChoice::choose_ticked() {
  QStringList numbers;
  for (const auto& [id, tick] : ticks_) {
    if (tick->isChecked()) numbers << qt(id).section(':', 1);
  }
  choose(numbers.empty() ? "cpu" : "gpu:" + numbers.join(',').toStdString());
}

void DeviceChoice::refresh() {
  const Experiment& experiment = document_.experiment();
  const QString device = qt(experiment.device);
  if (list_->findData(device) < 0) {
    list_->removeItem(usual_items_);
    list_->addItem(device_title(experiment.device).replace(",", " + "), device);
  }
  list_->setCurrentIndex(list_->findData(device));
  if (ticks_.empty()) return;
  std::vector<DeviceOffer> chosen;
  try {
    chosen = engine_.choose_all(experiment);
  } catch (const Refusal&) {
    // No box is ticked, and Run says why.
    chosen.clear();
  }
  for (const auto& [id, tick] : ticks_)
    tick->setChecked(std::ranges::count(chosen, id, &DeviceOffer::id) > 0);
}

}  // namespace throng::ui
