"""The commands, by subject. Importing a module adds its commands to `main`."""
