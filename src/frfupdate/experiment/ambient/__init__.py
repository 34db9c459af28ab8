"""From the files of an ambient test to its modes."""
