// Ties the page together: the address says what is open, and everything else is drawn from it.

/** Below this, labels cannot be read, so a large graph scrolls unless the reader zooms out. */
const READABLE_ZOOM = 0.75;
const ZOOM_STEP = 1.25;
const ROOM_STEP = 3;

const canvas = byId("canvas");

/** @type {{svg: SVGElement, width: number, height: number}} */
let drawing;
let zoom = 1;

/** @param {number} scale */
function setZoom(scale) {
  const centreX = (canvas.scrollLeft + canvas.clientWidth / 2) / zoom;
  const centreY = (canvas.scrollTop + canvas.clientHeight / 2) / zoom;
  zoom = Math.min(Math.max(scale, 0.05), 3);
  drawing.svg.setAttribute("width", String(Math.floor(drawing.width * zoom)));
  drawing.svg.setAttribute("height", String(Math.floor(drawing.height * zoom)));
  canvas.scrollTo(centreX * zoom - canvas.clientWidth / 2, centreY * zoom - canvas.clientHeight / 2);
}

const fittingZoom = () => Math.min(canvas.offsetWidth / drawing.width, canvas.offsetHeight / drawing.height, 1.25);

/**
 * @param {Focus} focus
 * @param {number} room
 * @returns {[View, Child[]]}
 */
function viewAndPanel({ model, column }, room) {
  if (model === undefined) return [overview(room), overviewPanel()];
  if (column === undefined) return [surroundings(model, room), modelPanel(model, column, [])];
  const port = { model, column };
  const [upstream, downstream] = [follow(port, "from"), follow(port, "to")];
  const paths = [pathSection("Upstream", upstream, "from"), pathSection("Downstream", downstream, "to")];
  return [columnView(port, upstream, downstream, room), modelPanel(model, column, paths)];
}

/** @param {View} view */
function showLegend(view) {
  const words = new Set([...view.models.keys()].map((model) => models[model].outcome).sort((a, b) => a - b).map((outcome) => page.looks[outcome].word));
  const dashes = view.links.some((link) => link.step) && element("span", "place", "A dashed line decides rows: a filter, a join or a grouping.");
  byId("legend").replaceChildren(...present([...[...words].map(tag), dashes]));
}

/** @param {number} room */
function show(room) {
  const focus = focusAt(location.hash);
  const [view, panel] = viewAndPanel(focus, room);
  byId("panel").replaceChildren(...present(panel));
  byId("panel").scrollTop = 0;
  byId("caption").textContent = view.caption;
  byId("more").hidden = !view.partial;
  byId("more").onclick = () => show(room * ROOM_STEP);
  showLegend(view);
  markOpenRows();
  drawing = drawGraph(view, focus);
  canvas.replaceChildren(drawing.svg);
  setZoom(Math.max(fittingZoom(), READABLE_ZOOM));
  const centre = canvas.querySelector(".open") ?? canvas.querySelector(".model");
  if (centre) {
    const [box, frame] = [centre.getBoundingClientRect(), canvas.getBoundingClientRect()];
    canvas.scrollBy((box.left + box.right - frame.left - frame.right) / 2, (box.top + box.bottom - frame.top - frame.bottom) / 2);
  }
}

function panAndZoom() {
  const slip = 5;
  let dragged = 0;
  canvas.onpointerdown = () => (dragged = 0);
  canvas.onpointermove = (event) => {
    if (event.buttons !== 1 || event.pointerType !== "mouse") return;
    dragged += Math.hypot(event.movementX, event.movementY);
    canvas.scrollBy(-event.movementX, -event.movementY);
  };
  // A drag that starts on a model moves the drawing, and does not open the model.
  canvas.ondragstart = (event) => event.preventDefault();
  canvas.onclick = (event) => {
    if (dragged > slip) event.preventDefault();
    dragged = 0;
  };
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    setZoom(zoom * Math.exp(-event.deltaY / 300));
  });
}

function start() {
  document.title = `sqlimpact: ${page.title}`;
  const verdict = page.verdict && element("span", `verdict ${page.verdict.tone}`, page.verdict.sentence);
  byId("header").append(...present([anchor({}, "brand", "sqlimpact"), element("h1", "", page.title), verdict, element("span", "place", page.subtitle)]));

  search.oninput = showList;
  search.onkeydown = (event) => {
    if (event.key === "Enter") byId("models").querySelector("a")?.click();
  };
  byId("zoom-in").onclick = () => setZoom(zoom * ZOOM_STEP);
  byId("zoom-out").onclick = () => setZoom(zoom / ZOOM_STEP);
  byId("zoom-fit").onclick = () => setZoom(fittingZoom());
  panAndZoom();
  window.onhashchange = () => show(1);

  if (page.start && !location.hash) history.replaceState(null, "", address({ model: page.start[0], column: page.start[1] }));
  showList();
  show(1);
}

start();
