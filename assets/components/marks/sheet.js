// The marks on screen: those that the page was drawn with, and over them those that it has not heard of yet.

const ABSENT = "absent";
const SLACK = 1e-7; // rounds as kt_core/teaching/wording.py does

const hundredths = (number) => Math.floor(number * 100 + 0.5 + SLACK);
const figure = (points) => String(hundredths(points) / 100).replace(/\B(?=(\d{3})+(?!\d))/g, ",");
const percent = (points, maximum) => (maximum ? `${hundredths(points / maximum)}%` : "");
const isMark = (value) => typeof value === "number";

class Sheet {
  #saved = []; // strokes, each with the version of the ledger that first held it
  #undoable = [];

  constructor(outbox) {
    this.outbox = outbox;
  }

  load(data) {
    this.data = data;
    this.height = data.rows.length;
    this.width = data.columns.length;
    this.rowOf = new Map(data.rowKeys.map((key, row) => [key, row]));
    this.columnOf = new Map(data.columnKeys.map((key, column) => [key, column]));
    this.#saved = this.#saved.filter(({ version }) => version > data.version);
    this.refresh();
  }

  // Whether it holds saved marks that the page was not drawn with.
  get isAhead() {
    return this.#saved.length > 0;
  }

  noteSaved(strokes, version) {
    if (version > this.data.version) this.#saved.push(...strokes.map((stroke) => ({ ...stroke, version })));
  }

  refresh() {
    this.values = this.data.values.map((row) => [...row]);
    for (const stroke of [...this.#saved, ...this.outbox.waiting]) {
      for (const [row, column, value] of this.placed(stroke)) this.values[row][column] = value;
    }
  }

  // [row, column, value] for each of a stroke's cells that is on this sheet.
  placed({ cells }) {
    const all = cells.map(([row, column, , value]) => [this.rowOf.get(row), this.columnOf.get(column), value]);
    return all.filter(([row, column]) => row !== undefined && column !== undefined);
  }

  maximum(row, column) {
    return this.data.maxima[`${row},${column}`] ?? this.data.columns[column].maximum;
  }

  write(changes, { amends = false, undoable = true } = {}) {
    const real = changes.filter(([row, column, value]) => this.values[row][column] !== value);
    if (!real.length) return;
    const { classId, rowKeys, columnKeys } = this.data;
    const cells = real.map(([row, column, value]) => [rowKeys[row], columnKeys[column], this.values[row][column], value]);
    if (undoable && !amends) this.#undoable.push(real.map(([row, column]) => [row, column, this.values[row][column]]));
    for (const [row, column, value] of real) this.values[row][column] = value;
    this.outbox.add(classId, cells, amends);
  }

  // Returns the first cell that it changed.
  undo() {
    const before = this.#undoable.pop() ?? [];
    this.write(before, { undoable: false });
    return before[0];
  }

  forgetUndo() {
    this.#undoable = [];
  }

  rowTotal(row) {
    const counted = this.data.columns.flatMap(({ counts }, column) => (counts ? [[row, column]] : []));
    const sum = this.#sum(counted, this.data.rows[row].outside);
    const blanks = this.data.questions - sum.marks;
    const reached = this.data.boundaries.find(([, least]) => sum.points + SLACK >= least);
    const grade = sum.marks && !blanks && reached ? reached[0] : "";
    return { ...sum, blanks, grade, absent: !sum.marks && this.values[row].includes(ABSENT) };
  }

  columnTotal(column) {
    return this.#sum(this.values.map((_, row) => [row, column]), this.data.columns[column].outside);
  }

  #sum(cells, [points, maximum, marks]) {
    for (const [row, column] of cells) {
      if (!isMark(this.values[row][column])) continue;
      points += this.values[row][column];
      maximum += this.maximum(row, column);
      marks += 1;
    }
    return { points, maximum, marks };
  }
}
