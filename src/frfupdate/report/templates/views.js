// Views of the structure that can be turned. Browsers allow few WebGL contexts, so a view is drawn only
// while it is near the window, and all the pairs of modes share one.

const PERIOD_MS = 1800;
const FRAME_MS = 33;
const FEWEST_FRAMES = 12; // in a period: a slow machine gets a slower motion, not one that jumps
const ZOOM_PER_PIXEL = 0.0015;
const HALF_ANGLE = Math.PI / 8; // of plotly's camera
const NEAREST = 1.1; // diagonals: from nearer, the perspective distorts
const ROOM = 1.1; // around the scene, for its motion and its labels
const CONFIG = { displayModeBar: false, responsive: true, plotGlPixelRatio: Math.max(devicePixelRatio, 1) };

const copy = (value) => JSON.parse(JSON.stringify(value));

/** The camera of the still pictures, at the distance from which the scene fills the stage. */
function homeCamera(stage) {
  const [right, up, eye] = scene.view;
  const aspect = stage.clientWidth / stage.clientHeight;
  let distance = NEAREST;
  for (const places of [scene.vertices, scene.points, triadPlaces()]) {
    places[0].forEach((_, row) => {
      const along = (way) => way.reduce((sum, share, axis) => sum + share * places[axis][row], 0) / scene.steps;
      const across = Math.max(Math.abs(along(right)) / aspect, Math.abs(along(up)) + TRIAD);
      distance = Math.max(distance, along(eye) + (ROOM * across) / Math.tan(HALF_ANGLE));
    });
  }
  return { eye: xyz(eye.map((share) => distance * share)), up: xyz(up), center: xyz([0, 0, 0]) };
}

function firstLayout(stage, annotations) {
  const axis = () => ({ visible: false, showspikes: false, range: [-scene.steps, scene.steps] });
  return {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    showlegend: false,
    font: { family: getComputedStyle(stage).fontFamily },
    scene: {
      xaxis: axis(),
      yaxis: axis(),
      zaxis: axis(),
      aspectmode: "manual",
      aspectratio: xyz([2, 2, 2]), // one unit of the camera is then the scene's diagonal
      camera: homeCamera(stage),
      dragmode: "orbit", // a turntable ignores the mouse for half a second after each frame
      annotations,
    },
  };
}

function draw(stage, { traces, annotations = [] }) {
  // Plotly notes each turn in the first layout that it was given, so that one must stay.
  const layout = stage.layout ?? firstLayout(stage, annotations);
  return Plotly.react(stage, traces, layout, CONFIG);
}

/** Plotly's own wheel does not say where the camera went, and would zoom while the page scrolls past. */
function zoomByWheel(stage, stages) {
  let isChosen = false;
  stage.addEventListener("pointerdown", () => (isChosen = true), true);
  stage.addEventListener("pointerleave", () => (isChosen = false));
  const turnWheel = (event) => {
    event.stopPropagation();
    if (!isChosen) return;
    event.preventDefault();
    const camera = copy(stage.layout.scene.camera);
    const factor = Math.exp(event.deltaY * ZOOM_PER_PIXEL);
    for (const axis of "xyz") camera.eye[axis] += (factor - 1) * (camera.eye[axis] - camera.center[axis]);
    moveCameras(stages, camera);
  };
  stage.addEventListener("wheel", turnWheel, { capture: true, passive: false });
}

function moveCameras(stages, camera) {
  stages.forEach((stage) => Plotly.relayout(stage, { "scene.camera": copy(camera) }));
}

/** Each stage follows the camera of the one that is being turned. */
function linkCameras(stages, held) {
  for (const stage of stages) {
    const follow = (change) => {
      if (stage !== held() || !change["scene.camera"]) return;
      moveCameras(stages.filter((other) => other !== stage), change["scene.camera"]);
    };
    stage.on("plotly_relayouting", follow);
    stage.on("plotly_relayout", follow);
  }
}

function stillView(figure) {
  return (view, [stage], data) => ({ show: () => draw(stage, figure(data)), hide() {} });
}

function pairsView(view, stages, { motions, scale }) {
  const chooser = view.querySelector("select");
  const play = view.querySelector(".play");
  const behind = bodyTraces(0.3);
  let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let isShown = false;
  let held = null; // the stage that is being turned; a frame would take its camera out of the user's hand
  let phase = 0;
  let timer;

  function frame() {
    const pair = motions[chooser.selectedIndex];
    const factor = Math.cos(phase);
    return Promise.all([
      draw(stages[0], { traces: [...behind, ...testTraces(pair, factor)] }),
      draw(stages[1], { traces: modelTraces(pair, factor, scale) }),
    ]);
  }

  function schedule() {
    const start = performance.now();
    clearTimeout(timer);
    if (!isShown || !isPlaying) return;
    timer = setTimeout(() => {
      const step = Math.min((performance.now() - start) / PERIOD_MS, 1 / FEWEST_FRAMES);
      schedule();
      if (held || document.hidden) return;
      phase += 2 * Math.PI * step;
      frame();
    }, FRAME_MS);
  }

  function setPlaying(wanted) {
    isPlaying = wanted;
    play.textContent = isPlaying ? "Pause" : "Play";
    schedule();
  }

  function choose(index) {
    chooser.selectedIndex = index;
    phase = 0;
    if (isShown) frame();
  }

  stages.forEach((stage) => stage.addEventListener("pointerdown", () => (held = stage), true));
  // Plotly says where the camera ended only after the pointer is up.
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(() => (held = null)));
  play.addEventListener("click", () => setPlaying(!isPlaying));
  chooser.addEventListener("change", () => choose(chooser.selectedIndex));
  document.querySelectorAll(".shapes > figure").forEach((still, index) => {
    still.addEventListener("click", () => {
      choose(index);
      view.scrollIntoView({ block: "nearest" });
    });
  });
  return {
    async show() {
      await frame();
      linkCameras(stages, () => held);
      isShown = true;
      setPlaying(isPlaying);
    },
    hide() {
      isShown = false;
      schedule();
    },
  };
}

const VIEWS = { points: stillView(pointsFigure), regions: stillView(regionsFigure), pairs: pairsView };

function release(stage) {
  const canvases = [...stage.querySelectorAll("canvas")];
  Plotly.purge(stage);
  canvases.forEach((canvas) => canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext());
}

function startView(view) {
  const stages = [...view.querySelectorAll(".stage")];
  const { show, hide } = VIEWS[view.dataset.kind](view, stages, dataIn(view.querySelector("script")));
  stages.forEach((stage) => zoomByWheel(stage, stages));
  view.classList.add("turning");
  view.querySelector(".reset").addEventListener("click", () => moveCameras(stages, homeCamera(stages[0])));
  let done = Promise.resolve();
  const follow = (entries) => {
    const isNear = entries.at(-1).isIntersecting;
    done = done.then(() => {
      hide();
      stages.forEach(release);
      return isNear && show();
    });
  };
  new IntersectionObserver(follow, { rootMargin: "200px" }).observe(view);
}

// Without WebGL the still pictures stay.
if (scene && document.createElement("canvas").getContext("webgl")) {
  document.querySelectorAll(".view").forEach(startView);
}
