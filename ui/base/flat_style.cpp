#include "ui/base/flat_style.hpp"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <algorithm>

#include "ui/base/theme.hpp"

namespace throng::ui {
namespace {

void draw_box(QPainter* painter, const QRect& rect, const QBrush& fill, const QColor& outline) {
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  painter->setPen(outline);
  painter->setBrush(fill);
  painter->drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 3.5, 3.5);
  painter->restore();
}

bool has(const QWidget* widget, const char* property) {
  return widget != nullptr && widget->property(property).toBool();
}

class FlatStyle : public QProxyStyle {
 public:
  FlatStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    const bool enabled = option->state.testFlag(State_Enabled);
    const bool focus = option->state.testFlag(State_HasFocus);
    const QColor accent = colour(QPalette::Highlight);
    switch (element) {
      case PE_PanelButtonCommand: {
        const bool primary = enabled && has(widget, primary_property);
        const QColor fill =
            primary ? accent : colour(enabled ? QPalette::Button : QPalette::Window);
        const double hover = enabled && option->state.testFlag(State_MouseOver) ? 0.05 : 0;
        const double shade = option->state.testFlag(State_Sunken) ? 0.14 : hover;
        draw_box(painter, option->rect, blend(fill, colour(QPalette::Text), shade),
                 primary || focus ? accent : colour(border_role));
        return;
      }
      case PE_PanelLineEdit: {
        const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
        if (frame == nullptr || frame->lineWidth == 0) break;
        const QColor outline = focus ? accent : colour(border_role);
        draw_box(painter, option->rect,
                 blend(colour(QPalette::Base), accent, has(widget, drawn_property) ? 0.1 : 0),
                 has(widget, marked_property) ? colour(problem_role) : outline);
        return;
      }
      case PE_IndicatorCheckBox:
      case PE_IndicatorItemViewItemCheck:
        // Fusion's own outline is lost on a dark ground.
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        draw_box(painter, option->rect, Qt::NoBrush, focus ? accent : colour(muted_role));
        return;
      case PE_IndicatorDockWidgetResizeHandle:
        painter->fillRect(option->rect, colour(border_role));
        return;
      case PE_FrameTabWidget:
      case PE_FrameTabBarBase:
        return;
      default:
        break;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
  }

  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override {
    const QRect rect = option->rect;
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
    const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
    if (element == CE_TabBarTabShape) {
      if (option->state.testFlag(State_Selected)) {
        painter->fillRect(rect.adjusted(8, rect.height() - 2, -8, 0), colour(QPalette::Highlight));
      }
    } else if (element == CE_ProgressBar && bar != nullptr) {
      const int rest = rect.width() * (bar->maximum - bar->progress) / std::max(1, bar->maximum);
      painter->fillRect(rect, colour(border_role));
      painter->fillRect(rect.adjusted(0, 0, -rest, 0), colour(QPalette::Highlight));
    } else if (element == CE_HeaderSection) {
      painter->fillRect(rect, colour(QPalette::Base));
      painter->fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), colour(border_role));
    } else if (element == CE_Splitter) {
      painter->fillRect(rect, colour(border_role));
    } else if (element == CE_PushButtonLabel && button != nullptr &&
               has(widget, primary_property) && option->state.testFlag(State_Enabled)) {
      QStyleOptionButton accented = *button;
      accented.palette.setColor(QPalette::ButtonText, colour(QPalette::HighlightedText));
      QProxyStyle::drawControl(element, &accented, painter, widget);
    } else {
      QProxyStyle::drawControl(element, option, painter, widget);
    }
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                          QPainter* painter, const QWidget* widget) const override {
    if (control != CC_ScrollBar) {
      QProxyStyle::drawComplexControl(control, option, painter, widget);
      return;
    }
    const QRect thumb = subControlRect(control, option, SC_ScrollBarSlider, widget);
    const QColor tone = colour(option->state.testFlag(State_MouseOver) ? muted_role : border_role);
    painter->fillRect(option->rect, colour(QPalette::Window));
    draw_box(painter, thumb.adjusted(3, 3, -3, -3), tone, tone);
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                         const QWidget* widget) const override {
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int line = option != nullptr ? option->fontMetrics.height() : 0;
    if (type == CT_PushButton) return {size.width() + 8, line + 14};
    if (type == CT_LineEdit || type == CT_ComboBox) return {size.width(), line + 10};
    if (type == CT_TabBarTab) return {size.width() + 4, line + 16};
    return size;
  }

  int pixelMetric(PixelMetric metric, const QStyleOption* option,
                  const QWidget* widget) const override {
    return metric == PM_DockWidgetSeparatorExtent
               ? 1
               : QProxyStyle::pixelMetric(metric, option, widget);
  }

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* data) const override {
    // Scrolling through the form must not change the settings that pass under the pointer.
    if (hint == SH_ComboBox_AllowWheelScrolling || hint == SH_ComboBox_Popup) return 0;
    if (hint == SH_EtchDisabledText) return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
  }
};

}  // namespace

void use_flat_style() {
  if (dynamic_cast<FlatStyle*>(QApplication::style()) == nullptr) {
    QApplication::setStyle(new FlatStyle);
  }
}

}  // namespace throng::ui
