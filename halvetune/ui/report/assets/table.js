// Only the rows on show are in the document, which keeps thousands of them quick to sort.
const section = document.querySelector("#candidates");
const body = section.querySelector("tbody");
const filter = section.querySelector("input");
const more = section.querySelector(".more button");
const headers = [...section.querySelectorAll("th")];
const ranked = [...body.rows];
const words = new Intl.Collator("en", { numeric: true });
let rows = ranked;
let nShown = ranked.filter((row) => !row.hidden).length;

function keyOf(row, column) {
  const cell = row.cells[column];
  const text = cell.textContent.trim();
  return { row, text, number: text ? Number(cell.dataset.n ?? text) : NaN };
}

// Whichever way it goes: numbers, then words, then empty cells.
function compare(a, b, direction) {
  const kinds = !a.text - !b.text || isNaN(a.number) - isNaN(b.number);
  return kinds || direction * (isNaN(a.number) ? words.compare(a.text, b.text) : a.number - b.number);
}

function draw() {
  const wanted = filter.value.trim().toLowerCase();
  const holds = (cell) => cell.textContent.toLowerCase().includes(wanted);
  const matching = wanted ? rows.filter((row) => [...row.cells].some(holds)) : rows;
  const shown = matching.slice(0, nShown);
  shown.forEach((row) => (row.hidden = false));
  body.replaceChildren(...shown);
  more.hidden = shown.length === matching.length;
  section.querySelector("output").textContent =
    `${shown.length.toLocaleString("en")} of ${matching.length.toLocaleString("en")}`;
}

headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((each) => each.removeAttribute("aria-sort"));
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    const keys = ranked.map((row) => keyOf(row, column));
    rows = keys.sort((a, b) => compare(a, b, direction)).map((key) => key.row);
    draw();
  }),
);
filter.addEventListener("input", draw);
more.addEventListener("click", () => {
  nShown *= 5;
  draw();
});
draw();
