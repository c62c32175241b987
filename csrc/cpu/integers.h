// Arithmetic on sizes, without the standard templates.

inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Calls body(Constant<value>{}), for a run-time value from 1 to Max.
template <int Value>
struct Constant {
  static constexpr int value = Value;
};

template <int Max, class Body>
void with_constant(int64_t value, const Body& body) {
  if (value == Max) {
    body(Constant<Max>{});
  } else if constexpr (Max > 1) {
    with_constant<Max - 1>(value, body);
  }
}
