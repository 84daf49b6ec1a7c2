"""Figures, the concept network and the report, ready to draw. Nothing here uses Streamlit."""
