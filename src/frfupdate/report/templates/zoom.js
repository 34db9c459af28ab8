// A click turns a still overlay into a chart that can be zoomed. zoom.py says how its lines are packed.

const zoom = dataIn(document.querySelector("script[data-holds=zoom]"));
const CURVES = {
  initial: { name: "initial model", line: { color: "#e69f00", width: 1.1 } },
  measured: { name: "measured", line: { color: INK, width: 2 } },
  identified: { name: "fit of the test's modes", line: { color: "#cc79a7", width: 1 } },
  updated: { name: "updated model", line: { color: "#3fb0f5", width: 1.4 } },
};
const PHASE_WRAP = 270; // degrees: no line is drawn across a larger step

async function unpack({ packed, lines }) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const differences = new Int32Array(await new Response(stream).arrayBuffer());
  const rows = [];
  for (let start = 0; start < differences.length; start += lines) {
    let sum = 0;
    const row = Array.from(differences.subarray(start, start + lines), (difference) => (sum += difference));
    rows.push(row.map((value) => (value === zoom.noValue ? NaN : value)));
  }
  return rows;
}

/** The lines of each stretch between two breaks, without those that have no value. */
function stretches(values, breaks, jump = Infinity) {
  const found = [[]];
  values.forEach((value, line) => {
    if (breaks.has(line) || !(Math.abs(value - values[line - 1]) <= jump)) found.push([]);
    if (!Number.isNaN(value)) found.at(-1).push(line);
  });
  return found.filter((lines) => lines.length);
}

async function chartTraces(plot) {
  const [steps, ...rows] = await unpack(plot);
  const hz = steps.map((count) => plot.firstHz + count * plot.hzStep);
  const breaks = new Set(plot.breaks);
  const nextRow = (step) => rows.shift().map((count) => count * step);
  const traces = [];
  for (const name of plot.names) {
    for (const [yaxis, step, jump] of [["y", zoom.dbStep, Infinity], ["y2", zoom.degreeStep, PHASE_WRAP]]) {
      const values = nextRow(step);
      const lines = stretches(values, breaks, jump).flatMap((own) => [...own, -1]);
      const [x, y] = [hz, values].map((row) => lines.map((line) => row[line] ?? null));
      traces.push({ ...copy(CURVES[name]), mode: "lines", x, y, yaxis, legendgroup: name, showlegend: yaxis === "y" });
    }
  }
  if (rows.length) {
    const low = nextRow(zoom.dbStep);
    const high = nextRow(zoom.dbStep);
    const band = { name: "95 % band", mode: "none", x: [], y: [], fill: "toself", fillcolor: "#b9def5", hoverinfo: "skip" };
    for (const lines of stretches(low.map((value, line) => value + high[line]), breaks)) {
      const back = [...lines].reverse();
      band.x = band.x.concat([...lines, ...back].map((line) => hz[line]), null);
      band.y = band.y.concat(lines.map((line) => low[line]), back.map((line) => high[line]), null);
    }
    traces.unshift(band);
  }
  return traces;
}

function chartLayout(plot, chart) {
  const axis = { gridcolor: "#ececee", linecolor: "#b9bcc0", mirror: "all", zeroline: false };
  return {
    margin: { l: 58, r: 10, t: 28, b: 42 },
    font: { family: getComputedStyle(chart).fontFamily, size: 11, color: "#5f6368" },
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 1, yanchor: "bottom" },
    hovermode: "x unified",
    xaxis: { ...axis, anchor: "y2", hoverformat: ".6~g", title: { text: "Frequency (Hz)" } },
    yaxis: { ...axis, domain: [0.3, 1], hoverformat: ".2f", title: { text: `dB re 1 ${plot.unit}` } },
    yaxis2: { ...axis, domain: [0, 0.27], hoverformat: ".1f", dtick: 90, ticksuffix: "°", title: { text: "Phase" } },
  };
}

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function makeZoomable(figure, plot) {
  const button = element("button", "", "Zoom");
  let opened = null;

  async function toggle() {
    const traces = await chartTraces(plot);
    const isOpen = figure.classList.toggle("zoomed");
    button.textContent = isOpen ? "Close" : "Zoom";
    if (!isOpen) {
      Plotly.purge(opened.firstChild);
      opened.remove();
      return;
    }
    const thinned = plot.lines < plot.allLines ? ` It has ${plot.lines} of the ${plot.allLines} lines, with every peak.` : "";
    const chart = element("div", "chart");
    opened = element("div", "zoom");
    opened.append(chart, element("small", "", `Drag to zoom in, and double-click to zoom out.${thinned}`));
    figure.append(opened);
    await Plotly.newPlot(chart, traces, chartLayout(plot, chart), { displayModeBar: false, showTips: false, responsive: true });
    figure.scrollIntoView({ block: "nearest" });
  }

  figure.classList.add("zoomable");
  figure.querySelector("figcaption small").before(button);
  [button, ...figure.querySelectorAll("svg.plot")].forEach((part) => part.addEventListener("click", toggle));
}

for (const [id, plot] of Object.entries(zoom.plots)) makeZoomable(document.getElementById(id), plot);
