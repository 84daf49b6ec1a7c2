// Draws a Sheet and a Typist's cursor. Every name is set as text, never as HTML.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

class Table {
  #selected = [];

  constructor(sheet) {
    this.sheet = sheet;
    const { columns, rows, colours, boundaries, outOf } = sheet.data;
    const ends = ["Total", "%", ...(boundaries.length ? ["Grade"] : [])];
    this.element = Object.assign(document.createElement("table"), { className: `ends-${ends.length}` });
    for (const [kind, colour] of Object.entries(colours)) this.element.style.setProperty(`--${kind}`, colour);

    const line = (section, name, tag) => {
      const row = section.insertRow();
      add(row, "th", { textContent: name, title: name, className: "name", scope: "row" });
      const cells = columns.map(({ counts }) => add(row, tag, counts ? {} : { className: "left-out" }));
      return { cells, ends: ends.map((_, place) => add(row, tag, { className: `end end-${place}` })) };
    };
    const head = this.element.createTHead();
    const headings = line(head, "", "th");
    const maxima = line(head, "Out of", "td");
    columns.forEach(({ heading, title, concepts, maximum, counts, flag }, column) => {
      const tip = [title, concepts, flag, counts ? "" : "Left out"].filter(Boolean).join("\n");
      Object.assign(headings.cells[column], { textContent: heading, title: tip, scope: "col" });
      headings.cells[column].classList.toggle("flagged", Boolean(flag));
      maxima.cells[column].textContent = figure(maximum);
    });
    ends.forEach((name, place) => (headings.ends[place].textContent = name));
    maxima.ends[0].textContent = figure(outOf);
    this.headings = headings.cells;

    const body = this.element.createTBody();
    this.lines = rows.map(({ name }) => line(body, name, "td"));
    const foot = this.element.createTFoot();
    this.means = line(foot, "Class mean", "td");
    this.shares = line(foot, "Scored", "td");
  }

  // [row, column] of the mark that holds this element, if one does.
  placeOf(element) {
    const cell = element.closest("tbody td:not(.end)");
    return cell && [cell.parentElement.sectionRowIndex, cell.cellIndex - 1];
  }

  paint() {
    const { sheet } = this;
    let [points, maximum, students] = sheet.data.outside;
    this.lines.forEach(({ cells, ends }, row) => {
      cells.forEach((cell, column) => this.#paintCell(cell, row, column));
      const total = sheet.rowTotal(row);
      const marks = total.marks ? `${figure(total.points)} of ${figure(total.maximum)}` : total.absent ? "Absent" : "";
      [marks, percent(total.points, total.maximum), total.grade].forEach((text, place) => ends[place] && setText(ends[place], text));
      ends[0].classList.toggle("unfinished", total.marks > 0 && total.blanks > 0);
      points += total.points;
      maximum += total.maximum;
      students += total.marks > 0;
    });
    this.#paintMean(this.means.ends[0], this.shares.ends[1], { points, maximum, marks: students });
    this.means.cells.forEach((cell, column) => this.#paintMean(cell, this.shares.cells[column], sheet.columnTotal(column)));
  }

  // Returns the cursor's cell.
  point({ row, column, selection }) {
    for (const cell of this.#selected) cell.classList.remove("selected");
    const { cells } = this.lines[row];
    this.#selected = selection.flat().map(([own, across]) => this.lines[own].cells[across]);
    this.#selected.push(cells[0].previousSibling, this.headings[column]);
    for (const cell of this.#selected) cell.classList.add("selected");
    return cells[column];
  }

  #paintCell(cell, row, column) {
    const value = this.sheet.values[row][column];
    if (cell.painted === value) return;
    cell.painted = value;
    cell.textContent = isMark(value) ? figure(value) : value ? "a" : "";
    const full = value >= this.sheet.maximum(row, column);
    cell.dataset.mark = isMark(value) ? (value <= 0 ? "none" : full ? "full" : "part") : (value ?? "blank");
    cell.classList.toggle("corrected", `${row},${column}` in this.sheet.data.inFiles);
  }

  #paintMean(mean, share, { points, maximum, marks }) {
    setText(mean, marks ? figure(points / marks) : "");
    setText(share, percent(points, maximum));
  }
}
