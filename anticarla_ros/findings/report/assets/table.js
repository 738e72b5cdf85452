// The table of tests: sorted by any column, filtered, and shown a page at a time.

const PAGE_ROWS = 25;

class TestTable {
  constructor(section) {
    const { figures, parameters } = DATA.table;
    this.section = section;
    this.columns = [
      { name: "test", of: (row) => row.test },
      { name: "status", of: (row) => row.status, className: (row) => `words status ${row.status}` },
      { name: "mode", of: (row) => row.mode },
      { name: "what happened", of: (row) => row.what || null, className: () => "words what" },
      ...figures.map((column, index) => ({ ...column, of: (row) => row.figures[index] })),
      ...parameters.map((column, index) => ({ ...column, of: (row) => row.values[index] })),
    ];
    this.sorted = this.columns[0];
    this.direction = 1;
    this.page = 0;
    this.find("thead tr").append(...this.columns.map((column) => this.header(column)));
    this.find("select").addEventListener("change", () => this.show(0));
    this.find(".previous").addEventListener("click", () => this.show(this.page - 1));
    this.find(".next").addEventListener("click", () => this.show(this.page + 1));
    this.show(0);
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  header(column) {
    const button = element("button", heading(column));
    button.addEventListener("click", () => {
      this.direction = this.sorted === column ? -this.direction : 1;
      this.sorted = column;
      this.show(0);
    });
    column.header = element("th", "", column.className ? "words" : "");
    column.header.append(button);
    return column.header;
  }

  /** Empty cells go last in both directions. */
  compare(first, second) {
    const [a, b] = [this.sorted.of(first), this.sorted.of(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    const numbers = typeof a === "number" && typeof b === "number";
    return this.direction * (numbers ? a - b : String(a).localeCompare(String(b)));
  }

  line(row) {
    const line = element("tr");
    line.append(...this.columns.map((column) => element("td", format(column.of(row)), column.className?.(row))));
    return line;
  }

  show(page) {
    const wanted = this.find("select").value;
    const rows = DATA.table.rows.filter((row) => ["all", row.status, `mode ${row.mode}`].includes(wanted));
    rows.sort((first, second) => this.compare(first, second));
    const [from, to] = [page * PAGE_ROWS, Math.min((page + 1) * PAGE_ROWS, rows.length)];
    this.page = page;
    this.find("tbody").replaceChildren(...rows.slice(from, to).map((row) => this.line(row)));
    this.find("output").textContent = rows.length ? `${from + 1} to ${to} of ${rows.length}` : "none";
    this.find(".previous").disabled = page === 0;
    this.find(".next").disabled = to === rows.length;
    for (const { header } of this.columns) header.removeAttribute("aria-sort");
    this.sorted.header.setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
  }
}
