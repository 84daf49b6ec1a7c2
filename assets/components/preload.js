// Loads the table and chart libraries one at a time, whenever the browser has nothing else to do.

const PAUSE = 400; // milliseconds; Safari has no requestIdleCallback

const idle = () =>
  new Promise((resolve) => setTimeout(() => (window.requestIdleCallback ?? setTimeout)(resolve), PAUSE));

export default function ({ data }) {
  window.trellisPreloaded ??= (async () => {
    for (const address of data) {
      await idle();
      await import(new URL(address, location));
    }
  })();
}
