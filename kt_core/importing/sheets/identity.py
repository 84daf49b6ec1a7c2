"""Which of a sheet's columns say who a row is, and when and what they sat."""

import re

from kt_core.importing import dates, headings, students
from kt_core.importing.cells import mark, number
from kt_core.importing.roles import Role
from kt_core.importing.sheets import header, labels
from kt_core.importing.table import Table
from kt_core.importing.titles import is_class_name

_AN_ID = "may or may not say which student a row is"
_LEADING_COLUMNS = 4  # where names with no usual heading may be


def find_identity(table: Table) -> None:
    roles = table.column_roles
    free = [column for column in table.columns if column not in roles.chosen]
    who = students.by_headings(table, free, (*headings.STUDENT_ID, *headings.PLAIN_ID))
    if who.section is not None and labels.heading(table.header[who.section]).maximum > 0:
        free.remove(who.section)
        who = students.by_headings(table, free, (*headings.STUDENT_ID, *headings.PLAIN_ID))
    students.give_roles(table, who)
    for column in free:
        if table.keys[column] in headings.TIME and table.mostly(column, _is_date) and not roles.having(Role.DATE):
            roles.set(column, Role.DATE)
        elif table.keys[column] in headings.QUIZ and not table.mostly(column, lambda text: mark(text).points >= 0):
            sample = table.sample(column)
            each_script = len(set(sample)) == len(sample) and table.mostly(column, lambda text: text[0].isdigit())
            roles.set(column, Role.IGNORED if roles.having(Role.QUIZ) or each_script else Role.QUIZ)
    if Role.STUDENT not in roles.chosen.values():
        _find_unheaded_names(table)
    if roles.having(Role.STUDENT) and who.id is not None and _numbers_the_rows(table, who.id):
        roles.set(who.id, Role.IGNORED)
    if not roles.having(Role.STUDENT, Role.ID):
        _find_unheaded_ids(table)


def _find_unheaded_names(table: Table) -> None:
    """The first column of different words holds the names, unless something else may."""
    roles = table.column_roles
    filled = [column for column in table.columns if table.sample(column)]
    for column in dict.fromkeys([*filled[:_LEADING_COLUMNS], *(c for c in filled if table.keys[c] == "username")]):
        heading, sample, names = labels.heading(table.header[column]), table.sample(column), roles.having(Role.STUDENT)
        other = labels.is_trait(heading.label) or (heading.numbered and heading.label[0] in "Qq1")
        wordy = table.mostly(column, lambda text: students.NAME.fullmatch(text.replace(",", "")) and len(text) > 1)
        if roles[column] or other or not wordy or table.mostly(column, lambda text: mark(text).understood):
            continue
        if 2 * len(set(sample)) <= len(sample):
            continue
        if not names:
            # Over bare numbers, a heading that is not known may be the first student's name.
            bare = sum(own.bare for own in map(labels.heading, table.header))
            headed = not bare or header.numbering(table.header) > min(bare, 3) or is_class_name(heading.label)
            headed = headed or table.keys[column] in headings.QUESTION
            sure = table.keys[column] in ("", "username", "login") or (headed and not roles.having(Role.ID))
            roles.set(column, Role.STUDENT, "" if sure else "may or may not hold the names")
        elif names == [column - 1] and _is_half_a_name(table, names[0], column):
            roles.set(column, Role.STUDENT, "may hold the rest of each name")


def _is_half_a_name(table: Table, names: int, beside: int) -> bool:
    unknown = table.keys[names] not in headings.NAMES or not table.header[beside]
    return unknown and not table.mostly(names, lambda text: " " in text)


def _find_unheaded_ids(table: Table) -> None:
    """R writes no heading over its row names."""
    filled = [column for column in table.columns if table.sample(column)]
    column = min(filled[:1] + filled[-1:], key=lambda own: bool(table.header[own]), default=None)
    if column is None or table.column_roles[column] or labels.heading(table.header[column]).numbered:
        return
    sample = table.sample(column)
    if len(set(sample)) == len(sample) > 1:
        sure = not table.header[column] or all(re.fullmatch(r"[^\W\d]+\W?\d+|\d{4,}", text) for text in sample[2:-2])
        table.column_roles.set(column, Role.ID, "" if sure and len(sample) > 4 * bool(table.header[column]) else _AN_ID)


def _numbers_the_rows(table: Table, column: int) -> bool:
    """1, 2, 3... beside different names is no id: it changes as soon as a pupil joins."""
    ids = [text for text in table.sample(column) if labels.row_role(text) == Role.STUDENT]
    named = list(filter(None, students.names(table, students.by_roles(table)).tolist()))
    return ids == [str(place + 1) for place in range(len(ids))] and len(set(named)) == len(named)


def _is_date(text: str) -> bool:
    return dates.is_day(text) or 36526 <= number(text) < 54789
