"""From mastery to the next lesson: `Standing(room, model.mastery(room))` goes in, and frames come out."""

from kt_core.records.plans import Plan
from kt_core.teaching.bank import Bank
from kt_core.teaching.change import changes
from kt_core.teaching.choices import wrong_answers
from kt_core.teaching.concept import blocked_by, concept_questions, concept_summary, spread, trend
from kt_core.teaching.groups import group_members, group_reasons, make_groups, move_student
from kt_core.teaching.lesson import most_missed, needs_me, reteach
from kt_core.teaching.levels import Thresholds, with_levels
from kt_core.teaching.markbook import scores
from kt_core.teaching.plan import propose
from kt_core.teaching.questions import question_analysis
from kt_core.teaching.rechecks import recheck
from kt_core.teaching.sheets import sheet, starter
from kt_core.teaching.standing import Standing
from kt_core.teaching.student import answers_on, practice, profile, ready_to_learn, root_gaps, to_check, to_practise
from kt_core.teaching.verdict import judge

__all__ = [
    "Bank",
    "Plan",
    "Standing",
    "Thresholds",
    "answers_on",
    "blocked_by",
    "changes",
    "concept_questions",
    "concept_summary",
    "group_members",
    "group_reasons",
    "judge",
    "make_groups",
    "most_missed",
    "move_student",
    "needs_me",
    "practice",
    "profile",
    "propose",
    "question_analysis",
    "ready_to_learn",
    "recheck",
    "reteach",
    "root_gaps",
    "scores",
    "sheet",
    "spread",
    "starter",
    "to_check",
    "to_practise",
    "trend",
    "with_levels",
    "wrong_answers",
]
