// What every printed page shares. All text arrives as JSON strings, which Typst never reads as markup.

#let data = json(bytes(sys.inputs.data))
#let palette = json(bytes(sys.inputs.palette))
#let ink = rgb(palette.ink)
#let accent = rgb(palette.accent).darken(25%)
#let soft = ink.lighten(32%)
#let faint = ink.lighten(86%)
#let wash = rgb(palette.accent).lighten(92%)

#let paper(title, footer, body) = {
  set document(title: title)
  set text(
    font: ("Noto Sans", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans"),
    size: 10pt,
    fill: ink,
  )
  set par(leading: 0.55em, spacing: 0.55em)
  set page(
    paper: "a4",
    margin: (x: 18mm, top: 18mm, bottom: 20mm),
    background: place(top, rect(width: 100%, height: 5mm, fill: accent)),
    footer: text(7.5pt, soft, grid(columns: (1fr, auto), gutter: 8mm, footer, [Made with Trellis])),
  )
  // A very long word may break anywhere, or it would run off the page.
  show regex("[\\p{Latin}\\p{Cyrillic}\\p{Greek}0-9_]{25,}"): word => word.text.clusters().join(sym.zws)
  body
}

#let eyebrow(words) = text(8pt, accent, weight: "bold", tracking: 0.08em, upper(words))

#let masthead(kind, title, subtitle) = {
  let corner = (data.heading, data.date).filter(part => part != "").map(box).join([ · ])
  grid(columns: (auto, 1fr), gutter: 10mm, eyebrow(kind), align(right, text(8.5pt, soft, corner)))
  v(4mm)
  block(text(if title.clusters().len() > 36 { 15pt } else { 24pt }, weight: "bold", title))
  v(2mm)
  block(text(soft, subtitle))
}
