// What each key does. docs/quizzes.md gives the rules as a teacher meets them.

const PAUSE = 600; // milliseconds without a key, after which the teacher has seen that a mark was stopped

class Typist {
  row = 0;
  column = 0;
  anchor = null; // the far corner of a selection
  down = false; // whether marks run down a question, and not across a student
  draft = null; // { text, amends, free }: a mark that may have more digits to come
  stopped = null; // { text, fault, time }: what cannot go in this cell
  #finished = null; // { row, column, text, changed }: the mark that has just moved the cursor on by itself

  constructor(sheet) {
    this.sheet = sheet;
  }

  get maximum() {
    return this.sheet.maximum(this.row, this.column);
  }

  get atEnd() {
    return this.#finished?.row === this.row && this.#finished.column === this.column;
  }

  get selection() {
    const [row, column] = this.anchor ?? [this.row, this.column];
    const span = (one, other) => Array.from({ length: Math.abs(one - other) + 1 }, (_, n) => Math.min(one, other) + n);
    return span(row, this.row).map((own) => span(column, this.column).map((across) => [own, across]));
  }

  type(character, time) {
    // Marks typed blind after a stopped one would each land a cell early.
    if (this.stopped && time - this.stopped.time < PAUSE) return void (this.stopped.time = time);
    this.stopped = this.anchor = null;
    if (/\d/.test(character)) this.#digit(character, time);
    else if (".,".includes(character)) this.#point();
    else if ("hH".includes(character)) this.#half(time);
    else if (character === "-") this.#leaveBlank();
    else if ("aA".includes(character)) this.#absent();
    else if (/\s/.test(character)) this.confirm(1);
    else if (this.#finished?.text !== ABSENT) this.#stop(character, "is not a mark", time); // "abs" is fine
  }

  // Enter, Tab or Space. Straight after a mark that moved on by itself, it only confirms that mark.
  confirm(step, down = this.down) {
    if (this.stopped) return;
    const confirms = step > 0 && this.#finished;
    this.commit();
    if (!confirms) this.#step(step, down);
  }

  moveTo(row, column, selecting = false) {
    this.commit();
    this.stopped = null;
    this.anchor = selecting ? (this.anchor ?? [this.row, this.column]) : null;
    this.row = Math.max(0, Math.min(row, this.sheet.height - 1));
    this.column = Math.max(0, Math.min(column, this.sheet.width - 1));
  }

  commit() {
    const { text, amends } = this.draft ?? {};
    this.draft = this.#finished = null;
    if (text !== undefined) this.sheet.write([[this.row, this.column, text ? Number(text) : null]], { amends });
  }

  cancel() {
    this.draft = this.stopped = this.anchor = this.#finished = null;
  }

  // Nothing moves on until Enter, for a mark such as 0.55.
  edit() {
    const value = this.sheet.values[this.row][this.column];
    this.cancel();
    this.draft = { text: isMark(value) ? String(value) : "", free: true };
  }

  backspace() {
    if (this.draft?.text) return void (this.draft.text = this.draft.text.slice(0, -1));
    if (this.draft || this.stopped) return this.cancel();
    if (this.#finished?.text === ABSENT) return this.undo();
    if (this.#finished) this.moveTo(this.#finished.row, this.#finished.column);
    else if (!this.anchor && this.sheet.values[this.row][this.column] === null) this.#step(-1);
    this.clear();
  }

  clear() {
    const cells = this.selection.flat();
    this.cancel();
    this.sheet.write(cells.map(([row, column]) => [row, column, null]));
  }

  undo() {
    if (this.draft || this.stopped) return this.cancel();
    const [row, column] = this.sheet.undo() ?? [this.row, this.column];
    this.moveTo(row, column);
  }

  // One value fills a selection. Throws a RangeError.
  paste(text) {
    const block = this.selection;
    const [top, left] = block[0][0];
    const single = !/[\t\r\n]/.test(text.trim());
    const changes = single
      ? block.flat().map(([row, column]) => checked(this.sheet, row, column, text))
      : readBlock(text, this.sheet, top, left);
    this.cancel();
    this.sheet.write(changes);
  }

  copied() {
    const text = ([row, column]) => this.sheet.values[row][column] ?? "";
    return this.selection.map((cells) => cells.map(text).join("\t")).join("\n");
  }

  #digit(digit, time) {
    // The last cell has nowhere to move on to, and one digit too many must not replace its mark.
    if (this.atEnd) return;
    const draft = { ...this.draft, text: (this.draft?.text ?? "") + digit };
    this.#finished = null;
    if (Number(draft.text) > this.maximum) return this.#stop(draft.text, `is above the maximum of ${figure(this.maximum)}`, time);
    this.draft = draft;
    const [whole, decimals] = draft.text.split(".");
    const noMoreFits = decimals === undefined ? whole === "0" || whole * 10 > this.maximum : decimals === "5" || decimals.length > 1;
    if (noMoreFits && !draft.free) this.#finish();
  }

  // After a whole mark that has moved on, it goes back to that mark, so that 2 . 5 is two and a half.
  #point() {
    const last = this.#finished;
    if (last && /^\d+$/.test(last.text)) {
      this.moveTo(last.row, last.column);
      this.draft = { text: last.text, amends: last.changed };
    }
    this.#finished = null;
    const text = this.draft?.text || "0";
    if (!text.includes(".")) this.draft = { ...this.draft, text: `${text}.` };
  }

  #half(time) {
    this.#finished = null;
    this.#point();
    this.#digit("5", time);
  }

  #stop(text, fault, time) {
    this.cancel();
    this.stopped = { text, fault, time };
  }

  #leaveBlank() {
    this.commit();
    this.draft = { text: "" };
    this.#finish();
  }

  #finish() {
    const { row, column } = this;
    const { text } = this.draft;
    const changed = this.sheet.values[row][column] !== Number(text);
    this.commit();
    this.#step(1);
    this.#finished = { row, column, text, changed };
  }

  #absent() {
    this.cancel();
    this.sheet.write(this.sheet.data.columns.map((_, column) => [this.row, column, ABSENT]));
    if (!this.down) this.column = this.sheet.width - 1;
    const { row, column } = this;
    this.#step(1);
    this.#finished = { row, column, text: ABSENT };
  }

  // To the next cell or the one before, round the end of a line. Going down, it passes over those who were absent.
  #step(step, down = this.down) {
    const { height, width } = this.sheet;
    let place = down ? this.column * height + this.row : this.row * width + this.column;
    const cell = () => (down ? [place % height, Math.floor(place / height)] : [Math.floor(place / width), place % width]);
    do {
      place += step;
      if (place < 0 || place >= height * width) return;
    } while (down && this.sheet.rowTotal(cell()[0]).absent);
    this.anchor = null;
    [this.row, this.column] = cell();
  }
}
