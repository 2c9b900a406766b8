"""Each measurement runs beside its baseline, and is reported as a ratio."""
