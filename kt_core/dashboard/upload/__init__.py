"""The drop zone, and the receipt of each file in it."""
