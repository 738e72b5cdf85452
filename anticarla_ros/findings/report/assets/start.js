// Brings the page to life. A part that the page left out is simply not found.

function each(selector, start) {
  return Promise.all([...document.querySelectorAll(selector)].map(start));
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl-C"; // A page that is served without TLS may not write to the clipboard.
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

async function start() {
  Object.assign(DATA, await unpack("data"), { table: await unpack("table") });
  addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
  await new TestView(document.getElementById("one-test")).follow();
  const [table] = await each("#tests", (section) => new TestTable(section));
  await each("[data-scenario]", (name) => name.addEventListener("click", () => table?.showScenario(name.dataset.scenario)));
  await each("[data-drive]", async (root) => new Player(root, await unpack(`drive-${root.dataset.drive}`)));
  await each("#variation", (section) => new Grid(section));
  await each("#curve", drawCurve);
  await each("[data-map]", (target) => drawMap(target, DATA.maps[target.dataset.map]));
  await each("#scatter", (card) => new Scatter(card).drawn);
  document.body.dataset.ready = "true";
}

start();
