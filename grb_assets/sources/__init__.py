"""Where data comes from: files, the Swift archive, catalogues, supernovae and the simulator."""
