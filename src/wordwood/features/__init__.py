"""From images to rows: the config's `features`."""
