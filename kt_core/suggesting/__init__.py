"""Text vectors, the suggested tags that rest on them, and the starter course."""
