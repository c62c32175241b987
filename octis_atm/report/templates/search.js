// Ranks the topics and the quoted documents for a query, and lists them.

const MOST_DOCUMENTS = 12;
const MOST_PARTIAL_MATCHES = 5;
const MOST_SUGGESTIONS = 6;
const LONGEST_PHRASE = 4;
const SCORE_OF_A_NAME = 300; // a word's score in the index is at most 1000
const LEAST_PART_OF_THE_BEST = 0.2;
const SNIPPET = { before: 70, after: 190 };

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const searchLink = (query) => `#search=${encodeURIComponent(query)}`;

// Strings among the children become text, and never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const inQuotes = (text) => element("span", {}, "“", element("bdi", {}, text), "”");
const separated = (nodes, separator) => nodes.flatMap((node, place) => (place ? [separator, node] : [node]));

function once(make) {
  let value;
  return () => (value ??= make());
}

const lexicon = once(() => new Lexicon(JSON.parse(document.getElementById("index").textContent)));

const searchedTopics = once(() =>
  all("#themes a[href^='#topic-']").map((row) => ({
    row,
    number: Number(row.hash.replace("#topic-", "")),
    name: new Set(lexicon().words(row.querySelector(".name").textContent).map((word) => word.key)),
  })),
);

const searchedDocuments = once(() =>
  all(".quote").map((quote) => {
    const paragraphs = all(quote.querySelector(".whole") ? ".title, .whole p" : ".title, .excerpt", quote);
    const text = paragraphs.map((paragraph) => paragraph.textContent + (paragraph.matches(".title") ? " –" : "")).join(" ");
    return { quote, text };
  }),
);

function phrasesIn(words) {
  const runs = words.flatMap((_, start) =>
    Array.from({ length: LONGEST_PHRASE - 1 }, (_, extra) => start + extra + 2)
      .filter((end) => end <= words.length)
      .map((end) => words.slice(start, end)),
  );
  return runs.map((run) => ({ words: run, term: lexicon().phrase(run) })).filter((phrase) => phrase.term);
}

// Topics that match more of the query's words come first, and then those that match them better.
function rankedTopics(words, phrases) {
  const sought = [...phrases, ...words.map((word) => ({ words: [word], term: word.term }))];
  const results = searchedTopics().map((topic) => {
    const named = words.filter((word) => topic.name.has(word.key));
    const result = { ...topic, matched: new Set(named), score: SCORE_OF_A_NAME * named.length, evidence: [] };
    for (const { words: parts, term } of sought) {
      const [, score, documents] = term?.topics.find(([number]) => number === topic.number) ?? [];
      if (score === undefined) continue;
      for (const word of parts) if (!word.isFiller) result.matched.add(word);
      result.score += score;
      result.evidence.push({ text: parts.map((word) => word.spelling).join(" "), documents, isPhrase: parts.length > 1 });
    }
    return result;
  });
  results.sort((a, b) => b.matched.size - a.matched.size || b.score - a.score);
  return results.filter((result) => result.matched.size && result.score >= LEAST_PART_OF_THE_BEST * results[0].score);
}

// Where a text has each of the words: [start, end, word].
function placesOf(words, text) {
  const places = [];
  for (const { 0: run, index } of text.matchAll(RUN)) {
    for (const word of words) {
      const within = isUnspaced(run) ? run.indexOf(word.spelling) : -1;
      if (within >= 0) places.push([index + within, index + within + word.spelling.length, word]);
      else if (!isUnspaced(run) && keysOf(run).includes(word.key)) places.push([index, index + run.length, word]);
    }
  }
  return places.sort((a, b) => a[0] - b[0]);
}

const keysByRun = new Map();
function keysOf(run) {
  if (!keysByRun.has(run)) keysByRun.set(run, lexicon().words(run).map((word) => word.key));
  return keysByRun.get(run);
}

