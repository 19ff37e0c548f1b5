// Sorts and filters the table of all strategies. Without it, the table reads and opens as it is.
(() => {
  const table = document.querySelector(".everyone table");
  const filters = document.querySelector(".filters");
  const [search, tier, shown] = filters.children;
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const names = new Map(rows.map((row) => [row, row.querySelector("summary").textContent]));
  const alphabet = new Intl.Collator(undefined, { numeric: true });

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const [row, name] of names) {
      const named = words.every((word) => name.toLowerCase().includes(word));
      row.hidden = !named || (tier.value !== "" && row.cells[1].textContent !== tier.value);
    }
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  }

  // Figures sort from the largest, text from A. A blank figure comes last either way.
  function sort(head) {
    const column = head.cellIndex;
    const numeric = head.classList.contains("n");
    const was = head.getAttribute("aria-sort");
    const descending = was ? was === "ascending" : numeric;
    const sign = descending ? -1 : 1;
    const keyed = rows.map((row) => {
      const text = column ? row.cells[column].textContent : names.get(row);
      return [numeric ? figure(text) : text, row];
    });
    keyed.sort(([a], [b]) =>
      numeric ? isNaN(a) - isNaN(b) || sign * (a - b) : sign * alphabet.compare(a, b),
    );
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", descending ? "descending" : "ascending");
    body.replaceChildren(...keyed.map(([, row]) => row));
  }

  function figure(text) {
    const beyond = { "<": -0.5, ">": 0.5 }[text[0]] || 0;
    return parseFloat(text.replace(/[<>,]/g, "")) + beyond;
  }

  for (const head of table.tHead.rows[0].cells) head.addEventListener("click", () => sort(head));
  filters.addEventListener("input", filter);
  filters.hidden = false;
  filter();
})();
