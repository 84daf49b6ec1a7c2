"""PDKT-C and DKT, with their recurrent layer and their training loop."""
