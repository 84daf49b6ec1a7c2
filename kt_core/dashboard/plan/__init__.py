"""The Plan page: the next lesson, whether earlier ones worked, and the course's practice."""
