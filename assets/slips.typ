// Slips to cut apart, one for each of `data.slips`. kt_core/views/slips.py chooses the words.

#import "print.typ": *

#let PER_LINE = 20
#let fill-of(kind) = if kind == "checking" { white } else { rgb(data.colours.at(kind)).lighten(45%) }

#let question(own) = box(width: 100%, radius: 1mm, fill: fill-of(own.kind), inset: (y: 1.1mm), stroke: if own.kind == "checking" {
  (paint: soft, thickness: 0.5pt, dash: "dashed")
}, align(center, stack(
  spacing: 1.1mm,
  text(6.5pt, soft, own.heading),
  text(if own.marks.len() > 5 { 6.5pt } else { 8.5pt }, weight: "bold", own.marks),
)))

#let concept(own) = grid(
  columns: (1fr, 8mm, 14mm),
  column-gutter: 1.5mm,
  align: (left + horizon, left + horizon, left + horizon),
  text(7.5pt, own.name) + if own.untaught { text(6.5pt, soft)[ (not taught yet)] },
  box(width: 100%, height: 1.8mm, fill: faint, radius: 1mm, place(
    rect(width: own.share * 100%, height: 100%, radius: 1mm, fill: accent.lighten(35%)),
  )),
  text(7.5pt, own.marks),
)

#let advice(title, points, otherwise) = {
  block(below: 2mm, text(9pt, accent, weight: "bold", title))
  set text(8.5pt)
  if points == () { text(soft, otherwise) }
  stack(spacing: 2mm, ..points.map(point => [#if point.title != "" [*#point.title* ]#point.text]))
}

#let slip(own) = block(breakable: false, width: 100%, inset: (y: 5mm), spacing: 0pt, stroke: (
  bottom: (paint: soft, thickness: 0.5pt, dash: "dashed"),
), {
  grid(
    columns: (1fr, auto),
    gutter: 2.2mm,
    align: (left + bottom, right + bottom),
    text(13pt, weight: "bold", own.student),
    text(11pt)[*#own.marks* · #own.percent#if own.grade != "" [ · Grade *#own.grade*]],
    text(8pt, soft, (own.title, own.heading, own.date).filter(part => part != "").join([ · ])),
    text(8pt, soft, own.remark),
  )
  v(2mm)
  let lines = calc.ceil(own.questions.len() / PER_LINE)
  grid(columns: (1fr,) * calc.max(12, calc.ceil(own.questions.len() / lines)), gutter: 0.9mm, ..own.questions.map(question))
  if own.questions.any(question => question.kind == "checking") {
    block(text(7pt, soft)[The marking of a dashed question is being checked.])
  }
  if own.concepts != () {
    v(2mm)
    grid(columns: (1fr,) * 3, column-gutter: 6mm, row-gutter: 1.6mm, ..own.concepts.map(concept))
  }
  v(2.5mm)
  grid(
    columns: (2fr, 3fr),
    gutter: 6mm,
    advice("Went well", own.well, [Start with the practice beside this.]),
    advice("To practise", own.practise, [Nothing from this quiz. Ask for a new challenge.]),
  )
})

#show: paper.with("Feedback slips", [])
#set page(margin: (x: 14mm, y: 8mm), background: none, footer: none)

#data.slips.map(slip).join()
