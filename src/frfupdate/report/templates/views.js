// Views of the structure that can be turned. Browsers allow few WebGL contexts, so a view is drawn only
// while it is in the window, and all the pairs of modes share one.

const PERIOD_MS = 1800;
const FRAME_MS = 33;
const FEWEST_FRAMES = 12; // in a period: a slow machine gets a slower motion, not one that jumps
const ZOOM_PER_PIXEL = 0.0015;
const HALF_ANGLE = Math.PI / 8; // of plotly's camera
const NEAREST = 1.1; // diagonals: from nearer, the perspective distorts
const ROOM = 1.1; // around the scene, for its motion and its labels
const CONFIG = { displayModeBar: false, responsive: true, plotGlPixelRatio: Math.max(devicePixelRatio, 1) };

/** The camera of the still pictures, at the distance from which the scene fills the stage. */
function homeCamera(stage) {
  const [right, up, eye] = scene.view;
  const aspect = stage.clientWidth / stage.clientHeight;
  let distance = NEAREST;
  for (const places of [scene.vertices, scene.points, triadPlaces()]) {
    places[0].forEach((_, row) => {
      const along = (way) => way.reduce((sum, share, axis) => sum + share * places[axis][row], 0) / scene.steps;
      const across = Math.max(Math.abs(along(right)) / aspect, Math.abs(along(up)) + TRIAD / 2);
      distance = Math.max(distance, along(eye) + (ROOM * across) / Math.tan(HALF_ANGLE));
    });
  }
  return { eye: xyz(eye.map((share) => distance * share)), up: xyz(up), center: xyz([0, 0, 0]) };
}

/** A place for one drawing. It keeps the user's camera, whatever is drawn and however often it is released. */
class Stage {
  camera = null; // until the user moves it
  isShown = false;
  isHeld = false; // by the pointer; a new frame would take the camera out of the user's hand
  figure = null; // gives the traces and the annotations

  constructor(view) {
    const element = (this.element = view.querySelector(".stage"));
    let isChosen = false;
    element.addEventListener("pointerdown", () => (isChosen = this.isHeld = true), true);
    element.addEventListener("pointerleave", () => (isChosen = false));
    // Plotly says where the camera ended only after the pointer is up.
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(() => (this.isHeld = false)));
    // Plotly's own wheel would zoom while the page scrolls past.
    const turnWheel = (event) => {
      event.stopPropagation();
      if (!isChosen) return;
      event.preventDefault();
      this.camera ??= homeCamera(element);
      const { eye, center } = this.camera;
      const factor = Math.exp(event.deltaY * ZOOM_PER_PIXEL);
      for (const axis of "xyz") eye[axis] += (factor - 1) * (eye[axis] - center[axis]);
      Plotly.relayout(element, { "scene.camera": copy(this.camera) });
    };
    element.addEventListener("wheel", turnWheel, { capture: true, passive: false });
    view.querySelector(".reset").addEventListener("click", () => {
      this.camera = null;
      this.draw();
    });
    new MutationObserver(() => hideOverlaps(element)).observe(element, { childList: true, subtree: true });
  }

  async draw() {
    const { traces, annotations } = await this.figure();
    if (!this.isShown) return;
    const isNew = !this.element.layout;
    await Plotly.react(this.element, traces, this.layout(annotations), CONFIG);
    const follow = (change) => change["scene.camera"] && (this.camera = copy(change["scene.camera"]));
    if (isNew) for (const event of ["plotly_relayouting", "plotly_relayout"]) this.element.on?.(event, follow);
  }

  layout(annotations) {
    const axis = () => ({ visible: false, showspikes: false, range: [-scene.steps, scene.steps] });
    return {
      margin: { l: 0, r: 0, t: 0, b: 0 },
      showlegend: false,
      font: { family: getComputedStyle(this.element).fontFamily },
      scene: {
        xaxis: axis(),
        yaxis: axis(),
        zaxis: axis(),
        aspectmode: "manual",
        aspectratio: xyz([2, 2, 2]), // one unit of the camera is then the scene's diagonal
        camera: copy(this.camera ?? homeCamera(this.element)),
        dragmode: "orbit", // a turntable ignores the mouse for half a second after each frame
        annotations,
      },
    };
  }

  release() {
    const canvases = [...this.element.querySelectorAll("canvas")];
    Plotly.purge(this.element);
    canvases.forEach((canvas) => canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext());
  }
}

/** Plotly makes the labels anew at each turn. Each that would cover a more important one is hidden. */
function hideOverlaps(element) {
  const labels = [...element.querySelectorAll(".annotation-text-g")].map((label) => ({
    label,
    rank: Number(label.parentNode.dataset.index),
    box: label.getBoundingClientRect(),
  }));
  const taken = [];
  for (const { label, box } of labels.sort((a, b) => a.rank - b.rank)) {
    const covers = (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    const isFree = !taken.some(covers);
    label.style.visibility = isFree ? "" : "hidden";
    if (isFree) taken.push(box);
  }
}

/** Shows the pair of that id, and says whether it could. */
let showPair = () => false;

function startPairs(view, stage, { pairs, shades }) {
  const chooser = view.querySelector("select");
  const play = view.querySelector(".play");
  let phase = 0;
  let timer = null;

  stage.figure = async () => {
    const pair = pairs[chooser.selectedIndex];
    pair.unpacked ??= unpack(pair.surface, scene.vertices[0].length);
    return pairFigure(pair, await pair.unpacked, shades, Math.cos(phase));
  };

  function schedule() {
    const start = performance.now();
    timer = setTimeout(() => {
      const step = Math.min((performance.now() - start) / PERIOD_MS, 1 / FEWEST_FRAMES);
      schedule();
      if (stage.isHeld || !stage.isShown || document.hidden) return;
      phase += 2 * Math.PI * step;
      stage.draw();
    }, FRAME_MS);
  }

  function choose() {
    const { rows, errors } = pairs[chooser.selectedIndex];
    const body = view.querySelector("tbody");
    body.replaceChildren();
    rows.forEach((row, rank) => {
      const line = body.insertRow();
      for (const text of [scene.labels[row], errors[rank]]) line.insertCell().textContent = text;
    });
    phase = 0;
    stage.draw();
  }

  play.addEventListener("click", () => {
    play.textContent = timer ? "Play" : "Pause";
    if (!timer) return schedule();
    clearTimeout(timer);
    timer = null;
    choose();
  });
  chooser.addEventListener("change", choose);
  showPair = (id) => {
    if (![...chooser.options].some((option) => option.value === id)) return false;
    chooser.value = id;
    choose();
    view.scrollIntoView({ block: "center" });
    return true;
  };
  document.querySelector(".gallery").open = false;
  choose();
}

function startView(view) {
  const stage = new Stage(view);
  const data = dataIn(view.querySelector("script"));
  const { kind } = view.dataset;
  if (kind === "pairs") startPairs(view, stage, data);
  else stage.figure = () => (kind === "points" ? pointsFigure : regionsFigure)(data);
  view.classList.add("turning");
  let done = Promise.resolve();
  const follow = (entries) => {
    done = done.then(() => {
      stage.isShown = entries.at(-1).isIntersecting;
      return stage.isShown ? stage.draw() : stage.release();
    });
  };
  new IntersectionObserver(follow).observe(view);
}

// Without WebGL the still pictures stay.
if (scene && document.createElement("canvas").getContext("webgl")) {
  document.querySelectorAll(".view").forEach(startView);
}
