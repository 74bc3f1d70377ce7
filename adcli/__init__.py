"""adcli shows how derivatives are computed, and which method to believe."""
