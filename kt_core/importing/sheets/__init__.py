"""A table that no product wrote, to a role for each of its rows and columns, and from those roles to marks.

A role is given only where something in the sheet makes it sure. Anything else that holds numbers gets the likelier role
and a doubt, and the sheet is not counted until the teacher has settled that.
"""
