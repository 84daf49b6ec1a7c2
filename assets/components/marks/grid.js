// The mark grid: joins the keyboard, the sheet and the table. It draws kt_core/views/mark_grid.py's data.

const QUIET = 900; // milliseconds after the last key, at which the rest of the page is brought up to date
const CURSOR = "trellis-cursor";
const DIRECTION = "trellis-direction";
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], PageUp: [-10, 0], PageDown: [10, 0] };
const HINT = "Click a cell and type. Digits move on, and a is absent.";
const END = "That was the last cell.";
const SAFE = "Your marks are kept in this browser, and will be saved as soon as they can be.";

class Grid {
  #problem = "";
  #leaving = false; // after Escape, Tab leaves the grid
  #behind = false; // whether the page has yet to hear of something that was saved
  #timer;

  constructor(outbox, data) {
    this.outbox = outbox;
    this.identity = data.identity;
    this.sheet = new Sheet(outbox);
    this.typist = new Typist(this.sheet);
    this.typist.down = localStorage.getItem(DIRECTION) === "down";
    this.listening = new AbortController();
    this.#build();
    this.#listen();
  }

  show(parent, data, rerun) {
    const first = !this.sheet.data;
    this.rerun = rerun;
    if (!first) this.#keepCursorOn(data);
    this.sheet.load(data);
    this.#behind &&= this.sheet.isAhead;
    const table = new Table(this.sheet);
    if (this.table) this.table.element.replaceWith(table.element);
    else this.scroller.prepend(table.element);
    this.table = table;
    this.box.classList.toggle("read-only", !data.rowKeys.length);
    const cursor = JSON.parse(sessionStorage.getItem(CURSOR) ?? "{}");
    const place = [this.sheet.rowOf.get(cursor.rowKey), this.sheet.columnOf.get(cursor.columnKey)];
    const resumes = !place.includes(undefined);
    if (first && resumes) this.typist.moveTo(...place);
    if (first) parent.append(this.box);
    this.#draw();
    if (first && (resumes ? cursor.focused : data.takesFocus) && data.rowKeys.length) this.#focus();
  }

  close() {
    this.typist.commit();
    this.listening.abort();
    clearTimeout(this.#timer);
    this.box.remove();
  }

  #build() {
    this.box = Object.assign(document.createElement("div"), { className: "marks" });
    const bar = add(this.box, "div", { className: "bar" });
    this.status = add(bar, "span", { className: "status", role: "status" });
    this.saving = add(bar, "span", { className: "saving" });
    this.direction = add(bar, "button", { type: "button", title: "Which way the cursor moves after each mark" });
    this.scroller = add(this.box, "div", { className: "scroller", tabIndex: -1 });
    this.input = add(this.scroller, "input", { inputMode: "decimal", autocomplete: "off", spellcheck: false });
    this.notice = add(this.box, "div", { className: "notice", role: "alert", hidden: true });
    this.noticeText = add(this.notice, "span");
    this.dismiss = add(this.notice, "button", { type: "button", textContent: "OK" });
  }

