"""Background work that outlives its worker."""
