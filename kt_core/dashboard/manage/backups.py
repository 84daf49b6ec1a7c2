"""The rolling backups: going back to one, and mending a damaged file from one."""

import streamlit as st

from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits, parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.store.backups import Backup

_NAMES_SHOWN = 5
_OCCASIONS = {
    "before-join": "Before two classes were joined",
    "before-restore": "Before a backup was restored",
    "before-undo": "Before an undo",
    "before-upgrade": "Before Trellis was upgraded",
}


def tab() -> None:
    store = session.store()
    if store.is_damaged():
        recovery()
        return
    found = store.backups()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "Trellis backs up all your classes as you work, and keeps the last few and one for each recent day. "
            f"They are on this computer, in {escape(str(store.folder))}, so keep an export somewhere else too.",
            width="stretch",
        )
        if session.class_id() is not None and st.button("Back up now", icon=":material/backup:"):
            edits.attempt(store.back_up, "Backed up.")
    if not found:
        st.info("There is no backup yet.")
    with st.container(key="rows-backups", gap=None):
        for backup in found:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(f"{_title(backup)}  \n:small[:gray[{escape(_contents(backup))}]]", width="stretch")
                if st.button("Restore", f"restore-{backup.path.name}", icon=":material/history:", type="tertiary"):
                    edits.ask("Go back to this backup?", lambda chosen=backup: _confirm(chosen))  # type: ignore[misc]


def recovery() -> None:
    """In place of a page that has met a damaged file."""
    store = session.store()
    parts.problem(f"The file that holds your classes, in {store.folder}, is damaged. Trellis has left it as it is.")
    found = {backup.path.name: backup for backup in store.backups() if backup.class_names()}
    with st.card("Mend it", icon=":material/healing:", height="content"):
        if found:
            st.markdown("Classes that are still whole stay as they are. The others come back from this backup:")
            name = st.selectbox("Backup", found, 0, lambda own: _label(found[own]), label_visibility="collapsed")
        else:
            st.markdown("There is no backup. Classes that are still whole stay, and exports can bring back the others.")
            name = ""
        st.caption("The damaged file is kept beside the backups, in case someone can get more out of it.")
        if st.button("Mend from the backup" if found else "Go on with what is whole", type="primary"):
            edits.attempt(lambda: store.mend(found.get(name)), "Mended.")


def _confirm(backup: Backup) -> None:
    st.markdown(f"**Every class** goes back to how it was at {edits.when(backup.taken)}.")
    then = backup.class_names()
    if later := [info.name for info in session.classes() if info.name not in then]:
        st.markdown(f"It does not have {escape(listed(later))}.")
    st.caption("Trellis first backs up things as they are now, so you can change your mind.")
    if st.button("Restore this backup", type="primary"):
        edits.attempt(lambda: session.store().restore_backup(backup), "The backup is restored.")


def _title(backup: Backup) -> str:
    occasion = _OCCASIONS.get(backup.kind)
    return edits.when(backup.taken) + (f" :gray-badge[{occasion}]" if occasion else "")


def _label(backup: Backup) -> str:
    """With no class's name, which can be a child's: the damage may hide that projector mode is on."""
    return f"{edits.when(backup.taken)} · {counted(len(backup.class_names()), 'class', 'classes')}"


def _contents(backup: Backup) -> str:
    names = backup.class_names()
    return listed(names[:_NAMES_SHOWN], len(names)) or "It cannot be read"
