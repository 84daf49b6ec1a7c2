// Carries what is typed to kt_core/dashboard/server/marks.py. A stroke stays in localStorage until the server has
// answered for it, so it outlives a reload, a closed tab or a killed server. It holds keys and marks, and no names.

const STORED_AS = "trellis-marks/";
const RETRY_AFTER = 1000; // milliseconds
const MOST_STROKES = 200; // in one request
const KEEPALIVE_BYTES = 60000; // a browser finishes no larger request once the page has gone

class Outbox extends EventTarget {
  waiting = [];
  refused = []; // until the teacher has read them
  trouble = "";
  #sending = false;
  #made = 0;
  #tab = Math.random().toString(36).slice(2);

  constructor(address) {
    super();
    this.address = address;
    const left = Object.keys(localStorage).filter((key) => key.startsWith(STORED_AS));
    this.waiting = left.sort().map((key) => JSON.parse(localStorage.getItem(key)));
    this.#send();
  }

  add(classId, cells, amends) {
    const id = `${Date.now()}-${String(this.#made++).padStart(6, "0")}-${this.#tab}`;
    const stroke = { id, classId, cells, amends };
    this.waiting.push(stroke);
    this.#send();
    localStorage.setItem(STORED_AS + id, JSON.stringify(stroke));
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    let failures = 0;
    while (this.waiting.length) {
      const classes = [...new Set(this.waiting.map((stroke) => stroke.classId))];
      const classId = classes[failures % classes.length]; // one that cannot be stored holds up no other
      const strokes = this.waiting.filter((stroke) => stroke.classId === classId).slice(0, MOST_STROKES);
      const answer = await this.#post(classId, strokes);
      if (answer) this.#settle(strokes, answer);
      else failures += 1;
      this.dispatchEvent(new Event("change"));
      if (!answer) await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
    }
    this.#sending = false;
  }

  async #post(classId, strokes) {
    const body = JSON.stringify({ class: classId, strokes });
    const headers = { "content-type": "application/json" };
    try {
      const response = await fetch(this.address, { method: "POST", headers, body, keepalive: body.length < KEEPALIVE_BYTES });
      this.trouble = response.ok ? "" : await response.text();
      return response.ok ? await response.json() : null;
    } catch {
      this.trouble = "Trellis is not running.";
      return null;
    }
  }

  #settle(strokes, { version, refused }) {
    this.waiting = this.waiting.filter((stroke) => !strokes.includes(stroke));
    for (const stroke of strokes) {
      localStorage.removeItem(STORED_AS + stroke.id);
      if (stroke.id in refused) this.refused.push({ ...stroke, reason: refused[stroke.id] });
    }
    const saved = strokes.filter((stroke) => !(stroke.id in refused));
    this.dispatchEvent(new CustomEvent("saved", { detail: { saved, version } }));
  }
}
