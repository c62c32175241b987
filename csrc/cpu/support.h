// Stand-ins for the standard templates that kernels.cpp must not instantiate.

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
