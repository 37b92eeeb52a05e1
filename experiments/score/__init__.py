"""From anyone's results to the score table, and from that to means and comparisons."""
