// A click on a heading sorts its table. Missing values stay last either way.
const collator = new Intl.Collator("en", { numeric: true });

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const numeric = heading.classList.contains("number");
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const cell = (row) => row.cells[heading.cellIndex];
    const value = (row) => Number(cell(row).dataset.value.replace("inf", "Infinity"));
    const byValue = (a, b) => isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b));
    const byText = (a, b) => sign * collator.compare(cell(a).textContent, cell(b).textContent);

    const body = heading.closest("table").tBodies[0];
    body.append(...[...body.rows].sort(numeric ? byValue : byText));
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}

// Paper cannot unfold, so print gets every section whole.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
