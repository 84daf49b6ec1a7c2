"""The products' layouts with quirks that the look-alikes do not have."""

import datetime as dt
import json

import pandas as pd
import pytest

from kt_core import DataError
from kt_core.importing import Undecided, read_log


@pytest.mark.parametrize(
    ("header", "when", "done"),
    [
        ("Apellido(s),Nombre,Dirección de correo,Estado,Comenzado el,Finalizado,Tiempo,Calificación",
         "14 de octubre de 2026  09:22", "Finalizado"),
        ("Nom,Prénom,Adresse de courriel,État,Commencé le,Terminé,Temps utilisé,Note",
         "14 octobre 2026  09:22", "Terminé"),
        ("Прізвище,Ім'я,Електронна пошта,Стан,Розпочато,Завершено,Затрачений час,Оцінка",
         "14 жовтня 2026 09:22 AM", "Завершено"),
        ("Nazwisko,Imię,E-mail,Stan,Rozpoczęto,Zakończono,Czas,Ocena", "14 października 2026 09:22", "Zakończone"),
    ],
)  # fmt: skip
def test_moodle_is_read_in_other_languages(read, credits, header, when, done):
    receipt = read(
        f'{header}/10,00;P. 1 /1,00;P. 2 /3,00'.replace(",", ";", 7),
        f"Ruiz;Ana;a@x.es;{done};{when};{when};2 min;5,00;-;1,50",
        f"Gil;Leo;l@x.es;{done};{when};{when};2 min;Sin calificar;1,00;Requiere calificación",
        f"Paz;Eva;e@x.es;En curso;{when};-;-;-;-;-",
        "Promedio general;;;;;;;5,00;0,50;1,50",
    )  # fmt: skip
    assert credits(receipt) == {"Ana Ruiz": {"P. 1": 0, "P. 2": 0.5}, "Leo Gil": {"P. 1": 1}}
    assert set(receipt.answers.time) == {pd.Timestamp("2026-10-14 09:22")}
    assert receipt.people[0].email == "a@x.es"


def test_moodle_keeps_namesakes_apart_and_drops_questions_worth_nothing(read, credits):
    times = '"1 May 2026 9:00 AM","1 May 2026 9:10 AM",10 mins'
    receipt = read(
        "First name,Last name,ID number,Institution,Department,State,Started on,Completed,Time taken,Grade/10,"
        "Q. 1 /2,Q. 2 /0.00,Q. 3 /1",
        f"Sam,Lee,007,,,Finished,{times},5,2,0,-0.33",
        f"Sam,Lee,008,,,Finished,{times},5,1,-,1",
        "Group average,,,,,,,,,5,1.5,0,0.33",
    )
    assert credits(receipt) == {"Sam Lee (007)": {"Q. 1": 1, "Q. 3": 0}, "Sam Lee (008)": {"Q. 1": 0.5, "Q. 3": 1}}
    assert "Penalties count as 0" in receipt.describe()


def test_moodle_without_its_times_still_tells_skips_from_open_attempts(read, credits):
    receipt = read(
        "Surname,First name,State,Grade/10.00,Q. 1 /1.00", "Roe,Ann,Finished,0.00,-", "Ek,Bo,In progress,-,-"
    )
    assert credits(receipt) == {"Ann Roe": {"Q. 1": 0}}


def test_canvas_reads_by_position_and_keeps_twin_questions_apart(read, credits):
    receipt = read(
        'name,id,section,section_id,submitted,attempt,"11: <p>Is x<y,\nor y&gt;x?</p>",2.0,12: Look,1.0,13: Look,1.0,'
        "14: Enjoy it?,0.0,n correct,n incorrect,score",
        "Ann Roe,1,8A,6,2026-10-16 14:26:15 UTC,2,yes,2.0,a,1.0,essay,,y,0.0,2,0,3",
        "Ann Roe,1,8A,6,2026-10-15 14:26:15 UTC,1,,0.0,,,b,1.0,y,0.0,1,1,1",
    )
    assert credits(receipt) == {"Ann Roe": {"Is x<y, or y>x?": [1, 0], "Look": 1, "Look (2)": 1}}


