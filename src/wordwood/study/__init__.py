"""Plans a whole study, selects its best model, and gathers its summary."""
