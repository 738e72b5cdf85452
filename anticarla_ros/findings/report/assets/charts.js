// Failures against tests.

function drawCurve(target) {
  const curve = {
    x: DATA.curve.map(([test]) => test),
    y: DATA.curve.map(([, failures]) => failures),
    mode: "lines",
    line: { shape: "hv", color: colour("failed"), width: 2 },
    fill: "tozeroy",
    fillcolor: colour("failed-wash"),
    hoverinfo: "skip",
  };
  const found = DATA.findings.filter((finding) => finding.first);
  const firsts = {
    x: found.map(({ first }) => first[0]),
    y: found.map(({ first }) => first[1]),
    customdata: found.map(({ first }) => first[0]),
    text: found.map(({ number }) => String(number ?? "")),
    hovertext: found.map((finding) => `test ${finding.first[0]}<br>${plain(findingName(finding, 70))}`),
    hoverinfo: "text",
    mode: "markers+text",
    marker: { size: found.map(({ number }) => (number ? 20 : 10)), color: found.map((each) => colour(each.colour)), opacity: 1 },
    textfont: { color: "white" },
    cliponaxis: false,
  };
  const [tests, failures] = DATA.curve.at(-1);
  const counting = (most) => ({ range: [0, Math.max(most, 1) * 1.06], dtick: most < 8 ? 1 : undefined });
  const layout = { xaxis: axis("tests", counting(tests)), yaxis: axis("failures so far", counting(failures)) };
  return plot(target, [curve, firsts], { ...layout, showlegend: false }, openTest);
}
