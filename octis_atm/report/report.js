"use strict";
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/ß/g, "ss").replace(/ς/g, "σ");
const topicWords = JSON.parse(document.getElementById("index").textContent);
const searchBox = document.getElementById("search");

function startsAPart(word, term) {
  const folded = fold(word);
  return folded.startsWith(term) || folded.split(/[\s:_-]/).some((part) => part.startsWith(term));
}

function search() {
  const terms = fold(searchBox.value).split(/[\s,]+/).filter(Boolean);
  const matches = (word) => terms.some((term) => startsAPart(word, term));
  let found = 0;
  topicWords.forEach((words, topic) => {
    const row = document.getElementById(`topic-${topic}`);
    const shown = [...row.querySelectorAll(".words bdi")];
    const searched = [...shown.map((word) => word.textContent), ...words.slice(shown.length)];
    const wanted = terms.every((term) => searched.some((word) => startsAPart(word, term)));
    const rank = searched.findIndex(matches);
    found += wanted;
    document.querySelectorAll(`[data-topic="${topic}"]`).forEach((element) => (element.hidden = !wanted));
    shown.forEach((word) => word.classList.toggle("hit", matches(word.textContent)));
    row.querySelector(".deeper").textContent = rank >= shown.length ? `… ${searched[rank]} (word ${rank + 1})` : "";
    for (const part of ["circle", "name"]) document.getElementById(`${part}-${topic}`)?.classList.toggle("dim", !wanted);
  });
  document.getElementById("found").textContent = terms.length ? `${found} of ${topicWords.length} topics match.` : "";
}

searchBox.addEventListener("input", search);

topicWords.forEach((words, topic) => {
  const circle = document.getElementById(`circle-${topic}`);
  const tooltip = document.createElementNS(circle.namespaceURI, "title");
  tooltip.textContent = `Topic ${topic}: ${words.slice(0, 6).join(", ")}`;
  circle.append(tooltip);
  circle.addEventListener("click", () => {
    const row = document.getElementById(`topic-${topic}`);
    if (row.hidden) {
      searchBox.value = "";
      search();
    }
    row.open = true;
    row.scrollIntoView();
  });
});
