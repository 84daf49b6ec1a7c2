// Reports, once, that its place on the page has nearly been scrolled to.

export default function ({ parentElement, setStateValue }) {
  const watch = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && setStateValue("seen", true), {
    root: parentElement.closest('[data-testid="stMain"]'),
    rootMargin: "80px",
  });
  watch.observe(parentElement);
  return () => watch.disconnect();
}
