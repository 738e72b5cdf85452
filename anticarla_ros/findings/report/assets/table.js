// The table of tests: sorted by any column, filtered, and shown a page at a time.

const PAGE_ROWS = 25;

class TestTable {
  constructor(section) {
    this.section = section;
    this.menus = section.querySelector("form").elements;
    this.menus.outcome.append(...DATA.findings.map((finding) => new Option(findingName(finding), finding.key)));
    const names = DATA.table.scenarios.map(({ name }) => name).sort();
    fillMenu(this.menus.scenario, [["every scenario", ""], ...(names.length > 1 ? names.map((name) => [name, name]) : [])]);
    section.addEventListener("change", ({ target }) => (target.name === "scenario" ? this.offerColumns() : this.show(0)));
    this.find(".previous").addEventListener("click", () => this.show(this.page - 1));
    this.find(".next").addEventListener("click", () => this.show(this.page + 1));
    this.offerColumns();
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  /** The one whose tests are shown, if there is only one. */
  get scenario() {
    const { scenarios } = DATA.table;
    return scenarios.length === 1 ? scenarios[0] : scenarios.find(({ name }) => name === this.menus.scenario.value);
  }

  showScenario(name) {
    this.menus.outcome.value = "all";
    this.menus.scenario.value = DATA.table.scenarios.some((each) => each.name === name) ? name : "";
    this.offerColumns();
  }

  offerColumns() {
    const { scenario } = this;
    const hasModes = DATA.findings.some((finding) => finding.number);
    this.columns = [
      { name: "test", of: (row) => row.test },
      { name: "status", of: (row) => row.status, className: (row) => `words status ${row.status}` },
      ...(hasModes ? [{ name: "mode", of: (row) => findingOf(row)?.number ?? null }] : []),
      ...(scenario ? [] : [{ name: "scenario", of: (row) => DATA.table.scenarios[row.scenario].name, className: () => "words" }]),
      { name: "what happened", of: (row) => row.what || null, className: () => "words what" },
      ...DATA.table.figures.map((column, index) => ({ ...column, of: (row) => row.figures[index] })),
      ...(scenario?.parameters ?? []).map((column, index) => ({ ...column, of: (row) => row.values[index] })),
    ];
    this.sorted = this.columns[0];
    this.direction = 1;
    this.find("thead tr").replaceChildren(...this.columns.map((column) => this.header(column)));
    this.show(0);
  }

  header(column) {
    const button = Object.assign(element("button", heading(column)), { title: column.meaning ?? "" });
    button.addEventListener("click", () => {
      this.direction = this.sorted === column ? -this.direction : 1;
      this.sorted = column;
      this.show(0);
    });
    column.header = holding("th", column.className ? "words" : "", button);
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
    const cells = this.columns.slice(1).map((column) => element("td", format(column.of(row)), column.className?.(row)));
    const line = holding("tr", "", holding("td", "", testLink(row.test)), ...cells);
    line.addEventListener("click", () => getSelection().isCollapsed && openTest(row.test));
    return line;
  }

  show(page) {
    const { scenario } = this;
    const isWanted = (row) => ["all", row.status, row.finding].includes(this.menus.outcome.value);
    const rows = DATA.table.rows.filter((row) => isWanted(row) && (!scenario || DATA.table.scenarios[row.scenario] === scenario));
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
