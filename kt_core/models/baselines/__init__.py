"""The classic models, none of which needs torch."""
