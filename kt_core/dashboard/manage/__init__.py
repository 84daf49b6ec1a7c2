"""The Manage page, a module for each tab, and the offer that is made when one of Trellis's own files is dropped."""
