// One question, a page of them, and a table of answers: what the lesson's sheets and the recheck share.

#import "print.typ": *

#let picture(svg) = layout(room => {
  let drawn = image(bytes(svg), format: "svg")
  let size = measure(drawn)
  let shrink = calc.min(1, room.width / size.width, 38mm / size.height)
  image(bytes(svg), format: "svg", width: size.width * shrink)
})

// `space` is left beneath it for the working, and `aside` goes in the right margin.
#let question(place, asked, space, aside, size: 11pt) = block(breakable: false, above: 3mm, below: 0mm, {
  let body = {
    text(size, if asked.text != "" { asked.text } else [Do this question again: #asked.title])
    if asked.picture != "" { block(above: 2mm, picture(asked.picture)) }
    if asked.options.len() > 0 {
      block(above: 3mm, text(size, asked.options.map(option => box[○ #option]).join(h(8mm))))
    }
  }
  grid(columns: (9mm, 1fr, auto), gutter: 2mm, text(size, accent, weight: "bold")[#place], body, text(8pt, soft, aside))
  v(space)
  line(length: 100%, stroke: 0.5pt + faint)
})

// `make(space)` on what is left of this page, with up to `most` after each of its `count` questions.
// What is too tall with the least space is shrunk, or else flows on to further pages.
#let spaced(make, count, most, shrinks: true) = layout(room => {
  let least = 5mm
  let height(shrink) = measure(make(least), width: room.width / shrink).height
  let spare = room.height - height(1.0) - 1mm
  if spare >= 0mm { return make(calc.min(most, least + spare / calc.max(count, 1))) }
  if not shrinks { return make(most / 2) }
  let shrink = 0.95
  while shrink * height(shrink) > room.height { shrink *= 0.95 }
  let whole = block(width: room.width / shrink, height: height(shrink), make(least))
  place(scale(shrink * 100%, origin: top + left, place(whole)))
})

#let answers(questions, label) = table(
  columns: (auto, 3fr, 2fr),
  inset: (x: 2mm, y: 2mm),
  stroke: (x: none, y: 0.5pt + faint),
  ..questions
    .enumerate()
    .map(((place, asked)) => (
      text(accent, weight: "bold", label(place + 1)),
      if asked.text != "" { asked.text } else { asked.title },
      if asked.answers.len() > 0 { strong(asked.answers.join([ or ])) } else { text(soft)[No answer on file] },
    ))
    .flatten(),
)
