// Reads a query as the model read the text: whatever its case, punctuation, spacing or form.

const UNSPACED = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const UNSPACED_LETTER = `(?:(?=[${UNSPACED}])[\\p{L}\\p{M}])`;
const SPACED_LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}]|[\\p{M}\\u200c\\u200d])`;
const RUN = new RegExp(`${UNSPACED_LETTER}+|\\p{L}(?:\\.\\p{L})+(?!\\p{L})|${SPACED_LETTER}+(?:['’-]${SPACED_LETTER}+)*`, "gu");
const STARTS_UNSPACED = new RegExp(`^${UNSPACED_LETTER}`, "u");
const OPTIONAL_SIGNS = /[\u0300-\u036f\u0591-\u05c2\u0640\u064b-\u0655\u200c\u200d]/g;
const PLAINER = { ß: "ss", ς: "σ", ı: "i", "’": "'" };
const LONGEST_UNSPACED_WORD = 12;
const SHORTEST_STEM = 3;

const isUnspaced = (run) => STARTS_UNSPACED.test(run);
const lowered = (text) => text.normalize("NFKC").toLowerCase();
const folded = (text) =>
  lowered(text).normalize("NFD").replace(OPTIONAL_SIGNS, "").replace(/[ßςı’]/g, (letter) => PLAINER[letter]).normalize("NFC");

class Lexicon {
  constructor({ terms, endings, fillers }) {
    this.fillers = new Set(fillers);
    this.endings = Object.entries(endings);
    this.exact = new Map();
    this.loose = new Map();
    // The commonest terms come first, and win where two differ only in their accents.
    for (const [forms, topics] of terms.reverse()) {
      const term = { key: forms[0], topics };
      for (const form of forms) {
        this.exact.set(form, term);
        this.loose.set(folded(form), term);
      }
    }
  }

  known(spelling) {
    return this.exact.get(spelling) ?? this.exact.get(lowered(spelling)) ?? this.loose.get(folded(spelling));
  }

  // Also for a form that the documents lack, such as a plural.
  term(spelling) {
    const form = folded(spelling);
    const bases = this.endings
      .filter(([ending]) => form.endsWith(ending) && form.length - ending.length >= SHORTEST_STEM)
      .flatMap(([ending, replacements]) => replacements.map((other) => form.slice(0, -ending.length) + other));
    return [spelling, ...bases].map((base) => this.known(base)).find(Boolean);
  }

  // "US" is a word of its own, and "us" is not.
  isFiller(spelling) {
    return this.fillers.has(lowered(spelling)) && (spelling === lowered(spelling) || !this.exact.has(spelling));
  }

  phrase(words) {
    return this.exact.get(words.map((word) => word.key).join(" "));
  }

  // Each word as it was typed, with its term if it has one, and a key that all its forms share.
  words(text) {
    return (text.match(RUN) ?? []).flatMap((run) => this.split(run)).map((spelling) => {
      const term = this.term(spelling);
      return { spelling, term, key: term?.key ?? folded(spelling), isFiller: this.isFiller(spelling) };
    });
  }

  split(run) {
    if (this.known(run)) return [run];
    if (isUnspaced(run)) return this.segmented(run);
    // What an apostrophe attaches is the shorter part, as in "OPEC's" and "l'eau".
    return run.split("-").map((part) => part.split(/['’]/).reduce((a, b) => (b.length > a.length ? b : a)));
  }

  // The longest known words in a run, and what lies between them.
  segmented(run) {
    const words = [""];
    for (let start = 0; start < run.length; ) {
      let length = Math.min(LONGEST_UNSPACED_WORD, run.length - start);
      while (length && !this.known(run.slice(start, start + length))) length--;
      if (length) words.push(run.slice(start, start + length), "");
      else words[words.length - 1] += run[start];
      start += length || 1;
    }
    return words.filter(Boolean);
  }

  // Words that the reader may have meant, the commonest first.
  suggestions(spelling, count) {
    const form = folded(spelling);
    const start = form.slice(0, Math.max(4, form.length - 3));
    const isLike = (key) => (isUnspaced(form) ? key.includes(form) : key.startsWith(start));
    const found = new Map();
    for (const [other, term] of this.exact) {
      if (term.topics.length && !other.includes(" ") && isLike(other) && !found.has(term)) found.set(term, other);
    }
    return [...found.values()].reverse().slice(0, count);
  }
}
