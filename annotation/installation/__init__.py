"""The operator's concerns: backups, upgrades, and whether the workers are well."""