def test_new_quizzes_uses_the_total_to_tell_a_hard_question_from_a_worthless_one(read, credits):
    def quiz(total):
        block = "ItemID,ItemType,{},EarnedPoints,Status"
        return read(
            f"Name,ID,Submitted,ElapsedTime,{block.format('Easy')},{block.format('Hard')},PointsPossible",
            f"Ann Roe,1,2026-10-23 14:23:57 UTC,49:10:00,5,choice,a,2.0,Graded,6,essay,b,0.0,Graded,{total}",
            f"Bo Ek,2,2026-10-23 14:23:57 UTC,00:10:00,5,choice,a,1.0,Graded,6,essay,b,0.0,Not Graded,{total}",
        )

    assert credits(quiz(5)) == {"Ann Roe": {"Easy": 1, "Hard": 0}, "Bo Ek": {"Easy": 0.5}}
    assert quiz(5).maxima == {"Easy": 2, "Hard": 3}
    assert quiz(2).maxima == {"Easy": 2}


def triples(*questions, score="Score", feedback="Feedback"):
    return ",".join(f"{text},{text} [{score}],{text} [{feedback}]" for text in questions)


@pytest.mark.parametrize(
    ("asked", "typed", "name"),
    [
        (["First name", "Last name"], ["Ann", "Roe"], "Ann Roe"),
        (["Nom", "Prénom"], ["Roe", "Ann"], "Ann Roe"),
        (["Teacher's name", "What is your name?"], ["Mr Cole", "Ann Roe"], "Ann Roe"),
        (["Class", "Name (first and last)"], ["8A", "Ann Roe"], "Ann Roe"),
        (["Luokka", "Kuka olet?"], ["8A", "Ann Roe"], "Ann Roe"),
        (["Class", "Did you revise?"], ["8A", "Not much"], "ann@school.example"),
    ],
)
def test_google_forms_finds_the_name_question(read, credits, asked, typed, name):
    questions = triples(*asked, "Name the largest fraction", score="Pisteet", feedback="Palaute")
    receipt = read(
        f"Aikaleima,Käyttäjänimi,Kokonaispisteet,{questions}",
        f"2026/10/15 1:13:09 PM EST,ann@school.example,1.00 / 2,{typed[0]},-- / 0,,{typed[1]},-- / 0,,3 / 4,1.00 / 2,",
    )
    assert credits(receipt) == {name: {"Name the largest fraction": 0.5}}
    assert receipt.answers.time.iloc[0] == pd.Timestamp("2026-10-15 18:13:09")


def test_google_forms_without_emails_goes_by_name_and_ignores_points_given_to_it(read, credits):
    receipt = read(
        f"Timestamp,Total score,{triples('Your name', 'Match [row 1]', 'Match [row 1]')}",
        "2026/10/15 1:13:09 PM GMT+1,1.00 / 3,Ann Roe,0.00 / 1,,a,1.00 / 1,,b,0.00 / 1,",
        "2026/10/15 1:19:09 PM GMT+1,1.00 / 3,ann  roe ,0.00 / 1,,a,1.00 / 1,,b,-- / 1,",
    )
    assert credits(receipt) == {"Ann Roe": {"Match [row 1]": [1, 1], "Match [row 1] (2)": 0}}


def test_two_pupils_on_one_account_stay_two(read):
    rows = (f"2026/10/15 1:13:09 PM,pad@x.org,{name},-- / 0,,4,1.00 / 1," for name in ("Ann Roe", "Bo Ek", "Ann R"))
    receipt = read(f"Timestamp,Username,{triples('Name', '2 + 2')}", *rows)
    assert receipt.answers.student.tolist() == ["Ann Roe", "Bo Ek", "Ann Roe"]


def test_a_form_that_asks_nobody_who_they_are_is_refused(read):
    with pytest.raises(DataError, match="which student"):
        read(f"Timestamp,Total score,{triples('2 + 2')}", "2026/10/15 1:13:09 PM GMT+1,1.00 / 1,4,1.00 / 1,")


