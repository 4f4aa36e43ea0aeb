// Prints a model's computed constants as C++ that any device's compiler takes for a value. It is
// compiled after the model's source, for the CPU alone.
#pragma once

#undef printf

namespace throng::engine {

template <class T>
void print_type() {
  const char* name = __PRETTY_FUNCTION__;
  while (*name++ != '=') {
  }
  constexpr char unnamed[] = "{anonymous}::";
  for (; name[1] != 0; ++name) {
    if (*name == '{') name += sizeof unnamed - 1;
    printf("%c", *name);
  }
}

template <class T>
void print_value(const T& value) {
  constexpr bool is_float = traits::same<T, float>;
  if constexpr (is_float || traits::same<T, double> || traits::same<T, long double>) {
    if (value - value == 0) return void(printf(is_float ? "%af" : "%a", double(value)));
  }
  constexpr size_t width = sizeof(T) % 8 == 0 ? 8 : 1;
  printf("__builtin_bit_cast(");
  print_type<T>();
  printf(", (std::array<throng::u%zu, %zu>{{", 8 * width, sizeof(T) / width);
  for (size_t at = 0; at < sizeof(T); at += width) {
    u64 word = 0;
    memcpy(&word, reinterpret_cast<const char*>(&value) + at, width);
    printf("%#llx,", word);
  }
  printf("}}))");
}

template <class T, size_t N>
void print_value(const T (&values)[N]) {
  printf("{");
  for (const T& value : values) {
    print_value(value);
    printf(",");
  }
  printf("}");
}

/// Only the marker, for one that would take a compiler too long.
template <class T>
void print_constant(const char* marker, const T& value) {
  printf("\n%s", marker);
  if (sizeof value <= 1 << 20) print_value(value);
  printf("\n");
}

}  // namespace throng::engine
