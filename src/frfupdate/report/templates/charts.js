// A channel's chart, which can be zoomed. All of them share one dialog. charts.py says what their rows are.

const charts = dataIn(document.querySelector("script[data-holds=charts]"));
const dialog = document.querySelector("dialog");
const CURVE_NAMES = { initial: "initial model", measured: "measured", identified: "fit of the test's modes", updated: "updated model" };
const PANELS = {
  level: { axis: "y", height: 7, hoverformat: ".2f" },
  phase: { axis: "y2", height: 2.6, hoverformat: ".1f", dtick: 90, ticksuffix: "°", title: { text: "Phase" } },
  coherence: { axis: "y3", height: 1.6, hoverformat: ".3f", range: [-0.1, 1.1], dtick: 1, title: { text: "Coherence" } },
};

/** The lines of each stretch between two breaks, without those that have no value. */
function stretches(values, breaks, jump = Infinity) {
  const found = [[]];
  values.forEach((value, line) => {
    if (breaks.has(line) || !(Math.abs(value - values[line - 1]) <= jump)) found.push([]);
    if (!Number.isNaN(value)) found.at(-1).push(line);
  });
  return found.filter((lines) => lines.length);
}

function bandTrace(hz, low, high, breaks) {
  const band = { x: [], y: [], mode: "none", fill: "toself", fillcolor: charts.looks.band, name: "95 % band", hoverinfo: "skip" };
  for (const lines of stretches(low, breaks)) {
    const back = lines.toReversed();
    band.x = band.x.concat([...lines, ...back].map((line) => hz[line]), null);
    band.y = band.y.concat(lines.map((line) => low[line]), back.map((line) => high[line]), null);
  }
  return band;
}

async function chartTraces(plot) {
  const [steps, ...rows] = await unpack(plot.packed, plot.lines);
  const hz = steps.map((count) => plot.firstHz + count * plot.hzStep);
  const breaks = new Set(plot.breaks);
  const traces = [];
  const edges = {};
  plot.rows.forEach(([name, panel], row) => {
    const values = rows[row].map((count) => count * charts.steps[panel]);
    const [kind, further] = name.split(" ");
    if (!(kind in CURVE_NAMES)) return (edges[kind] = values);
    const lines = stretches(values, breaks, panel === "phase" ? charts.phaseWrap : Infinity).flatMap((own) => [...own, -1]);
    const [x, y] = [hz, values].map((each) => lines.map((line) => each[line] ?? null));
    const { color, linewidth } = charts.looks.curves[kind];
    const look = { mode: "lines", line: { color, width: linewidth }, opacity: further ? charts.looks.further : 1 };
    const showlegend = panel === "level" && !further;
    traces.push({ ...look, x, y, name: CURVE_NAMES[kind], yaxis: PANELS[panel].axis, legendgroup: kind, showlegend });
  });
  return edges.low ? [bandTrace(hz, edges.low, edges.high, breaks), ...traces] : traces;
}

function chartLayout(plot) {
  const axis = { gridcolor: "#ececee", linecolor: "#b9bcc0", mirror: "all", zeroline: false };
  const panels = [...new Set(plot.rows.map(([, panel]) => panel))].map((panel) => PANELS[panel]);
  const layout = {
    margin: { l: 58, r: 10, t: 28, b: 42 },
    font: { family: getComputedStyle(dialog).fontFamily, size: 11, color: "#5f6368" },
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 1, yanchor: "bottom" },
    hovermode: "x unified",
    xaxis: { ...axis, anchor: panels.at(-1).axis, hoverformat: ".6~g", title: { text: "Frequency (Hz)" } },
    shapes: plot.marks.map(([hz, text]) => ({
      type: "line", x0: hz, x1: hz, yref: "paper", y0: 0, y1: 1, line: { color: GREY, width: 1, dash: "dot" },
      label: { text, textposition: "end", textangle: 0, xanchor: "left", yanchor: "top" },
    })),
  };
  const whole = panels.reduce((sum, { height }) => sum + height, 0);
  let top = 1;
  for (const { axis: name, height, ...own } of panels) {
    const domain = [Math.max(top - height / whole, 0), top - 0.02];
    layout[name.replace("y", "yaxis")] = { ...axis, domain, title: { text: `dB re 1 ${plot.unit}` }, ...copy(own) };
    top = domain[0];
  }
  return layout;
}

async function openChart({ chart, title }) {
  const plot = charts.plots[chart];
  const traces = await chartTraces(plot);
  const thinned = plot.lines < plot.allLines ? ` It has ${plot.lines} of the ${plot.allLines} lines, with every peak.` : "";
  dialog.querySelector("b").textContent = title;
  dialog.querySelector("small").textContent = `Drag to zoom in, and double-click to zoom out.${thinned}`;
  dialog.showModal();
  const config = { displayModeBar: false, showTips: false, responsive: true };
  await Plotly.newPlot(dialog.querySelector(".chart"), traces, chartLayout(plot), config);
}

dialog.querySelector("button").addEventListener("click", () => dialog.close());
addEventListener("click", ({ target }) => {
  const button = target.matches?.(".still") ? target.closest("figure")?.querySelector("[data-chart]") : target;
  if (button?.dataset?.chart) openChart(button.dataset);
});
