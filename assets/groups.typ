// The reteach groups in `data.groups`, each with boxes to tick.

#import "print.typ": *

#let names(students, across) = grid(
  columns: (1fr,) * across,
  gutter: 3mm,
  ..students.map(name => grid(
    columns: (5.5mm, 1fr),
    move(dy: -0.3mm, square(size: 3.2mm, radius: 0.6mm, stroke: 0.6pt + soft)), text(10.5pt, name),
  ))
)

#let card(group, across) = grid.cell(breakable: group.students.len() > 15, stroke: 0.6pt + faint, inset: 4mm, {
  block(below: 3mm, eyebrow(group.title))
  if group.concept != "" { block(below: 3mm, text(11.5pt, weight: "bold", group.concept)) }
  block(below: 4.5mm, text(8.8pt, soft, group.reason))
  names(group.students, across)
})

#show: paper.with("Reteach groups", context [For the teacher · page #counter(page).display()])

#masthead("Groups", "Who to reteach, and what", "Each group shares a gap that is worth closing first.")
#v(6mm)
#let across = if data.groups.len() > 5 { 3 } else { 2 }
#grid(columns: (1fr,) * across, gutter: 3.5mm, ..data.groups.filter(group => group.concept != "").map(group => card(group, 1)))
#v(2mm)
#grid(columns: 1fr, ..data.groups.filter(group => group.concept == "").map(group => card(group, 3)))
