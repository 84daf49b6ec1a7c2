// The recheck, and then its answers.

#import "print.typ": *
#import "question.typ": *

#show: paper.with("Recheck", [])

#let quiz(space) = {
  masthead("Quiz", data.title, [#v(4mm) Name #box(width: 80mm, line(length: 100%, stroke: 0.5pt + soft))])
  v(6mm)
  for asked in data.questions { question(asked.label, asked, space, asked.marks) }
}

#spaced(quiz, data.questions.len(), 26mm, shrinks: false)

#pagebreak()
#masthead("For the teacher", "Answers", data.title)
#v(5mm)
#answers(data.questions, place => data.questions.at(place - 1).label)
