// The starter, a sheet for each student, and the answers. A part's questions are positions in `data.questions`.

#import "print.typ": *
#import "question.typ": *

#let pointers(title, lines) = if lines.len() > 0 {
  block(above: 4mm, width: 100%, fill: wash, inset: 3.5mm, radius: 1.5mm, {
    block(below: 2.5mm, eyebrow(title))
    list(spacing: 2.2mm, ..lines)
  })
}

#let work(part, first, space, size: 11pt) = {
  for (place, code) in part.questions.enumerate(start: first) {
    question(place, data.questions.at(code), space, [A#(code + 1)], size: size)
  }
  pointers("Try these again", part.redo)
  pointers("More practice", part.links)
  if part.questions.len() + part.redo.len() + part.links.len() == 0 {
    block(above: 3mm, text(soft)[Your teacher will give you questions on this.])
  }
}

#show: paper.with("Practice sheets", [])

#let starter(space) = {
  masthead("Starter", data.starter.concept, "For everyone, to begin the lesson.")
  v(8mm)
  work(data.starter, 1, space, size: 16pt)
  for slip in data.starter.slips {
    block(above: 8mm, width: 100%, breakable: false, fill: wash, inset: 5mm, radius: 1.5mm, {
      block(below: 4mm, eyebrow("Spot the mistake"))
      block(below: 4mm, text(14pt, slip.text))
      text(14pt)[Someone answered #strong(slip.choice). What went wrong?]
    })
  }
}

#let practice(sheet, space) = {
  let kind = ("Practice", sheet.group).filter(word => word != "").join(" · ")
  masthead(kind, sheet.student, "Start at the top, and show your working.")
  let first = 1
  for part in sheet.parts {
    block(above: 7mm, below: 4mm, sticky: true, text(13pt, weight: "bold", part.concept))
    work(part, first, space)
    first += part.questions.len()
  }
}

#if data.starter != none { spaced(starter, data.starter.questions.len(), 26mm) }

#for sheet in data.sheets {
  pagebreak(weak: true)
  spaced(practice.with(sheet), sheet.parts.map(part => part.questions.len()).sum(default: 0), 26mm)
}

#pagebreak(weak: true)
#masthead("For the teacher", "Answers", "Each question has its code in the right margin of the sheets.")
#v(5mm)
#answers(data.questions, place => [A#place])
#pointers("No questions on file", data.lacking)
#if data.lacking.len() > 0 {
  block(above: 3mm, text(soft)[To put questions on these sheets, type or upload some under Practice on the Plan page.])
}
