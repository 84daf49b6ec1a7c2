"""The process around the pages: how it starts, and who may talk to it."""
