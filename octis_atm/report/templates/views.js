// Shows one view at a time: the overview, a topic or a search. The address says which, so links and Back work.

const searchBox = document.getElementById("search");
const darkButton = document.getElementById("dark");
const pageTitle = document.title;
const leftAt = new Map(); // by history entry: the scroll position, and the place of the link that was followed
let entry;

const currentQuery = () => (location.hash.startsWith("#search=") ? new URLSearchParams(location.hash.slice(1)).get("search") : null);

function show() {
  const query = currentQuery();
  const target = document.getElementById(query === null ? location.hash.slice(1) : "results") ?? document.getElementById("summary");
  const view = target.closest("[data-view]") ?? document.querySelector("[data-view]");
  for (const part of all("[data-view]")) part.classList.toggle("away", part.dataset.view !== view.dataset.view);
  if (searchBox.value !== (query ?? "")) searchBox.value = query ?? "";
  if (query !== null) showResults(query);
  document.title = view.matches("article") ? `${view.querySelector("h2").textContent} – ${pageTitle}` : pageTitle;
  return target;
}

function arriveAt(target) {
  for (const details of all("details")) {
    if (details.contains(target) || details.closest(".quote") === target) details.open = true;
  }
  if (target.matches("#summary, [data-view]")) scrollTo(0, 0);
  else target.scrollIntoView();
  if (location.hash && document.activeElement !== searchBox) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }
}

function leave() {
  leftAt.set(entry, { scroll: scrollY, link: [...document.links].indexOf(document.activeElement) });
}

function enter() {
  if (!history.state) history.replaceState(Math.random(), "");
  entry = history.state;
  const target = show();
  const before = leftAt.get(entry);
  if (!before) return arriveAt(target);
  scrollTo(0, before.scroll);
  document.links[before.link]?.focus({ preventScroll: true });
}

function go(hash, { replace = false } = {}) {
  leave();
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  enter();
}

// All the keystrokes of one search make one history entry.
function search() {
  const isSearching = currentQuery() !== null;
  if (searchBox.value.trim()) go(searchLink(searchBox.value), { replace: isSearching });
  else if (isSearching) go("#summary");
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.focus({ preventScroll: true });
  go(link.hash, { replace: link.hash === location.hash });
}

function setUpMap(map) {
  const spots = all("a", map);
  const highlight = (event) => {
    const isOn = ["pointerover", "focusin"].includes(event.type);
    const near = (isOn && event.target.closest("a")?.dataset.near.split(" ")) || [];
    for (const spot of spots) spot.classList.toggle("near", near.some((number) => spot.hash === `#topic-${number}`));
  };
  for (const type of ["pointerover", "pointerout", "focusin", "focusout"]) map.addEventListener(type, highlight);
  map.addEventListener("keydown", (event) => {
    const [right, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (right === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const distance = (spot) => {
      const [x, y] = [spot.offsetLeft - event.target.offsetLeft, spot.offsetTop - event.target.offsetTop];
      const ahead = x * right + y * down;
      return ahead > 1 ? ahead + 2 * Math.abs(x * down + y * right) : Infinity;
    };
    spots.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best), event.target).focus();
  });
}

function setDark(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  darkButton.ariaPressed = isDark;
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  leave();
  enter();
});
document.addEventListener("click", followLink);
searchBox.addEventListener("input", search);
searchBox.form.addEventListener("submit", (event) => {
  event.preventDefault();
  document.querySelector("#results:not(.away) a")?.focus();
});
darkButton.addEventListener("click", () => setDark(darkButton.ariaPressed !== "true"));
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
setDark(prefersDark.matches);
all(".map").forEach(setUpMap);
for (const scripted of all("[hidden]")) scripted.hidden = false;
document.documentElement.classList.remove("loading");
enter();
