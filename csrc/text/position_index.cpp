// A positional inverted index: how often words occur together, from those words' postings alone.

#include <algorithm>

#include "arrays.h"

namespace octis_atm {
namespace {

class PositionIndex {
 public:
  PositionIndex(Array<int32_t> ids, Array<int64_t> offsets, int64_t num_words) {
    check_tokens(ids, offsets, num_words);
    if (num_words < 0 || ids.size() + offsets.size() >= INT32_MAX) {
      throw std::length_error("a coherence index holds fewer than 2^31 tokens and documents");
    }
    const int32_t* words = ids.data();
    const int64_t* bounds = offsets.data();
    starts_.assign(num_words + 2, 0);
    for (int64_t at = 0, size = ids.size(); at < size; ++at) ++starts_[words[at] + 2];
    for (int64_t word = 0; word < num_words; ++word) starts_[word + 2] += starts_[word + 1];
    postings_.resize(ids.size());
    for (int32_t document = 0; document + 1 < offsets.size(); ++document) {
      lengths_.push_back(bounds[document + 1] - bounds[document]);
      for (int32_t position = 0; position < lengths_.back(); ++position) {
        postings_[starts_[words[bounds[document] + position] + 1]++] = {document, position};
      }
    }
  }

  // counts[t, i, j]: the sliding windows that hold both words i and j of topic t. With
  // `forget_repeats`, a word leaves the window with its oldest copy, as in gensim.
  Array<int64_t> window_counts(Array<int32_t> topics, int32_t window, bool forget_repeats) const {
    if (window < 1) throw std::invalid_argument("a window holds at least one word");
    std::vector<int32_t> first_window{0};
    for (int32_t length : lengths_) first_window.push_back(first_window.back() + std::max(1, length - window + 1));
    return pair_counts(
        topics, [&](Postings postings) { return spans_of(postings, first_window, window, forget_repeats); },
        [](const std::vector<Span>& a, const std::vector<Span>& b) { return overlap(a, b); });
  }

  // counts[t, i, j]: the pairs of positions at most `reach` apart; on the diagonal, the tokens.
  Array<int64_t> context_counts(Array<int32_t> topics, int32_t reach) const {
    return pair_counts(
        topics, [](Postings postings) { return postings; },
        [reach](const Postings& a, const Postings& b) {
          return &a == &b ? a.end - a.begin : near_pairs(a, b, reach);
        });
  }

 private:
  struct Posting {
    int32_t document, position;
  };
  struct Postings {
    const Posting *begin, *end;
  };
  // The windows from `begin` up to `end`, numbered through the whole corpus.
  struct Span {
    int32_t begin, end;
  };

  std::vector<int32_t> starts_, lengths_;
  std::vector<Posting> postings_;

  // A word outside the index has none.
  Postings postings_of(int64_t word) const {
    if (word < 0 || word + 2 >= static_cast<int64_t>(starts_.size())) return {nullptr, nullptr};
    return {postings_.data() + starts_[word], postings_.data() + starts_[word + 1]};
  }

  template <class Prepare, class Count>
  Array<int64_t> pair_counts(const Array<int32_t>& topics, Prepare prepare, Count count) const {
    const auto words = topics.unchecked<2>();
    const int64_t size = words.shape(1);
    Array<int64_t> result({static_cast<int64_t>(words.shape(0)), size, size});
    auto counts = result.mutable_unchecked<3>();
    py::gil_scoped_release unlocked;
    for (int64_t topic = 0; topic < words.shape(0); ++topic) {
      std::vector<decltype(prepare(Postings{}))> prepared;
      for (int64_t i = 0; i < size; ++i) prepared.push_back(prepare(postings_of(words(topic, i))));
      for (int64_t i = 0; i < size; ++i) {
        for (int64_t j = 0; j <= i; ++j) counts(topic, i, j) = counts(topic, j, i) = count(prepared[i], prepared[j]);
      }
    }
    return result;
  }

  static std::vector<Span> spans_of(Postings postings, const std::vector<int32_t>& first_window,
                                    int32_t window, bool forget_repeats) {
    std::vector<Span> spans;
    spans.reserve(postings.end - postings.begin);
    for (const Posting *posting = postings.begin, *oldest = posting; posting < postings.end; ++posting) {
      const int32_t base = first_window[posting->document];
      const int32_t windows = first_window[posting->document + 1] - base;
      const int32_t enters = std::max(0, posting->position - window + 1);
      if (!forget_repeats) oldest = posting;
      while (oldest->document != posting->document || oldest->position < enters) ++oldest;
      const Span span{base + enters, base + std::min(windows, oldest->position + 1)};
      if (!spans.empty() && span.begin <= spans.back().end) {
        spans.back().end = span.end;
      } else {
        spans.push_back(span);
      }
    }
    return spans;
  }

  static int64_t overlap(const std::vector<Span>& a, const std::vector<Span>& b) {
    int64_t total = 0;
    if (&a == &b) {
      for (Span span : a) total += span.end - span.begin;
      return total;
    }
    // No branch on which list advances: it would be a coin toss.
    for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
      const Span x = a[i], y = b[j];
      total += std::max(0, std::min(x.end, y.end) - std::max(x.begin, y.begin));
      i += x.end <= y.end;
      j += y.end <= x.end;
    }
    return total;
  }

  static int64_t near_pairs(Postings a, Postings b, int64_t reach) {
    const auto place = [](const Posting* posting) { return (int64_t{posting->document} << 33) + posting->position; };
    int64_t total = 0;
    for (const Posting *posting = a.begin, *low = b.begin, *high = b.begin; posting < a.end; ++posting) {
      while (low < b.end && place(low) < place(posting) - reach) ++low;
      while (high < b.end && place(high) <= place(posting) + reach) ++high;
      total += high - low;
    }
    return total;
  }
};

}  // namespace

void bind_position_index(py::module_& module) {
  py::class_<PositionIndex>(module, "PositionIndex")
      .def(py::init<Array<int32_t>, Array<int64_t>, int64_t>())
      .def("window_counts", &PositionIndex::window_counts)
      .def("context_counts", &PositionIndex::context_counts);
}

}  // namespace octis_atm