@pytest.mark.parametrize(
    ("start", "points", "name"),
    [
        ("ID,Start time,Completion time,Email,Name,Total points,Quiz feedback", "Points", "Name2"),
        ("ID,Startzeit,Fertigstellungszeit,E-Mail,Name,Gesamtpunktzahl,Prüfungsfeedback", "Punkte", "Dein Name"),
        ("Id,Ora di inizio,Ora di completamento,Posta elettronica,Nome,Totale punti,Feedback quiz",
         "Punti", "Cognome e nome"),
    ],
)  # fmt: skip
def test_an_open_microsoft_form_takes_names_from_its_question(workbook, credits, start, points, name):
    header = start.split(",") + [f"{p}{q}" for q in (name, "7 - 2") for p in ("", f"{points} - ", "Feedback - ")]
    began, ended = dt.datetime(2026, 10, 20, 9), dt.datetime(2026, 10, 20, 9, 30)
    rows = [
        [1, began, ended, "anonymous", None, 2, None, "Ann Roe", None, None, "5", 2, None],
        [2, began, ended, "anonymous", None, 1, None, "Bo Ek", 0, None, "9", 1, "Look again"],
        [3, began, ended, "anonymous", None, 0, None, "Bo Ek", None, None, None, 0, None],
    ]
    receipt = read_log(workbook(Sheet1=[header, *rows]))
    assert credits(receipt) == {"Ann Roe": {"7 - 2": 1}, "Bo Ek": {"7 - 2": [0.5, 0]}}
    assert set(receipt.answers.time) == {ended}


def test_gradescope_titles_may_be_absent_repeated_or_bracketed(read, credits):
    receipt = read(
        "First Name,Last Name,SID,Email,Sections,Total Score,Max Points,Status,Submission ID,Submission Time,"
        "1 (2.0 pts),2.1: Proof (4.0 pts),2.2: Proof (4.0 pts),3: Area (cm) (2 pts) (1.0 pts),4: Question 4 (1.0 pts)",
        "Ann,Roe,,a@x.org,8A,9,12,Graded,1,2026-10-19 10:26:27 -0400,3.0,2.0,1.0,1.0,0.0",
        "Bo,Ek,,b@x.org,8A,,12,Missing",
    )
    expected = {"1": 1, "2.1: Proof": 0.5, "2.2: Proof": 0.25, "3: Area (cm) (2 pts)": 1, "4": 0}
    assert credits(receipt) == {"Ann Roe": expected}


def test_older_zipgrade_files_have_maxima_and_unused_slots(read, credits):
    slots = ",".join(f"Stu{n},Key{n},EarnedPt{n},PossPt{n}" for n in (1, 2, 3))
    receipt = read(
        f"QuizName,QuizClass,FirstName,LastName,ZipGradeID,ExternalID,EarnedPts,PossiblePts,QuizCreated,{slots}",
        "Angles,P3,Ann,Roe,12,,1,3,10/05/2026 0:00,A,A,1,1,,B,0,2,,,0,0",
        "Angles,P3,,,0,,1,3,10/05/2026 0:00,A,A,1,1,,B,0,2,,,0,0",
    )
    assert credits(receipt) == {"Ann Roe": {"Q1": 1, "Q2": 0}}
    assert (receipt.date, receipt.quiz, receipt.stamped) == (dt.date(2026, 10, 5), "Angles", False)


def test_zipgrade_asks_what_its_key_versions_mean(read):
    lines = (
        "QuizName,FirstName,LastName,Key Version,Stu1,PriKey1,Points1,Mark1",
        "T,Ann,Roe,A,A,A,1,C",
        "T,Bo,Ek,B,A,C,0,X",
    )
    with pytest.raises(Undecided, match="key versions") as asked:
        read(*lines)
    counts = {same: len(read(*lines, **{asked.value.option: same}).maxima) for same in asked.value.choices.values()}
    assert counts == {True: 1, False: 2}


def test_kahoot_leaves_out_polls_and_html(workbook, credits):
    rows = [
        ["Question Number", "Question", "Player", "Answer", "Correct / Incorrect", "Score (points)"],
        ["1 Quiz", "What is <b>2</b><sup>3</sup>?", "007", "8", "Correct", 950],
        ["2 Poll", "Ready?", "007", "Yes", "Incorrect", 0],
        ["3 True or false", "What is <b>2</b><sup>3</sup>?", "007", None, "Incorrect", 0],
    ]
    receipt = read_log(workbook(Overview=[["Played on", "3 Nov 2026"]], Raw=rows))
    assert credits(receipt) == {"007": {"What is 2^3?": 1, "What is 2^3? (2)": 0}}
    assert receipt.date == dt.date(2026, 11, 3)


