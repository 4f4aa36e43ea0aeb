// Visits the members of a plain struct, so that a member that is added travels with no more ado.
#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstddef>

namespace throng {

struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(*-explicit-*)
};

/// The most initialisers that the struct takes. It may have no base and no C array.
template <class Struct, class... Given>
consteval std::size_t member_count() {
  if constexpr (requires { Struct{Given{}..., AnyMember{}}; }) {
    return member_count<Struct, Given..., AnyMember>();
  } else {
    return sizeof...(Given);
  }
}

/// Calls `visit(members...)`.
template <class Struct, class Visit>
void visit_members([[maybe_unused]] Struct& value, [[maybe_unused]] Visit& visit) {
  constexpr std::size_t count = member_count<Struct>();
  static_assert(count < 40);
#define THRONG_VISIT(z, n, unused)                   \
  if constexpr (count == (n)) {                      \
    auto& [BOOST_PP_ENUM_PARAMS(n, member)] = value; \
    visit(BOOST_PP_ENUM_PARAMS(n, member));          \
  }
  BOOST_PP_REPEAT_FROM_TO(1, 40, THRONG_VISIT, )
#undef THRONG_VISIT
}

}  // namespace throng
