// Brings the page to life. A part that the page left out is simply not found.

function each(selector, start) {
  document.querySelectorAll(selector).forEach((found) => start(found));
}

each("#curve", drawCurve);
each("#tests", (section) => new TestTable(section));
each("[data-drive]", (root) => new Player(root, DATA.drives[root.dataset.drive]));
each("[data-map]", (target) => drawMap(target, DATA.maps[target.dataset.map]));
each("#scatter", offerScatter);
document.body.dataset.ready = "true";