def test_blackboard_by_question_and_user_in_utf_16(file, credits):
    lines = [
        "Username|Last Name|First Name|Question ID|Question|Answer|Possible Points|Auto Score|Manual Score",
        'ar1|Roe|Ann|Question ID 1|"<p style=""x"">Add</p>"|4|2|0|1',
        "ar1|Roe|Ann|Question ID 2|Explain|<Unanswered>|4||",
        "ar2|Roe|Ann|Question ID 1|Explain|<p>Because</p>|4||",
        'ar2|Roe|Ann|Question ID 2|"<p style=""x"">Add</p>"|5|2|2|',
        "be|Ek|Bo|Question ID 1|Explain|<Unanswered>|4||",
    ]
    receipt = read_log(file(*(line.replace("|", "\t") for line in lines), name="test.xls", encoding="utf-16"))
    assert credits(receipt) == {"Ann Roe (ar1)": {"Add": 0.5, "Explain": 0}, "Ann Roe (ar2)": {"Add": 1}}


def test_blackboard_is_read_in_another_language(read, credits):
    parts = ("Fragen-ID", "Frage", "Antwort", "Mögliche Punkte", "Automatische Punkte", "Manuelle Punkte")
    receipt = read(
        ",".join(["Benutzername,Nachname,Vorname", *(f"{part} {n}" for n in (1, 2) for part in parts)]),
        "ar,Roe,Ann,Fragen-ID 1,Plus,4,2,2,,Fragen-ID 2,Minus,<Nicht beantwortet>,1,,",
        "be,Ek,Bo,Fragen-ID 1,Minus,4,1,1,,,,,,,",
    )
    assert credits(receipt) == {"Ann Roe": {"Plus": 1, "Minus": 0}, "Bo Ek": {"Minus": 1}}


def test_datashop_words_and_several_skill_models(read, credits):
    receipt = read(
        "Anon Student Id\tProblem Name\tStep Name\tFirst Attempt\tCorrects\tKC (Single-KC)\tKC (Rules)",
        's1\tP1\t"x\tcorrect\t1\tAll\tA~~B',
        "s1\tP1\ty\thint\t1\tAll\t",
        "s1\tP2\ty\tincorrect\t1\tAll\tB",
    )
    assert credits(receipt) == {"s1": {'P1 / "x': 1, "P1 / y": 0, "P2 / y": 0}}
    assert receipt.skills.concept.tolist() == ["A", "B", "B"]


@pytest.mark.parametrize(
    ("lines", "remedy"),
    [
        (["Nachname;Vorname;E-Mail;Zustand;Begonnen;Abgeschlossen;Dauer;Bewertung/5,00;Antwort 1;Antwort 2",
          "Roe;Ann;a@x.de;Fertig;14. Oktober 2026 09:07;14. Oktober 2026 09:17;10 Min;4,00;1;0"], "Grades report"),
        (["Zeitstempel,Punktzahl,Name,2 + 1,3 - 1", "15.10.2026 11:13:49,1 / 2,Ann Roe,3,1"], "Download responses"),
        (["Student,ID,SIS Login ID,Quiz 1 (11),Quiz 2 (12),Current Score", "Ann Roe,1,ar,4,5,90"], "Student Analysis"),
        (["Rank,Player,Total Score (points),Q1,2 + 2,Q2,3 + 3", "1,Ann,1800,900,4,900,6"], "raw report data"),
        (["ID,Start time,Completion time,Email,Name,Q1,Q2", "1,1/2/26,1/2/26,a@x.org,Ann,4,5"], "quiz with points"),
        (["QuizName,FirstName,LastName,Earned Points,Possible Points", "T,Ann,Roe,4,5"], "full format"),
    ],
)  # fmt: skip
def test_other_downloads_without_marks_for_each_question_are_refused(read, lines, remedy):
    with pytest.raises(DataError, match=remedy):
        read(*lines)


