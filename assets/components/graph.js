// Draws kt_core/views/network.py's nodes and edges with vis-network, and reports the concept clicked.

const OPTIONS = {
  physics: false,
  nodes: {
    chosen: { label: false, node: (values, _id, _selected, hovering) => hovering && (values.borderColor = "#2F9584") },
    margin: { top: 7, bottom: 7, left: 8, right: 8 },
    font: { size: 16, face: "Source Sans, sans-serif" },
    shapeProperties: { borderRadius: 8 },
  },
  edges: {
    chosen: false,
    arrows: { to: { scaleFactor: 0.55 } },
    arrowStrikethrough: false,
    smooth: { enabled: true, type: "cubicBezier", forceDirection: "vertical", roundness: 0.35 },
  },
  // The wheel is left to scroll the page; the buttons zoom.
  interaction: { hover: true, dragNodes: false, zoomView: false, selectConnectedEdges: false, tooltipDelay: 150 },
};
const LEGIBLE = 0.78; // the drawing grows taller rather than shrink below this

function library(src) {
  return (window.trellisVis ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  ));
}

function create(parent) {
  const box = Object.assign(document.createElement("div"), { className: "graph" });
  const canvas = document.createElement("div");
  const buttons = Object.assign(document.createElement("div"), { className: "zoom" });
  box.append(canvas, buttons);
  parent.append(box);
  box.nodes = new vis.DataSet();
  box.edges = new vis.DataSet();
  const network = (box.network = new vis.Network(canvas, { nodes: box.nodes, edges: box.edges }, OPTIONS));
  const zoom = (factor) => () => network.moveTo({ scale: network.getScale() * factor });
  for (const [textContent, title, onclick] of [
    ["+", "Zoom in", zoom(1.25)],
    ["−", "Zoom out", zoom(0.8)],
    ["⤢", "Show all", () => fit(box)],
  ]) {
    buttons.append(Object.assign(document.createElement("button"), { textContent, title, onclick }));
  }
  network.on("click", ({ nodes }) => box.nodes.get(nodes).forEach(({ concept }) => concept && box.report(concept)));
  network.on("hoverNode", () => (canvas.style.cursor = "pointer"));
  network.on("blurNode", () => (canvas.style.cursor = ""));
  network.on("resize", () => requestAnimationFrame(() => fit(box)));
  return box;
}

// As large as the width allows, up to life size, and no taller than it needs to be.
function fit(box) {
  const span = (axis) => {
    const values = box.nodes.map((node) => node[axis]);
    return [Math.min(...values), Math.max(...values)];
  };
  const [[left, right], [top, bottom]] = [span("x"), span("y")];
  const [width, height] = [right - left + box.room.width, bottom - top + box.room.height];
  const scale = Math.min(1, box.clientWidth / width, Math.max(box.tallest / height, LEGIBLE));
  if (!(scale > 0)) return;
  box.style.height = `${Math.max(160, Math.ceil(height * scale))}px`;
  box.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale });
}

export default function ({ data, parentElement, setTriggerValue }) {
  library(data.library).then(() => {
    const box = parentElement.querySelector(".graph") ?? create(parentElement);
    box.report = (concept) => setTriggerValue("clicked", concept);
    box.tallest = data.height;
    box.room = data.room;
    box.edges.clear();
    box.nodes.clear();
    box.nodes.add(data.nodes);
    box.edges.add(data.edges);
    box.setAttribute("role", "img");
    box.setAttribute("aria-label", data.nodes.flatMap((node) => node.title ?? []).join(". "));
    // The teacher's zoom is kept for as long as the concepts stay where they are.
    const layout = JSON.stringify(data.nodes.map(({ concept, x, y }) => [concept, x, y]));
    if (box.layout !== layout) fit(box);
    box.layout = layout;
  });
}
