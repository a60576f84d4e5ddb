"""Reading files, simulators and the bundled data sets."""
