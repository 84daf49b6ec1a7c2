"""The usual names of columns, in several languages. Within each list, the surer name comes first."""

import re

from kt_core.classroom.names import remembered, unaccented


@remembered
def key(heading: str) -> str:
    """ "Student ID", "student_id" and "StudentID" have one key."""
    return re.sub(r"[^\w%]|_", "", unaccented(heading))


def is_summary(label: str) -> bool:
    """ "Total", "Average". Quick, since it is asked of every student in a log."""
    return label[-1:] > "9" and len(label) < 20 and key(label) in SUMMARY


def words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+|%", unaccented(heading))


def keys(names: str) -> tuple[str, ...]:
    return tuple(key(name) for name in names.split(","))


FULL_NAME = keys(
    "student name, pupil name, learner name, full name, your name, your full name, name of student, name of pupil,"
    "first and last name, first name / last name, name and surname, last first, surname and name, name, names,"
    "nom et prénom, nom prénom, prénom nom, nom complet, nombre completo, nombre y apellidos, apellidos y nombre,"
    "nome completo, nome e cognome, cognome e nome, vor- und nachname, nom, nombre, nome, naam, namn, navn, nimi,"
    "imię i nazwisko, nazwisko i imię, ad soyad, adı soyadı, apellidos nombre, nome do aluno, jméno, név, фио, الاسم,"
    "氏名, 名前, 姓名, 이름"
)
# These may hold a name or an id.
STUDENT = keys(
    "student, students, pupil, pupils, learner, child, candidate, participant, player, user, respondent, examinee,"
    "schüler, schülerin, schüler/in, élève, étudiant, alumno, alumno/a, estudiante, aluno, studente, alunno, leerling,"
    "elev, uczeń, ученик, студент, 学生"
)
FIRST_NAME = keys(
    "first name, first names, first, forename, forenames, given name, given names, preferred name, vorname, prénom,"
    "primeiro nome, voornaam, förnamn, fornavn, etunimi, imię, křestní jméno, adı, имя, 名, 名字"
)
LAST_NAME = keys(
    "last name, last, surname, family name, nachname, familienname, nom de famille, apellidos, apellido(s), apellido,"
    "cognome, cognoms, sobrenome, apelido, achternaam, efternamn, etternavn, efternavn, sukunimi, nazwisko, příjmení,"
    "soyadı, фамилия, 姓, 姓氏"
)
NAMES = frozenset((*FULL_NAME, *FIRST_NAME, *LAST_NAME, *STUDENT))
STUDENT_ID = keys(
    "student id, pupil id, learner id, user id, anon student id, anon id, student number, student no, id number, sid,"
    "uid, sis id, sis user id, upn, candidate number, candidate no, admission number, matrikelnummer, id-nummer,"
    "número de id, numéro d'identification, matricola, username, login, anmeldename, nom d'utilisateur,"
    "org defined id, stu id, okul no, 学号, 學號, 학번"
)
# These are the student's only in a class list.
PLAIN_ID = keys(
    "id, roll, roll no, roll number, reg no, registration, registration no, registration number, index number, adm no,"
    "admission no, exam number, seat no, id no, student code, idstud, person, person id, case, a:id"
)
EMAIL = keys("email, email address, student email, mail, e-mail-adresse, adresse de courriel, courriel, correo")
SECTION = keys(
    "section, sections, section name, section names, class, class name, teaching group, group, period, form, set,"
    "klasse, classe, clase, grupo, turma, klas"
)

QUESTION = keys(
    "question id, item id, problem id, exercise id, task id, qid, question, item, problem, exercise, task,"
    "question name, item name, problem name, exercise name, question number, question no, item number, q no, qn, q,"
    "question text, question title, questions, items, content id, frage, aufgabe, exercice, pregunta, ejercicio,"
    "pergunta, questão, domanda, vraag, pytanie, zadanie, otázka, soru, вопрос, 题目"
)
CREDIT = keys(
    "correct, credit, is correct, correctness, answered correctly, right, richtig, correcto, corretto, correto"
)
POINTS = keys(
    "points, score, mark, marks, points earned, earned points, points awarded, marks awarded, result, outcome, grade,"
    "success, punkte, ergebnis, note, puntos, puntuación, nota, pontos, punti, punteggio, punten, poäng, балл,"
    "punkty, puan, 得分"
)
CHOICE = keys(
    "choice, chosen, chosen option, option, selected, selected option, selected answer, user answer, student answer,"
    "answer value, given answer, answer given, answer, student response, response"
)
KEY = keys("key, answer key, correct answer, correct option, right answer")
PERCENT = keys("%, score %, % score, percent, percentage, percent correct, % correct, correct %, credit %, mark %")
MAXIMUM = keys(
    "maximum, max, max points, max score, max mark, max marks, maximum points, maximum score, maximum mark,"
    "maximum marks, out of, marks out of, points possible, possible points, possible, possible marks, marks possible,"
    "marks available, available marks, available, points available, full marks, max possible, worth, point value,"
    "max punkte, maximalpunktzahl, maximale punktzahl, höchstpunktzahl, erreichbare punkte, mögliche punkte, barème,"
    "sur, points max, máximo, puntuación máxima, puntos posibles, massimo, punteggio massimo, max punten, maxpoäng"
)
TIME = keys(
    "timestamp, datetime, date and time, answered at, submitted at, completed at, created at, date, date sat,"
    "date taken, test date, quiz date, submitted, completed, submission time, completion time, time, start time,"
    "end time, answered, when, day, zeitstempel, datum, zeit, horodateur, marca temporal, fecha, data, дата"
)
CLOCK = keys("time, time of day, uhrzeit, zeit, heure, hora, ora, tijd")
QUIZ = keys("quiz, quiz name, quiz title, quiz id, test, test name, assessment, assessment name, assignment, exam")
SUMMARY = keys(
    "total, totals, grand total, sum, average, mean, median, class average, class mean, overall average, summe, gesamt"
)

CONCEPT = keys(
    "concept, concepts, concept name, skill name, skill, skills, kc, kcs, kc name, knowledge component,"
    "knowledge components, topic, topics, tag, tags, standard, standards, objective, objectives, learning objective,"
    "subject id, subject ids, attribute, concept id, skill id, kc id, thema, konzept, kompetenz, compétence, notion,"
    "concepto, tema, concetto"
)
