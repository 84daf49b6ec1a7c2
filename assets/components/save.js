// Has the browser save the file at an address, once.

export default function ({ data: address }) {
  const saved = (window.trellisSaved ??= new Set());
  if (saved.has(address)) return;
  saved.add(address);
  Object.assign(document.createElement("a"), { href: address, download: "" }).click();
}
