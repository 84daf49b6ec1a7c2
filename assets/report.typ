// A page for each student in `data.reports`. kt_core/views/report_text.py chooses the words.

#import "print.typ": *

#let levels = palette.levels.keys().slice(0, 3)
#let colour(level) = rgb(palette.levels.at(level))

// Drawn, not typed, so that the levels differ in black and white whatever fonts there are.
#let mark(level) = box(width: 7pt, height: 7pt, baseline: 0.3pt, (
  polygon(fill: ink, (0pt, 0.5pt), (7pt, 0.5pt), (3.5pt, 7pt)),
  polygon(fill: ink, (3.5pt, 0pt), (7pt, 3.5pt), (3.5pt, 7pt), (0pt, 3.5pt)),
  circle(radius: 3.3pt, fill: ink),
).at(levels.position(name => name == level)))

#let section(title) = block(above: 8mm, below: 3.5mm, text(12pt, weight: "bold", title))

#let panel(title, items, otherwise) = {
  block(below: 4mm, text(12pt, accent, weight: "bold", title))
  if items == () { text(soft, otherwise) } else { stack(spacing: 4.2mm, ..items) }
}

#let strength(item) = [*#item.title* \ #text(9.2pt, soft, item.text)]

#let step((index, item)) = grid(
  columns: (7mm, 1fr),
  move(dy: -2pt, circle(radius: 2.3mm, fill: accent, inset: 0pt, align(
    center + horizon,
    text(8pt, white, weight: "bold", str(index + 1)),
  ))),
  {
    [#item.verb *#item.title* \ ]
    set text(9.2pt, soft)
    item.text
    if item.questions != () [\ Try again: #item.questions.map(name => text(ink, name)).join([ · ])]
  },
)

#let bar(topic) = box(width: 100%, height: 3.8mm, fill: faint.lighten(45%), radius: 1.2mm, {
  let fill = colour(topic.level)
  let look = if topic.thin { (fill: fill.lighten(65%), stroke: (paint: soft, thickness: 0.6pt, dash: "dashed")) } else {
    (fill: fill, stroke: 0.5pt + fill.darken(18%))
  }
  place(rect(width: calc.max(topic.mastery, 0.03) * 100%, height: 100%, radius: 1.2mm, ..look))
  for edge in (data.developing, data.secure) {
    place(dx: edge * 100%, dy: -1.2mm, line(angle: 90deg, length: 6.5mm, stroke: 0.4pt + ink.lighten(55%)))
  }
})

#let zones = {
  let widths = (data.developing, data.secure - data.developing, 1 - data.secure)
  let names = levels.zip(widths).map(((level, width)) => if width >= 0.15 { text(7pt, soft, level) })
  grid(columns: widths.map(width => width * 100%), align: center, ..names)
}

#let topics(report) = grid(
  columns: (if report.topics.any(topic => topic.name.clusters().len() > 36) { 1.6fr } else { 62mm }, 1fr, 27mm, auto),
  column-gutter: 3.5mm,
  row-gutter: 2.7mm,
  align: (left + horizon, left + horizon, left + horizon, right + horizon),
  [], zones, [], [],
  ..report.topics.map(topic => (
    text(9.5pt, topic.name),
    bar(topic),
    text(8.5pt, if topic.thin { text(soft)[Not sure yet] } else [#mark(topic.level) #h(1pt) #topic.level]),
    {
      set par(leading: 0.35em)
      text(8pt, soft, topic.marks)
      if topic.because != "" [\ #text(7pt, soft, style: "italic", topic.because)]
    },
  )).flatten()
)

#let quiz-row(quiz) = grid(
  columns: (1fr, 12mm, auto, 9mm),
  column-gutter: 2mm,
  align: (left + horizon, left + horizon, right + horizon, right + horizon),
  {
    text(8.5pt, quiz.name)
    if quiz.remark != "" [\ #text(7pt, soft, quiz.remark)]
  },
  box(width: 100%, height: 2.2mm, fill: faint, radius: 1mm, place(
    rect(width: quiz.share * 100%, height: 100%, radius: 1mm, fill: accent.lighten(35%)),
  )),
  box(width: if quiz.marks.len() > 8 { auto } else { 13mm }, align(right, text(8.5pt, quiz.marks))),
  text(8.5pt, weight: "bold", quiz.percent),
)

// Oldest first, down the left column and then the right.
#let quizzes(sat) = grid(
  columns: (1fr, 1fr),
  column-gutter: 8mm,
  ..sat.chunks(calc.ceil(sat.len() / 2)).map(half => stack(spacing: 2.4mm, ..half.map(quiz-row))),
)

#let sheet(report) = {
  masthead("Learning report", report.student, report.basis)
  v(5mm)
  block(radius: 2.5mm, clip: true, grid(
    columns: (2fr, 3fr),
    inset: 5mm,
    fill: (x, _) => if x == 0 { wash } else { faint.lighten(65%) },
    panel("Going well", report.strengths.map(strength), [No topic stands out yet. The next steps are a good start.]),
    panel("Next steps", report.steps.enumerate().map(step), [No gap shows so far. Ask for a new challenge.]),
  ))
  section[Topic by topic]
  topics(report)
  if report.left_off != "" { block(above: 3.5mm, text(8pt, soft, report.left_off)) }
  if report.quizzes != () {
    section[Marks]
    quizzes(report.quizzes)
  }
  if report.notes != () {
    section[From the teacher]
    stack(spacing: 3.5mm, ..report.notes.map(lines => par(lines.join(linebreak()))))
  }
}

// A report that is too tall is laid out wider and then shrunk, so it is always one page.
#let one-page(body, ruled) = layout(room => {
  let shrink = 1.0
  let height(shrink) = measure(body, width: room.width / shrink).height
  while shrink * height(shrink) > room.height { shrink *= 0.96 }
  let spare = room.height - shrink * height(shrink)
  place(scale(shrink * 100%, origin: top + left, place(block(width: room.width / shrink, height: height(shrink), body))))
  if ruled and spare > 34mm {
    place(dy: room.height - spare + 8mm, {
      section[Notes]
      for _ in range(calc.min(4, int((spare - 16mm) / 8mm))) { block(above: 8mm, line(length: 100%, stroke: 0.5pt + faint)) }
    })
  }
})

#show: paper.with("Learning report")[
  Each bar estimates the chance of getting a typical question on the topic right today, so it can differ from the marks
  beside it. A dashed bar needs more answers.
]

#data.reports.map(report => one-page(sheet(report), report.notes == ())).join(pagebreak())
