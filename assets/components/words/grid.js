// A grid of words that is filled from the keyboard. It draws kt_core/dashboard/widgets/word_grid.py's data.

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], PageUp: [-10, 0], PageDown: [10, 0] };

class WordGrid {
  cells = new Cells();
  row = 0;
  anchor = 0; // the other end of the selected rows
  column = 0;
  editing = false;
  #focused = false; // outlasts the blur that comes when Streamlit moves the grid
  #entered = false; // until then no row is selected
  #problem = "";

  constructor() {
    this.box = Object.assign(document.createElement("div"), { className: "words" });
    const bar = add(this.box, "div", { className: "bar" });
    this.accept = add(bar, "button", { type: "button", className: "accept" });
    this.status = add(bar, "span", { className: "status", role: "status" });
    this.actions = add(bar, "span", { className: "actions" });
    this.scroller = add(this.box, "div", { className: "scroller", tabIndex: -1 });
    this.table = add(this.scroller, "table");
    this.input = add(this.scroller, "input", { role: "combobox", autocomplete: "off", spellcheck: false });
    this.menu = new Menu(this.box, this.input);
    this.#listen();
  }

  show(parent, data, send) {
    const [at, anchor] = [this.row, this.anchor].map((row) => this.cells.rows?.[row]?.id);
    this.data = data;
    this.cells.load(structuredClone(data), send);
    const rowOf = (id) => data.rows.findIndex((row) => row.id === id);
    if (rowOf(at) < 0) this.#stopEditing();
    const open = this.#suggested(data.rows.keys())[0]?.[0] ?? 0;
    this.row = rowOf(at) >= 0 ? rowOf(at) : at === undefined ? open : Math.min(this.row, data.rows.length - 1);
    this.anchor = rowOf(anchor) >= 0 ? rowOf(anchor) : this.row;
    if (!data.columns[this.column]?.editable) this.column = Math.max(0, this.#editable[0] ?? 0);
    const moved = this.box.parentElement !== parent;
    if (moved) parent.querySelector(".words")?.remove(); // another class's; the style sheet beside it stays
    if (moved) parent.append(this.box);
    this.#build();
    this.#paint(moved && this.#focused);
    if (moved && this.#focused && document.activeElement === document.body) this.input.focus({ preventScroll: true });
  }

  get #editable() {
    return [...this.data.columns.keys()].filter((column) => this.data.columns[column].editable);
  }

  get #selected() {
    const first = Math.min(this.row, this.anchor);
    return Array.from({ length: Math.abs(this.row - this.anchor) + 1 }, (_, offset) => first + offset);
  }

