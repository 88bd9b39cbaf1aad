// Searches and sorts the table of bursts.
const body = document.querySelector("#bursts tbody");
const headers = [...document.querySelectorAll("#bursts th")];
const search = document.getElementById("search");
const squashed = (text) => text.toLowerCase().replace(/[ _]/g, "");
const rows = [...body.rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.textContent.trim());
  return { element, cells, text: squashed(cells.join("|")) };
});
const NUMERIC = new Set([2, 3, 5, 6, 7]);

function show() {
  const wanted = squashed(search.value);
  const shown = rows.filter((row) => row.text.includes(wanted));
  body.replaceChildren(...shown.map((row) => row.element));
  document.getElementById("count").textContent = `${shown.length} of ${rows.length}`;
}

headers.forEach((header, column) => header.addEventListener("click", () => {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  headers.forEach((each) => each.removeAttribute("aria-sort"));
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((first, second) => {
    const a = first.cells[column], b = second.cells[column];
    if (!a || !b) return !a - !b; // Empty cells go last, whichever way the sort runs.
    return sign * (NUMERIC.has(column) ? parseFloat(a) - parseFloat(b) : a.localeCompare(b));
  });
  show();
}));
search.addEventListener("input", show);
show();