// Those that have every word, the thickest with them first.
function rankedDocuments(words) {
  return searchedDocuments()
    .map(({ quote, text }) => ({ quote, text, places: placesOf(words, text) }))
    .filter(({ places }) => words.every((word) => places.some((place) => place[2] === word)))
    .sort((a, b) => b.places.length / Math.sqrt(b.text.length) - a.places.length / Math.sqrt(a.text.length));
}

function topicResult({ row, evidence }) {
  const copy = row.cloneNode(true);
  const reasons = evidence
    .filter(({ documents, isPhrase }) => documents && !isPhrase && row.querySelector(".count"))
    .map(({ text, documents }) => element("span", {}, inQuotes(text), ` in ${counted(documents, "document")}`));
  copy.querySelector(".what").append(element("small", { className: "reason" }, ...separated(reasons, " · ")));
  return element("li", { className: row.closest("[class^=colour]").className }, copy);
}

function snippet(text, places) {
  const first = places[0][0];
  let done = first <= SNIPPET.before ? 0 : Math.min(first, text.indexOf(" ", first - SNIPPET.before) + 1 || first);
  const pieces = [done ? "… " : ""];
  for (const [start, end] of places) {
    if (start < done || start > first + SNIPPET.after) continue;
    pieces.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
    done = end;
  }
  const end = Math.max(done, first + SNIPPET.after);
  return [...pieces, end < text.length ? `${text.slice(done, end).replace(/ \S{0,20}$/, "")} …` : text.slice(done)];
}

function documentResult({ quote, text, places }) {
  const heading = quote.closest("article").querySelector("h2").textContent;
  const excerpt = element("p", { dir: quote.querySelector("blockquote").dir }, ...snippet(text, places));
  const source = element("p", { className: "source" }, ...quote.querySelector(".source").cloneNode(true).childNodes);
  source.append(" · ", element("bdi", {}, heading));
  return element("li", {}, element("a", { className: "quote-found", href: `#${quote.id}` }, excerpt, source));
}

function unmatchedNote(word) {
  const note = element("p", { className: "note" }, inQuotes(word.spelling));
  if (word.term) note.append(" is spread over the documents, and is typical of no topic.");
  else note.append(" is not among the topics' words. It may be absent, rare, or too common to tell them apart.");
  const others = word.term ? [] : lexicon().suggestions(word.spelling, MOST_SUGGESTIONS);
  const links = others.map((other) => element("a", { href: searchLink(other), dir: "auto" }, other));
  if (links.length) note.append(" Try ", ...separated(links, ", "), ".");
  return note;
}

const resultList = (heading, className, items) =>
  items.length ? [element("h2", {}, heading), element("ol", { className }, ...items)] : [];

function showResults(query) {
  const typed = lexicon().words(query);
  const words = typed.every((word) => word.isFiller) ? typed : typed.filter((word) => !word.isFiller);
  const ranked = rankedTopics(words, phrasesIn(typed));
  const best = ranked.filter((topic) => topic.matched.size === words.length);
  const topics = ranked.slice(0, best.length + MOST_PARTIAL_MATCHES);
  const documents = words.length ? rankedDocuments(words) : [];
  const matched = new Set(topics.flatMap((topic) => [...topic.matched]));
  const unmatched = words.filter((word) => !matched.has(word) && !word.term?.topics.length);
  const quoted = searchedDocuments().length ? ` and ${counted(documents.length, "quoted document")}` : "";
  const partly = topics.length > best.length ? `, and ${counted(topics.length - best.length, "topic")} for part of it.` : ".";
  document.getElementById("found").replaceChildren(`${counted(best.length, "topic")}${quoted} for `, inQuotes(query), partly);
  const shown = documents.length > MOST_DOCUMENTS ? `: the best ${MOST_DOCUMENTS}` : "";
  document.getElementById("matches").replaceChildren(
    ...unmatched.map(unmatchedNote),
    ...resultList("Topics", "rows best", best.map(topicResult)),
    ...resultList("Topics with some of the words", "rows", topics.slice(best.length).map(topicResult)),
    ...resultList(`Quoted documents${shown}`, "quotes", documents.slice(0, MOST_DOCUMENTS).map(documentResult)),
  );
}
