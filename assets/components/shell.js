// What every page needs from the browser.

const TABLE = '[data-testid="stDataFrame"], #portal'; // a cell's editor opens in the portal
const TABLE_DELAY = 400; // milliseconds; Streamlit waits 150 before it sends a table's edit or selection

// A click that overtook a table's edit would save without it.
function holdClicksForTables() {
  let touched = -Infinity;
  const note = (event) => {
    if (event.target.closest?.(TABLE) || document.activeElement?.closest("#portal")) touched = performance.now();
  };
  for (const kind of ["keydown", "paste", "pointerdown", "pointerup"]) window.addEventListener(kind, note, true);
  const hold = (event) => {
    const button = event.target.closest?.('[data-testid="stButton"] button, [data-testid="stFormSubmitButton"] button');
    if (!button || !event.isTrusted || performance.now() - touched > TABLE_DELAY) return;
    event.stopPropagation();
    setTimeout(() => button.click(), TABLE_DELAY);
  };
  window.addEventListener("click", hold, true);
}

// Back can bring a page out of the browser's memory as it was left, with names, after projector mode was turned on.
function neverShowARememberedPage() {
  window.addEventListener("pagehide", (event) => (document.documentElement.hidden = event.persisted));
  window.addEventListener("pageshow", (event) => event.persisted && location.reload());
}

export default function () {
  if (window.trellisShell) return;
  window.trellisShell = true;
  holdClicksForTables();
  neverShowARememberedPage();
}
