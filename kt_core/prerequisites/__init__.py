"""Finding a prerequisite graph: ranked suggestions, and what a class's answers say about each edge.

The PRELEARN paper's pair classifiers are in `kt_core.prerequisites.prelearn`.
"""

from kt_core.prerequisites.candidates import Candidates, shortlist
from kt_core.prerequisites.concepts import concept_table
from kt_core.prerequisites.strength import edge_strength
from kt_core.prerequisites.suggest import Queue, suggest_prerequisites

__all__ = ["Candidates", "Queue", "concept_table", "edge_strength", "shortlist", "suggest_prerequisites"]
