"""Tables 1–3 and Figures 6 and 7 of the AMCT paper, with our measurements."""