  #listen() {
    const on = (target, name, listener) => target.addEventListener(name, listener, { signal: this.listening.signal });
    const acting = (act) => (event) => {
      if (act(event) === false) return;
      event.preventDefault();
      event.stopPropagation();
      this.#draw(true);
      this.#updatePageSoon();
    };
    on(this.input, "keydown", acting((event) => this.#press(event)));
    on(this.input, "beforeinput", acting((event) => this.#insert(event)));
    on(this.input, "paste", acting(({ clipboardData }) => this.#paste(clipboardData.getData("text/plain"))));
    on(this.input, "copy", acting(({ clipboardData }) => clipboardData.setData("text/plain", this.typist.copied())));
    on(this.input, "focus", () => this.#draw(true));
    on(this.input, "blur", () => (this.typist.commit(), this.#draw()));
    on(this.scroller, "mousedown", acting((event) => this.#click(event, event.shiftKey)));
    on(this.scroller, "mouseover", acting((event) => event.buttons === 1 && this.#focused && this.#click(event, true)));
    on(this.direction, "click", acting(() => this.#turn()));
    on(this.dismiss, "click", acting(() => this.#dismiss()));
    document.addEventListener("click", (event) => this.#holdUntilSaved(event), { capture: true, signal: this.listening.signal });
    for (const leaving of ["pagehide", "popstate"]) on(window, leaving, () => this.typist.commit());
    on(this.outbox, "saved", ({ detail }) => this.#hear(detail));
    on(this.outbox, "change", () => this.box.isConnected && this.#draw());
  }

  get #focused() {
    return document.activeElement === this.input;
  }

  #focus() {
    this.input.focus({ preventScroll: true });
  }

  // Returns false for a key that is not the grid's.
  #press({ key, shiftKey, ctrlKey, metaKey }) {
    const { typist, sheet } = this;
    const far = ctrlKey || metaKey;
    const atEdge = shiftKey ? !typist.row && !typist.column : typist.row === sheet.height - 1 && typist.column === sheet.width - 1;
    const leaves = key === "Tab" && (this.#leaving || atEdge);
    if (leaves || key === "Shift") return false;
    this.#leaving = key === "Escape";
    this.#problem = "";
    if (key in MOVES) {
      const [down, across] = MOVES[key].map((step) => step * (far ? sheet.height + sheet.width : 1));
      typist.moveTo(typist.row + down, typist.column + across, shiftKey);
    } else if (key === "Home") typist.moveTo(far ? 0 : typist.row, 0, shiftKey);
    else if (key === "End") typist.moveTo(far ? sheet.height : typist.row, sheet.width, shiftKey);
    else if (key === "Enter") typist.confirm(shiftKey ? -1 : 1);
    else if (key === "Tab") typist.confirm(shiftKey ? -1 : 1, false);
    else if (key === "Backspace") typist.backspace();
    else if (key === "Delete") typist.clear();
    else if (key === "Escape") typist.cancel();
    else if (key === "F2") typist.edit();
    else if (far && key.toLowerCase() === "z" && !shiftKey) typist.undo();
    else return false;
  }

  // Characters come by this way, so that every layout and on-screen keyboard gives the digit that it shows.
  #insert({ inputType, data, timeStamp }) {
    if (inputType === "deleteContentBackward") this.typist.backspace();
    for (const character of data?.replace("½", ".5").normalize("NFKC") ?? "") this.typist.type(character, timeStamp);
  }

  #paste(text) {
    try {
      if (text.trim()) this.typist.paste(text);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#problem = `Nothing was pasted. ${error.message}`;
    }
  }

  #click({ target, detail }, selecting) {
    const place = this.table.placeOf(target);
    if (!place || !this.sheet.data.rowKeys.length) return false;
    this.#problem = "";
    this.#leaving = false;
    this.typist.moveTo(...place, selecting);
    if (detail === 2) this.typist.edit();
    this.#focus();
  }

  #turn() {
    this.typist.down = !this.typist.down;
    localStorage.setItem(DIRECTION, this.typist.down ? "down" : "across");
    this.#focus();
  }

  #dismiss() {
    this.outbox.refused = [];
    this.#focus();
  }

  // A download or another page must have every mark that was typed before the click.
  #holdUntilSaved(event) {
    const { outbox } = this;
    const control = event.target.closest?.("button, a");
    if (!control || this.box.contains(control) || !outbox.waiting.length || outbox.trouble) return;
    event.preventDefault();
    event.stopPropagation();
    outbox.addEventListener("change", () => control.click(), { once: true });
  }

  #hear({ saved, version }) {
    this.sheet.noteSaved(saved, version);
    this.sheet.refresh();
    this.#behind = true;
    this.#updatePageSoon();
  }

  #updatePageSoon() {
    clearTimeout(this.#timer);
    if (!this.#behind) return;
    this.#timer = setTimeout(() => {
      const wasBehind = this.#behind;
      this.#behind = false;
      if (this.box.isConnected && wasBehind) this.rerun();
      this.#draw();
    }, QUIET);
  }

  // A student or question may have been added elsewhere. The cursor stays with its student and its question.
  #keepCursorOn({ rowKeys, columnKeys }) {
    const { typist, sheet } = this;
    if (String([rowKeys, columnKeys]) === String([sheet.data.rowKeys, sheet.data.columnKeys])) return;
    typist.commit();
    typist.cancel();
    sheet.forgetUndo();
    const row = rowKeys.indexOf(sheet.data.rowKeys[typist.row]);
    const column = columnKeys.indexOf(sheet.data.columnKeys[typist.column]);
    if (row < 0 || column < 0) this.input.blur();
    typist.row = Math.max(row, 0);
    typist.column = Math.max(column, 0);
  }

  #draw(scroll = false) {
    const { typist, outbox, input } = this;
    this.table.paint();
    const cell = this.table.point(typist);
    const entry = typist.stopped ?? typist.draft;
    input.value = entry?.text ?? "";
    input.className = typist.stopped ? "stopped" : entry ? "drafting" : "";
    if (scroll) cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = cell;
    input.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    input.ariaLabel = this.#aboutCell();

    const stop = typist.stopped && `${typist.stopped.text} ${typist.stopped.fault}. Type this mark again.`;
    setText(this.status, stop || this.#problem || (typist.atEnd ? END : this.#focused ? this.#aboutCell() : HINT));
    this.status.classList.toggle("wrong", Boolean(stop || this.#problem));
    setText(this.saving, outbox.trouble ? "Not saved yet" : outbox.waiting.length ? "Saving…" : "Saved");
    setText(this.direction, typist.down ? "Down ↓" : "Across →");
    this.box.dataset.state = outbox.waiting.length ? "saving" : this.#behind ? "saved" : "settled";
    this.#drawNotice();
    const { rowKeys, columnKeys } = this.sheet.data;
    const cursor = { rowKey: rowKeys[typist.row], columnKey: columnKeys[typist.column], focused: this.#focused };
    sessionStorage.setItem(CURSOR, JSON.stringify(cursor));
  }

  #aboutCell() {
    const { row, column, maximum } = this.typist;
    const { rows, columns, choices, inFiles } = this.sheet.data;
    const place = `${row},${column}`;
    const facts = [
      rows[row].name,
      columns[column].title,
      `out of ${figure(maximum)}`,
      place in choices && `answered ${choices[place]}`,
      place in inFiles && `the file says ${inFiles[place]}`,
      !columns[column].counts && "left out",
    ];
    return facts.filter(Boolean).join(" · ");
  }

  #drawNotice() {
    const { refused, trouble, waiting } = this.outbox;
    const { rows, columns } = this.sheet.data;
    const lines = refused.slice(0, 5).map((stroke) => {
      const [row, column, value] = this.sheet.placed(stroke)[0] ?? [];
      const what = row === undefined ? "A mark" : `${rows[row].name}, ${columns[column].heading}: ${value ?? "blank"}`;
      const more = stroke.cells.length > 1 ? `, with ${stroke.cells.length - 1} more,` : "";
      return `${what}${more} was not saved. ${stroke.reason}`;
    });
    if (refused.length > lines.length) lines.push(`And ${refused.length - lines.length} more.`);
    if (trouble && waiting.length) lines.unshift(`${trouble} ${SAFE}`);
    setText(this.noticeText, lines.join("\n"));
    this.notice.hidden = !lines.length;
    this.dismiss.hidden = !refused.length;
  }
}

// Streamlit calls this again at each rerun. The outbox outlives the page, and goes on sending.
export default function ({ data, parentElement, setTriggerValue }) {
  const outbox = (window.trellisOutbox ??= new Outbox(data.address));
  if (window.trellisGrid?.identity !== data.identity || window.trellisGrid.box.parentElement !== parentElement) {
    window.trellisGrid?.close();
    window.trellisGrid = new Grid(outbox, data);
  }
  window.trellisGrid.show(parentElement, data, () => setTriggerValue("saved", Date.now()));
}
