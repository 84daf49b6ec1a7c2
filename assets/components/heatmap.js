// Draws kt_core/views/heatmap.py's page of the class as a table, and reports what is clicked.

const LEVEL_HEADINGS_UP_TO = 13; // concepts; with more, the headings stand upright
const ONE_LINE_NAME = 22; // characters
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addButton(row, tag, text, choice, tip) {
  const button = add(add(row, tag), "button", { choice, tabIndex: -1, ariaLabel: tip.join("\n"), tip });
  add(button, "span", { textContent: text });
  return button;
}

function addCells(row, cells, concepts, student) {
  cells.forEach(([figure, symbol, fill, basis, tip], column) => {
    const concept = concepts[column];
    const button = addButton(row, "td", figure, { student, concept }, [student ?? "Class average", concept, tip]);
    button.prepend(Object.assign(document.createElement("i"), { textContent: symbol }));
    button.dataset.basis = basis;
    button.style.setProperty("--fill", fill);
  });
}

function draw({ concepts, labels, dense, means, rows, sorted }) {
  const table = document.createElement("table");
  table.classList.toggle("upright", concepts.length > LEVEL_HEADINGS_UP_TO);
  table.classList.toggle("dense", dense);
  table.style.setProperty("--concepts", concepts.length);
  const head = table.createTHead();
  const headings = head.insertRow();
  add(headings, "th", { className: "names" });
  add(headings, "th", { className: "mean", textContent: "Average" });
  for (const [column, concept] of concepts.entries()) {
    const button = addButton(headings, "th", labels[column], { sort: concept }, [concept, "Click to sort by it"]);
    if (concept === sorted) button.parentElement.ariaSort = "ascending";
  }
  const summary = Object.assign(head.insertRow(), { className: "class" });
  add(summary, "th", { textContent: "Class average", colSpan: 2 });
  addCells(summary, means, concepts, undefined);
  const body = table.createTBody();
  for (const { student, mean, cells } of rows) {
    const row = body.insertRow();
    addButton(row, "th", student, { student }, [student]).classList.toggle("long", student.length > ONE_LINE_NAME);
    add(row, "td", { className: "mean", textContent: `${mean}%` });
    addCells(row, cells, concepts, student);
  }
  body.querySelector("button").tabIndex = 0;
  return table;
}

function showTip(tip, button) {
  tip.hidden = !button;
  if (!button) return;
  tip.replaceChildren();
  button.tip.forEach((line, place) => add(tip, place ? "div" : "b", { textContent: line }));
  const cell = button.getBoundingClientRect();
  const below = cell.bottom + tip.offsetHeight + 12 < innerHeight;
  tip.style.left = `${Math.min(cell.left, innerWidth - tip.offsetWidth - 16)}px`;
  tip.style.top = `${below ? cell.bottom + 6 : cell.top - tip.offsetHeight - 6}px`;
}

function moveFocus(table, event) {
  const [down, across] = ARROWS[event.key] ?? [];
  if (down === undefined) return;
  event.preventDefault();
  const buttons = (row) => [...(row?.querySelectorAll("button") ?? [])];
  const row = event.target.closest("tr");
  const fromEnd = buttons(row).indexOf(event.target) - buttons(row).length + across;
  if (fromEnd < 0) buttons(table.rows[row.rowIndex + down]).at(fromEnd)?.focus();
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".heatmap") ?? add(parentElement, "div", { className: "heatmap" });
  const table = draw(data);
  box.replaceChildren(table);
  const tip = add(box, "div", { className: "tip", hidden: true });
  table.onclick = ({ target }) => target.closest("button") && setTriggerValue("clicked", target.closest("button").choice);
  table.onmouseover = ({ target }) => showTip(tip, target.closest("button"));
  table.onmouseleave = table.onwheel = () => showTip(tip, null);
  table.onkeydown = (event) => moveFocus(table, event);
  table.addEventListener("focusin", ({ target }) => showTip(tip, target));
  table.addEventListener("focusout", () => showTip(tip, null));
}
