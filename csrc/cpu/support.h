// Stand-ins for the standard templates that kernels.cpp must not instantiate.

int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Uninitialised memory, freed at the end of the scope.
template <class T>
struct Scratch {
  T* const data;
  explicit Scratch(int64_t size) : data(static_cast<T*>(allocate(size * sizeof(T)))) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { free(data); }
  T& operator[](int64_t index) const { return data[index]; }
};

template <class T>
void fill_zero(T* values, int64_t size) {
  if (size > 0) memset(values, 0, size * sizeof(T));
}

// Calls body(begin, end) on ranges that cover [0, count). `cost`, roughly the multiplications per
// item, keeps small jobs on one thread.
template <class Body>
void parallel_ranges(int64_t count, int64_t cost, const Body& body) {
  constexpr int64_t kWorthAThread = 16384;
  run_parallel(
      count, larger(1, kWorthAThread / larger(1, cost)),
      [](int64_t begin, int64_t end, const void* context) {
        (*static_cast<const Body*>(context))(begin, end);
      },
      &body);
}

template <class Body>
void parallel_each(int64_t count, int64_t cost, const Body& body) {
  parallel_ranges(count, cost, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) body(item);
  });
}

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
