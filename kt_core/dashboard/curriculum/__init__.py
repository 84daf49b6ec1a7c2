"""The Curriculum page: a module for each tab, and for the larger parts of one."""
