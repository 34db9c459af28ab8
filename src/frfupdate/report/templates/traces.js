// The scene as plotly's traces. Places are three lists: every x, every y and every z.
// Plotly reads markup in text, so it is given only numbers and our own words, never a user's names.
"use strict";

const INK = "#1a1a1a";
const GREY = "#8c8c8c";
const EDGE = "#9aa0a6";
const BEAM = "#9fa3a7";
const BLUE = "#0072b2";
const VERMILION = "#d55e00";
const MANY_LINES = 300; // from here on they are drawn thin
const LABELLED_ERRORS = 5; // the others show under the pointer
const NO_VALUE = -(2 ** 20); // as in packing.py
const LABEL = { xanchor: "left", yanchor: "bottom", xshift: 3, bgcolor: "#ffffffb0", font: { color: INK, size: 12 } };
const RIM = { color: INK, width: 1 };
const TRIAD = 0.07; // the length of its axes, in diagonals

const dataIn = (script) => JSON.parse(script.textContent);
const scene = dataIn(document.querySelector("script[data-holds=scene]"));

const copy = (value) => JSON.parse(JSON.stringify(value));
const xyz = ([x, y, z]) => ({ x, y, z });
const pick = (places, rows) => places.map((along) => rows.map((row) => along[row]));
const moved = (places, motion, factor) =>
  places.map((along, axis) => along.map((value, row) => value + factor * motion[axis][row]));
const isLine = (face) => face[2] < 0;

/** The rows of that length, as packing.py has packed them. */
async function unpack(packed, length) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const differences = new Int32Array(await new Response(stream).arrayBuffer());
  const rows = [];
  for (let start = 0; start < differences.length; start += length) {
    let sum = 0;
    const row = Array.from(differences.subarray(start, start + length), (difference) => (sum += difference));
    rows.push(row.map((value) => (value === NO_VALUE ? NaN : value)));
  }
  return rows;
}

/** A line between the two rows of each of `ends`. */
function lineTrace(places, ends, color, width) {
  const broken = places.map((along) => ends.flatMap(([start, end]) => [along[start], along[end], null]));
  return { type: "scatter3d", mode: "lines", ...xyz(broken), line: { color, width }, hoverinfo: "skip" };
}

function beamTrace(places, faces, color) {
  return lineTrace(places, faces.filter(isLine), color, scene.faces.filter(isLine).length < MANY_LINES ? 7 : 3);
}

function surfaceTrace(places, faces, look) {
  const triangles = faces.filter((face) => !isLine(face));
  const [i, j, k] = [0, 1, 2].map((corner) => triangles.map((face) => face[corner]));
  const lighting = { ambient: 0.72, diffuse: 0.32, specular: 0, fresnel: 0, facenormalsepsilon: 0 };
  const visible = triangles.length > 0;
  return { type: "mesh3d", ...xyz(places), i, j, k, visible, flatshading: true, lighting, hoverinfo: "skip", ...look };
}

function pointTrace(places, rows, marker, text) {
  const hoverinfo = text ? "text" : "skip";
  return { type: "scatter3d", mode: "markers", ...xyz(pick(places, rows)), marker: { opacity: 1, ...marker }, text, hoverinfo };
}

/** Labels that no surface hides, as annotations of the layout, the most important first. */
function notes(places, labels, look) {
  return labels.map((text, row) => ({ ...xyz(places.map((along) => along[row])), text, showarrow: false, ...look }));
}

/** The origin and the tips of the model's axes, beside the lowest corner of the scene. */
function triadPlaces() {
  const length = TRIAD * scene.steps;
  const corner = scene.vertices.map((along, axis) => Math.min(...along, ...scene.points[axis]) - length / 2);
  return corner.map((value, axis) => [0, 1, 2, 3].map((row) => value + (row === axis + 1 ? length : 0)));
}

function triad() {
  const trace = lineTrace(triadPlaces(), [[0, 1], [0, 2], [0, 3]], GREY, 2);
  return { ...trace, mode: "lines+text", text: ["", "X", "", "", "Y", "", "", "Z", ""], textfont: { color: GREY, size: 11 } };
}

function bodyTraces(places, look, beamColour) {
  return [
    surfaceTrace(places, scene.faces, look),
    lineTrace(places, scene.edges, EDGE, 2),
    beamTrace(places, scene.faces, beamColour),
    triad(),
  ];
}

function pointsFigure({ rows, colours, texts, labelled }) {
  return {
    traces: [
      ...bodyTraces(scene.vertices, { color: scene.surface, opacity: 0.6 }, BEAM),
      lineTrace(scene.points, scene.traces, GREY, 2),
      pointTrace(scene.points, rows, { color: colours, size: 6, line: RIM }, texts),
    ],
    annotations: notes(pick(scene.points, rows), texts.slice(0, labelled), LABEL),
  };
}

function regionsFigure({ palette, paints, places, labels }) {
  const traces = [lineTrace(scene.vertices, scene.edges, "#70757a", 2), triad()];
  palette.forEach((color, paint) => {
    const faces = scene.faces.filter((_, row) => paints[row] === paint);
    traces.push(surfaceTrace(scene.vertices, faces, { color }), beamTrace(scene.vertices, faces, paint ? color : BEAM));
  });
  return { traces, annotations: notes(places, labels, { bgcolor: INK, borderpad: 2, font: { color: "#fff", size: 12 } }) };
}

/** A test's mode on the model's, at a factor between -1 and 1 of the swing. Its `rows` are the worst first. */
function pairFigure({ rows, errors, colours, test, model }, surface, shades, factor) {
  const [measured, computed] = [test, model].map((motion) => moved(scene.points, motion, factor));
  const isMeasured = new Set(rows);
  const traces = scene.traces.filter((ends) => ends.every((row) => isMeasured.has(row)));
  const both = measured.map((along, axis) => [...along, ...computed[axis]]);
  const intensity = surface[0].map((dx, row) => Math.hypot(dx, surface[1][row], surface[2][row]));
  const colorscale = shades.map((color, stop) => [stop / (shades.length - 1), color]);
  const byMotion = { intensity, colorscale, cmin: 0, cmax: Math.max(1, ...intensity), showscale: false };
  const texts = rows.map((row, rank) => `${scene.labels[row]}: ${errors[rank]}`);
  return {
    traces: [
      ...bodyTraces(moved(scene.vertices, surface, factor), { ...byMotion, opacity: 0.7 }, shades.at(-1)),
      lineTrace(computed, traces, BLUE, 3),
      lineTrace(measured, traces, INK, 2),
      lineTrace(both, rows.map((row) => [row, row + scene.labels.length]), VERMILION, 5),
      pointTrace(computed, rows, { color: BLUE, size: 3 }),
      pointTrace(measured, rows, { color: colours, size: 6, line: RIM }, texts),
    ],
    annotations: factor === 1 ? notes(pick(measured, rows), texts.slice(0, LABELLED_ERRORS), LABEL) : [],
  };
}
