// The scene as plotly's traces. Places are three lists: every x, every y and every z.
// Plotly reads markup in text, so it is given only numbers and our own words, never a user's names.
"use strict";

const INK = "#1a1a1a";
const GREY = "#8c8c8c";
const BEAM = "#9fa3a7";
const BLUE = "#0072b2";
const VERMILION = "#d55e00";
const MANY_LINES = 300; // from here on they are drawn thin
const MOST_LABELS = 150; // more show only under the pointer
const TRIAD = 0.07; // the length of its axes, in diagonals

const dataIn = (script) => JSON.parse(script.textContent);
const scene = dataIn(document.querySelector("script[data-holds=scene]"));

const xyz = ([x, y, z]) => ({ x, y, z });
const pick = (places, rows) => places.map((along) => rows.map((row) => along[row]));
const moved = (places, motion, factor) =>
  places.map((along, axis) => along.map((value, row) => value + factor * motion[axis][row]));
const isLine = (face) => face[2] < 0;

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

function pointTrace(places, rows, color, size) {
  const text = rows.map((row) => scene.labels[row]);
  const marker = { color, size, opacity: 1 };
  return { type: "scatter3d", mode: "markers", ...xyz(pick(places, rows)), marker, text, hoverinfo: "text" };
}

/** Labels that no surface hides, as annotations of the layout. */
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

function bodyTraces(opacity) {
  return [
    surfaceTrace(scene.vertices, scene.faces, { color: scene.surface, opacity }),
    lineTrace(scene.vertices, scene.edges, "#9aa0a6", 2),
    beamTrace(scene.vertices, scene.faces, BEAM),
    triad(),
  ];
}

function pointsFigure(roles) {
  const labels = scene.labels.length <= MOST_LABELS ? scene.labels : [];
  return {
    traces: [
      ...bodyTraces(0.6),
      lineTrace(scene.points, scene.traces, BLUE, 2),
      pointTrace(scene.points, roles.unused, GREY, 3),
      pointTrace(scene.points, roles.sensor, BLUE, 4),
      { ...pointTrace(scene.points, roles.force, VERMILION, 8), marker: { color: VERMILION, size: 8, symbol: "circle-open" } },
    ],
    annotations: notes(scene.points, labels, { xanchor: "left", yanchor: "bottom", xshift: 2, font: { color: INK, size: 11 } }),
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

/** The test's moving traces, at a factor between -1 and 1 of the swing. */
function testTraces({ measured, test }, factor) {
  const places = moved(scene.points, test, factor);
  const isMeasured = new Set(measured);
  const both = scene.points.map((along, axis) => [...along, ...places[axis]]);
  return [
    lineTrace(both, measured.map((row) => [row, row + scene.labels.length]), VERMILION, 3),
    lineTrace(places, scene.traces.filter((ends) => ends.every((row) => isMeasured.has(row))), BLUE, 4),
    pointTrace(places, measured, INK, 3),
  ];
}

/** The model's moving traces. */
function modelTraces({ model }, factor, scale) {
  const places = moved(scene.vertices, model, factor);
  const intensity = model[0].map((dx, row) => Math.hypot(dx, model[1][row], model[2][row]));
  const colorscale = scale.map((color, stop) => [stop / (scale.length - 1), color]);
  const colours = { intensity, colorscale, cmin: 0, cmax: Math.max(1, ...intensity), showscale: false };
  return [
    surfaceTrace(places, scene.faces, colours),
    lineTrace(places, scene.edges, "#4d5b68", 2),
    beamTrace(places, scene.faces, BLUE),
  ];
}
