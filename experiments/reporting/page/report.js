for (const button of document.querySelectorAll(".sortable th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const column = heading.cellIndex;
    const before = heading.ariaSort;
    const rising = before ? before === "descending" : column === 0;
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = rising ? "ascending" : "descending";

    const sign = rising ? 1 : -1;
    const value = (row) => Number(row.cells[column].dataset.value ?? sign * 1e9); // blanks go last
    const byName = (a, b) => a.cells[0].textContent.localeCompare(b.cells[0].textContent, "en", { numeric: true });
    const body = heading.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => sign * (column ? value(a) - value(b) : byName(a, b))));
  });
}

for (const box of document.querySelectorAll(".toggles input")) {
  const apply = () => {
    for (const mark of document.querySelectorAll(`#frames article .${box.value}`)) {
      mark.style.display = box.checked ? "" : "none";
    }
  };
  box.addEventListener("change", apply);
  apply();
}
