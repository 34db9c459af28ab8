// Views of the structure that can be turned. Browsers allow few WebGL contexts, so a view is drawn only
// while it is near the window, and all the pairs of modes share one.

const PERIOD_MS = 1800;
const FRAME_MS = 33;
const SETTLING_MS = 400; // after a turn or a zoom, before the animation goes on
const HALF_ANGLE = Math.PI / 8; // of plotly's camera
const ROOM = 1.2; // around the scene, for its motion and its labels

const copy = (value) => JSON.parse(JSON.stringify(value));

/** The camera of the still pictures, at the distance from which the scene fills the stage. */
function homeCamera(stage) {
  const [right, up, eye] = scene.view;
  const aspect = stage.clientWidth / stage.clientHeight;
  let distance = 0;
  for (const places of [scene.vertices, scene.points]) {
    places[0].forEach((_, row) => {
      const along = (way) => way.reduce((sum, share, axis) => sum + share * places[axis][row], 0) / scene.steps;
      const across = Math.max(Math.abs(along(right)) / aspect, Math.abs(along(up)) + TRIAD);
      distance = Math.max(distance, along(eye) + (ROOM * across) / Math.tan(HALF_ANGLE));
    });
  }
  const upright = up[2] > 0 ? [0, 0, 1] : up;
  return { eye: xyz(eye.map((share) => distance * share)), up: xyz(upright), center: xyz([0, 0, 0]) };
}

function draw(stage, { traces, annotations = [] }) {
  const axis = () => ({ visible: false, showspikes: false, range: [-scene.steps, scene.steps] });
  const camera = stage.layout?.scene.camera ?? homeCamera(stage);
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    showlegend: false,
    font: { family: getComputedStyle(stage).fontFamily },
    // One unit of the camera is then the scene's diagonal.
    scene: { xaxis: axis(), yaxis: axis(), zaxis: axis(), aspectmode: "manual", aspectratio: xyz([2, 2, 2]), camera, annotations },
  };
  // A turntable keeps Z upright, which a structure in the plane XY does not have.
  layout.scene.dragmode = scene.view[1][2] > 0 ? "turntable" : "orbit";
  return Plotly.react(stage, traces, layout, { displayModeBar: false, responsive: true });
}

/** Leave the wheel to the page until the stage is clicked, so that scrolling past it does not zoom. */
function guardWheel(stage) {
  let isChosen = false;
  stage.addEventListener("pointerdown", () => (isChosen = true), true);
  stage.addEventListener("pointerleave", () => (isChosen = false));
  stage.addEventListener("wheel", (event) => isChosen || event.stopPropagation(), { capture: true, passive: true });
}

/** Each stage follows the camera of the one that the pointer was last pressed on. */
function linkCameras(stages, leader) {
  for (const stage of stages) {
    const follow = (change) => {
      if (stage !== leader() || !change["scene.camera"]) return;
      for (const other of stages.filter((each) => each !== stage)) {
        Plotly.relayout(other, { "scene.camera": copy(change["scene.camera"]) });
      }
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
  let leader = null;
  let heldUntil = 0; // drawing a frame would take the camera out of the user's hand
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
      const now = performance.now();
      // A slow machine gets a slower motion, not one that jumps.
      const step = Math.min((now - start) / PERIOD_MS, 1 / 12);
      schedule();
      if (now < heldUntil || document.hidden) return;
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

  const holdBriefly = () => (heldUntil = performance.now() + SETTLING_MS);
  for (const stage of stages) {
    stage.addEventListener("pointerdown", () => {
      leader = stage;
      heldUntil = Infinity;
    }, true);
    stage.addEventListener("wheel", holdBriefly, { passive: true });
  }
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => heldUntil === Infinity && holdBriefly());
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
      linkCameras(stages, () => leader);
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
  stages.forEach(guardWheel);
  view.classList.add("turning");
  view.querySelector(".reset").addEventListener("click", () => {
    stages.forEach((stage) => Plotly.relayout(stage, { "scene.camera": homeCamera(stage) }));
  });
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
