"""Text vectors, and the suggested tags that rest on them."""
