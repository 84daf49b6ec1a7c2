"""The pages, and links between them. An address names a student or concept by a digest, never by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, NoReturn

import streamlit as st

from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets.escaping import escape
from kt_core.paths import APP_FOLDER

Kind = Literal["student", "concept"]


class Place(NamedTuple):
    script: str
    title: str
    icon: str
    group: str = ""
    shows_real_names: bool = False  # straight from files or the roster, so projector mode closes the page
    fewest_classes: int = 0  # that the open course must have for the sidebar to list it
    formerly: tuple[str, ...] = ()  # addresses that old bookmarks hold

    @property
    def path(self) -> Path:
        return APP_FOLDER / "pages" / f"{self.script}.py"


PLACES = {
    "start": Place("start", "Start", ":material/home:"),
    "class": Place("overview", "Class", ":material/grid_view:", "Teach"),
    "student": Place("student", "Student", ":material/person:", "Teach"),
    "concept": Place("concept", "Concept", ":material/lightbulb:", "Teach"),
    "quizzes": Place("quizzes", "Quizzes", ":material/quiz:", "Teach", formerly=("questions",)),
    "plan": Place("plan", "Plan", ":material/groups:", "Teach", formerly=("groups",)),
    "reports": Place("reports", "Reports", ":material/description:", "Teach"),
    "curriculum": Place(
        "curriculum", "Curriculum", ":material/account_tree:", "Course", formerly=("tags", "prerequisites")
    ),
    "compare": Place("compare", "Compare classes", ":material/compare_arrows:", "Course", fewest_classes=2),
    "add_results": Place("add_results", "Add results", ":material/upload:", "Set up", shows_real_names=True),
    "models": Place("models", "Models", ":material/monitoring:", "Set up"),
    "manage": Place("manage", "Manage", ":material/settings:", "Set up", shows_real_names=True),
}
CURRICULUM_TABS = ("concepts", "tags", "prerequisites")


def to(page: str, label: str | None = None) -> None:
    """`page` may also be one of the Curriculum page's tabs."""
    tab = {"tab": page} if page in CURRICULUM_TABS else {}
    place = PLACES["curriculum" if tab else page]
    st.page_link(place.path, label=label or place.title, icon=place.icon, query_params=_query() | tab)


def student(name: str, concept: str | None = None, label: str | None = None) -> None:
    st.page_link(PLACES["student"].path, label=escape(label or name), query_params=_query(name, concept))


def concept(name: str, label: str | None = None) -> None:
    st.page_link(PLACES["concept"].path, label=escape(label or name), query_params=_query(concept=name))


def go(page: str, student: str | None = None, concept: str | None = None, **more: str) -> NoReturn:
    st.switch_page(PLACES[page].path, query_params=_query(student, concept) | more)


def choose(kind: Kind, name: str) -> None:
    st.query_params[kind] = kept.digest(name)


def picked(kind: Kind, names: Sequence[str], default: str | None = None) -> str:
    """The one in the address, or else the last one looked at, under whatever name it is shown now."""
    wanted = st.query_params.get(kind)
    found = [name for name in names if kept.digest(name) == wanted] if wanted else []
    found = found or kept.recall(kind, names)
    if not found and default is not None:
        return default
    name = (found or names)[0]
    kept.remember(kind, [name])
    if wanted is not None and wanted != kept.digest(name):
        del st.query_params[kind]  # it was for the name on the other side of the projector switch
    return name


def pick(kind: Kind, names: Sequence[str], default: str | None = None, width: int | Literal["stretch"] = 320) -> str:
    """The box that links land on."""
    options, key = list(names), f"pick-{kind}"
    st.session_state[key] = picked(kind, options, default)
    return st.selectbox(
        kind.capitalize(),
        options,
        key=key,
        on_change=lambda: choose(kind, st.session_state[key]),
        label_visibility="collapsed",
        icon=PLACES[kind].icon,
        width=width,
    )


def _query(student: str | None = None, concept: str | None = None) -> dict[str, str]:
    named = {"student": student, "concept": concept}
    return session.address() | {kind: kept.digest(name) for kind, name in named.items() if name is not None}
