"""The parts of the Quizzes page. `opened` gathers what is known of one quiz, and each other module draws one part."""
