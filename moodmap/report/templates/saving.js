// Buttons that save a chart as SVG, or a table as CSV.

function saveButton(title, near, ending, contentOf) {
  const button = make("button", { type: "button" }, title);
  button.addEventListener("click", () => {
    const heading = near.closest("article, section").querySelector("h2, h3").textContent;
    const href = URL.createObjectURL(new Blob([contentOf()]));
    make("a", { href, download: `${heading.trim().slice(0, 60)}.${ending}` }).click();
    URL.revokeObjectURL(href);
  });
  return button;
}

function csvCell(value) {
  const text = String(value).replace(/\s+/g, " ").trim();
  // A spreadsheet would run a cell that starts like a formula.
  const isFormula = /^[-=+@]/.test(text) && Number.isNaN(Number(text));
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

const saveChart = (figure) =>
  saveButton("Save chart", figure, "svg", () => new XMLSerializer().serializeToString(figure.querySelector("svg")));
// The mark at the start tells Excel that the file is UTF-8.
const saveRows = (near, rowsOf) =>
  saveButton("Save table", near, "csv", () => `\ufeff${rowsOf().map((row) => `${row.map(csvCell)}\n`).join("")}`);

/** On a narrow screen the table scrolls by itself, so that no column is cut off. */
function savableTable(element) {
  const rows = () => [...element.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
  const frame = make("div", {});
  element.replaceWith(frame);
  frame.append(make("div", { class: "scrolls" }, element), make("div", { class: "save" }, saveRows(element, rows)));
  return frame;
}

document.querySelectorAll("main table").forEach(savableTable);
for (const figure of document.querySelectorAll("main figure")) figure.after(make("div", { class: "save" }, saveChart(figure)));
find("#timeline")?.append(timeline(whole));