@pytest.mark.parametrize(
    "case",
    [
        "canvas-unmarked-essay", "datashop-two-samples", "moodle-custom-numbers-dotted", "moodle-custom-numbers-mixed",
        "moodle-grade-items", "prairielearn-all-submissions", "prairielearn-manual-question",
    ],
)  # fmt: skip
def test_a_download_is_read_as_its_vendors_source_writes_it(exports, case):
    folder = exports.parent / "uploads" / case
    receipt, expected = read_log(next(folder.glob("1/*"))), json.loads((folder / "expected.json").read_text("utf-8"))
    found = len(receipt.people), len(receipt.maxima), len(receipt.answers), round(receipt.table().credit.sum(), 2)
    assert found == tuple(expected[count] for count in ("students", "questions", "answers", "credit"))


def test_canvas_keeps_a_wrong_option_beside_essays_of_which_only_some_are_marked(read, credits):
    receipt = read(
        "name,id,section,submitted,11: Pick,1.0,12: Explain,5.0,n correct,n incorrect,score",
        "Ann Roe,1,8A,2026-10-16 14:26:15 UTC,a,0.0,Since both of them are odd they pair up,4.0,1,1,4",
        "Bo Ek,2,8A,2026-10-16 14:27:15 UTC,b,0.0,The two that are left over make another pair,0.0,1,1,0",
    )
    assert credits(receipt) == {"Ann Roe": {"Pick": 0, "Explain": 0.8}, "Bo Ek": {"Pick": 0}}


def test_brightspace_counts_each_attempt_and_knows_a_shuffled_question_by_its_words(read, credits):
    receipt = read(
        "Username,FirstName,LastName,Attempt #,Section #,Q #,Q Type,Q Title,Q Text,Answer,Answer Match,Score,Out Of",
        "ar,Ann,Roe,1,,1,M-S,,Primes?,2,Checked,1,2",
        "ar,Ann,Roe,1,,1,M-S,,Primes?,4,Checked,1,2",
        "ar,Ann,Roe,1,,2,WR,,Why?,Because,,3,4",
        "ar,Ann,Roe,2,,1,WR,,Why?,Since,,,4",
        "ar,Ann,Roe,2,,2,M-S,,Primes?,2,Checked,2,2",
        "ar,Ann,Roe,2,,2,M-S,,Primes?,4,UnChecked,2,2",
        "ar,Ann,Roe,2,,3,FIB,,2 + 2 = _,Answer for blank # 1,5,0,1",
    )
    assert credits(receipt) == {"Ann Roe": {"Primes?": [0.5, 1], "Why?": 0.75, "2 + 2 = _": 0}}
    assert receipt.answers.choice.cat.categories.tolist() == ["2; 4", "2", "5"]


def test_datashop_counts_a_step_once_whatever_its_skills(read):
    receipt = read(
        "Anon Student Id,Problem Name,Problem View,Step Name,First Attempt,KC (Rules)",
        *("s1,P1,1,x,correct,A", "s1,P1,1,x,correct,B", "s1,P1,2,x,hint,A"),
    )
    assert (receipt.table().credit.tolist(), receipt.skills.concept.tolist()) == ([1, 0], ["A", "B"])


def test_a_scanners_key_versions_are_asked_about_in_a_plain_table_too(read):
    lines = "Quiz Name,First Name,Last Name,Num Correct,Key Version,Q1,Q2", "T,Ann,Roe,2,A,1,1", "T,Bo,Ek,1,B,0,1"
    with pytest.raises(Undecided, match="--keys"):
        read(*lines)
    assert [len(read(*lines, same_questions=same).maxima) for same in (True, False)] == [2, 4]


@pytest.mark.parametrize(("sheet", "score"), [("Form Responses 1", []), ("Sheet1", ["Score"])])
@pytest.mark.parametrize("answers", [[1, 0], ["A", "C"], [24, "Paris"]])
def test_the_sheet_linked_to_a_form_is_named_in_a_workbook(workbook, sheet, score, answers):
    row = [dt.datetime(2026, 10, 20, 9, 5), *[1] * len(score), "Ann Roe", *answers]
    with pytest.raises(DataError, match="Sheet linked to a Google form"):
        read_log(workbook(**{sheet: [["Timestamp", *score, "Name", "Q1", "Q2"], row]}))


def test_assistments_joined_skill_ids_are_each_a_skill(read):
    receipt = read("order_id,user_id,problem_id,correct,skill_id,skill_name", "1,7,50,1,13,Median", "2,7,51,0,1_13,Box")
    assert receipt.skills.concept[receipt.skills.question == "51"].tolist() == ["1", "Median"]
