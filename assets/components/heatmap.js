// Draws kt_core/views/heatmap.py's page of the class as a table, and reports what is clicked.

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

function addCells(row, cells, columns, student) {
  cells.forEach(([symbol, fill, look, tip, figure], place) => {
    const { name, folded } = columns[place];
    const choice = folded ? { unit: name } : { student, concept: name };
    const button = addButton(row, "td", figure, choice, [student ?? "Class average", name, tip]);
    button.prepend(Object.assign(document.createElement("i"), { textContent: symbol }));
    button.dataset.look = look;
    button.style.setProperty("--fill", fill);
  });
}

function addUnits(head, columns) {
  const row = Object.assign(head.insertRow(), { className: "units" });
  add(row, "th", { colSpan: 2 });
  for (const [unit, members] of Map.groupBy(columns, (column) => column.unit)) {
    const { folded } = members[0];
    const tip = [unit, folded ? "Click to show its concepts" : "Click to fold it into one column"];
    const button = addButton(row, "th", folded ? "+" : `− ${unit}`, { unit }, tip);
    button.ariaExpanded = !folded;
    button.parentElement.colSpan = members.length;
  }
}

function addHeadings(head, columns, sorted) {
  const row = Object.assign(head.insertRow(), { className: "headings" });
  add(row, "th");
  add(row, "th", { className: "mean", textContent: "Average" });
  for (const { name, label, folded } of columns) {
    const choice = folded ? { unit: name } : { sort: name };
    const button = addButton(row, "th", label, choice, [name, `Click to ${folded ? "show its concepts" : "sort by it"}`]);
    button.classList.toggle("folded", folded);
    if (!folded && name === sorted) button.parentElement.ariaSort = "ascending";
  }
}

function draw({ columns, dense, means, rows, sorted }) {
  const table = document.createElement("table");
  table.classList.toggle("dense", dense);
  table.style.setProperty("--columns", columns.length);
  const widths = add(table, "colgroup");
  add(widths, "col", { className: "names" });
  add(widths, "col", { className: "means" });
  const head = table.createTHead();
  if (columns[0].unit) addUnits(head, columns);
  addHeadings(head, columns, sorted);
  const summary = Object.assign(head.insertRow(), { className: "class" });
  add(summary, "th", { textContent: "Class average", colSpan: 2 });
  addCells(summary, means, columns, undefined);
  const body = table.createTBody();
  for (const { student, mean, cells } of rows) {
    const row = body.insertRow();
    addButton(row, "th", student, { student }, [student]).classList.toggle("long", student.length > ONE_LINE_NAME);
    add(row, "td", { className: "mean", textContent: mean });
    addCells(row, cells, columns, student);
  }
  body.querySelector("button").tabIndex = 0;
  return table;
}

// Headings stand upright rather than break in mid-word, and the table scrolls rather than lose its numbers.
function fit(box) {
  const table = box.querySelector("table");
  table.classList.remove("upright");
  const cut = (span) => span.scrollWidth > span.clientWidth || span.scrollHeight > span.clientHeight + 2;
  table.classList.toggle("upright", [...table.querySelectorAll(".headings span")].some(cut));
  box.classList.toggle("scrolls", table.offsetWidth > box.clientWidth + 1);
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
  const next = buttons(table.rows[row.rowIndex + down]);
  const fromEnd = buttons(row).indexOf(event.target) - buttons(row).length + across;
  if (fromEnd < 0) next.at(Math.max(fromEnd, -next.length))?.focus();
}

function create(parent) {
  const box = add(parent, "div", { className: "heatmap" });
  new ResizeObserver(() => requestAnimationFrame(() => fit(box))).observe(box);
  return box;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".heatmap") ?? create(parentElement);
  const focused = box.contains(document.activeElement) && JSON.stringify(document.activeElement.choice);
  const table = draw(data);
  box.replaceChildren(table);
  fit(box);
  if (focused) [...table.querySelectorAll("button")].find(({ choice }) => JSON.stringify(choice) === focused)?.focus();
  const tip = add(box, "div", { className: "tip", hidden: true });
  table.onclick = ({ target }) => target.closest("button") && setTriggerValue("clicked", target.closest("button").choice);
  table.onmouseover = ({ target }) => showTip(tip, target.closest("button"));
  table.onmouseleave = table.onwheel = () => showTip(tip, null);
  table.onkeydown = (event) => moveFocus(table, event);
  table.addEventListener("focusin", ({ target }) => showTip(tip, target));
  table.addEventListener("focusout", () => showTip(tip, null));
}
