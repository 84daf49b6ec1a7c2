// What the grid's cells hold: the server's rows, under the strokes that it has not yet answered for.

class Cells {
  waiting = [];
  #sent = 0;
  #undoing = [];
  #client = Math.random().toString(36).slice(2);

  load(data, send) {
    this.rows = data.rows;
    this.columns = data.columns;
    this.send = send;
    this.waiting = this.waiting.filter(({ number }) => number > (data.done[this.#client] ?? 0));
    const byId = new Map(this.rows.map((row) => [row.id, row]));
    for (const [id, name, text] of this.waiting.flatMap(({ cells }) => cells ?? [])) {
      if (byId.has(id)) byId.get(id).cells[name] = text;
    }
  }

  text(row, column) {
    return this.rows[row]?.cells[this.columns[column].name] ?? "";
  }

  // The suggestions for an empty cell, the best first.
  hints(row, column) {
    return this.text(row, column) ? [] : (this.rows[row].hints[this.columns[column].name] ?? []);
  }

  // `changes` are [row, column, text]. They are one stroke, and so one step of the history.
  write(changes) {
    const real = changes.filter(([row, column, text]) => this.text(row, column) !== text);
    if (!real.length) return;
    const named = (row, column, text) => [this.rows[row].id, this.columns[column].name, text];
    this.#undoing.push(real.map(([row, column]) => named(row, column, this.text(row, column))));
    this.#store(real.map((change) => named(...change)));
  }

  undo() {
    if (this.#undoing.length) this.#store(this.#undoing.pop());
  }

  act(action, rows) {
    this.#post({ action, rows: rows.map((row) => this.rows[row].id) });
  }

  #store(cells) {
    const byId = new Map(this.rows.map((row) => [row.id, row]));
    const present = cells.filter(([id]) => byId.has(id));
    for (const [id, name, text] of present) byId.get(id).cells[name] = text;
    this.#post({ cells: present });
  }

  // Streamlit may drop a value for a newer one, so each holds every stroke that still waits.
  #post(stroke) {
    this.waiting.push({ ...stroke, number: ++this.#sent });
    this.send({ client: this.#client, strokes: [...this.waiting] });
  }
}

// The rows of a block copied from a spreadsheet, which quotes a cell that holds a line break.
function readBlock(text) {
  const rows = [[]];
  const cell = /(?:"((?:[^"]|"")*)"(?=[\t\n]|$)|([^\t\n]*))([\t\n]|$)/g;
  for (const [, quoted, plain, end] of text.replace(/\r\n?/g, "\n").replace(/\n+$/, "").matchAll(cell)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/\s+/g, " ").trim());
    if (!end) break;
    if (end === "\n") rows.push([]);
  }
  return rows;
}
