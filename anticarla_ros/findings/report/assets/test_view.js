// One test, in a dialog that the address #test-N opens.

function commandLine(purpose, words) {
  return holding("p", "command", element("span", purpose), element("code", `anticarla ${words}`), element("button", "Copy", "copy"));
}

function factList(facts) {
  return holding("dl", "facts", ...facts.flatMap(([label, ...content]) => [element("dt", label), holding("dd", "", ...content)]));
}

function chip(name, value, unit) {
  return holding("span", "chip", `${name} `, element("b", `${format(value)} ${unit ?? ""}`.trim()));
}

class TestView {
  constructor(dialog) {
    this.dialog = dialog;
    this.content = dialog.querySelector(".content");
    addEventListener("hashchange", () => this.follow());
    dialog.addEventListener("click", ({ target }) => target.matches("dialog, .title > .close") && dialog.close());
    dialog.addEventListener("close", () => {
      if (dialog.open) return; // The address has opened another test since.
      this.content.replaceChildren();
      if (this.wanted) history.pushState(null, "", location.href.split("#")[0]);
    });
  }

  get wanted() {
    return Number(location.hash.match(/^#test-(\d+)$/)?.[1]);
  }

  async follow() {
    const test = this.wanted;
    if (!test) return this.dialog.close();
    const row = DATA.table.rows.find((each) => each.test === test);
    const drive = await unpack(`drive-${test}`);
    if (test !== this.wanted) return;
    const title = row ? [`Test ${test} `, element("b", row.status === "error" ? "ended in an error" : row.status, row.status)] : [`Test ${test}`];
    this.dialog.querySelector("h2").replaceChildren(...title);
    const player = element("div", "", "player");
    const adding = (why) => commandLine(why, `report ${DATA.folder} --play ${test}`);
    const absent = [element("p", "This page has no such test."), adding("If the campaign has it, this adds it")];
    this.content.replaceChildren(...(row ? this.parts(row, drive ? player : null, this.missing(row, drive), adding) : absent));
    if (!this.dialog.open) this.dialog.showModal();
    this.content.scrollTop = 0;
    if (row && drive) new Player(player, drive);
  }

  /** What `report --play` would add, if anything. */
  missing(row, drive) {
    if (!drive) return row.status === "error" ? "To add a player, if the test got as far as driving" : "To add a player";
    if (drive.scriptedOnly) return "Traffic and lights were not kept. To add them";
    return drive.imagesLeftOut ? "The page had no room for the camera. To add it" : null;
  }

  parts(row, player, missing, adding) {
    const scenario = DATA.table.scenarios[row.scenario];
    const finding = findingOf(row);
    const figures = DATA.table.figures.map((figure, index) => [figure, row.figures[index]]).filter(([, value]) => value !== null);
    const values = scenario.parameters.map(({ name, unit }, index) => chip(name, row.values[index], unit));
    const files = row.links.map(([name, address]) => link(name, address, "chip"));
    return [
      factList([
        ["Scenario", scenario.name],
        ...(finding?.number ? [["Finding", link(findingName(finding, Infinity), `#${finding.key}`)]] : []),
        ...row.facts,
      ]),
      player,
      missing && adding(missing),
      commandLine("Replay", `replay ${DATA.folder} ${row.test}`),
      factList([["Values", ...values, chip("seed", row.seed)], ...(files.length ? [["Log and bag", ...files]] : [])]),
      figures.length && factList(figures.map(([{ name, unit, meaning }, value]) => [name, element("b", `${format(value)} ${unit}`), element("span", ` ${meaning}`, "note")])),
    ].filter(Boolean);
  }
}
