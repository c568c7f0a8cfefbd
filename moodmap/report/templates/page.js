"use strict";
// Every text reaches the page as a text node, so a tweet is never taken for markup.

const { emotions, measures, periods, entities } = JSON.parse(document.getElementById("details").textContent);
const FIRST_ROWS = 15;
const TYPES = { PER: "person", ORG: "organisation", LOC: "place", MISC: "product, work or event", MENTION: "account" };

const find = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`);
const points = (net) => Math.round(100 * net).toLocaleString("en", { signDisplay: "exceptZero" });
const plain = (text) => text.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
const colours = (emotion) => `--fill: ${emotion.fill}; --ink: ${emotion.ink}`;

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const emotionName = (emotion) => make("span", { class: "emotion-name", style: colours(emotion) }, emotion.name);

for (const [place, entity] of entities.entries()) {
  entity.place = place;
  entity.rows = entity.emotions.flatMap((values, index) =>
    values ? [{ index, emotion: emotions[index], ...Object.fromEntries(measures.map((name, n) => [name, values[n]])) }] : []);
  entity.tweets = entity.rows.reduce((sum, row) => sum + row.tweets, 0);
}

function listEntities(most = FIRST_ROWS) {
  const wanted = plain(find("#search").value), type = find("#type").value;
  const isSpelt = (entity) => [entity.name, ...(entity.merged ?? [])].some((name) => plain(name).includes(wanted));
  const found = entities.filter((entity) => (!type || entity.type === type) && isSpelt(entity));
  find("#explorer tbody").replaceChildren(...found.slice(0, most).map(entityRow));
  find("#found").textContent = found.length
    ? `${Math.min(most, found.length)} of ${found.length} shown.`
    : "None of the leading entities matches. The table entity_counts has them all.";
  find("#more").hidden = found.length <= most;
}

function entityRow(entity) {
  const parts = entity.rows.map((row) => make("span", { style: `background: ${row.emotion.fill}; flex: ${row.share}` }));
  const mix = entity.rows.map((row) => `${row.emotion.name} ${percent(row.share)}`).join(", ");
  return make("tr", {},
    make("td", {}, make("a", { href: `#entity-${entity.place}` }, make("bdi", {}, entity.name))),
    make("td", { class: "type" }, entity.type),
    make("td", { class: "number" }, number(entity.tweets)),
    make("td", { class: "bar" }, make("div", { class: "stack", role: "img", title: mix }, parts)),
    make("td", { class: "verdict" }, entity.rows.filter((row) => row.is_distinctive).flatMap((row) => [emotionName(row.emotion), " "])));
}

function measuresTable(entity) {
  const columns = {
    "Tweets": (row) => number(row.tweets),
    "Distinct texts": (row) => number(row.texts),
    "Share": (row) => percent(row.share),
    "Lift": (row) => `${row.lift.toFixed(1)}×`,
    "Distinctiveness (95%)": (row) => `${row.distinctiveness.toFixed(2)} (${row.low.toFixed(2)} to ${row.high.toFixed(2)})`,
  };
  const kind = (title) => ({ class: title.startsWith("Distinct") ? "number optional" : "number" });
  const star = () => make("span", { role: "img", "aria-label": "distinctive" }, "\u00a0★");
  return make("table", {},
    make("thead", {}, make("tr", {}, make("th", {}, "Emotion"), Object.keys(columns).map((title) => make("th", kind(title), title)))),
    entity.rows.map((row) => make("tr", {},
      make("th", { scope: "row" }, emotionName(row.emotion), row.is_distinctive && star()),
      Object.entries(columns).map(([title, shown]) => make("td", kind(title), shown(row))))));
}

function sides({ sides: [pro, con, net, low, high], tweets }) {
  return make("p", { class: "sides" },
    make("b", {}, "For: "), `${percent(pro / tweets)}. `,
    make("b", {}, "Against: "), `${percent(con / tweets)}. `,
    make("b", {}, "Net: "), `${points(net)} (${points(low)} to ${points(high)}).`);
}

function timeline(entity) {
  if (!entity.timeline || periods.length < 2) return null;
  const cells = periods.map(() => []);
  for (const [index, counts] of Object.entries(entity.timeline)) {
    for (const [period, tweets] of counts) cells[period].push({ emotion: emotions[index], tweets });
  }
  const totals = cells.map((parts) => parts.reduce((sum, part) => sum + part.tweets, 0));
  const most = Math.max(...totals);
  const peak = `Most tweets: ${number(most)}, in the period from ${periods[totals.indexOf(most)]}`;
  const columns = cells.map((parts, period) => make("div", { title: `${periods[period]}: ${counted(totals[period], "tweet")}` },
    parts.map((part) => make("span", { style: `background: ${part.emotion.fill}; height: ${(100 * part.tweets) / most}%` }))));
  return make("section", {},
    make("h3", {}, "Over time ", make("small", {}, peak)),
    make("div", { class: "columns", role: "img", "aria-label": peak }, columns),
    make("div", { class: "ends" }, make("small", {}, periods[0]), make("small", {}, periods.at(-1))));
}

function voices(entity, row) {
  const words = entity.words?.[row.index] ?? [], examples = entity.examples?.[row.index] ?? [];
  return words.length + examples.length > 0 && make("section", { style: colours(row.emotion) },
    make("h3", {}, emotionName(row.emotion), " ", make("small", {}, counted(row.tweets, "tweet"))),
    make("div", {}, words.map((word) => make("bdi", { class: "word" }, word))),
    examples.map((text) => make("blockquote", { dir: "auto" }, text)));
}

function showEntity(entity) {
  const mostTelling = [...entity.rows].sort((a, b) => b.is_distinctive - a.is_distinctive || b.tweets - a.tweets);
  find("#profile").replaceChildren(make("div", {},
    make("h2", { id: "entity-name" }, make("bdi", {}, entity.name), " ", make("small", {}, `${TYPES[entity.type]}, ${counted(entity.tweets, "tweet")}`)),
    entity.merged && make("p", { class: "merged quiet" }, "Also written ", entity.merged.flatMap((name, n) => [n > 0 && ", ", make("bdi", {}, name)]), "."),
    entity.sides && sides(entity),
    measuresTable(entity),
    entity.feelings && make("p", { class: "feelings" }, make("b", {}, "Feelings: "), entity.feelings.map(([name, share]) => `${name} ${percent(share)}`).join(", ")),
    timeline(entity),
    mostTelling.map((row) => voices(entity, row))));
  find("dialog").showModal();
  find("dialog").scrollTop = 0;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const target = link?.getAttribute("href") ?? link?.getAttribute("xlink:href");
  const entity = entities[target?.replace("#entity-", "") ?? event.target.dataset.entity];
  if (entity) {
    event.preventDefault();
    showEntity(entity);
  }
});

find("dialog").setAttribute("closedby", "any");
if (entities.length) {
  for (const control of ["#search", "#type"]) find(control).addEventListener("input", () => listEntities());
  find("#more").addEventListener("click", () => {
    listEntities(Infinity);
    document.querySelectorAll("#explorer tbody a")[FIRST_ROWS].focus();
  });
  listEntities();
}