  #listen() {
    const on = (target, name, act) =>
      target.addEventListener(name, (event) => {
        if (act(event) === false) return;
        event.preventDefault();
        event.stopPropagation();
        this.#paint(true);
      });
    on(this.input, "keydown", (event) => !event.isComposing && (this.editing ? this.#pressEditing(event) : this.#press(event)));
    on(this.input, "input", () => this.#edit(this.input.value));
    on(this.input, "paste", ({ clipboardData }) => this.#paste(clipboardData.getData("text/plain")));
    on(this.input, "copy", ({ clipboardData }) => !this.editing && clipboardData.setData("text/plain", this.#copied()));
    on(this.input, "focus", () => (this.#focused = this.#entered = true));
    this.input.addEventListener("blur", () => setTimeout(() => this.#leave()));
    on(this.table, "mousedown", (event) => this.#click(event));
    on(this.table, "mouseover", ({ buttons, target }) => buttons === 1 && !this.editing && this.#drag(target));
    on(this.menu.element, "mousedown", ({ target }) => target.closest("li") && this.#commit(target.closest("li").chosenText, 1));
    on(this.accept, "click", () => this.#acceptAll());
    on(this.actions, "click", ({ target }) => this.#act(target.closest("button")));
    this.scroller.addEventListener("scroll", () => this.menu.place());
    new ResizeObserver(() => this.data && this.#paint()).observe(this.scroller);
  }

  // Returns false for a key that is not the grid's. Tab leaves it.
  #press({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    const command = ctrlKey || metaKey;
    const text = this.cells.text(this.row, this.column);
    const last = this.cells.rows.length - 1;
    this.#problem = "";
    if (altKey && key === "ArrowDown") this.#edit("");
    else if (key in MOVES) this.#move(MOVES[key][0] * (command ? last : 1), MOVES[key][1], shiftKey);
    else if (key === "Home" || key === "End") this.#move(key === "Home" ? -last : last, 0, shiftKey);
    else if (key === "Enter") this.#enter(shiftKey);
    else if (key === "F2") this.#edit(text);
    else if (key === "Delete" || key === "Backspace") this.#fill("");
    else if (key === " " && this.data.columns[this.column].tick) this.#fill(text ? "" : "yes");
    else if (command && key.toLowerCase() === "d") this.#fillDown();
    else if (command && key.toLowerCase() === "a") [this.anchor, this.row] = [last, 0];
    else if (command && key.toLowerCase() === "z" && !shiftKey) this.cells.undo();
    else return false;
  }

  #pressEditing({ key, shiftKey }) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && this.menu.entries.length) this.menu.move(step);
    else if (step) this.#commit(this.menu.chosen(), step);
    else if (key === "Enter" || key === "Tab") this.#commit(this.menu.chosen(key === "Tab"), shiftKey ? -1 : 1);
    else if (key === "Escape") this.#stopEditing();
    else return false;
  }

  #move(down, across = 0, selecting = false) {
    const columns = this.#editable;
    this.column = columns[columns.indexOf(this.column) + across] ?? this.column;
    this.row = Math.max(0, Math.min(this.cells.rows.length - 1, this.row + down));
    if (!selecting) this.anchor = this.row;
  }

  #moveOn(step) {
    this.row = this.#selected.at(step > 0 ? -1 : 0);
    this.#move(step);
  }

  #enter(back) {
    if (!back) this.cells.write(this.#suggested(this.#selected));
    this.#moveOn(back ? -1 : 1);
  }

  #edit(text) {
    const column = this.data.columns[this.column];
    if (column.tick) return this.#stopEditing();
    this.editing = true;
    if (this.input.value !== text) this.input.value = text;
    this.#paint(true);
    this.menu.offer(column, this.cells.rows[this.row].hints[column.name] ?? []);
  }

  #stopEditing() {
    this.editing = false;
    this.input.value = "";
    this.menu.close();
  }

  #commit(text, step) {
    this.#stopEditing();
    if (text) this.#fill(text);
    this.#moveOn(step);
  }

  // What was being typed is kept, as in a spreadsheet, unless it is only the window that was left.
  #leave() {
    if (!this.box.isConnected || document.activeElement === this.input) return;
    this.#focused = false;
    this.#keepDraft();
    this.#paint();
  }

  #keepDraft() {
    if (this.editing && this.input.value.trim()) this.#fill(this.menu.chosen());
    this.#stopEditing();
  }

  #fill(text) {
    this.cells.write(this.#selected.map((row) => [row, this.column, text]));
  }

  #fillDown() {
    const source = this.row === this.anchor ? this.row - 1 : this.#selected[0];
    if (source < 0) return;
    this.#fill(this.cells.text(source, this.column));
    this.#moveOn(1);
  }

  #paste(text) {
    const block = readBlock(text);
    const single = block.length === 1 && block[0].length === 1;
    if (single && this.editing) return false;
    this.#stopEditing();
    if (single) return this.#fill(block[0][0]);
    const [first] = this.#selected;
    const columns = this.#editable.filter((column) => column >= this.column);
    const room = this.cells.rows.length - first;
    if (block.length > room) this.#problem = `Nothing was pasted: there are ${block.length} rows, and room for ${room}.`;
    else if (block.some((row) => row.length > columns.length)) this.#problem = "Nothing was pasted: there are too many columns.";
    else this.cells.write(block.flatMap((row, down) => row.map((own, across) => [first + down, columns[across], own])));
  }

  #copied() {
    return this.#selected.map((row) => this.cells.text(row, this.column)).join("\n");
  }

  #suggested(rows) {
    const changes = [...rows].flatMap((row) => this.#editable.map((column) => [row, column, this.cells.hints(row, column)[0]]));
    return changes.filter(([, , text]) => text);
  }

  #acceptAll() {
    this.#keepDraft();
    this.cells.write(this.#suggested(this.cells.rows.keys()));
  }

  #act(button) {
    if (!button) return;
    this.#keepDraft();
    this.cells.act(button.textContent, this.#selected);
  }

  #click({ target, shiftKey, detail }) {
    const cell = target.closest("td");
    if (!cell || !this.#editable.length) return false;
    this.#keepDraft();
    this.#problem = "";
    const own = this.data.columns[cell.cellIndex];
    if (own.editable) this.column = cell.cellIndex;
    this.#move(cell.parentElement.place - this.row, 0, shiftKey);
    this.input.focus({ preventScroll: true });
    const text = this.cells.text(this.row, this.column);
    if (shiftKey || !own.editable) return;
    if (own.tick) this.#fill(text ? "" : "yes");
    else if (target.closest(".take")) this.#enter();
    else if (target.closest(".open")) this.#edit("");
    else if (detail === 2) this.#edit(text);
  }

  #drag(target) {
    const row = target.closest("td")?.parentElement.place;
    if (row === undefined || !this.#focused) return false;
    this.row = row;
  }

  #build() {
    const { columns, actions, height } = this.data;
    this.scroller.style.maxHeight = height;
    this.table.style.setProperty("--columns", columns.length);
    this.table.replaceChildren();
    const headings = this.table.createTHead().insertRow();
    for (const { heading, width } of columns) add(headings, "th", { textContent: heading, scope: "col" }).style.width = `${width}%`;
    const body = this.table.createTBody();
    let group = "";
    this.lines = this.cells.rows.map((row, place) => {
      if (row.group !== group) add(add(body, "tr", { className: "group" }), "th", { textContent: row.group, colSpan: columns.length });
      group = row.group;
      const line = add(body, "tr", { place, className: row.faint ? "faint" : "" });
      for (const { editable, tick } of columns) add(line, "td", { className: tick ? "tick" : editable ? "editable" : "" });
      return line;
    });
    if (this.actions.textContent === actions.join("")) return;
    this.actions.replaceChildren();
    for (const action of actions) add(this.actions, "button", { type: "button", textContent: action });
  }

  #paintCell(cell, row, column) {
    const { tick, options, editable } = this.data.columns[column];
    const text = this.cells.text(row, column);
    const [hint] = editable ? this.cells.hints(row, column) : [];
    const look = JSON.stringify([text, hint]);
    if (cell.look === look) return;
    cell.look = look;
    cell.replaceChildren();
    if (tick) return add(cell, "span", { className: text ? "on" : "off", role: "img", ariaLabel: text ? "yes" : "no" });
    const words = add(cell, "span", { textContent: hint ?? text, title: hint ?? text, className: hint ? "hint" : "" });
    if (hint && this.cells.rows[row].unsure) words.classList.add("unsure");
    if (hint) add(cell, "i", { className: "take", textContent: "+", title: "Accept" });
    if (options && editable) add(cell, "i", { className: "open", textContent: "▾", title: "Choose" });
  }

  #paint(scroll = false) {
    const { input, cells, data } = this;
    const selected = new Set(this.#entered ? this.#selected : []);
    this.lines.forEach((line, row) => {
      line.classList.toggle("selected", selected.has(row));
      [...line.cells].forEach((cell, column) => this.#paintCell(cell, row, column));
    });
    const count = this.#suggested(cells.rows.keys()).length;
    this.suggests ||= count > 0;
    this.accept.hidden = !this.suggests;
    this.accept.disabled = !count;
    this.accept.textContent = count ? `Accept ${count} suggestion${count > 1 ? "s" : ""}` : "No suggestions";
    for (const button of this.actions.children) button.disabled = !this.#entered;
    this.status.textContent = this.#problem || data.help;
    this.status.classList.toggle("wrong", Boolean(this.#problem));
    this.box.dataset.state = cells.waiting.length ? "saving" : "saved";
    this.box.classList.toggle("focused", this.#focused);
    const cell = this.lines[this.row]?.cells[this.column];
    input.hidden = !cell || !this.#editable.length;
    if (input.hidden) return;
    if (scroll) cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = cell;
    input.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    if (this.editing) this.menu.place();
    input.className = this.editing ? "editing" : "";
    const [hint] = cells.hints(this.row, this.column);
    const holds = cells.text(this.row, this.column) || (hint ? `suggested: ${hint}` : "empty");
    input.ariaLabel = `${data.columns[this.column].heading} for ${cells.text(this.row, 0)}: ${holds}`;
  }
}

// A grid outlives the element that Streamlit gives, which a rerun may replace.
export default function ({ data, parentElement, setStateValue }) {
  const grids = (window.trellisWordGrids ??= new Map());
  if (!grids.has(data.key)) grids.set(data.key, new WordGrid());
  grids.get(data.key).show(parentElement, data, (typed) => setStateValue("typed", { ...typed, grid: data.key }));
}
