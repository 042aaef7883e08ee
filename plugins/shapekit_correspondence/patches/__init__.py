"""Match small rigid patches, for shapes that are cut, holed or merged where they touch."""
