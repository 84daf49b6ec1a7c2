// Draws kt_core/views/sheet.py's grid, coloured by role, and reports the role chosen for a run of rows or columns.

const HINT = "To change a role, pick a row or a column. Drag, or hold Shift, for several.";
const STEPS = { ArrowLeft: ["columns", -1], ArrowRight: ["columns", 1], ArrowUp: ["rows", -1], ArrowDown: ["rows", 1] };

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addHandle(row, data, axis, place) {
  const { name, role, doubt } = data[axis][place];
  const cell = add(row, "th");
  cell.dataset.role = role;
  const label = `${axis === "rows" ? "Row" : "Column"} ${name}: ${data.words[role]}${doubt ? ", not sure" : ""}`;
  const button = add(cell, "button", { axis, place, tabIndex: -1, title: doubt, ariaLabel: label });
  button.classList.toggle("unsure", Boolean(doubt));
  add(button, "small", { textContent: name });
  add(button, "span", { textContent: data.words[role] + (doubt ? " ?" : "") });
  return button;
}

// A student's line takes its colours from the lines that cross it. Any other keeps its own all the way.
function roleOfCell(data, row, column) {
  const [along, across] = data.turned ? [column, row] : [row, column];
  return along.role === "student" || across.role === "ignored" ? across.role : along.role;
}

function drawTable(box, data) {
  const table = document.createElement("table");
  const head = table.createTHead().insertRow();
  add(head, "th");
  box.handles = { columns: data.columns.map((_, place) => addHandle(head, data, "columns", place)), rows: [] };
  const body = table.createTBody();
  data.rows.forEach((line, place) => {
    const row = body.insertRow();
    row.classList.toggle("after-a-gap", place > 0 && line.number > data.rows[place - 1].number + 1);
    box.handles.rows.push(addHandle(row, data, "rows", place));
    data.cells[place].forEach((textContent, column) => {
      add(row, "td", { textContent, title: textContent }).dataset.role = roleOfCell(data, line, data.columns[column]);
    });
  });
  box.handles.columns[0]?.setAttribute("tabindex", 0);
  return table;
}

function pickedLines({ picked, data }) {
  if (!picked) return [];
  const [first, last] = [picked.from, picked.to].sort((a, b) => a - b);
  return data[picked.axis].slice(first, last + 1);
}

function drawBar(box) {
  const { bar, data, picked } = box;
  const lines = pickedLines(box);
  for (const [axis, handles] of Object.entries(box.handles)) {
    handles.forEach((handle, place) => (handle.ariaPressed = lines.includes(data[axis][place])));
  }
  bar.replaceChildren();
  if (!lines.length) return add(bar, "span", { textContent: HINT, className: "hint" });
  const word = picked.axis === "rows" ? "Row" : "Column";
  const which = lines.length > 1 ? `${word}s ${lines[0].name} to ${lines.at(-1).name}` : `${word} ${lines[0].name}`;
  add(bar, "b", { textContent: `${which}:` });
  for (const role of data.offered[picked.axis]) {
    const button = add(bar, "button", { textContent: data.words[role], onclick: () => choose(box, role) });
    button.dataset.role = role;
    button.ariaPressed = lines.every((line) => line.role === role);
  }
}

function choose(box, role) {
  const { axis, to } = box.picked;
  box.report({ axis, role, numbers: pickedLines(box).map((line) => line.number) });
  box.handles[axis][to].focus();
}

function pick(box, axis, place, extend) {
  const from = extend && box.picked?.axis === axis ? box.picked.from : place;
  box.picked = { axis, from, to: place };
  drawBar(box);
}

// The handle of a cell is that of the line that crosses the students.
function handleAt(box, target) {
  const cell = target.closest("td");
  if (!cell) return target.closest("th")?.querySelector("button");
  return box.data.turned ? box.handles.rows[cell.parentElement.sectionRowIndex] : box.handles.columns[cell.cellIndex - 1];
}

function onKey(box, event) {
  const { axis, place } = event.target;
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    if (box.picked?.axis !== axis || box.picked.to !== place) pick(box, axis, place, false);
    box.bar.querySelector("button").focus();
  } else if (STEPS[event.key]) {
    event.preventDefault();
    const [towards, step] = STEPS[event.key];
    const next = box.handles[towards][towards === axis ? place + step : 0];
    if (event.shiftKey && !box.picked) pick(box, axis, place, false);
    next?.focus();
    if (next) pick(box, towards, next.place, event.shiftKey);
  }
}

function showFirstDoubt(frame) {
  const cell = (frame.querySelector('[data-role="question"] .unsure') ?? frame.querySelector(".unsure"))?.parentElement;
  if (cell?.closest("thead")) frame.scrollLeft = cell.offsetLeft - frame.clientWidth / 2;
  else if (cell) frame.scrollTop = cell.parentElement.offsetTop - frame.clientHeight / 2;
}

function create(parent) {
  const box = add(parent, "div", { className: "sheet" });
  box.bar = add(box, "div", { className: "roles", role: "toolbar", ariaLabel: "Roles" });
  const frame = (box.frame = add(box, "div", { className: "frame" }));
  frame.onpointerdown = (event) => {
    const handle = handleAt(box, event.target);
    if (handle) pick(box, handle.axis, handle.place, event.shiftKey);
  };
  frame.onpointerover = (event) => {
    const handle = event.buttons === 1 && handleAt(box, event.target);
    if (handle && handle.axis === box.picked?.axis) pick(box, handle.axis, handle.place, true);
  };
  frame.onkeydown = (event) => onKey(box, event);
  return box;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".sheet") ?? create(parentElement);
  box.report = (choice) => setTriggerValue("clicked", choice);
  const drawn = JSON.stringify(data);
  if (box.drawn === drawn) return;
  const focused = box.frame.contains(document.activeElement) && document.activeElement;
  const { scrollLeft, scrollTop } = box.frame;
  const first = !box.data;
  if (box.data?.turned !== data.turned || !data[box.picked?.axis]?.[box.picked.to]) box.picked = null;
  Object.assign(box, { data, drawn });
  box.frame.replaceChildren(drawTable(box, data));
  box.frame.scrollTo(scrollLeft, scrollTop);
  if (first) showFirstDoubt(box.frame);
  drawBar(box);
  if (focused) box.handles[focused.axis]?.[focused.place]?.focus({ preventScroll: true });
}
