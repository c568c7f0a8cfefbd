// Find anything that can be opened, by any of its spellings.

const [FIRST_ROWS, MORE_ROWS] = [10, 200];
const search = find("#search"), results = find("#results tbody");
const plain = (text) => text.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
const findable = [...followed, ...others].sort((one, other) => other.tweets - one.tweets).map((subject) =>
  ({ subject, spellings: [subject.name, ...(subject.merged ?? subject.phrases ?? [])].map(plain) }));

function listMatches(most = FIRST_ROWS) {
  const wanted = plain(search.value), type = find("#type").value;
  const found = findable
    .filter(({ subject, spellings }) =>
      (!type || type === (subject.type ?? subject.kind)) && spellings.some((each) => each.includes(wanted)))
    .sort((one, other) => other.spellings.includes(wanted) - one.spellings.includes(wanted));
  find("#results").hidden = !search.value && !type;
  results.replaceChildren(...found.slice(0, most).map(({ subject }) => resultRow(subject)));
  find("#found").textContent = found.length ? `${Math.min(most, found.length)} of ${number(found.length)} shown.` : whyNone();
  find("#more").hidden = found.length <= most;
}

function whyNone() {
  if (details.hasEveryEntity) return "Nothing of that name was found in these tweets.";
  const searched = findable.filter(({ subject }) => subject.kind === "entity").length;
  return `It is not among the ${number(searched)} entities that fit in this page. The table entity_counts has the rarer ones too.`;
}

function resultRow(subject) {
  const parts = subject.rows.map((row) => make("span", { style: `background: ${row.emotion.fill}; flex: ${row.share}` }));
  const mix = subject.rows.map((row) => `${row.emotion.title} ${percent(row.share)}`).join(", ");
  return make("tr", {},
    make("td", {}, linkTo(subject)),
    make("td", { class: "type" }, kindOf(subject)),
    make("td", { class: "number" }, number(subject.tweets)),
    make("td", { class: "bar" }, make("div", { class: "stack", role: "img", title: mix }, parts)));
}

for (const control of [search, find("#type")]) control.addEventListener("input", () => listMatches());
find("#more").addEventListener("click", () => {
  const shown = results.rows.length;
  listMatches(shown + MORE_ROWS);
  results.querySelectorAll("a")[shown].focus();
});
find("#explorer").addEventListener("keydown", (event) => {
  const stops = [search, ...results.querySelectorAll("a")], at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at < 0 || event.isComposing || !(step || (event.key === "Enter" && at === 0))) return;
  event.preventDefault();
  if (step) stops[at + step]?.focus();
  else stops[1]?.click();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || dialog.open || event.target === search) return;
  event.preventDefault();
  search.select();
});
find("nav").append(...[...document.querySelectorAll("main > section[id]")].map((section) =>
  make("a", { href: `#${section.id}` }, section.querySelector("h2").textContent)));
