// Completion. What was typed comes first, so Enter never picks a name that merely resembles it.

const MOST_OFFERED = 50;
const SEPARATOR = "; ";

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
}

// The options in which each typed word begins a word. Those that start with the whole of it come first.
function completions(typed, options) {
  const wanted = folded(typed);
  const wordsOf = (text) => text.split(/[^\p{L}\p{N}]+/u);
  const found = options.filter((option) => {
    const words = wordsOf(folded(option));
    return wordsOf(wanted).every((start) => words.some((word) => word.startsWith(start)));
  });
  const leads = (option) => folded(option).startsWith(wanted);
  return [...found.filter(leads), ...found.filter((option) => !leads(option))];
}

class Menu {
  entries = []; // {text, label, note}
  at = -1;

  constructor(parent, input) {
    this.input = input;
    this.element = add(parent, "ul", { className: "menu", role: "listbox", hidden: true });
    this.element.id = `menu-${Math.random().toString(36).slice(2)}`;
    input.setAttribute("aria-controls", this.element.id);
  }

  offer(column, hints) {
    if (!column.options) return this.close();
    const whole = this.input.value;
    const cut = column.several ? whole.lastIndexOf(";") + 1 : 0;
    const before = cut ? whole.slice(0, cut - 1) + SEPARATOR : "";
    const typed = whole.slice(cut).trim();
    const known = new Set(column.options);
    const entry = (label, note) => ({ text: before + label, label, note: note ?? (known.has(label) ? "" : "new") });
    const found = [...new Set([[...hints, ...column.options], column.extras].flatMap((some) => completions(typed, some)))];
    const same = found.find((option) => option.toLowerCase() === typed.toLowerCase());
    const others = found.filter((option) => option !== same).slice(0, MOST_OFFERED);
    this.entries = [...(typed ? [entry(same ?? typed)] : []), ...others.map((option) => entry(option))];
    this.at = typed ? 0 : -1;
    this.completion = typed && !same && others.length ? 1 : this.at;
    this.#draw();
  }

  move(step) {
    this.at = this.completion = Math.max(0, Math.min(this.entries.length - 1, this.at + step));
    this.#draw();
  }

  // The text that Enter gives, or with `completing` the one that Tab does.
  chosen(completing) {
    return this.entries[completing ? this.completion : this.at]?.text ?? this.input.value.trim();
  }

  close() {
    this.entries = [];
    this.#draw();
  }

  place() {
    const { left, top, bottom, width } = this.input.getBoundingClientRect();
    const height = this.element.offsetHeight;
    const below = bottom + height < innerHeight || top < height;
    this.element.style.cssText = `left: ${left}px; width: ${width}px; top: ${below ? bottom + 2 : top - height - 2}px`;
  }

  #draw() {
    this.element.replaceChildren();
    this.element.hidden = !this.entries.length;
    this.input.ariaExpanded = String(!this.element.hidden);
    this.input.removeAttribute("aria-activedescendant");
    this.entries.forEach(({ text, label, note }, place) => {
      const item = add(this.element, "li", { role: "option", id: `${this.element.id}-${place}`, chosenText: text });
      add(item, "span", { textContent: label });
      if (note) add(item, "small", { textContent: note });
      if (place === this.at || place === this.completion) add(item, "kbd", { textContent: place === this.at ? "Enter" : "Tab" });
      if (place !== this.at) return;
      item.ariaSelected = "true";
      this.input.setAttribute("aria-activedescendant", item.id);
    });
    this.place();
    this.element.children[this.at]?.scrollIntoView({ block: "nearest" });
  }
}
