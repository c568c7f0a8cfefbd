// Small parts of the page. Every text reaches it as a text node, so none is taken for markup.

const TYPES = { PER: "person", ORG: "organisation", LOC: "place", MISC: "product, work or event", MENTION: "account" };

const find = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`);
const points = (net) => Math.round(100 * net).toLocaleString("en", { signDisplay: "exceptZero" });
const colours = (emotion) => `--fill: ${emotion.fill}; --own-ink: ${emotion.ink}`;
const withCommas = (parts) => parts.flatMap((part, place) => [place > 0 && ", ", part].flat());
const kindOf = (subject) => TYPES[subject.type] ?? subject.kind;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const make = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const draw = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...parts) => make("p", { class: "quiet" }, parts);
const emotionName = (emotion) => make("span", { class: "emotion-name", style: colours(emotion) }, emotion.title);
const star = () => make("span", { role: "img", "aria-label": "distinctive" }, "\u00a0★");
const linkTo = (subject) =>
  make("a", { class: `${subject.kind}-link`, href: `#${subject.address}` }, make("bdi", {}, subject.name));
const quote = (text, date) => make("blockquote", { dir: "auto" }, text, date && make("time", {}, date));

/** `columns` gives each title a function from a row to its cell. The first names the row. */
function table(columns, rows) {
  const [[title, nameOf], ...rest] = Object.entries(columns), numeric = { class: "number" };
  return savableTable(make("table", {},
    make("thead", {}, make("tr", {}, make("th", {}, title), rest.map(([each]) => make("th", numeric, each)))),
    rows.map((row) => make("tr", {},
      make("th", { scope: "row" }, nameOf(row)),
      rest.map(([, cellOf]) => make("td", numeric, cellOf(row)))))));
}
