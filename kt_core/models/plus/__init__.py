"""The parts of PDKT-C+ that are not the network: the belief, the questions' ease and the class's level, the guard."""
